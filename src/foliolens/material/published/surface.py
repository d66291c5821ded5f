"""From a fragment to samples of its bare writing surface."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from foliolens.errors import UsageError
from foliolens.findings import Box
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.learning.inkmask import find_ink
from foliolens.material.fragments import Fragment
from foliolens.material.published.inpainting import fill_by_exemplar, whole_patches
from foliolens.material.published.sampling import largest_inscribed_rectangle, sample_grid
from foliolens.material.published.spectra import saturation

# Under 3 of 255 levels between the channels is the rounding noise of a grey picture saved in colour.
MIN_SATURATION = 0.01
# Pixels. Each of the six rings needs some frequencies.
MIN_SAMPLE_SIZE = 16
# 100 million pixels of samples already take 3 GB to transform.
MAX_SAMPLED_PIXELS = 100_000_000


class UnsampledError(Exception):
    """The method cannot describe this fragment; the message is the reason."""


@dataclass(frozen=True)
class Sampling:
    """The defaults are the paper's."""

    sample_size: int = 256
    sample_count: int = 25
    grid: int = 7

    def __post_init__(self) -> None:
        if self.sample_size < MIN_SAMPLE_SIZE:
            raise UsageError(f"the sample size is at least {MIN_SAMPLE_SIZE} pixels, not {self.sample_size}")
        if self.sample_count < 1 or math.isqrt(self.sample_count) ** 2 != self.sample_count:
            raise UsageError(f"the sample count is a square, such as 9, 25 or 49, not {self.sample_count}")
        if self.sample_count * self.sample_size**2 > MAX_SAMPLED_PIXELS:
            raise UsageError(
                f"the samples may hold {MAX_SAMPLED_PIXELS:,} pixels; take fewer or smaller ones"
            )
        if not 1 <= self.grid <= self.sample_size // 2:
            raise UsageError(f"the grid has 1 to {self.sample_size // 2} cells to a side, not {self.grid}")


@dataclass(frozen=True)
class SurfaceSamples:
    pixels: Pixels
    """(samples, rows, columns, RGB), with ink and holes filled."""
    boxes: list[Box]
    """In the page's own pixels."""


def dilate_ink(ink: Mask) -> Mask:
    """Each pixel becomes a 3x3 square, so that no outline of the text is left."""
    return np.asarray(cv2.dilate(ink.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0)


def sample_surface(
    picture: Picture, fragment: Fragment, sampling: Sampling, ink: Mask | None = None
) -> SurfaceSamples:
    """The paper's preprocessing and sampling. `ink` is a mask of the whole page; without it, ink is found."""
    pixels, size = picture.crop(fragment.box), sampling.sample_size
    area = largest_inscribed_rectangle(fragment.silhouette(shape=pixels.shape), size)
    if area.area == 0:
        raise UnsampledError(f"the fragment is too small to hold a sample of {size} x {size} pixels")
    boxes = sample_grid(area, size, sampling.sample_count)
    _check_saturation(pixels, boxes)

    written = dilate_ink(find_ink(pixels) if ink is None else _resized(ink[fragment.box.slices], pixels))
    bare = fragment.mask(shape=pixels.shape) & ~written
    if not whole_patches(bare).any():
        raise UnsampledError("ink and holes leave no bare surface to fill them from")
    # Only what the samples cover is filled, from anywhere on the fragment.
    gaps = np.zeros_like(bare)
    for box in boxes:
        gaps[box.slices] = ~bare[box.slices]
    filled = fill_by_exemplar(pixels, gaps, bare)
    _check_saturation(filled, boxes)
    return SurfaceSamples(
        np.stack([filled[box.slices] for box in boxes]),
        [_on_page(box, fragment.box, pixels) for box in boxes],
    )


def _check_saturation(pixels: Pixels, boxes: list[Box]) -> None:
    values = saturation(np.stack([pixels[box.slices][::3, ::3] for box in boxes]))
    if values.mean() < MIN_SATURATION:
        raise UnsampledError("the surface has no saturation, which is all that this method reads")
    if not np.ptp(values, axis=(1, 2)).any():
        raise UnsampledError("the surface is one flat colour, with no texture to read")


def _resized(mask: Mask, like: Pixels) -> Mask:
    size = (like.shape[1], like.shape[0])
    return np.asarray(cv2.resize(mask.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST) > 0)


def _on_page(box: Box, window: Box, crop: Pixels) -> Box:
    """A crop is larger than its window where the page's pixels are not square."""
    across, down = window.w / crop.shape[1], window.h / crop.shape[0]
    left, top = window.x + box.x * across, window.y + box.y * down
    return Box.from_edges(left, top, left + box.w * across, top + box.h * down)
