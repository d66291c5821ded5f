"""Finds the writing and the sheet with a small network, at whatever magnification they were photographed.

The network looks at a thumbnail first. It looks at twice the size wherever it sees writing too fine to
outline, and at the places with the most contrast if it sees none. Where it is sure of no writing, it gives
the clearest traces that any look showed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import product
from operator import itemgetter
from typing import NamedTuple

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
# Marks of which less than this share is sure are only traces. Rims and cracks of real blanks reach 0.19.
_LEAST_SURE_SHARE = 0.2
# Traces, which are only reported, need a pixel this likely. Chosen on simulated and real blank surfaces.
_LIKELY = 0.7
# From afar a stain looks like a broad faint stroke, so such traces must cover this share of the frame.
_BROAD_TRACES_SHARE = 0.07
# A time budget: the search at one size ends when this many windows in a row show no writing.
_EMPTY_WINDOWS = 3

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Marks:
    """All on one grid, which is that of the bands or a smaller one that still shows the strokes well."""

    ink: Mask
    sheet: Mask
    """The support and the ink on it, without its holes."""
    unsure: Mask | None = None
    """Where the network was not sure of ink; None for marks that were found another way."""
    faint: bool = False
    """`ink` is only traces: what may be writing, but is too faint or too fine to outline."""


class _Seen(NamedTuple):
    """Probabilities, on the grid of one view."""

    ink: Plane
    fine: Plane
    """Writing that is too fine to outline at this size."""
    sheet: Plane
    traces: Plane
    """Any writing, however faint."""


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
    looks = _ever_closer(views, wanted)
    halvings = min(looks)
    seen = looks[halvings]
    if len(views) > 1 or not _is_writing(_inside(seen.ink, wanted)):
        looks[len(views)] = broad = _broad_strokes(views[-1].halved())
        if len(views) > 1 and _found_only_scraps(broad.ink, seen.ink, wanted):
            seen, halvings = broad, len(views)
    ink, faint = seen.ink, not _is_writing(_inside(seen.ink, wanted))
    if faint:
        halvings = max(looks, key=lambda at: _inside(looks[at].traces > _LIKELY, wanted).mean())
        ink = looks[halvings].traces
    # Strokes are measured two sizes up from where they were found, so that their cores are pure.
    grid = views[max(min(halvings, len(views) - 1) - 2, 0)].shape
    marks = _sure_marks(ink, grid, _LIKELY if faint else _SURE)
    return Marks(marks, resized(seen.sheet, grid) > 0.5, resized(seen.ink, grid) < _SURE, faint)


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


def _look(view: _View) -> _Seen:
    # Padding would turn a sliver of dark ground at the edge into a stroke, so the pictures are stretched.
    fitted = tuple(max(round(side / _STRIDE_PIXELS), 1) * _STRIDE_PIXELS for side in view.shape)
    pairs = zip(view.pictures, view.eight_bit, strict=True)
    dark = [darkness(resized(picture, fitted), eight_bit) for picture, eight_bit in pairs]
    batch = np.array([[dark[index] for index in view.inputs]])
    return _Seen(*(resized(plane, view.shape) for plane in _network()(batch)[0][0]))


def _ever_closer(views: Sequence[_View], wanted: Mask) -> dict[int, _Seen]:
    """By the index of each view that was looked at, from the smallest until nothing is unsettled."""
    looks = {len(views) - 1: (seen := _look(views[-1]))}
    for closer in reversed(range(len(views) - 1)):
        # The last look costs most, and what has an outline is measured at that size anyway.
        outlined = grown(seen.ink > _SURE, EDGE_PIXELS) if closer == 0 and len(views) > 2 else np.False_
        unsettled = _unsettled(seen.ink, seen.fine * ~outlined, resized_mask(wanted, seen.ink.shape))
        if not unsettled.any():
            break
        looks[closer] = seen = _look_closer(views[closer], seen, unsettled)
    return looks


def _inside(plane: Plane | Mask, wanted: Mask) -> Plane:
    return np.asarray(plane * resized_mask(wanted, plane.shape))


def _has_writing(probability: Plane, sure: float = _SURE) -> bool:
    return bool(np.count_nonzero(probability > sure) >= _LEAST_SURE_PIXELS)


def _is_writing(probability: Plane) -> bool:
    """Among the many pixels of a search, a few are sure by chance; of true strokes, a good part is."""
    sure, marked = (np.count_nonzero(probability > least) for least in (_SURE, 0.5))
    return bool(sure >= max(_LEAST_SURE_PIXELS, _LEAST_SURE_SHARE * marked))


def _broad_strokes(view: _View) -> _Seen:
    """Strokes that fill a microscope's view. There may be no ink."""
    seen = _look(view)
    marked, brightness = seen.ink > 0.5, reduce(np.minimum, view.pictures)
    # Between fields of paint, the network may take the support for the marks.
    rest = brightness[~marked]
    darker = 0 < rest.size < marked.size and brightness[marked].mean() < rest.mean() - rest.std()
    traces = seen.traces * (np.mean(seen.traces > 0.5) > _BROAD_TRACES_SHARE)
    return seen._replace(ink=seen.ink * (seen.fine < 0.5) * darker, traces=traces)


def _found_only_scraps(broad_ink: Plane, ink: Plane, wanted: Mask) -> bool:
    """Whether what the closer looks found, if anything, is a lesser part of the broad strokes."""
    broad = shrunk(broad_ink > _SURE, 1)
    if broad.mean() < 1 - _SURE:  # The network's own errors would cover that much.
        return False
    if not _is_writing(inside := _inside(ink, wanted)):
        return True
    found = inside > _SURE
    within = resized(broad_ink, ink.shape)[found].mean() > 0.5
    return bool(within and np.mean(ink > _SURE) < broad.mean())


def _unsettled(ink: Plane, fine: Plane, wanted: Mask) -> Mask:
    """Where to look closer: all that is wanted if it shows no writing, or else where much is too fine."""
    if not _is_writing(ink[wanted]):
        return grown(wanted, _STRIDE_PIXELS)
    sure, too_fine = wanted & (ink > _SURE), wanted & (fine > 0.5)
    outlines = np.sum(sure & ~shrunk(sure, 1))
    return grown(too_fine & (too_fine.sum() > outlines + _LEAST_SURE_PIXELS), _STRIDE_PIXELS // 2)


def _look_closer(view: _View, wider: _Seen, unsettled: Mask) -> _Seen:
    """As `_look`, but only in the `unsettled` parts of a wider look; elsewhere its ink and sheet stand."""
    # Close up, the gaps in mounting tissue look like writing. The wider look knew it for a mount.
    on_sheet = resized_mask(grown(np.maximum(wider.ink, wider.sheet) > 0.5, 1), view.shape)
    unsettled = resized_mask(unsettled, view.shape)
    fine, traces = np.zeros((2, *view.shape), np.float32)
    seen = _Seen(resized(wider.ink, view.shape), fine, resized(wider.sheet, view.shape), traces)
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


def _sure_marks(probability: Plane, grid: tuple[int, ...], sure: float) -> Mask:
    if not _has_writing(probability, sure):
        return np.zeros(grid, np.bool_)
    doubtful = untouched(components(probability > 0.5)[0], probability > sure)
    return np.asarray(resized(probability * ~doubtful, grid) > 0.5)
