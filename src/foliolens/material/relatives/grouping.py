"""What the material analysis supplies for grouping."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from foliolens.findings import Finding
from foliolens.grouping import NO_SIGNATURE, Judge

if TYPE_CHECKING:
    from foliolens.imaging.picture import Picture
    from foliolens.learning.reports import Progress
    from foliolens.material.options import MaterialOptions
    from foliolens.material.relatives.signature import Weights

SHIPPED = "material-relatives"
STANDARD_PIXELS_PER_MM = 10
"""Photographs of known scale are brought to this one, 254 dots to the inch, which is usual for libraries."""
MOST_ENLARGEMENT = 2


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
        "two books by one scribe, or printed in one type, may share a group."
    )

    @property
    def version(self) -> str:
        return _shipped()[0]

    def sign(
        self, findings: Sequence[Finding[Any]], subject: Callable[[], Picture], options: MaterialOptions
    ) -> list[bytes | None]:
        from foliolens.material.appearance import overview_of
        from foliolens.material.relatives.area import area_of
        from foliolens.material.relatives.signature import signature_of

        picture = subject()
        # The finder has already decoded the colours at this size, and full size would cost far more.
        colours = overview_of(picture)
        given = options.pixels_per_mm
        scale = min(STANDARD_PIXELS_PER_MM / given, MOST_ENLARGEMENT) if given else 1.0
        grey = picture.grey(min(scale, 1.0))
        areas = (area_of(finding, colours, grey, scale) for finding in findings)
        return [signature_of(area, _shipped()[1]) if area else NO_SIGNATURE for area in areas]

    def judge(self, signatures: Sequence[bytes], labels: Sequence[str], progress: Progress) -> Judge:
        import numpy as np

        from foliolens.material.relatives.judging import RelativesJudge
        from foliolens.material.relatives.signature import SIGNATURE

        signed = np.frombuffer(b"".join(signatures), SIGNATURE)
        return RelativesJudge(signed, labels, _shipped()[1]["strangers"], progress)
