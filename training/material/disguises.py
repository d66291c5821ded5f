"""Training tiles: any place, scale and angle, in any class's script, through any camera."""

import math

import numpy as np
import scipy.fft
import torch
from torch import Tensor

from foliolens.material.sampling import TILE
from foliolens.material.surface import DARK_OFFSET
from training.material.atlas import DEVICE, Atlas
from training.material.sheets import COLOUR, ERASED, SCRIPT, SURFACE

SCALES = (0.21, 1.3)
ERASED_SHARE = 0.5
"""Of the tiles: their own writing is taken away."""
WRITTEN_OVER_ERASED, WRITTEN_OVER_OWN = 0.84, 0.6
_LUMA = (0.299, 0.587, 0.114)


class Disguiser:
    """Every tile takes every step, with or without effect, so that a CUDA graph can replay them."""

    def __init__(self, atlas: Atlas) -> None:
        self._atlas, self._luma = atlas, torch.tensor(_LUMA, device=DEVICE)[:, None, None]
        block = torch.tensor(scipy.fft.dct(np.eye(8), norm="ortho", axis=0))
        self._cosines = torch.block_diag(*[block] * (TILE // 8)).float().to(DEVICE)
        pixel = torch.arange(TILE, device=DEVICE).float()
        self._squared_distances = (pixel[:, None] - pixel).square()
        # Close to the example table of the JPEG standard.
        self._steps = (10 + 1.3 * ((pixel % 8).square() + (pixel % 8).square()[:, None])).clamp(max=110)

    def __call__(self, count: int) -> tuple[Tensor, Tensor]:
        """The tiles as the network takes them, and the sheet of each."""
        sheets = self._atlas.draw(count)
        scale = _uniform(count, *map(math.log2, SCALES))
        scale = torch.exp2(torch.where(_chance(count, 0.4), scale.round(), scale)).flatten()
        scale = torch.maximum(scale, (0.8 * TILE / self._atlas.sides[sheets]).clamp(max=1))
        quarters = _uniform(count, 0, 4)
        angle = torch.where(_chance(count, 0.4), quarters, quarters.floor()).flatten() * math.pi / 2
        mirror = _chance(count, 0.5).flatten() * 2.0 - 1
        own = self._atlas.cut(sheets, scale, angle, mirror, repeat=False)
        scale = scale * _uniform(count, -0.4, 0.4).exp().flatten()
        angle = angle + (_chance(count, 0.2) * _uniform(count, 0, math.tau)).flatten()
        other = self._atlas.cut(self._atlas.donors(sheets), scale, angle, mirror, repeat=True)
        grey = self._photographed(self._rewritten(own, other))
        return torch.cat([grey, _with_borrowed_holes(own, other)], dim=1), sheets

    def _rewritten(self, own: Tensor, other: Tensor) -> Tensor:
        count = len(own)
        bands = self._luma * (0.7 * _chance(count, 0.5) * torch.randn_like(own[:, COLOUR, :1, :1])).exp()
        grey = (own[:, COLOUR] * bands).sum(dim=1, keepdim=True) / bands.sum(dim=1, keepdim=True)
        is_erased = _chance(count, ERASED_SHARE)
        grey = torch.where(is_erased, own[:, ERASED], grey)
        script = other[:, SCRIPT] / 255
        flat = 1 - (6 * (0.85 - script)).clamp(0, 1) * _uniform(count, 0.5, 0.95)
        script = torch.where(_chance(count, 0.25), flat, script ** _uniform(count, 0.7, 1.4))
        written = torch.where(
            is_erased, _chance(count, WRITTEN_OVER_ERASED), _chance(count, WRITTEN_OVER_OWN)
        )
        return torch.where(written, (grey + DARK_OFFSET) * script - DARK_OFFSET, grey)

    def _photographed(self, grey: Tensor) -> Tensor:
        """Tone curve, softness or sharpening, exposure, noise and JPEG."""
        count = len(grey)
        grey = 255 * (grey / 255).clamp(min=1e-4) ** _uniform(count, -0.35, 0.35).exp()
        blur = torch.softmax(-0.5 * self._squared_distances / _uniform(count, 0.4, 1.1).square(), dim=-1)
        sharpening = torch.where(_chance(count, 0.5), _uniform(count, -1, -0.3), _uniform(count, 0.3, 1.5))
        grey = grey + _chance(count, 0.5) * sharpening * (grey - blur @ grey @ blur.mT)
        grey = grey * (1 - _chance(count, 0.3) * _uniform(count, -0.1, 0.5))
        grey = grey + _chance(count, 0.3) * _uniform(count, 0, 3) * torch.randn_like(grey)
        steps, cosines = (self._steps * _uniform(count, 0.08, 0.8)).clamp(min=1), self._cosines
        compressed = cosines.T @ ((cosines @ grey @ cosines.T / steps).round() * steps) @ cosines
        return torch.where(_chance(count, 0.4), compressed, grey).round().clamp(0, 255)


def _with_borrowed_holes(own: Tensor, other: Tensor) -> Tensor:
    """Outlines and holes follow the class too."""
    theirs = (other[:, SURFACE] > 200).float()
    borrows = _chance(len(own), 0.4) & (theirs.mean(dim=(2, 3), keepdim=True) >= 0.6)
    return (own[:, SURFACE] > 200) * (1 - borrows * (1 - theirs))


def _uniform(count: int, least: float, most: float) -> Tensor:
    return least + (most - least) * torch.rand(count, 1, 1, 1, device=DEVICE)


def _chance(count: int, share: float) -> Tensor:
    return _uniform(count, 0, 1) < share
