"""From any depth and channel layout to the 8-bit grey or RGB that verse and material read."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.errors import UnreadableError

_SURVEY_PIXELS = 250_000
_LEAST_BULK_SHARE, _FRAME_SPREAD = 0.01, 0.01
_BULK_PERCENTILES = (0.1, 98)
_HIGHLIGHT_SHARE, _MOST_HIGHLIGHT_DOUBLINGS = 1e-4, 2
"""White is doubled while more than this share of the samples lies in the next doubling."""
_NARROW_SHARE = 12 / 255
"""Grey samples that use less than this of their range would be lost in 8 bits, so they are stretched."""


def to_8_bit(samples: NDArray[Any]) -> NDArray[np.uint8]:
    """Samples of any type, as (rows, columns) or (rows, columns, channels), to 8-bit grey or RGB.

    Levels come from the bulk of the samples, so that neither 12-bit data in 16 bits nor a picture of 0 and 1
    is black. What is transparent or not a number is white. Raises UnreadableError if nothing is a number.
    """
    if samples.ndim == 3 and samples.shape[2] in (2, 4):
        return _on_white(to_8_bit(samples[..., :-1]), samples[..., -1])
    if samples.ndim == 3 and samples.shape[2] != 3:
        samples = samples[..., 0] if samples.shape[2] == 1 else samples.mean(axis=2, dtype=np.float32)
    if samples.dtype == np.bool_ or (samples.dtype == np.uint8 and _is_zero_and_one(samples)):
        return samples.astype(np.bool_, copy=False).astype(np.uint8) * np.uint8(255)
    if samples.dtype == np.uint8:
        return np.ascontiguousarray(samples)
    black, white = _levels(samples)
    if samples.dtype != np.uint16:
        samples = np.nan_to_num(samples.clip(black, white).astype(np.float32), copy=False, nan=white)
    gain = 255 / (white - black)
    flat = np.ascontiguousarray(samples).reshape(len(samples), -1)
    scaled = cv2.addWeighted(flat, gain, flat, 0.0, -black * gain, dtype=cv2.CV_8U)
    return np.asarray(scaled, np.uint8).reshape(samples.shape)


def survey_of(samples: NDArray[Any]) -> NDArray[Any]:
    """Evenly spaced samples, enough for a picture's statistics."""
    step = max(1, int((samples.shape[0] * samples.shape[1] / _SURVEY_PIXELS) ** 0.5))
    return samples[::step, ::step]


def _is_zero_and_one(samples: NDArray[np.uint8]) -> bool:
    """Apart from any white frame."""
    survey = survey_of(samples)
    return not ((survey > 1) & (survey < 255)).any() and bool((survey == 1).any() or samples.max() == 1)


def _levels(samples: NDArray[Any]) -> tuple[float, float]:
    """The values that become black and white."""
    values = survey_of(samples).astype(np.float64).ravel()
    values = values[np.isfinite(values)]
    if not values.size:
        raise UnreadableError("the image holds no data: its samples are not numbers")
    # A no-data border or a white frame is the lowest or the highest value, give or take its compression.
    lowest, highest = values.min(), values.max()
    bulk = values[
        (values > lowest + _FRAME_SPREAD * abs(lowest)) & (values < highest - _FRAME_SPREAD * abs(highest))
    ]
    if bulk.size < _LEAST_BULK_SHARE * values.size:
        bulk = values
    low, high = map(float, np.percentile(bulk, _BULK_PERCENTILES))
    black = min(low, 0.0)
    span = _whole_depth((high if high > black else float(highest)) - black)
    for _ in range(_MOST_HIGHLIGHT_DOUBLINGS):
        doubled = _whole_depth(2 * span)
        if np.mean((values > black + 1.01 * span) & (values <= black + doubled)) > _HIGHLIGHT_SHARE:
            span = doubled
    if samples.ndim == 2 and 0 < high - low < _NARROW_SHARE * span and lowest > low - _NARROW_SHARE * span:
        return low, high
    return black, black + span


def _whole_depth(brightest: float) -> float:
    """The top of the smallest bit depth that holds it, so an 8-bit page saved deep comes back the same."""
    if brightest > 1.5:
        return float(2 ** np.ceil(np.log2(brightest + 1)) - 1)
    return min(float(2 ** np.ceil(np.log2(brightest))), 1.0) if brightest > 0 else 1.0


def _on_white(pixels: NDArray[np.uint8], alpha: NDArray[Any]) -> NDArray[np.uint8]:
    opaque = float(alpha.max())
    if not alpha.min() < opaque:  # Also where a program left the channel at 0 throughout.
        return pixels
    opacity = np.asarray(cv2.convertScaleAbs(alpha.astype(np.float32), alpha=255 / opaque), np.uint8)
    if pixels.ndim == 3:
        opacity = to_rgb(opacity)
    return ~np.asarray(cv2.multiply(~pixels, opacity, scale=1 / 255), dtype=np.uint8)


def to_grey(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """8-bit grey or RGB to (rows, columns)."""
    return pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def to_rgb(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """8-bit grey or RGB to (rows, columns, 3)."""
    return pixels if pixels.ndim == 3 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB))
