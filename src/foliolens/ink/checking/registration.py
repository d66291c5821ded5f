"""Lays the bands of a capture over one another.

Bands are matched on the direction of their edges, not on brightness: tissue that is lighter than a fragment
in the blue is darker than it in the infrared.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Mask
from foliolens.ink.channels import BROAD_NM
from foliolens.ink.checking.reading import Frame
from foliolens.ink.planes import (
    EDGE_PIXELS,
    LEAST_BRIGHTNESS,
    TILE_PIXELS,
    Plane,
    blurred,
    fitted_shape,
    normalised,
    resized,
    resized_mask,
    shrunk,
    square,
    survey,
)

Transform = NDArray[np.float64]
"""3 x 3, from a point (x, y, 1) of the fixed plane to the same place in the moving one."""

# Time budgets: the sizes at which the shift is found, and at which it is refined.
_COARSE_PIXELS, _FINE_PIXELS = 100_000, 650_000
# What is searched, as far as frames from a hand-held microscope differ: a shift, as a share of the frame;
# magnifications; and turns.
_LONGEST_SHIFT = 0.3
_ZOOMS = np.geomspace(2 / 3, 3 / 2, 21)
_TURNS_DEGREES = np.linspace(-3, 3, 3)
# Standard deviations by which a correlation peak must stand out. Unrelated frames of the development captures
# reach 7.4 after a search, and related ones have 10 or more even when far out of focus.
_CLEAR_PEAK = 8.5
# Ruled lines give no peak that stands out, but a correlation above this. Unrelated frames reach 0.12.
_CERTAIN_CORRELATION = 0.45
# A time budget: tiles along each side. They are searched twice as far as the coarse shift can be wrong.
_TILES, _TILE_REACH = 5, 6
# A move of fewer pixels is within the error of the match, and resampling would only blur.
_NEGLIGIBLE_PIXELS = 0.12


@dataclass(frozen=True)
class Placement:
    """Where a frame lies, against the first."""

    transform: Transform
    """On the first frame's grid, with this one stretched to that size."""
    aligned: bool
    """False where nothing was found to align on."""


def register(frames: Sequence[Frame], one_grid: bool = False) -> list[Placement]:
    """Finds every frame's placement. `one_grid` says that they come from a cube, and are only checked."""
    shape = frames[0].valid.shape
    fine = fitted_shape(shape, _FINE_PIXELS)
    wavelengths = [np.mean([channel.nm for channel in frame.channels]) for frame in frames]
    order = sorted(range(len(frames)), key=lambda index: abs(wavelengths[index] - BROAD_NM["visible"]))
    anchor = order[0]
    views = {anchor: _View.of(frames[anchor], fine)}
    found = {anchor: np.eye(3)}
    for index in order[1:] if min(fine) >= 4 * _TILE_REACH else ():
        view = _View.of(frames[index], fine)
        guesses = _size_guesses(shape, frames[index].valid.shape)
        # Writing fades along the spectrum, so a neighbouring band may match where the anchor does not.
        neighbour = min(found, key=lambda other: abs(wavelengths[other] - wavelengths[index]))
        for fixed in dict.fromkeys((anchor, neighbour)):
            transform = _match(views[fixed], view, guesses, one_grid, search=fixed == neighbour)
            if transform is not None:
                views[index], found[index] = view, transform @ found[fixed]
                break
    enlarge = stretch(fine, shape)
    from_first = np.linalg.inv(found.get(0, np.eye(3)))
    placements = []
    for index in range(len(frames)):
        transform = enlarge @ found.get(index, np.eye(3)) @ from_first @ np.linalg.inv(enlarge)
        if index not in found or _farthest_move(transform, shape) < _NEGLIGIBLE_PIXELS:
            transform = np.eye(3)
        placements.append(Placement(transform, index in found or one_grid))
    return placements


def moved(frame: Frame, transform: Transform, shape: tuple[int, ...]) -> Frame:
    """The frame on the first one's grid, which has that shape."""
    planes = [resized(plane, shape) for plane in frame.planes]
    masks = [resized_mask(mask, shape) for mask in (frame.valid, *frame.clipped)]
    if not np.allclose(transform, np.eye(3)):
        planes = [_warped(plane, transform, shape) for plane in planes]
        masks = [_warped_mask(mask, transform, shape) if mask.any() else mask for mask in masks]
    return replace(frame, planes=tuple(planes), valid=masks[0], clipped=tuple(masks[1:]))


def stretch(source: tuple[int, ...], target: tuple[int, ...]) -> Transform:
    """From pixel centres of one shape to those of another."""
    x, y = target[1] / source[1], target[0] / source[0]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


@dataclass(frozen=True)
class _View:
    """A frame's brightness at the size that is matched, and its edges at a coarser one."""

    plane: Plane
    valid: Mask
    coarse: Plane

    @cached_property
    def edges(self) -> Plane:
        return _edges(self.plane, self.valid)

    @cached_property
    def correlator(self) -> "_Correlator":
        return _Correlator(self.coarse)

    @cached_property
    def thumbnail(self) -> Plane:
        small = fitted_shape(self.plane.shape, _COARSE_PIXELS**2 / _FINE_PIXELS)
        return _edges(resized(self.plane, small), resized_mask(self.valid, small))

    @property
    def has_edges(self) -> bool:
        """Whether anything in it is stronger than its grain."""
        return bool(np.abs(self.thumbnail).max() > 0.5)

    @staticmethod
    def of(frame: Frame, shape: tuple[int, ...]) -> "_View":
        total = reduce(np.add, (normalised(resized(plane, shape)) for plane in frame.planes))
        plane, valid = np.sqrt(total / len(frame.planes)), resized_mask(frame.valid, shape)
        small = fitted_shape(shape, _COARSE_PIXELS)
        return _View(plane, valid, _edges(resized(plane, small), resized_mask(valid, small)))


def _edges(plane: Plane, valid: Mask) -> Plane:
    """The gradient with its angle doubled, so that light-on-dark and dark-on-light agree; weak ones fade."""
    smooth = blurred(plane, 1.0)
    x, y = (np.asarray(cv2.Sobel(smooth, cv2.CV_32F, *order), np.float32) for order in ((1, 0), (0, 1)))
    power = x * x + y * y
    grain = 2 * np.sqrt(np.median(survey(power)))  # An edge is weak under twice the usual slope.
    weight = shrunk(valid, EDGE_PIXELS + 1) / (power + np.float32(grain**2 + (2 * LEAST_BRIGHTNESS) ** 2))
    return np.asarray(cv2.merge([(x * x - y * y) * weight, 2 * x * y * weight]), np.float32)


def _size_guesses(fixed: tuple[int, ...], moving: tuple[int, ...]) -> list[Transform]:
    """A band of another size shows the same field at another scale, or another crop at the same scale.

    The last guess keeps the band's proportions.
    """
    x, y = fixed[1] / moving[1], fixed[0] / moving[0]
    scales = dict.fromkeys([(1.0, 1.0), (x, y), (1.0, y / x), (x / y, 1.0)])
    return [np.diag([*scale, 1.0]) for scale in scales if max(scale) < 2 and min(scale) > 0.5]


def _match(
    fixed: _View, moving: _View, guesses: Sequence[Transform], one_grid: bool, search: bool
) -> Transform | None:
    shape = fixed.coarse.shape[:2]
    correlator = fixed.correlator
    best = max(
        (correlator.best_shift(moving.coarse, guess) for guess in guesses), key=lambda p: p.correlation
    )
    if one_grid and (not best.certain or _farthest_move(best.transform, shape) < 0.5):
        return np.eye(3) if best.clear else None
    if search and not best.certain and fixed.has_edges and moving.has_edges:
        rival = _magnified(fixed, moving, guesses[-1])
        if rival.clear and rival.prominence > best.prominence:
            best = rival
    if not best.clear:
        return None
    enlarge = stretch(shape, fixed.plane.shape)
    return _refined(fixed, moving, enlarge @ best.transform @ np.linalg.inv(enlarge))


def _magnified(fixed: _View, moving: _View, guess: Transform) -> "_Peak":
    """The best match at any magnification and turn: found on thumbnails, then in steps a third as large."""

    def turned(edges: Plane, zoom: float, turn: float) -> Transform:
        centre = ((edges.shape[1] - 1) / 2, (edges.shape[0] - 1) / 2)
        return np.vstack([cv2.getRotationMatrix2D(centre, turn, zoom), (0, 0, 1)])

    rough = _Correlator(fixed.thumbnail)

    def likeness(zoom: float, turn: float) -> float:
        return rough.best_shift(moving.thumbnail, guess @ turned(fixed.thumbnail, zoom, turn)).correlation

    zoom, turn = max(product(_ZOOMS, _TURNS_DEGREES), key=lambda pair: likeness(*pair))
    thirds = np.linspace(-1, 1, 3) / 3
    nearby = product(zoom * (_ZOOMS[1] / _ZOOMS[0]) ** thirds, turn + np.diff(_TURNS_DEGREES)[0] * thirds)
    peaks = (
        fixed.correlator.best_shift(moving.coarse, guess @ turned(fixed.coarse, *pair)) for pair in nearby
    )
    return max(peaks, key=lambda peak: peak.correlation)


@dataclass(frozen=True)
class _Peak:
    transform: Transform
    correlation: float
    prominence: float
    """In standard deviations of the correlation at other shifts. Ruled lines match well but have little."""

    @property
    def clear(self) -> bool:
        return self.certain or self.prominence >= _CLEAR_PEAK

    @property
    def certain(self) -> bool:
        """Whether no other magnification need be tried."""
        return self.prominence >= 2 * _CLEAR_PEAK or self.correlation >= _CERTAIN_CORRELATION


class _Correlator:
    """Finds the shift of a field of edges against a fixed one, by Fourier transform."""

    def __init__(self, fixed: Plane) -> None:
        self._shape = fixed.shape[:2]
        self._reach = [int(side * _LONGEST_SHIFT) for side in self._shape]
        self._size = [cv2.getOptimalDFTSize(int(side * (1 + _LONGEST_SHIFT))) for side in self._shape]
        self._spectrum = self._transformed(fixed)

    def _transformed(self, edges: Plane) -> Plane:
        padded = np.zeros((*self._size, 2), np.float32)
        # Taking off the local mean keeps whole lines of text from matching one another.
        padded[: self._shape[0], : self._shape[1]] = edges - cv2.blur(
            edges, square(2 * _TILE_REACH - 1).shape
        )
        return np.asarray(cv2.dft(padded / (np.linalg.norm(padded) + 1e-3)), np.float32)

    def best_shift(self, moving: Plane, guess: Transform) -> _Peak:
        spectrum = self._transformed(_warped(moving, guess, self._shape, cv2.BORDER_CONSTANT))
        crossed = cv2.mulSpectrums(spectrum, self._spectrum, 0, conjB=True)
        surface = cv2.idft(crossed, flags=cv2.DFT_SCALE)[..., 0]
        rows, columns = self._reach
        near = np.roll(surface, (rows, columns), (0, 1))[: 2 * rows + 1, : 2 * columns + 1]
        x, y = _peak(near)
        shifted = guess @ np.array([[1, 0, x - columns], [0, 1, y - rows], [0, 0, 1]])
        return _Peak(shifted, float(near.max()), float(near.max() / (near.std() + 1e-6)))


def _refined(fixed: _View, moving: _View, transform: Transform) -> Transform:
    """Corrects shift, scale and rotation from the shifts of tiles, as long as the edges then agree better."""
    shape = fixed.plane.shape
    target = fixed.edges

    def laid_over(candidate: Transform) -> tuple[float, Plane]:
        valid = _warped_mask(moving.valid, candidate, shape)
        edges = _edges(_warped(moving.plane, candidate, shape), valid)
        return float(np.vdot(edges, target) / (np.linalg.norm(edges) + 1e-6)), edges

    agreement, edges = laid_over(transform)
    for _ in range(3):
        correction = _tile_correction(target, edges)
        if correction is None:
            break
        if _farthest_move(correction, shape) < 0.5:
            return transform @ correction
        better, edges = laid_over(transform @ correction)
        if better < agreement:
            break
        agreement, transform = better, transform @ correction
    return transform


def _tile_correction(fixed: Plane, moving: Plane) -> Transform | None:
    reach = _TILE_REACH
    count = int(np.clip(min(fixed.shape[:2]) // (TILE_PIXELS // 2), 1, _TILES))
    rows, columns = (np.linspace(reach, side - reach, count + 1).astype(int) for side in fixed.shape[:2])
    points, shifts = [], []
    for row, column in product(range(count), repeat=2):
        top, bottom, left, right = rows[row], rows[row + 1], columns[column], columns[column + 1]
        bottom, right = min(bottom, top + TILE_PIXELS), min(right, left + TILE_PIXELS)
        tile = fixed[top:bottom, left:right]
        around = moving[top - reach : bottom + reach, left - reach : right + reach]
        surface = cv2.matchTemplate(around, tile, cv2.TM_CCOEFF_NORMED)
        x, y = _peak(surface)
        # Chance correlation falls with the square root of a tile's area.
        if surface.max() > _CLEAR_PEAK / np.sqrt(tile.size / 2) and 0 < min(x, y) <= max(x, y) < 2 * reach:
            points.append(((left + right) / 2, (top + bottom) / 2))
            shifts.append((x - reach, y - reach))
    if not points:
        return None
    x, y = np.median(shifts, axis=0)
    shift = np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])
    unknowns = shift[:2].size  # Of an affine map.
    if len(points) < unknowns:
        return shift
    start = np.array(points, np.float32)
    fit, agreeing = cv2.estimateAffine2D(start, start + np.array(shifts, np.float32), ransacReprojThreshold=1)
    return shift if fit is None or agreeing.sum() < unknowns else np.vstack([fit, (0, 0, 1)])


def _peak(surface: NDArray[np.generic]) -> tuple[float, float]:
    """(x, y) of the highest point, between pixels by a bell curve through its neighbours."""
    row, column = np.unravel_index(surface.argmax(), surface.shape)

    def between(line: NDArray[np.generic], at: int) -> float:
        if not 0 < at < len(line) - 1:
            return at
        three = line[at - 1 : at + 2].astype(float)
        before, top, after = np.log(three) if three.min() > 0 else three
        return float(at + (after - before) / max(2 * (2 * top - before - after), 1e-12))

    return between(surface[row], int(column)), between(surface[:, column], int(row))


def _farthest_move(transform: Transform, shape: tuple[int, ...]) -> float:
    corners = np.array([[0, shape[1], 0, shape[1]], [0, 0, shape[0], shape[0]], [1, 1, 1, 1]])
    return float(np.abs(transform @ corners - corners).max())


def _warped(
    plane: Plane, transform: Transform, shape: tuple[int, ...], border: int = cv2.BORDER_REPLICATE
) -> Plane:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(plane, transform[:2], shape[::-1], None, flags, border), np.float32)


def _warped_mask(mask: Mask, transform: Transform, shape: tuple[int, ...]) -> Mask:
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(mask.view(np.uint8), transform[:2], shape[::-1], None, flags)) > 0
