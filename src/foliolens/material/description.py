"""A fragment as numbers: its bare surface sample by sample, and its general look with the writing left in."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.material.fragments import Fragment
from foliolens.material.sampling import TILE, WIDE, Sample, Sampler, working_scale
from foliolens.material.screening import COVERED, TWO_TONE, NoTextureError, screen
from foliolens.material.spectrum import power_spectrum, spectral_features, strength_by_direction
from foliolens.material.surface import BareSurface, Floats, bare_surface

LEAST_ROUGHNESS = 0.001
"""A quarter of a grey level on a light page: below it, only rounding is left."""
TYPICAL_ROUGHNESS = 0.03
"""About the median of the training samples."""
BLOCK_WIDTH = 384
"""Features from each of the network's tapped blocks."""
_FAINTEST_ROUGHNESS = 0.006
_OVERVIEW_SPAN = 4


@dataclass(frozen=True)
class Description:
    boxes: Sequence[Box]
    textures: Floats
    """A row for each sample: the network's features of the bare surface, then its spectral features."""
    shares: Floats
    """How much of each sample was bare."""
    views: Floats
    """A row of the network's features for each of a few places, ink and all; the last is an overview."""
    fibre_degrees: float

    @property
    def looks(self) -> Floats:
        """The last block's part of each view, which best tells documents from other things."""
        return self.views[:, -BLOCK_WIDTH:]

    @property
    def look(self) -> Floats:
        return np.asarray(self.looks.mean(axis=0))


def sampler_for(picture: Picture, fragment: Fragment, ink: Mask | None = None) -> Sampler:
    """Raises `NoTextureError` where the photograph cannot show the surface."""
    scale = working_scale(fragment)
    return screen(Sampler(picture.grey(scale), fragment, scale, ink))


def describe(sampler: Sampler, samples: Sequence[Sample], network: Network) -> Description:
    """Raises `NoTextureError` where no sample shows any."""
    surfaces = [(sample.box, surface) for sample in samples if (surface := bare_surface(sample))]
    textured = [(box, surface) for box, surface in surfaces if surface.roughness >= LEAST_ROUGHNESS]
    if not textured:
        raise NoTextureError(TWO_TONE if surfaces else COVERED)
    spectra = [power_spectrum(surface.relief) for _, surface in textured]
    learnt = _features([surface_tile(surface) for _, surface in textured], network)
    return Description(
        boxes=[box for box, _ in textured],
        textures=np.hstack([learnt, [spectral_features(power) for power in spectra]]),
        shares=np.array([surface.share for _, surface in textured], np.float32),
        views=_features(_view_tiles(sampler, samples), network),
        fibre_degrees=float(strength_by_direction(np.mean(spectra, axis=0)).argmax()),
    )


def surface_tile(surface: BareSurface) -> Floats:
    """From -1 to 1. Contrast is evened out only halfway, as it follows both camera and material."""
    spread = np.sqrt(max(surface.roughness, _FAINTEST_ROUGHNESS) * TYPICAL_ROUGHNESS)
    return np.asarray(np.tanh(surface.relief / (3 * spread)), np.float32)


def view_tile(grey: Pixels, surface: Mask) -> Floats:
    """From -1 to 1, with the support at the same level whatever its colour, and the ground painted out."""
    level = max(float(np.percentile(grey[surface], 70)), 1.0) if surface.any() else 255.0
    relative = np.where(surface, grey / np.float32(level), np.float32(1))
    side = min(relative.shape)
    top, left = ((length - side) // 2 for length in relative.shape)
    tile = cv2.resize(
        relative[top : top + side, left : left + side], (TILE, TILE), interpolation=cv2.INTER_AREA
    )
    return np.asarray(np.clip(1.2 * (tile - 0.8), -1, 1), np.float32)


def _view_tiles(sampler: Sampler, samples: Sequence[Sample]) -> list[Floats]:
    tiles = [view_tile(sample.grey, sample.surface) for sample in samples if sample.span == WIDE][:2]
    for box in sampler.windows(_OVERVIEW_SPAN, 1):
        grey = sampler.grey(box, sampler.scale)
        tiles.append(view_tile(grey, sampler.fragment.mask(box, grey.shape)))
    return tiles


def _features(tiles: Sequence[Floats], network: Network) -> Floats:
    """Each tile is turned a quarter further than the last, so that together they favour no direction."""
    turned = (np.ascontiguousarray(np.rot90(tile, index)) for index, tile in enumerate(tiles))
    # The network was trained on pixels of unit variance, which reach about 2.
    return np.vstack([network(2 * tile[None, None])[0] for tile in turned])
