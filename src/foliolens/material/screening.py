"""Whether a photograph can show a surface's texture at all, and at what scale it does."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from foliolens.imaging.picture import Pixels
from foliolens.material.sampling import WIDE, Sampler
from foliolens.material.surface import bare_surfaces, lighting, log_brightness, roughness

LEAST_SIDE = 120
"""Pixels: of a square as large as the smallest fragment that is read."""
LEAST_SHARPNESS = 0.45
"""99% of the training photographs lie above; all of them lie below after a Gaussian blur of 3 pixels."""
LEAST_SOFT_SIDE = 480
"""Pixels that must remain when a soft or enlarged photograph is reduced until it is sharp."""
LEAST_ROUGHNESS = 0.001
"""A quarter of a grey level on a light page: below it, only rounding is left."""
MOST_BLOCKINESS = 1.9
"""The training photographs lie below. Beyond it, JPEG's grid begins to pass for the fibres of papyrus."""
_JPEG_BLOCK = 8
_FAINT_STEP = 6  # Grey levels. The edges of letters count no more than this.
_WINDOWS = 4
_TWO_TONE_SHARE = 0.5
_TONE_TOLERANCE = 3  # Grey levels: what JPEG adds to a flat area.

TOO_SMALL = f"too small to show texture: under {LEAST_SIDE} by {LEAST_SIDE} pixels"
TWO_TONE = "no texture: the image is blank or binarized, or its surface is clipped to white or black"
BLURRED = "too blurred to show texture"
COMPRESSED = "too heavily compressed to show texture"
COVERED = "too little bare surface shows between the ink, the holes and the edges"


class NoTextureError(Exception):
    """The message is the finding's reason."""


def screen(sampler: Sampler) -> Sampler:
    """The sampler at the finest scale that holds real detail."""
    if sampler.side < LEAST_SIDE:
        raise NoTextureError(TOO_SMALL)
    if two_tone_share(sampler) > _TWO_TONE_SHARE:
        raise NoTextureError(TWO_TONE)
    if sampler.ink is not None and not any(bare_surfaces(sampler, _WINDOWS)):
        raise NoTextureError(COVERED)
    windows = _some_windows(sampler)
    if blockiness(windows) > MOST_BLOCKINESS:
        raise NoTextureError(COMPRESSED)
    while sharpness(windows) < LEAST_SHARPNESS:
        sampler = replace(sampler, scale=sampler.scale / 2)
        if sampler.side < LEAST_SOFT_SIDE:
            raise NoTextureError(BLURRED)
        windows = _some_windows(sampler)
    if all(map(is_flat, windows)):
        raise NoTextureError(TWO_TONE)
    return sampler


def two_tone_share(sampler: Sampler) -> float:
    """How much of the fragment is pure white or pure black."""
    whole = sampler.page.pixels[sampler.page.from_page(sampler.fragment.box).slices]
    step = max(max(whole.shape) // 512, 1)
    grey = whole[::step, ::step]
    extreme = (grey <= _TONE_TOLERANCE) | (grey >= 255 - _TONE_TOLERANCE)
    surface = sampler.fragment.mask(None, grey.shape)
    return int(np.count_nonzero(extreme & surface)) / max(int(np.count_nonzero(surface)), 1)


def sharpness(windows: Sequence[Pixels]) -> float:
    """Contrast of details about 2 pixels wide over that of details about 4 wide, ink included."""
    fine, coarse = 0.0, 1e-9
    for window in windows:
        grey = window.astype(np.float32)
        first, second, third = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (0.8, 1.6, 3.2))
        fine += float(np.square(first - second).sum())
        coarse += float(np.square(second - third).sum())
    return float(np.sqrt(fine / coarse))


def blockiness(windows: Sequence[Pixels]) -> float:
    """Steps of brightness at the edges of JPEG's blocks, wherever a crop has put them, over those between."""
    ratios = []
    for grey in (*windows, *(window.T for window in windows)):
        steps = np.minimum(np.abs(np.diff(grey.astype(np.int16))), _FAINT_STEP).mean(axis=0)
        if blocks := len(steps) // _JPEG_BLOCK:
            by_place = steps[: blocks * _JPEG_BLOCK].reshape(blocks, -1).mean(axis=0)
            ratios.append(by_place.max() / max(np.median(by_place), 1e-3))
    return float(np.median(ratios)) if ratios else 1.0


def is_flat(window: Pixels) -> bool:
    """Whether its lighter half, which is the support, is of one even tone."""
    brightness = log_brightness(window)
    light = brightness >= np.median(brightness)
    return roughness(brightness - lighting(brightness, light), light) < LEAST_ROUGHNESS


def _some_windows(sampler: Sampler) -> list[Pixels]:
    return [sampler.grey(box, sampler.scale) for box in sampler.windows(WIDE, _WINDOWS)]
