"""The two networks that map verse: a quick first look at the page, and a closer second look at a place."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Pixels
from foliolens.verse.contrast import rescale

FIRST_PITCH, SECOND_PITCH = 8, 12
"""Pixels a line at which each network reads."""
CELL_WIDTH, CELL_HEIGHT = 8, 4
"""Pixels that one value of a map stands for."""
CONTEXT_CELL = 16
"""Pixels each way that one feature vector stands for."""
_SMALLER_COPY = 0.85
_BAND_PIXELS, _BAND_OVERLAP = 5_000_000, 9 * CONTEXT_CELL


@dataclass(frozen=True)
class VerseMap:
    logits: NDArray[np.float32]
    """Log odds that each cell lies in a poem's box."""
    features: NDArray[np.float32]
    """(channels, rows, columns): what the network saw, for a user's own classifier."""


def map_verse(ink: Pixels, network: Network) -> VerseMap:
    """The network's map of `ink`, which is from `even_ink`, at the network's pitch."""
    below, beside = (-side % CONTEXT_CELL for side in ink.shape)
    padded = np.multiply(
        cv2.copyMakeBorder(ink, 0, below, 0, beside, cv2.BORDER_CONSTANT),
        np.float32(1 / 255),
        dtype=np.float32,
    )
    logits, features = network(padded[None, None])
    return VerseMap(logits[0, 0], features[0])


def map_twice(ink: Pixels, network: Network) -> VerseMap:
    """`map_verse`, with its log odds averaged with those of a smaller copy.

    A doubtful place can change sides when the print is moved or resized by a pixel. The mean is steadier.
    """
    seen, smaller = map_verse(ink, network), map_verse(rescale(ink, _SMALLER_COPY), network)
    shift = (_SMALLER_COPY - 1) / 2
    enlarged = cv2.warpAffine(
        smaller.logits,
        np.array([[_SMALLER_COPY, 0, shift], [0, _SMALLER_COPY, shift]]),
        seen.logits.shape[::-1],
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return VerseMap(np.mean([seen.logits, enlarged], axis=0, dtype=np.float32), seen.features)


def map_page(ink: Pixels, network: Network) -> NDArray[np.float32]:
    """The logits alone, in bands, so that a huge page takes no more memory than a broadsheet."""
    rows = max(_BAND_PIXELS // ink.shape[1] // CONTEXT_CELL * CONTEXT_CELL, 4 * _BAND_OVERLAP)
    bands = []
    for top in range(0, len(ink), rows):
        start = max(top - _BAND_OVERLAP, 0)
        logits = map_verse(ink[start : top + rows + _BAND_OVERLAP], network).logits
        bands.append(logits[(top - start) // CELL_HEIGHT :][: rows // CELL_HEIGHT])
    return np.concatenate(bands)
