"""From a scene to its measured strokes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Mask
from foliolens.ink.channels import by_part
from foliolens.ink.colours import is_coloured
from foliolens.ink.marks import Marks, find_marks, given_marks, painted_field, stroke_width
from foliolens.ink.masks import ink_side
from foliolens.ink.planes import Labels
from foliolens.ink.scene import Scene
from foliolens.ink.sheet import find_sheet
from foliolens.ink.strokes import Strokes, measure_strokes

_LEAST_WRITING_PIXELS = 30
_GLARING = 0.9
_NOT_ALIGNED = (
    "the visible and the infrared both show writing, but it could not be aligned: check that they show "
    "the same place, the same way up"
)


@dataclass(frozen=True)
class Writing:
    scene: Scene
    strokes: Strokes | None
    """None for a blank surface."""
    pieces: Labels
    """Each pixel's row in `strokes`, or -1."""
    warnings: tuple[str, ...]
    doubt: str | None = None
    """Why nothing may be concluded from the strokes."""

    def mask_of(self, pieces: NDArray[np.intp]) -> Mask:
        # The spare last entry is the one that -1, outside the ink, picks.
        chosen = np.zeros(int(self.pieces.max()) + 2, np.bool_)
        chosen[pieces] = True
        return np.asarray(chosen[self.pieces])


def measure_writing(scene: Scene, region: Box | None = None, mask: Mask | None = None) -> Writing:
    """`region` and `mask` are in the capture's pixels; the mask may draw the ink in either colour."""
    marks = _marks(scene, None if region is None else scene.within(region), mask)
    warnings = []
    if marks.ink.sum() < (_LEAST_WRITING_PIXELS if mask is None else 1):
        if marks.left_out.sum() > 0.002 * marks.ink.size:
            warnings.append(
                "dark spots that are not shaped like writing were left out as holes or stains; "
                "if they are ink, mark them with --region or --mask"
            )
        if glaring := [
            c.name for c, at in zip(scene.channels, scene.clipped, strict=True) if at.mean() > _GLARING
        ]:
            warnings.append(f"nearly all of {_listed(glaring)} is overexposed, which can hide writing")
        warnings += filter(None, [scene.doubt])
        return Writing(scene, None, np.full(scene.shape, -1, np.int32), tuple(warnings))
    strokes, pieces = measure_strokes(scene, marks)
    if unaligned := [alignment.band for alignment in scene.alignments if not alignment.aligned]:
        warnings.append(f"found nothing to align on in {_listed(unaligned)}, so left as photographed")
    if clipped := [channel.name for channel, bad in zip(scene.channels, strokes.clipped, strict=True) if bad]:
        warnings.append(f"the support is overexposed in {_listed(clipped)}, where opacity reads too low")
    # What a user marked may leave out the place where the other band has its strokes.
    partial = bool(unaligned) and (region is not None or mask is not None)
    doubt = measure_writing(scene).doubt if partial else _NOT_ALIGNED if _misaligned(strokes) else None
    return Writing(scene, strokes, pieces, tuple(warnings), scene.doubt or doubt)


def _marks(scene: Scene, within: Mask | None, mask: Mask | None) -> Marks:
    cut_out = _cut_out_writing(scene)
    wanted = scene.valid if within is None else scene.valid & within
    if mask is not None:
        wanted = wanted & ink_side(scene.fitted(mask), scene.parts.values())
    if cut_out is not None:
        nothing, ink = np.zeros_like(cut_out), cut_out & wanted
        return Marks(ink, nothing, ink.astype(np.float32), stroke_width(cut_out), nothing)
    sheet = find_sheet(scene, backing=mask is None and within is None)
    if mask is not None:
        return given_marks(scene.parts, sheet, wanted)
    marks = find_marks(scene.parts, sheet, within)
    if not marks.ink.any() and (field := painted_field(scene.parts, sheet.surface & wanted)):
        # Only its colour tells such a field from a stain or another leaf.
        strokes, _ = measure_strokes(scene, field)
        if is_coloured(strokes.typical()[None], strokes)[0]:
            return field
    return marks


def _cut_out_writing(scene: Scene) -> Mask | None:
    """The ink of a data set that has set all else to zero."""
    if np.count_nonzero(scene.planes[0]) > 0.3 * scene.planes[0].size:
        return None
    left = np.any([plane > 0 for plane in scene.planes], axis=0)
    if not 0 < left.mean() < 0.3:
        return None
    return np.asarray(left) if left.sum() > 20 * stroke_width(left) ** 2 else None


def _misaligned(strokes: Strokes) -> bool:
    """Whether much of the writing shows only in the visible and much only in the infrared.

    That is one text in two places. A band that would not align is harmless where it shows no writing.
    """
    density = by_part(strokes.core, strokes.channels)
    seen = [density[part] for part in ("blue", "green", "red") if part in density]
    if not seen or "infrared" not in density:
        return False
    visible, infrared = np.max(seen, axis=0), density["infrared"]
    alone = [
        strokes.pixels @ (own * (other < 0.15 * own))
        for own, other in ((visible, infrared), (infrared, visible))
    ]
    return bool(min(alone) > 0.1 * strokes.pixels @ np.maximum(visible, infrared))


def _listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 6 else f"{len(names)} bands from {names[0]} to {names[-1]}"
