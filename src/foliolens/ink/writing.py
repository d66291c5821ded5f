"""From a scene to its measured strokes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Mask
from foliolens.ink.marks import Marks, find_marks, given_marks, stroke_width
from foliolens.ink.masks import ink_side
from foliolens.ink.planes import Labels
from foliolens.ink.scene import Scene
from foliolens.ink.sheet import Sheet, find_sheet
from foliolens.ink.strokes import Strokes, measure_strokes

_LEAST_WRITING_PIXELS = 30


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
        return Writing(scene, None, np.full(scene.shape, -1, np.int32), tuple(warnings))
    strokes, pieces = measure_strokes(scene, marks)
    if unaligned := [alignment.band for alignment in scene.alignments if not alignment.aligned]:
        warnings.append(f"found nothing to align on in {_listed(unaligned)}, so left as photographed")
    if clipped := [channel.name for channel, bad in zip(scene.channels, strokes.clipped, strict=True) if bad]:
        warnings.append(f"the support is overexposed in {_listed(clipped)}, where opacity reads too low")
    return Writing(scene, strokes, pieces, tuple(warnings), _misalignment(scene))


def _marks(scene: Scene, within: Mask | None, mask: Mask | None) -> Marks:
    cut_out = _cut_out_writing(scene)
    wanted = scene.valid if within is None else scene.valid & within
    if mask is not None:
        wanted = wanted & ink_side(scene.fitted(mask), scene.parts.values())
    if cut_out is not None:
        nothing, ink = np.zeros_like(cut_out), cut_out & wanted
        return Marks(ink, nothing, ink.astype(np.float32), stroke_width(cut_out), nothing)
    sheet = find_sheet(scene, backing=mask is None and within is None)
    return find_marks(scene.parts, sheet, within) if mask is None else given_marks(scene.parts, sheet, wanted)


def _cut_out_writing(scene: Scene) -> Mask | None:
    """The ink of a data set that has set all else to zero."""
    if np.count_nonzero(scene.planes[0]) > 0.3 * scene.planes[0].size:
        return None
    left = np.any([plane > 0 for plane in scene.planes], axis=0)
    if not 0 < left.mean() < 0.3:
        return None
    return np.asarray(left) if left.sum() > 20 * stroke_width(left) ** 2 else None


def _misalignment(scene: Scene) -> str | None:
    """Bands that would not align are harmless as long as at most one of them shows writing."""
    ends = {"infrared": "infrared", "visible": next(iter(scene.parts))}
    lights = {
        channel.light for channel, aligned in zip(scene.channels, scene.aligned, strict=True) if aligned
    }
    if lights >= ends.keys() or not {channel.light for channel in scene.channels} >= ends.keys():
        return None
    sheet = Sheet(scene.valid, np.zeros_like(scene.valid))
    visible, infrared = (find_marks({part: scene.parts[part]}, sheet) for part in ends.values())
    amounts = [float(marks.thickness[marks.ink].sum()) for marks in (visible, infrared)]
    shared = (visible.ink & infrared.ink).sum() / max(min(visible.ink.sum(), infrared.ink.sum()), 1)
    if min(amounts) <= 0.15 * max(amounts) or shared > 0.85:
        return None
    return (
        "the visible and the infrared both show writing, but it could not be aligned: check that they show "
        "the same place, the same way up"
    )


def _listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 6 else f"{len(names)} bands from {names[0]} to {names[-1]}"
