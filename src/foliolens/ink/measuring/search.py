"""Decides which pixels are ink, and makes sure before it says that none are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Mask
from foliolens.ink.checking.aligned import AlignedBands
from foliolens.ink.measuring.finder import Marks, find_marks
from foliolens.ink.measuring.masks import SPARSE_INK_SHARE, ink_side
from foliolens.ink.planes import (
    EDGE_PIXELS,
    NEGLIGIBLE_SHARE,
    SURVEY_PIXELS,
    TILE_PIXELS,
    Infill,
    components,
    enclosed,
    fitted_shape,
    grown,
    normalised,
    resized_mask,
    shrunk,
    stroke_width,
    survey,
    untouched,
)

PLAINLY_DARKER = 1.5
"""The ratio of brightness that parts two materials; the mottling of the development captures reaches it."""
# The `extent` from which marks count that only a further look finds, and mere traces. Chosen on simulated
# and real blank surfaces.
SPECKS_EXTENT, _TRACES_EXTENT = 0.005, 0.02

_OVERLOOKED = (
    "one frame shows what may be writing, but it could not be measured: check that the frames are in focus "
    "and not swapped, or mark the writing with --region or --mask"
)
FAINT = (
    "there are traces of what may be writing, too faint or too fine to measure: it may be faded, erased or "
    "on the other side; `export --to bands` shows it, and a closer photograph may tell"
)
_IN_OTHER_BANDS = (
    "what may be writing shows at {}, but not in the bands that tell one ink from another: it may be "
    "erased or faded; `export --to bands` shows it"
)


@dataclass(frozen=True)
class Found:
    bands: AlignedBands
    """On the grid to measure on."""
    marks: Marks
    """All that was seen."""
    ink: Mask
    """The ink that was asked for."""
    doubt: str | None = None
    """Why it may not be writing, or cannot be judged."""


def find_ink(bands: AlignedBands, region: Box | None, mask: Mask | None) -> Found:
    """`region` and `mask` are in the capture's pixels; the mask may draw the ink in either colour."""
    wanted = bands.within(region)
    if mask is not None:
        wanted = wanted & ink_side(bands.fitted(mask), bands.pictures.values())
    if (cut_out := _cut_out_writing(bands)) is not None:
        return Found(bands, Marks(cut_out, np.zeros_like(cut_out)), cut_out & wanted)
    marks = find_marks(bands, wanted)
    if mask is not None:
        ink, sheet = (resized_mask(one, bands.shape) for one in (marks.ink, marks.sheet))
        # A user's ink lies on the sheet, whatever the network took that for.
        around = grown(wanted, 2 * stroke_width(wanted)) & ~grown(sheet, EDGE_PIXELS)
        return Found(bands, Marks(ink, sheet | around), wanted)
    found = _within(bands, marks, region, FAINT if marks.faint else None)
    if not marks.faint and marks.ink.mean() > SPARSE_INK_SHARE:
        return replace(found, marks=_in_close_up(found.bands, marks))
    if _is_more_than_specks(found) if marks.faint else found.ink.any():
        return found
    blots = _blots(found.bands, marks.sheet, region)
    found = Found(found.bands, Marks(blots, marks.sheet), blots)
    if blots.any() or bands.fault:
        return found
    return next(filter(_is_more_than_specks, _other_looks(bands, region)), found)


def extent(marks: Mask) -> float:
    """The share that marks cover of the frame, or of three tiles square if that is less."""
    return np.count_nonzero(marks) / min(marks.size, (3 * TILE_PIXELS) ** 2)


def frames_disagree(bands: AlignedBands) -> bool:
    """Whether the visible and the infrared would not align, though each shows marks or edges of its own."""
    lights = bands.members["infrared"], bands.members["green"]
    if all(any(bands.aligned[index] for index in members) for members in lights):
        return False
    features = []
    for members in lights:
        marks = find_marks(bands, bands.valid, [members] * 4)
        features.append(
            resized_mask((marks.ink & (not marks.faint)) | ~marks.sheet, bands.shape) & bands.valid
        )
        if features[-1].mean() < NEGLIGIBLE_SHARE:
            return False
    return bool(np.all(features, axis=0).sum() < np.any(features, axis=0).sum() / 2)


def _within(bands: AlignedBands, marks: Marks, region: Box | None, doubt: str | None = None) -> Found:
    bands = bands.reduced(marks.ink.shape)
    return Found(bands, marks, marks.ink & bands.within(region), doubt)


def _in_close_up(bands: AlignedBands, marks: Marks) -> Marks:
    """Where ink fills much of the frame, the lightest of the rest is the support.

    The finder may take a field of paint for the sheet, and the parchment between for a ground.
    """
    rest = ~marks.ink & bands.valid
    if not rest.any():
        return marks
    brightness = Infill(rest, 4 * EDGE_PIXELS)(np.min(list(bands.pictures.values()), axis=0))
    light = rest & (brightness * PLAINLY_DARKER > np.quantile(survey(brightness, rest), 1 - SPARSE_INK_SHARE))
    return replace(marks, ink=marks.ink | (marks.sheet & rest & ~light), sheet=marks.sheet | light)


def _other_looks(bands: AlignedBands, region: Box | None) -> Iterator[Found]:
    """The finder sees four parts of the spectrum and leans on the visible, so it is shown the rest too."""
    green, infrared = bands.members["green"], bands.members["infrared"]

    if bands.has_both_lights:  # Only broad or soft marks escape it in the infrared, so a thumbnail will do.
        thumbnail = bands.reduced(fitted_shape(bands.shape, SURVEY_PIXELS))
        yield _look(thumbnail, region, [infrared] * 3 + [green], _OVERLOOKED)
    for members in bands.other_members:
        names = dict.fromkeys(bands.channels[index].name for index in (members[0], members[-1]))
        roles, doubt = [members] * 3 + [infrared], _IN_OTHER_BANDS.format(" to ".join(names))
        yield _look(bands, region, roles, doubt)
        if bands.channels[members[0]].light == "ultraviolet":  # Writing may fluoresce.
            planes = (1 / normalised(one) if at in members else one for at, one in enumerate(bands.planes))
            marks = _look(replace(bands, planes=tuple(planes)), region, roles, doubt).marks
            yield _within(bands, marks, region, doubt)


def _look(bands: AlignedBands, region: Box | None, roles: Sequence[Sequence[int]], doubt: str) -> Found:
    marks = find_marks(bands, bands.within(region), roles)
    # Beyond its edge a moved frame is drawn out in streaks, which look like strokes.
    ink = untouched(components(marks.ink)[0], ~resized_mask(bands.valid, marks.ink.shape))
    return _within(bands, replace(marks, ink=ink), region, doubt)


def _is_more_than_specks(found: Found) -> bool:
    return extent(found.ink) > (_TRACES_EXTENT if found.marks.faint else SPECKS_EXTENT)


def _blots(bands: AlignedBands, sheet: Mask, region: Box | None) -> Mask:
    """Dark marks that the finder took for gaps in the sheet, as blots and broad black strokes look to it.

    One that looks like the ground around the sheet is a hole, unless the user drew a region around it.
    """
    if sheet.all():
        return ~sheet
    wanted, gaps = bands.within(region), _gaps(sheet) & bands.valid
    support, ground = (shrunk(one & bands.valid, EDGE_PIXELS) for one in (sheet, ~sheet & ~gaps))
    if not support.any() or not (gaps & wanted).any():
        return np.zeros_like(sheet)
    labels, count = components(gaps)
    inner = shrunk(gaps, 1)
    pixels = np.bincount(labels[inner], minlength=count)
    ratios, unlike_ground = [], np.full(count, ground.mean() < NEGLIGIBLE_SHARE)
    for picture in (bands.pictures["green"], bands.pictures["infrared"]):
        level = np.bincount(labels[inner], picture[inner], count) / np.maximum(pixels, 1)
        ratios.append(level / np.median(survey(picture, support)))
        if ground.any():
            low, high = np.quantile(survey(picture, ground), (NEGLIGIBLE_SHARE, 1 - NEGLIGIBLE_SHARE))
            unlike_ground |= (level * PLAINLY_DARKER**2 < low) | (level > PLAINLY_DARKER**2 * high)
    # Mounting tissue is darker than a blackened sheet in the infrared, but lighter in the visible.
    dark = (pixels > 0) & (np.min(ratios, axis=0) * PLAINLY_DARKER < 1) & (ratios[0] < 1)
    marked = enclosed(gaps, wanted) if region else False
    return np.asarray(dark[labels] & (unlike_ground[labels] | marked) & wanted)


def _gaps(sheet: Mask) -> Mask:
    """The parts that are not sheet, but border on it for over twice as long as on the frame's edge."""
    labels, count = components(~sheet)
    frame = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    inside, outside = (np.bincount(one, minlength=count) for one in (labels[grown(sheet, 1)], frame))
    return np.asarray((inside > 2 * outside)[labels] & ~sheet)


def _cut_out_writing(bands: AlignedBands) -> Mask | None:
    """The ink of a data set that has set all else to zero."""
    if np.count_nonzero(bands.planes[0]) > SPARSE_INK_SHARE * bands.planes[0].size:
        return None
    left = np.asarray(np.any([plane > 0 for plane in bands.planes], axis=0))
    # A small fragment on a black ground is broad.
    thin = stroke_width(left) ** 2 < NEGLIGIBLE_SHARE * left.sum()
    return left if thin and left.mean() < SPARSE_INK_SHARE else None
