"""What the material analysis supplies for grouping."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from foliolens.findings import Finding
from foliolens.grouping import NO_SIGNATURE, Judge

if TYPE_CHECKING:
    from foliolens.imaging.picture import Picture
    from foliolens.material.relatives.signature import Weights

SHIPPED = "material-relatives"


@cache
def _shipped() -> tuple[str, Weights]:
    """The model's id and its weights, which are stored at half precision."""
    from foliolens.learning.models import shipped_model

    model = shipped_model(SHIPPED)
    return model.model_id, {name: array.astype("float32") for name, array in model.arrays.items()}


class Relatives:
    title = "Pieces of one manuscript"
    caveat = (
        "A group holds pieces whose hand, line spacing and surface look alike. It is no physical join, and "
        "two books by one scribe may share a group."
    )

    @property
    def version(self) -> str:
        return _shipped()[0]

    def sign(
        self, findings: Sequence[Finding[Any]], subject: Callable[[], Picture], options: Any
    ) -> list[bytes | None]:
        from foliolens.material.fragments.survey import OVERVIEW_SIDE
        from foliolens.material.relatives.area import Area
        from foliolens.material.relatives.signature import signature_of

        picture = subject()
        grey = picture.grey()
        # The finder has already decoded the colours at this size, and full size would cost far more.
        colours = picture.colour(min(OVERVIEW_SIDE / math.sqrt(picture.width * picture.height), 1.0))
        signatures: list[bytes | None] = []
        for finding in findings:
            box, reduced = grey.from_page(finding.box), colours.pixels[colours.from_page(finding.box).slices]
            outline = [(x * grey.scale_x - box.x, y * grey.scale_y - box.y) for x, y in finding.outline or ()]
            area = Area(reduced, outline, grey.pixels[box.slices]) if reduced.size else None
            signatures.append(signature_of(area, _shipped()[1]) if area else NO_SIGNATURE)
        return signatures

    def judge(self, signatures: Sequence[bytes], labels: Sequence[str]) -> Judge:
        import numpy as np

        from foliolens.material.relatives.judging import RelativesJudge
        from foliolens.material.relatives.signature import SIGNATURE

        signed = np.frombuffer(b"".join(signatures), SIGNATURE)
        vectors = signed["vector"].astype(np.float32)
        return RelativesJudge(vectors, signed["written"], labels, _shipped()[1]["strangers"])
