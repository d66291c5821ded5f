"""The two networks that map verse: a quick first look at the page, and a closer second look at a place."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Pixels

FIRST_PITCH, SECOND_PITCH = 8, 12
"""Pixels a line at which each network reads."""
CELL_WIDTH, CELL_HEIGHT = 8, 4
"""Pixels that one value of a map stands for."""
CONTEXT_CELL = 16
"""Pixels each way that one feature vector stands for."""
_BAND_PIXELS, _BAND_OVERLAP = 5_000_000, 9 * CONTEXT_CELL


@dataclass(frozen=True)
class VerseMap:
    logits: NDArray[np.float32]
    """Log odds that each cell lies in a poem's box."""
    features: NDArray[np.float32]
    """(channels, rows, columns): what the network saw, for a user's own classifier."""


def map_verse(ink: Pixels, network: Network) -> VerseMap:
    """`ink` is from `even_ink`, at the network's pitch."""
    padded = np.pad(ink, [(0, -side % CONTEXT_CELL) for side in ink.shape])
    logits, features = network(np.multiply(padded[None, None], np.float32(1 / 255), dtype=np.float32))
    return VerseMap(logits[0, 0], features[0])


def map_page(ink: Pixels, network: Network) -> NDArray[np.float32]:
    """The logits alone, in bands, so that a huge page takes no more memory than a broadsheet."""
    rows = max(_BAND_PIXELS // ink.shape[1] // CONTEXT_CELL * CONTEXT_CELL, 4 * _BAND_OVERLAP)
    bands = []
    for top in range(0, len(ink), rows):
        start = max(top - _BAND_OVERLAP, 0)
        logits = map_verse(ink[start : top + rows + _BAND_OVERLAP], network).logits
        bands.append(logits[(top - start) // CELL_HEIGHT :][: rows // CELL_HEIGHT])
    return np.concatenate(bands)
