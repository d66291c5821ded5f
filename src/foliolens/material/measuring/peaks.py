"""The one narrow peak that evenly spaced lines make in a mean spectrum."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from foliolens.imaging.kernels import square
from foliolens.imaging.picture import Mask
from foliolens.material.measuring.patches import PATCH, Patch, mean_spectrum
from foliolens.material.surface import Floats

CYCLES = range(9, 100)
"""To a patch: lines from 2.6 to 28 pixels apart."""
_RADII = np.arange(3, CYCLES.stop + 16)
_ANGLES = np.radians(np.arange(180))[:, None]
_ACROSS, _DOWN = ((_RADII * wave(_ANGLES)).astype(np.float32) for wave in (np.cos, np.sin))
_MIDDLE = PATCH // 2
_SMOOTHING = 0.6  # Cycles. A leaf is not flat, so its lines differ a little from patch to patch.
_PEAK_REACH, _PEAK_SPREAD = 3, 0.05  # A peak may be this many cycles wide each way, and this share more.
_FLANK = 8  # Cycles on each side of a peak, which it must rise above.
_WEAVE_TOLERANCE = 0.15  # Warp and weft differ in spacing by up to this share,
_WEAVE_BALANCE = 0.75  # and the fainter has at least this share of the other's prominence.
_EVEN_TEETH = 1.2  # Log power: how much weaker than a peak its neighbouring harmonics may be.
_CLEAR_TOOTH = 0.8  # Prominence.
_JPEG_BLOCK = 8  # Pixels.
_JPEG_REACH, _EXACT = 1.7, 0.15  # Cycles.
_JPEG_PROMINENCE = 3.0  # The most that its grid reached in the development photographs.
_MOST_LOCKING = 0.25  # In development, its grid gave 0.35 or more, and laid lines 0.2 or less.


@dataclass(frozen=True)
class Peak:
    across: float
    down: float
    """Cycles to a patch, in each direction."""
    prominence: float
    """The natural logarithm of its power over that of its surroundings."""

    @property
    def spacing(self) -> float:
        """Of its lines, in the patches' pixels."""
        return PATCH / math.hypot(self.across, self.down)

    @property
    def degrees(self) -> float:
        """Of its lines, anticlockwise from horizontal. They lie across their frequency."""
        return (90 - math.degrees(math.atan2(self.down, self.across))) % 180


def clearest_peak(patches: Sequence[Patch], scale: float) -> Peak:
    """In patches that were cut at `scale` of the file's size."""
    relief = mean_spectrum(patches, [patch.spectrum for patch in patches])
    ink = mean_spectrum(patches, [patch.ink_spectrum() for patch in patches])
    own = _prominences(relief)
    # Halftone, weave and JPEG's blocks repeat alike in two directions; laid lines do not.
    crossing = np.roll(own, len(own) // 2, axis=0)
    # Lines of writing and ruling shade the surface beside them, in their own rhythm.
    clear = own - cv2.dilate(crossing, square(3)) - cv2.dilate(_prominences(ink), square(3))
    clear[:, ~np.isin(_RADII, CYCLES)] = 0
    on_grid, at = _jpeg_frequencies(scale), np.unravel_index(clear.argmax(), clear.shape)
    if on_grid[at] and _is_jpegs(patches, np.array(_centre(relief, _ACROSS[at], _DOWN[at])[::-1]), scale):
        clear[on_grid] -= _JPEG_PROMINENCE
        at = np.unravel_index(clear.argmax(), clear.shape)
    across, down = _centre(relief, _ACROSS[at], _DOWN[at])
    angle = round(math.degrees(math.atan2(down, across))) % len(own)
    alike = np.abs(_RADII / _RADII[at[1]] - 1) < _WEAVE_TOLERANCE
    is_woven = crossing[angle, alike & ~on_grid[angle]].max(initial=0) > _WEAVE_BALANCE * own[at]
    is_ruled = _is_tooth_of_comb(_polar(relief)[angle], own[angle], math.hypot(across, down))
    return Peak(across, down, 0.0 if is_woven or is_ruled else float(clear[at]))


def _is_tooth_of_comb(log_power: Floats, prominences: Floats, cycles: float) -> bool:
    """Whether a peak on this ray is one of many even harmonics, as thin ruled lines make and ribs do not."""
    for harmonic in range(1, int(cycles / _RADII[0]) + 1):
        others = (2, 3) if harmonic == 1 else (harmonic - 1, harmonic + 1)
        teeth = cycles / harmonic * np.array(others)
        levels, peaks = (np.interp(teeth, _RADII, one, right=-np.inf) for one in (log_power, prominences))
        if levels.min() > np.interp(cycles, _RADII, log_power) - _EVEN_TEETH and peaks.min() > _CLEAR_TOOTH:
            return True
    return False


def prominence_of(peak: Peak, spectrum: Floats) -> float:
    """How far another mean spectrum rises at the same frequency."""
    return float(_prominences(spectrum).flat[np.hypot(_ACROSS - peak.across, _DOWN - peak.down).argmin()])


def _prominences(spectrum: Floats) -> Floats:
    """(angle, radius): log power over its ring's, and over the flanks' along its own ray.

    An edge, a fold or a fibre lifts a whole ray, and so has no prominence.
    """
    polar = _polar(spectrum)
    polar -= np.median(polar, axis=0)
    flanks = np.max([polar @ side for side in _flank_means()], axis=0)
    return np.asarray(np.maximum(polar - np.maximum(flanks, 0), 0), np.float32)


def _polar(spectrum: Floats) -> Floats:
    """(angle, radius): log power."""
    smooth = cv2.GaussianBlur(spectrum, (0, 0), _SMOOTHING)
    polar = cv2.remap(smooth, _ACROSS + _MIDDLE, _DOWN + _MIDDLE, cv2.INTER_LINEAR)
    return np.asarray(np.log(polar + np.float32(1e-6)), np.float32)


@cache
def _flank_means() -> list[Floats]:
    """Matrices that average a ray's inner flank, and its outer one, for each radius."""
    gaps, index = np.rint(_PEAK_REACH + _PEAK_SPREAD * _RADII).astype(int), np.arange(len(_RADII))
    offsets, each = gaps + np.arange(_FLANK)[:, None], np.eye(len(index), dtype=np.float32)
    return [each[:, (index + side * offsets).clip(0, index[-1])].mean(axis=1) for side in (-1, 1)]


def _jpeg_frequencies(scale: float) -> Mask:
    """(angle, radius): where the edges of JPEG's blocks show."""
    along, aside = np.maximum(np.abs(_ACROSS), _DOWN), np.minimum(np.abs(_ACROSS), _DOWN)
    step = PATCH / (_JPEG_BLOCK * scale)
    return np.asarray((np.abs(along - np.rint(along / step) * step) < _JPEG_REACH) & (aside < 0.2 * along))


def _is_jpegs(patches: Sequence[Patch], frequency: Floats, scale: float) -> bool:
    """Whether the waves near (down, across) keep one phase against JPEG's blocks, or have their spacing.

    A pattern in the blocks changes only in strength and sign over a page, so each of its waves has a mirror
    image across the grid's own frequency, in a fixed phase. Laid lines drift through every phase.
    """
    step = PATCH / (_JPEG_BLOCK * scale)
    if abs(math.remainder(math.hypot(*frequency), step)) < _EXACT:
        return True  # A page that was straightened after it was compressed has lost the phase.
    grid = np.rint(np.rint(frequency / step) * step).astype(int)[:, None, None]
    near = np.mgrid[-1:2, -1:2] + np.rint(frequency).astype(int)[:, None, None]
    waves, images = (
        np.array([patch.waves[tuple(at)] for patch in patches]) for at in (near, 2 * grid - near)
    )
    return bool(np.abs((waves * images).sum()) > _MOST_LOCKING * np.square(np.abs(waves)).sum())


def _centre(spectrum: Floats, across: float, down: float) -> tuple[float, float]:
    """The centre of power of the peak near this frequency, to a fraction of a cycle."""
    rows, columns = np.mgrid[-2:3, -2:3] + np.rint([down, across]).astype(int)[:, None, None]
    power = spectrum[rows + _MIDDLE, columns + _MIDDLE]
    excess = np.maximum(power - np.median(power), 0) + 1e-9
    return float(np.average(columns, weights=excess)), float(np.average(rows, weights=excess))
