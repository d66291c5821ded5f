"""All sheets in one tensor, from which tiles are cut at any place, scale and angle, on the GPU if any."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from foliolens.material.sampling import TILE
from training.material.sheets import LEVELS, NO_FOLD, PLACES, Sheet

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_DONORS = 256
_WORD = 8  # Bytes. A pixel's layers are fetched as one integer.


class Atlas:
    def __init__(self, sheets: Sequence[Sheet], shares: Mapping[str, float], written: Sequence[str]) -> None:
        """`shares` says how often each label is drawn; sheets with a `written` label lend their script."""
        levels = [level for sheet in sheets for level in sheet.levels]
        words = [
            np.pad(one, ((0, 0), (0, 0), (0, _WORD - one.shape[2]))).view(np.int64).ravel() for one in levels
        ]
        self._words = _tensor(np.concatenate(words))
        self._starts = _tensor(np.cumsum([0, *map(len, words[:-1])])).view(-1, LEVELS)
        self._shapes = _tensor([one.shape[:2] for one in levels]).view(-1, LEVELS, 2)
        self._places = _tensor([sheet.places for sheet in sheets]).float()
        self._axis = torch.arange(TILE, device=DEVICE).float() - TILE // 2
        labels, folds = np.array([one.label for one in sheets]), np.array([one.fold for one in sheets])
        weights = np.array([one.weight for one in sheets])
        for label, share in shares.items():
            weights[labels == label] *= share / weights[labels == label].sum()
        self.labels, self.folds = _tensor([list(shares).index(label) for label in labels]), _tensor(folds)
        self.sides = _tensor([one.side for one in sheets]).float()
        self._chances = _tensor(np.cumsum(weights) / weights.sum()).float()
        # A script stays within its fold, so that a network sees nothing of the fold that it leaves out.
        lent = (weights * np.isin(labels, written) * np.isin(folds, (fold, NO_FOLD)) for fold in folds)
        rng = np.random.default_rng(0)
        self._donors = _tensor([rng.choice(len(sheets), _DONORS, p=one / one.sum()) for one in lent])

    def draw(self, count: int) -> Tensor:
        return torch.searchsorted(self._chances, torch.rand(count, device=DEVICE)).clamp(
            max=len(self.folds) - 1
        )

    def donors(self, sheets: Tensor) -> Tensor:
        return self._donors[sheets, torch.randint_like(sheets, _DONORS)]

    def cut(self, sheets: Tensor, scale: Tensor, angle: Tensor, mirror: Tensor, *, repeat: bool) -> Tensor:
        """(tiles, layers, TILE, TILE). Beyond its edges a sheet repeats, or is zero."""
        level = (0.25 - torch.log2(scale)).floor().clamp(0, LEVELS - 1)
        step, level = 1 / (scale * torch.exp2(level)), level.long()
        centre = self._places[sheets, level, torch.randint_like(sheets, PLACES)][..., None, None]
        cos, sin = ((wave(angle) * step)[:, None, None] for wave in (torch.cos, torch.sin))
        across, down = self._axis * mirror[:, None, None], self._axis[:, None]
        x, y = centre[:, 0] + cos * across - sin * down, centre[:, 1] + sin * across + cos * down
        rows, columns = self._shapes[sheets, level][..., None, None].unbind(1)
        if repeat:
            x, y = x % (columns - 1), y % (rows - 1)
        inside = (x >= 0) & (y >= 0) & (x < columns) & (y < rows)
        left, top = (torch.minimum(at.long().clamp(min=0), end - 2) for at, end in ((x, columns), (y, rows)))
        first = self._starts[sheets, level][:, None, None] + top * columns + left
        rightward, downward = (x - left).clamp(0, 1)[..., None], (y - top).clamp(0, 1)[..., None]

        def along_row(start: Tensor) -> Tensor:
            pair = (self._words[at][..., None].view(torch.uint8).float() for at in (start, start + 1))
            return torch.lerp(*pair, rightward)

        tiles = torch.lerp(along_row(first), along_row(first + columns), downward)
        return (tiles * inside[..., None]).permute(0, 3, 1, 2)


def _tensor(values: object) -> Tensor:
    return torch.as_tensor(np.array(values)).to(DEVICE)
