"""Lifts the writing from one surface, erases it, and lays it over another."""

import cv2
import numpy as np

from foliolens.imaging.picture import Mask, Pixels
from foliolens.material.surface import DARK_OFFSET, Floats, fill_from_nearby, lighting, log_brightness, widen


def lift_script(grey: Pixels, ink: Mask) -> Floats:
    """The writing without its support, as the log of how much it darkens each pixel."""
    brightness = log_brightness(grey)
    darkening = np.minimum(brightness - lighting(brightness, ~widen(ink)), 0)
    return np.asarray(darkening * cv2.GaussianBlur(widen(ink, 1).astype(np.float32), (0, 0), 0.7), np.float32)


def erased(grey: Pixels, seen: Mask) -> Pixels:
    """The photograph with everything that is not `seen` replaced by nearby texture."""
    brightness = log_brightness(grey)
    light = lighting(brightness, seen)
    return _from_log_brightness(light + fill_from_nearby(brightness - light, seen))


def write_over(pixels: Pixels, script: Floats) -> Pixels:
    """Grey or RGB. The script repeats where it is the smaller."""
    rows, columns = pixels.shape[:2]
    repeats = rows // script.shape[0] + 1, columns // script.shape[1] + 1
    lets_through = np.tile(np.exp(script), repeats)[:rows, :columns]
    if pixels.ndim == 3:
        lets_through = lets_through[..., None]
    written = (pixels + np.float32(DARK_OFFSET)) * lets_through - np.float32(DARK_OFFSET - 0.5)
    return np.asarray(np.maximum(written, 0), np.uint8)


def _from_log_brightness(brightness: Floats) -> Pixels:
    return np.asarray(np.clip(np.rint(np.exp(brightness) - DARK_OFFSET), 0, 255), np.uint8)
