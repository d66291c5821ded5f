"""Finds the writing and the sheet with a small network, at whatever magnification they were photographed.

The network looks at a thumbnail first. It looks at twice the size wherever it sees writing too fine to
outline, and everywhere if it sees none.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask
from foliolens.ink.checking.aligned import AlignedBands
from foliolens.ink.planes import LEAST_BRIGHTNESS, Plane, components, grown, resized, resized_mask, shrunk
from foliolens.learning.models import shipped_model

# The side of the network's training tiles, in pixels; the thumbnail's is between that and twice that.
_TILE_PIXELS = 112
_STRIDE_PIXELS = 16
# A memory budget: the network sees a larger picture in strips of this many pixels.
_STRIP_PIXELS = 560_000
_SRGB_GAMMA = 2.2
_BRIGHTEST = 1.25
"""Glare is cut off at this many times white, as in training."""
# A mark needs a pixel this sure, and writing this many such pixels. Chosen on simulated blank pages.
_SURE, _LEAST_SURE_PIXELS = 0.9, 16
# A closer look is taken for fine writing whose area is this share of the outlines that are found already.
_FINE_SHARE = 0.5
# The share of the frame that a stroke covers if it is too broad for the thumbnail.
_BROAD_SHARE = 0.1
# Strokes are measured at this many times the size at which they were found, so that their cores are pure.
_MEASURING_TIMES = 4


@dataclass(frozen=True)
class Marks:
    """Both on one grid, which is that of the bands or a smaller one that still shows the strokes well."""

    ink: Mask
    sheet: Mask
    """The support and the ink on it, without its holes."""


def darkness(picture: Plane, eight_bit: bool) -> Plane:
    """What the network sees of a picture whose white is 1: its density under the likeliest tone curve."""
    density = -np.log(np.clip(picture, LEAST_BRIGHTNESS, _BRIGHTEST))
    return np.asarray(np.arcsinh(density * np.float32(_SRGB_GAMMA if eight_bit else 1)))


def find_marks(bands: AlignedBands, wanted: Mask) -> Marks:
    """The whole grid is searched, but only writing inside `wanted` decides how closely."""
    halvings = max(int(np.log2(np.sqrt(bands.valid.size) / _TILE_PIXELS)), 0)
    ink = sheet = np.zeros((1, 1), np.float32)
    unsettled = np.ones((1, 1), np.bool_)
    for halved in range(halvings, -1, -1):
        shape = _halved(bands.shape, halved)
        new_ink, fine, new_sheet = _look(bands, shape)
        unsettled = resized_mask(unsettled, shape)
        if halved < halvings:
            # Close up, the gaps in mounting tissue look like writing. The wider view knew it for a mount.
            on_sheet = resized_mask(grown(np.maximum(sheet, ink) > 0.5, 1), shape)
            new_ink, fine, new_sheet = new_ink * on_sheet, fine * on_sheet, new_sheet * on_sheet
        ink = np.where(unsettled, new_ink, resized(ink, shape))
        sheet = np.where(unsettled, new_sheet, resized(sheet, shape))
        inside = resized_mask(wanted, shape)
        too_fine = unsettled & inside & (fine > 0.5)
        sure = inside & (ink > _SURE)
        found = sure.sum()
        if found < _LEAST_SURE_PIXELS:
            unsettled = np.ones(shape, np.bool_)
        elif too_fine.sum() > _FINE_SHARE * np.sum(sure & ~shrunk(sure, 1)) + _LEAST_SURE_PIXELS:
            unsettled = grown(too_fine, _STRIDE_PIXELS // 2)
        else:
            break
    if found < _LEAST_SURE_PIXELS and halvings:  # Perhaps one stroke fills the frame.
        broad_ink, _, broad_sheet = _look(bands, _halved(bands.shape, halvings + 1))
        if np.mean(broad_ink > _SURE) > _BROAD_SHARE:
            ink, sheet, halved = broad_ink, broad_sheet, halvings
    grid = _halved(bands.shape, max(halved - int(np.log2(_MEASURING_TIMES)), 0))
    return Marks(_sure_marks(ink, grid), resized(sheet, grid) > 0.5)


def _halved(shape: tuple[int, ...], times: int) -> tuple[int, int]:
    return max(shape[0] >> times, 1), max(shape[1] >> times, 1)


@cache
def _network() -> Network:
    return Network(shipped_model("ink-default").arrays["finder"])


def _look(bands: AlignedBands, shape: tuple[int, int]) -> list[Plane]:
    """Probabilities of ink, of writing too fine to outline and of sheet."""
    # Padding would turn a sliver of dark ground at the edge into a stroke, so the pictures are stretched.
    fitted = tuple(max(round(side / _STRIDE_PIXELS), 1) * _STRIDE_PIXELS for side in shape)
    planes = [
        darkness(resized(picture, fitted), bands.channels[bands.members[name][0]].eight_bit)
        for name, picture in bands.pictures.items()
    ]
    batch, overlap = np.array([planes]), 2 * _STRIDE_PIXELS
    rows = max(_STRIP_PIXELS // fitted[1] // _STRIDE_PIXELS, 1) * _STRIDE_PIXELS
    strips = []
    for top in range(0, fitted[0], rows):
        start = max(top - overlap, 0)
        seen = _network()(batch[:, :, start : top + rows + overlap].copy())[0][0]
        strips.append(seen[:, top - start : top - start + rows])
    return [resized(plane, shape) for plane in np.concatenate(strips, axis=1)]


def _sure_marks(probability: Plane, grid: tuple[int, int]) -> Mask:
    sure = probability > _SURE
    if sure.sum() < _LEAST_SURE_PIXELS:
        return np.zeros(grid, np.bool_)
    labels, count = components(probability > 0.5)
    doubtful = (np.bincount(labels[sure], minlength=count) == 0)[labels] & (labels > 0)
    return np.asarray(resized(np.where(doubtful, 0, probability), grid) > 0.5)
