"""Draws augmented crops and their targets from all pages at once, on the training device."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from foliolens.findings import Box
from foliolens.verse.maps import CELL_HEIGHT, CELL_WIDTH
from training.verse.column import Kind
from training.verse.fitting import DEVICE
from training.verse.sheets import Sheet

_MOST_BOXES = 28
_TITLE_WEIGHT = 2.0
_SKEW_RADIANS = 0.025
"""Standard deviation; 3 degrees is about two of them."""


class Anchor(NamedTuple):
    """A place to centre crops on."""

    sheet: int
    box: Box
    pitch: float


class Batch(NamedTuple):
    ink: Tensor
    target: Tensor
    weight: Tensor


def _uniform(count: int, low: float, high: float) -> Tensor:
    return torch.rand(count, 1, 1, device=DEVICE) * (high - low) + low


def _chance(count: int, probability: float) -> Tensor:
    return _uniform(count, 0, 1) < probability


def _normal(count: int, spread: float) -> Tensor:
    return torch.randn(count, 1, 1, device=DEVICE).clamp(-2.3, 2.3) * spread


class Shelf:
    """Pages in one flat buffer, at no more than `pitch` pixels a line."""

    def __init__(self, sheets: Sequence[Sheet], pitch: float) -> None:
        self.pitch = pitch
        self.factors = [min(pitch / sheet.pitch, 1) for sheet in sheets]
        self.pages = [_shrunk(sheet, factor) for sheet, factor in zip(sheets, self.factors, strict=True)]
        self.shapes = torch.tensor([page.shape for page in self.pages], device=DEVICE)
        self.starts = self.shapes.prod(1).cumsum(0) - self.shapes.prod(1)
        self.pixels = torch.cat([page.flatten() for page in self.pages])
        boxes = np.full((len(sheets), _MOST_BOXES, 6), -1e4, np.float32)
        for index, (sheet, factor) in enumerate(zip(sheets, self.factors, strict=True)):
            marks = [mark for mark in sheet.marks if mark.kind in (Kind.VERSE, Kind.UNSURE)]
            for slot, (kind, box, line_pitch) in enumerate(marks[:_MOST_BOXES]):
                # A quatrain counts for as much as a long poem in the measures, so its few cells weigh more.
                weight = np.clip((14 * line_pitch / box.h) ** 0.5, 1, 1.8)
                boxes[index, slot] = (*(np.array(_edges(box)) * factor), kind is Kind.VERSE, weight)
        self.boxes = torch.from_numpy(boxes).to(DEVICE)

    def read(self, sheet: Tensor, x: Tensor, y: Tensor) -> Tensor:
        """Bilinear, with bare paper off the page."""
        if DEVICE.type == "cpu":  # OpenCV does the same ten times as fast.
            crops = [
                cv2.remap(self.pages[page].numpy(), across.numpy(), down.numpy(), cv2.INTER_LINEAR)
                for page, across, down in zip(sheet.tolist(), x, y, strict=True)
            ]
            return torch.from_numpy(np.stack(crops)) / 255
        rows, columns = (side.view(-1, 1, 1) for side in self.shapes[sheet].unbind(1))
        left, top = x.floor(), y.floor()
        inside = (left >= 0) & (top >= 0) & (left < columns - 1) & (top < rows - 1)
        first = ((top * columns + left) * inside).long() + self.starts[sheet].view(-1, 1, 1)
        upper, lower = (
            torch.lerp(self.pixels[row].float(), self.pixels[row + 1].float(), x - left)
            for row in (first, first + columns)
        )
        return torch.lerp(upper, lower, y - top) * inside / 255

    def targets(self, sheet: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        left, top, right, bottom, is_verse, weight = self.boxes[sheet][..., None, None].unbind(2)
        x, y = x[:, None], y[:, None]
        across = (torch.minimum(x - left, right - x) / CELL_WIDTH + 0.5).clamp(0, 1)
        depth = torch.minimum(y - top, bottom - y)
        cover = across * (depth / CELL_HEIGHT + 0.5).clamp(0, 1)
        verse, unsure = cover * (is_verse > 0), cover * (is_verse == 0)
        # A title taken for verse joins two poems, and so loses both.
        beside_ends = across * (is_verse > 0) * (depth < -CELL_HEIGHT / 2) * (depth > -2 * self.pitch)
        weight = torch.maximum(verse * weight, beside_ends * _TITLE_WEIGHT).amax(1).clamp(min=1)
        return verse.amax(1), weight * (1 - unsure.amax(1))


def _edges(box: Box) -> tuple[int, int, int, int]:
    return box.x, box.y, box.right, box.bottom


def _shrunk(sheet: Sheet, factor: float) -> Tensor:
    page = torch.from_numpy(sheet.ink).to(DEVICE)
    if factor == 1:
        return page
    size = [round(side * factor) for side in page.shape]
    return functional.interpolate(page[None, None].float(), size, mode="bilinear", antialias=True)[
        0, 0
    ].byte()


class Sampler:
    """Crops around anchors, which are drawn by weights that can change between stages."""

    def __init__(self, shelf: Shelf, anchors: Sequence[Anchor], scale_spread: float) -> None:
        self._shelf, self._scale_spread = shelf, scale_spread
        self._sheets = torch.tensor([anchor.sheet for anchor in anchors], device=DEVICE)
        places = [np.array([*_edges(box), pitch]) * shelf.factors[sheet] for sheet, box, pitch in anchors]
        self._places = torch.from_numpy(np.array(places, np.float32)).to(DEVICE)
        self._ladder = torch.ones(len(anchors), dtype=torch.float64, device=DEVICE)

    def weigh(self, weights: Sequence[float]) -> None:
        self._ladder.copy_(torch.from_numpy(np.cumsum(weights) / np.sum(weights)))

    def draw(self, count: int, height: int, width: int) -> Batch:
        rungs = torch.rand(count, dtype=torch.float64, device=DEVICE)
        chosen = torch.searchsorted(self._ladder, rungs).clamp(max=len(self._ladder) - 1)
        sheet, view = self._sheets[chosen], _View(self._places[chosen], self._shelf.pitch, self._scale_spread)
        view.place(height, width)
        x, y = view.grid(height, width, 1, 1)
        cell_x, cell_y = view.grid(height, width, CELL_HEIGHT, CELL_WIDTH)
        ink = self._shelf.read(sheet, x - 0.5, y - 0.5)
        target, weight = self._shelf.targets(sheet, cell_x, cell_y)
        # Some anchors are cut out, and lie on bare paper like a clipping or are pasted into another page.
        pasted = _chance(count, 0.6)
        near_cells = view.keeps(cell_x, cell_y)
        near = near_cells[:, :, None, :, None].expand(-1, -1, CELL_HEIGHT, -1, CELL_WIDTH).reshape(ink.shape)
        ink = torch.where(near, ink, ink.roll(1, 0) * pasted)
        target = torch.where(near_cells, target, target.roll(1, 0) * pasted)
        weight = torch.where(near_cells | ~pasted, weight, weight.roll(1, 0) * (target == 0))
        return Batch(_age(ink)[:, None], target[:, None], weight[:, None])


class _View:
    """Where each crop's pixels lie on its page."""

    def __init__(self, places: Tensor, pitch: float, scale_spread: float) -> None:
        count = self._count = len(places)
        self._left, self._top, self._right, bottom, self._pitch = places[..., None, None].unbind(1)
        self._down = self._pitch / pitch * _normal(count, scale_spread).exp()
        self._across = self._down * _normal(count, 0.08).exp()
        self._turn = _normal(count, _SKEW_RADIANS) * _chance(count, 0.6)
        self._shear = self._turn + _normal(count, 0.005)
        # Whole lines are taken out of the middle, which makes short poems of long ones.
        lines = (bottom - self._top) / self._pitch
        removed = ((lines - _uniform(count, 4.5, 10)).floor().clamp(min=0)) * _chance(count, 0.2)
        self._removed = removed * self._pitch
        self._seam = self._top + (_uniform(count, 1, 4).floor()) * self._pitch
        self._bottom = bottom - self._removed
        self._side_margin = _uniform(count, 0.4, 3) * self._pitch + 1e4 * _chance(count, 0.75)
        ends_too = (self._side_margin < 1e3) & _chance(count, 0.5)
        self._end_margin = _uniform(count, 0.1, 4) * self._pitch + 1e4 * ~ends_too

    def place(self, height: int, width: int) -> None:
        count = self._count
        self._x = (self._left + self._right) / 2 + _normal(count, 0.09 * width) * self._across
        along = torch.lerp(self._top, self._bottom, _uniform(count, 0, 1))
        self._y = along + _uniform(count, -0.25, 0.25) * height * self._down

    def grid(self, height: int, width: int, cell_height: int, cell_width: int) -> tuple[Tensor, Tensor]:
        across = torch.arange(0, width, cell_width, device=DEVICE).view(1, 1, -1) + (cell_width - width) / 2
        down = torch.arange(0, height, cell_height, device=DEVICE).view(1, -1, 1) + (cell_height - height) / 2
        x = (self._x + across * self._across) - down * self._down * self._shear
        y = (self._y + down * self._down) + across * self._across * self._turn
        return x, y + (y > self._seam) * self._removed

    def keeps(self, x: Tensor, y: Tensor) -> Tensor:
        beside = (x > self._left - self._side_margin) & (x < self._right + self._side_margin)
        return (
            beside
            & (y > self._top - self._end_margin)
            & (y < self._bottom + self._removed + self._end_margin)
        )


def _age(ink: Tensor) -> Tensor:
    """Blur, weight, fading and grain, on real and synthetic pages alike, so that texture tells nothing."""
    count, height, width = ink.shape

    def cloud(count: int, grain: int) -> Tensor:
        coarse = torch.randn(count, 1, height // grain + 1, width // grain + 1, device=DEVICE)
        return functional.interpolate(coarse, (height, width), mode="bilinear")[:, 0]

    # Crops are drawn independently, so a slice of the batch is a random choice among them.
    blurred, bitonal, ghosted, grainy = ink[::2], ink[1::4], ink[::5], ink[::3]
    soft = blurred.roll(1, 1) + blurred.roll(-1, 1) + blurred
    soft = (soft.roll(1, 2) + soft.roll(-1, 2) + soft) / 9
    blurred.lerp_(soft, _uniform(len(soft), -0.8, 1.0)).clamp_(0, 1)
    ink.addcmul_(ink * (1 - ink), _normal(count, 0.35))
    ink.mul_(cloud(count, 48).mul_(_uniform(count, 0, 0.2)).add_(_normal(count, 0.15).exp()))
    hard = torch.sigmoid((bitonal - _uniform(len(bitonal), 0.3, 0.55)) * 10)
    bitonal.lerp_(hard, _uniform(len(hard), 0, 1))
    ghosted.clamp_(min=soft[-len(ghosted) :].flip(2) * _uniform(len(ghosted), 0, 0.3))
    grainy.addcmul_(cloud(len(grainy), 2), _uniform(len(grainy), 0, 0.1))
    return ink.clamp_(0, 1)
