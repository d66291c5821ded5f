"""A fragment as numbers: what the network makes of each of up to eighteen windows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Picture
from foliolens.material.fibres import Fibres
from foliolens.material.fragments import Fragment
from foliolens.material.measuring.laid import Ribbing
from foliolens.material.sampling import CLOSE, FAR, TILE, WIDE, Sampler, working_scale
from foliolens.material.screening import COVERED, NoTextureError, screen
from foliolens.material.surface import Floats
from foliolens.material.tiles import tile_of, tilt_of, turned

SPANS = (CLOSE, WIDE, FAR)
TILES_OF_EACH = 6
"""A small fragment has fewer windows, which are then read several times, turned."""


@dataclass(frozen=True)
class Description:
    boxes: Sequence[Box]
    """Of each tile, in page pixels."""
    textures: Floats
    """(tiles, features), from the tile network."""
    side: float = 0.0
    """Of a square as large as the fragment's box, in page pixels."""
    fibres: Fibres | None = None
    """Measured only where the fragment may be papyrus."""
    ribbing: Ribbing | None = None
    """Measured only where it may be paper."""
    appearance: Floats | None = None
    """(features,), of the fragment seen whole."""
    grain: Floats | None = None
    """(features,), of its barest parts."""
    beside_document: bool = False
    """An earlier fragment of the same photograph was given a support."""

    @property
    def look(self) -> Floats:
        """(features,): the mean of the textures."""
        return np.asarray(self.textures.mean(axis=0))


def working_sampler(picture: Picture, fragment: Fragment, ink: Mask | None = None) -> Sampler:
    """The fragment in grey, at the scale that its size calls for."""
    scale = working_scale(fragment)
    return Sampler(picture.grey(scale), fragment, scale, ink)


def sampler_for(picture: Picture, fragment: Fragment, ink: Mask | None = None) -> Sampler:
    """Reduced further if it is soft. Raises `NoTextureError` where the photograph cannot show the surface."""
    return screen(working_sampler(picture, fragment, ink))


def describe(sampler: Sampler, network: Network) -> Description:
    """The tile network's features. Raises `NoTextureError` where no window shows any surface."""
    return describe_by_each(sampler, [network])[0]


def describe_by_each(sampler: Sampler, networks: Sequence[Network]) -> list[Description]:
    """As `describe`, with the tiles cut only once."""
    tiles: list[Floats] = []
    boxes, tilt = [], tilt_of(sampler)
    # A far view of a small fragment would show more of its outline than of its surface.
    for span in SPANS if sampler.side >= FAR * TILE else SPANS[:-1]:
        for box in islice(cycle(sampler.windows(span, TILES_OF_EACH)), TILES_OF_EACH):
            tile = turned(tile_of(sampler, box, span, tilt), len(tiles))
            if tile[1].any():
                boxes.append(box)
                tiles.append(tile[None])
    if not tiles:
        raise NoTextureError(COVERED)
    side = math.sqrt(sampler.fragment.box.area)
    textures = (np.vstack([network(tile)[0] for tile in tiles]) for network in networks)
    return [Description(boxes, rows, side) for rows in textures]
