"""What the material analysis supplies for grouping."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from foliolens.findings import Finding

if TYPE_CHECKING:
    from foliolens.grouping import Judge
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
        from foliolens.material.relatives.area import Area
        from foliolens.material.relatives.signature import signature_of

        raster = subject().colour()
        signatures: list[bytes | None] = []
        for finding in findings:
            box = raster.from_page(finding.box)
            outline = [
                (x * raster.scale_x - box.x, y * raster.scale_y - box.y) for x, y in finding.outline or ()
            ]
            signatures.append(signature_of(Area(raster.pixels[box.slices], outline), _shipped()[1]))
        return signatures

    def judge(self, signatures: Sequence[bytes], labels: Sequence[str]) -> Judge:
        import numpy as np

        from foliolens.material.relatives.judging import RelativesJudge
        from foliolens.material.relatives.signature import SIGNATURE

        signed = np.frombuffer(b"".join(signatures), SIGNATURE)
        vectors = signed["vector"].astype(np.float32)
        return RelativesJudge(vectors, signed["written"], labels, _shipped()[1]["strangers"])
