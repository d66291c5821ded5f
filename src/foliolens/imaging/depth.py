"""From any depth and channel layout to the 8-bit grey or RGB that verse and material read."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

_SURVEY_PIXELS = 1_000_000
# Ignores hot pixels and glints, which would otherwise leave a dim 16-bit page black.
_WHITE_PERCENTILE = 99.99


def to_8_bit(samples: NDArray[Any]) -> NDArray[np.uint8]:
    """Grey or RGB on white. Deep samples are scaled by the range that they use, so 12-in-16 is not black."""
    if samples.ndim == 3 and samples.shape[2] in (2, 4):
        return _on_white(to_8_bit(samples[..., :-1]), samples[..., -1])
    if samples.ndim == 3 and samples.shape[2] != 3:
        samples = samples[..., 0] if samples.shape[2] == 1 else samples.mean(axis=2, dtype=np.float32)
    if samples.dtype == np.uint8:
        return np.ascontiguousarray(samples)
    if samples.dtype == np.bool_:
        return samples.astype(np.uint8) * np.uint8(255)
    if samples.dtype != np.uint16:
        samples = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0.0, neginf=0.0)
    step = max(1, int((samples.size / _SURVEY_PIXELS) ** 0.5))
    black, white = np.percentile(samples[::step, ::step], (100 - _WHITE_PERCENTILE, _WHITE_PERCENTILE))
    black = min(black, 0.0)
    gain = 255 / (_nominal_white(float(white - black)))
    flat = np.ascontiguousarray(samples).reshape(len(samples), -1)
    scaled = cv2.addWeighted(flat, gain, flat, 0.0, float(-black * gain), dtype=cv2.CV_8U)
    return np.asarray(scaled, np.uint8).reshape(samples.shape)


def _nominal_white(brightest: float) -> float:
    """The smallest whole bit depth that holds the page: an 8-bit page saved deep comes back unchanged."""
    if brightest > 1.5:
        return float(2 ** np.ceil(np.log2(brightest + 1)) - 1)
    return min(float(2 ** np.ceil(np.log2(brightest))), 1.0) if brightest > 0 else 1.0


def _on_white(pixels: NDArray[np.uint8], alpha: NDArray[Any]) -> NDArray[np.uint8]:
    opacity = to_8_bit(alpha)
    if opacity.min() == 255:
        return pixels
    if pixels.ndim == 3:
        opacity = to_rgb(opacity)
    return ~np.asarray(cv2.multiply(~pixels, opacity, scale=1 / 255), dtype=np.uint8)


def to_grey(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def to_rgb(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return pixels if pixels.ndim == 3 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB))
