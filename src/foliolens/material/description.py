"""A fragment as numbers: what the network makes of each of two dozen windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.imaging.resizing import resized
from foliolens.material.fragments import Fragment
from foliolens.material.sampling import CLOSE, FAR, TILE, WIDE, Sampler, working_scale
from foliolens.material.screening import COVERED, NoTextureError, screen
from foliolens.material.surface import EDGE_MARGIN, LEAST_BARE_SHARE, Floats, erased, widen

SPANS = (CLOSE, WIDE, FAR)
TILES_OF_EACH = 8
"""A small fragment has fewer windows, which are then read several times, turned."""


@dataclass(frozen=True)
class Description:
    boxes: Sequence[Box]
    textures: Floats
    """A row for each tile: the features from which its support is told."""
    shares: Floats
    """The weight of each tile's vote."""
    looks: Floats
    """The features that tell documents from other things: `textures`, except with a model of format 1."""

    @property
    def look(self) -> Floats:
        return np.asarray(self.looks.mean(axis=0))


def sampler_for(picture: Picture, fragment: Fragment, ink: Mask | None = None) -> Sampler:
    """Raises `NoTextureError` where the photograph cannot show the surface."""
    scale = working_scale(fragment)
    return screen(Sampler(picture.grey(scale), fragment, scale, ink))


def describe(sampler: Sampler, network: Network) -> Description:
    """Raises `NoTextureError` where no window shows any surface."""
    tiles: list[tuple[Box, Floats]] = []
    for span in SPANS:
        windows = ((box, tile_of(sampler, box, span)) for box in sampler.windows(span, TILES_OF_EACH))
        tiles += islice(cycle((box, tile) for box, tile in windows if tile[1].any()), TILES_OF_EACH)
    if not tiles:
        raise NoTextureError(COVERED)
    textures = np.vstack([network(_turned(tile, number)[None])[0] for number, (_, tile) in enumerate(tiles)])
    return Description([box for box, _ in tiles], textures, np.ones(len(tiles), np.float32), textures)


def tile_of(sampler: Sampler, box: Box, span: int) -> Floats:
    """(2, TILE, TILE): grey levels, and 1 on the surface. A small window lies in the middle."""
    grey = sampler.grey(box, sampler.scale / span)
    surface = sampler.fragment.mask(box, grey.shape)
    surface &= ~widen(~surface, -(-EDGE_MARGIN // span))
    if sampler.ink is not None:
        grey, bare_share = _without_marked_ink(sampler, box, span)
        surface &= bare_share >= LEAST_BARE_SHARE
    layers = np.stack([grey, surface])[:, :TILE, :TILE]
    margins = [((TILE - side) // 2, (TILE - side + 1) // 2) for side in layers.shape[1:]]
    return np.pad(layers, [(0, 0), *margins]).astype(np.float32)


def _without_marked_ink(sampler: Sampler, box: Box, span: int) -> tuple[Pixels, float]:
    sample, scale = sampler.cut(box, span), sampler.scale / span
    bare = sample.surface & ~widen(sample.ink)
    return resized(erased(sample.grey, bare), box.w * scale, box.h * scale), float(bare.mean())


def _turned(tile: Floats, number: int) -> Floats:
    """The eight ways that a square can lie, in turn, so that together the tiles favour no direction."""
    mirrored = tile[:, :, ::-1] if number // 4 % 2 else tile
    return np.ascontiguousarray(np.rot90(mirrored, number, axes=(1, 2)))
