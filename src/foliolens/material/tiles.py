"""What the network sees: square tiles of the surface, level with the lines of writing or the fibres."""

import math

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.material.sampling import FAR, TILE, Sampler
from foliolens.material.spectrum import power_spectrum, strength_by_direction
from foliolens.material.surface import EDGE_MARGIN, Floats, lighting, log_brightness, widen

LEAST_TILT = 8
"""Degrees. Less is left as it is, since resampling costs the finest grain."""
_TILT_WINDOWS = 4


def tilt_of(sampler: Sampler) -> float:
    """Degrees from -45 to 45, anticlockwise, of the strongest lines or of those that cross them."""
    spectra = []
    for window in sampler.windows(FAR, _TILT_WINDOWS):
        grey, surface = tile_of(sampler, window, FAR)
        brightness = log_brightness(grey.astype(np.uint8))
        spectra.append(power_spectrum((brightness - lighting(brightness, surface > 0)) * surface))
    if not spectra:
        return 0.0
    strongest = strength_by_direction(np.mean(spectra, axis=0)).reshape(2, 90).sum(axis=0).argmax()
    tilt = float((strongest + 45) % 90 - 45)
    return tilt if abs(tilt) >= LEAST_TILT else 0.0


def tile_of(sampler: Sampler, window: Box, span: int, tilt: float = 0.0) -> Floats:
    """(2, TILE, TILE): grey levels, and 1 on the surface. A small window lies in the middle."""
    scale = sampler.scale / span
    room = round(TILE / scale * (math.sqrt(2) - 1) / 2) if tilt else 0
    box = window.widened(room).intersection(sampler.fragment.box)
    grey = sampler.grey(box, scale)
    surface = ~widen(~sampler.fragment.mask(box, grey.shape), math.ceil(EDGE_MARGIN / span))
    middle = np.rint(np.array([window.x + window.w / 2 - box.x, window.y + window.h / 2 - box.y]) * scale)
    levelling = cv2.getRotationMatrix2D(middle.tolist(), -tilt, 1.0)
    levelling[:, 2] += TILE // 2 - middle
    levelled = cv2.warpAffine(grey, levelling, (TILE, TILE), borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.warpAffine(surface.astype(np.uint8), levelling, (TILE, TILE), flags=cv2.INTER_NEAREST)
    return np.array([levelled, inside], np.float32)


def turned(tile: Floats, number: int) -> Floats:
    """The eight ways that a square can lie, in turn, so that together the tiles favour no direction."""
    mirrored = tile[:, :, ::-1] if number // 4 % 2 else tile
    return np.ascontiguousarray(np.rot90(mirrored, number, axes=(1, 2)))
