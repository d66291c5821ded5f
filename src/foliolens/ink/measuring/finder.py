"""Finds the writing and the sheet with a small network, at whatever magnification they were photographed.

The network looks at a thumbnail first. It looks at twice the size wherever it sees writing too fine to
outline, and at the places with the most contrast if it sees none.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import product
from operator import itemgetter

import cv2
import numpy as np

from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask
from foliolens.ink.checking.aligned import AlignedBands
from foliolens.ink.planes import (
    EDGE_PIXELS,
    GLINT_BRIGHTNESS,
    LEAST_BRIGHTNESS,
    SRGB_GAMMA,
    TILE_PIXELS,
    Plane,
    components,
    grown,
    resized,
    resized_mask,
    shrunk,
    square,
    untouched,
)
from foliolens.learning.models import shipped_model

# The network halves its input four times, so it takes sides that are multiples of this.
_STRIDE_PIXELS = 16
# A mark needs a pixel this sure, and writing this many such pixels. Chosen on simulated blank pages.
_SURE, _LEAST_SURE_PIXELS = 0.9, 16
# A time budget: the search at one size ends when this many windows in a row show no writing.
_EMPTY_WINDOWS = 3

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Marks:
    """Both on one grid, which is that of the bands or a smaller one that still shows the strokes well."""

    ink: Mask
    sheet: Mask
    """The support and the ink on it, without its holes."""


def darkness(picture: Plane, eight_bit: bool) -> Plane:
    """What the network sees of a picture whose white is 1: its density under the likeliest tone curve."""
    density = -np.log(np.clip(picture, LEAST_BRIGHTNESS, GLINT_BRIGHTNESS))
    return np.asarray(np.arcsinh(density * np.float32(SRGB_GAMMA if eight_bit else 1)))


def find_marks(bands: AlignedBands, wanted: Mask, roles: Sequence[Sequence[int]] = ()) -> Marks:
    """The whole grid is searched, but only writing inside `wanted` decides how closely.

    `roles` are the channels that stand for blue, green, red and the infrared; by default, `bands.members`.
    """
    views = [_View.of(bands, roles or list(bands.members.values()))]
    while np.prod(views[-1].shape) >= (2 * TILE_PIXELS) ** 2:
        views.append(views[-1].halved())
    halvings = len(views) - 1
    ink, fine, sheet = _look(views[halvings])
    while halvings:
        if halvings == 1 and len(views) > 2:
            # The last look costs most, and what has an outline is measured at that size anyway.
            fine = fine * ~grown(ink > _SURE, EDGE_PIXELS)
        unsettled = _unsettled(ink, fine, resized_mask(wanted, ink.shape))
        if not unsettled.any():
            break
        halvings -= 1
        ink, fine, sheet = _look_closer(views[halvings], ink, sheet, unsettled)
    if len(views) > 1:
        broad_ink, broad_sheet = _broad_strokes(views[-1].halved())
        if _found_only_scraps(broad_ink, ink, wanted):
            ink, sheet, halvings = broad_ink, broad_sheet, len(views) - 1
    # Strokes are measured two sizes up from where they were found, so that their cores are pure.
    grid = views[max(halvings - 2, 0)].shape
    return Marks(_sure_marks(ink, grid), resized(sheet, grid) > 0.5)


@dataclass(frozen=True)
class _View:
    """The distinct pictures that the network is shown, at one size."""

    pictures: list[Plane]
    eight_bit: list[bool]
    inputs: list[int]
    """The index of the picture that each of the network's four inputs gets."""

    @staticmethod
    def of(bands: AlignedBands, roles: Sequence[Sequence[int]]) -> "_View":
        distinct = list(dict.fromkeys(map(tuple, roles)))
        return _View(
            [bands.picture(members) for members in distinct],
            [bands.channels[members[0]].eight_bit for members in distinct],
            [distinct.index(tuple(members)) for members in roles],
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self.pictures[0].shape

    def changed(self, change: Callable[[Plane], Plane]) -> "_View":
        return replace(self, pictures=list(map(change, self.pictures)))

    def halved(self) -> "_View":
        return self.changed(lambda picture: resized(picture, tuple(max(side // 2, 1) for side in self.shape)))


@cache
def _network() -> Network:
    return Network(shipped_model("ink-default").arrays["finder"])


def _look(view: _View) -> list[Plane]:
    """Probabilities of ink, of writing too fine to outline and of sheet."""
    # Padding would turn a sliver of dark ground at the edge into a stroke, so the pictures are stretched.
    fitted = tuple(max(round(side / _STRIDE_PIXELS), 1) * _STRIDE_PIXELS for side in view.shape)
    pairs = zip(view.pictures, view.eight_bit, strict=True)
    dark = [darkness(resized(picture, fitted), eight_bit) for picture, eight_bit in pairs]
    batch = np.array([[dark[index] for index in view.inputs]])
    return [resized(plane, view.shape) for plane in _network()(batch)[0][0]]


def _has_writing(probability: Plane) -> bool:
    return bool(np.count_nonzero(probability > _SURE) >= _LEAST_SURE_PIXELS)


def _broad_strokes(view: _View) -> tuple[Plane, Plane]:
    """Probabilities of ink and sheet, for strokes that fill a microscope's view. There may be no ink."""
    ink, fine, sheet = _look(view)
    marked, brightness = ink > 0.5, reduce(np.minimum, view.pictures)
    # Between fields of paint, the network may take the support for the marks.
    rest = brightness[~marked]
    darker = 0 < rest.size < marked.size and brightness[marked].mean() < rest.mean() - rest.std()
    return ink * (fine < 0.5) * darker, sheet


def _found_only_scraps(broad_ink: Plane, ink: Plane, wanted: Mask) -> bool:
    """Whether what the closer looks found, if anything, is a lesser part of the broad strokes."""
    broad = shrunk(broad_ink > _SURE, 1)
    if broad.mean() < 1 - _SURE:  # The network's own errors would cover that much.
        return False
    found = (ink > _SURE) & resized_mask(wanted, ink.shape)
    if not _has_writing(ink[found]):
        return True
    within = resized(broad_ink, ink.shape)[found].mean() > 0.5
    return bool(within and np.mean(ink > _SURE) < broad.mean())


def _unsettled(ink: Plane, fine: Plane, wanted: Mask) -> Mask:
    """Where to look closer: all that is wanted if it shows no writing, or else where much is too fine."""
    if not _has_writing(ink[wanted]):
        return grown(wanted, _STRIDE_PIXELS)
    sure, too_fine = wanted & (ink > _SURE), wanted & (fine > 0.5)
    outlines = np.sum(sure & ~shrunk(sure, 1))
    return grown(too_fine & (too_fine.sum() > outlines + _LEAST_SURE_PIXELS), _STRIDE_PIXELS // 2)


def _look_closer(view: _View, ink: Plane, sheet: Plane, unsettled: Mask) -> list[Plane]:
    """As `_look`, but only in the `unsettled` parts of a wider look; elsewhere its ink and sheet stand."""
    # Close up, the gaps in mounting tissue look like writing. The wider look knew it for a mount.
    on_sheet = resized_mask(grown(np.maximum(ink, sheet) > 0.5, 1), view.shape)
    unsettled = resized_mask(unsettled, view.shape)
    seen = [resized(ink, view.shape), np.zeros(view.shape, np.float32), resized(sheet, view.shape)]
    empty = 0
    for window, kept in _by_contrast(view, unsettled & on_sheet):
        fresh = [plane[kept] * on_sheet[window][kept] for plane in _look(view.changed(itemgetter(window)))]
        where = unsettled[window][kept]
        for old, new in zip(seen, fresh, strict=True):
            np.copyto(old[window][kept], new, where=where)
        empty = 0 if _has_writing(np.maximum(fresh[0], fresh[1])[where]) else empty + 1
        if empty == _EMPTY_WINDOWS:
            break
    return seen


def _by_contrast(view: _View, where: Mask) -> list[tuple[Window, Window]]:
    """Windows that touch `where`, each with the part of it to keep. Those with thin dark lines come first."""
    spans = product(*map(_spans, view.shape))
    windows = [((rows, columns), (in_rows, in_columns)) for (rows, in_rows), (columns, in_columns) in spans]
    inner = shrunk(where, EDGE_PIXELS)

    def brightness_of_lines(windows: tuple[Window, Window]) -> float:
        window, _ = windows
        picture = reduce(np.multiply, (one[window] for one in view.pictures))
        filled = cv2.morphologyEx(picture, cv2.MORPH_CLOSE, square(2 * EDGE_PIXELS))
        return float(cv2.blur((picture / filled - 1) * inner[window], (_STRIDE_PIXELS,) * 2).min())

    touching = [(window, kept) for window, kept in windows if where[window][kept].any()]
    return sorted(touching, key=brightness_of_lines) if len(touching) > _EMPTY_WINDOWS else touching


def _spans(side: int) -> Iterator[tuple[slice, slice]]:
    """Equal spans of about two tiles, which overlap by a stride, and of each the part to keep."""
    count = -(-side // (2 * TILE_PIXELS + _STRIDE_PIXELS))
    strides = -(-(side + (count - 1) * _STRIDE_PIXELS) // (count * _STRIDE_PIXELS))
    length, margin = min(strides * _STRIDE_PIXELS, side), _STRIDE_PIXELS // 2
    for index in range(count):
        start = (side - length) * index // max(count - 1, 1)
        yield slice(start, start + length), slice(margin * (index > 0), length - margin * (index < count - 1))


def _sure_marks(probability: Plane, grid: tuple[int, ...]) -> Mask:
    if not _has_writing(probability):
        return np.zeros(grid, np.bool_)
    doubtful = untouched(components(probability > 0.5)[0], probability > _SURE)
    return np.asarray(resized(probability * ~doubtful, grid) > 0.5)
