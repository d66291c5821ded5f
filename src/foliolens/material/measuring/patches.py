"""The barest square patches of a surface, margins included, and their mean spectrum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Mask, Pixels
from foliolens.imaging.resizing import resized
from foliolens.material.measuring.relief import bare_part, bare_relief, darkness
from foliolens.material.surface import Floats

Waves = NDArray[np.complex64]

PATCH = 256
"""Side in pixels."""
_CELL = 4  # Pixels. Patches are chosen on a map of such cells.
_STEP = 4  # Cells between the places that are tried.
_LEAST_APART = 10  # Steps: two patches share less than 40% of their area.
_CELL_DARKNESS = 0.07  # A cell that is darker than this holds some ink.
_LEAST_BARE = 0.15
_STROKE_REACH, _LIGHTING_REACH = 8, 12  # Pixels.
_TAPER = np.sqrt(np.outer(np.hanning(PATCH), np.hanning(PATCH))).astype(np.float32)


@dataclass(frozen=True)
class Patch:
    box: Box
    """In the pixels that it was cut from. It may reach beyond those of a small surface."""
    relief: Floats
    """(PATCH, PATCH), in standard deviations, and 0 where the surface is not bare."""
    bare: Mask

    @cached_property
    def share(self) -> float:
        """How much of it is bare."""
        return int(np.count_nonzero(self.bare)) / self.bare.size

    @cached_property
    def waves(self) -> Waves:
        """The Fourier transform of the relief, with zero frequency in the corner."""
        return _transform(self.relief)

    @cached_property
    def spectrum(self) -> Floats:
        """The amplitudes of those waves."""
        return np.abs(self.waves)

    def ink_spectrum(self) -> Floats:
        """The same of the shapes that were hidden."""
        return np.abs(_transform(self.bare - np.float32(self.share)))


def barest_patches(grey: Pixels, surface: Mask, count: int) -> Iterator[Patch]:
    """Up to `count`, the barest first."""
    padding = [(0, max(PATCH - side, 0)) for side in grey.shape]
    if np.any(padding):
        grey, surface = np.pad(grey, padding, "edge"), np.pad(surface, padding)
    cover = _bare_shares(grey, surface)
    for _ in range(count):
        row, column = (int(at) for at in np.unravel_index(cover.argmax(), cover.shape))
        if cover[row, column] < _LEAST_BARE:
            return
        cover[Box(column, row, 1, 1).widened(_LEAST_APART - 1).clipped(*cover.shape[::-1]).slices] = 0
        box = Box(column * _STEP * _CELL, row * _STEP * _CELL, PATCH, PATCH)
        bare = bare_part(grey[box.slices], surface[box.slices], _STROKE_REACH)
        if bare.any():
            yield Patch(box, bare_relief(grey[box.slices], bare, _LIGHTING_REACH), bare)


def mean_spectrum(patches: Sequence[Patch], spectra: Sequence[Floats]) -> Floats:
    """Power, with zero frequency in the middle.

    Amplitudes are averaged, not powers, so that one patch with an edge or a fold cannot outweigh the rest.
    """
    total = sum(patch.share * spectrum for patch, spectrum in zip(patches, spectra, strict=True))
    return np.fft.fftshift(np.square(total)).astype(np.float32)


def _bare_shares(grey: Pixels, surface: Mask) -> Floats:
    """For the patch whose top left corner lies at each step."""
    rows, columns = (side // _CELL for side in grey.shape)
    is_bare = darkness(resized(grey, columns, rows), _CELL) < _CELL_DARKNESS
    is_bare &= surface[::_CELL, ::_CELL][:rows, :columns]
    cells = PATCH // _CELL
    shares = cv2.blur(is_bare.astype(np.float32), (cells, cells), anchor=(0, 0))
    return np.array(shares[: rows - cells + 1 : _STEP, : columns - cells + 1 : _STEP], np.float32)


def _transform(values: Floats) -> Waves:
    pairs = cv2.dft(values * _TAPER, flags=cv2.DFT_COMPLEX_OUTPUT)
    return pairs.view(np.complex64)[..., 0]
