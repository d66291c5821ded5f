"""Trains a mapping network: on synthetic pages first, then on real ones once for each fold."""

import copy
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from foliolens.findings import Box
from foliolens.verse.maps import CELL_HEIGHT, CELL_WIDTH
from training.verse.crops import Anchor, Sampler, Shelf
from training.verse.fitting import DEVICE, Fitter, half_precision
from training.verse.networks import Mapper
from training.verse.sheets import Sheet

_MINING_LOGIT = -2.5
_MINING_TILE = 512
_PATCH_LINES = 22
_NEWSPAPER_WEIGHT = 3.0
"""Of a newspaper's anchor, against one from a clean periodical or book."""

SYNTHETIC_MIX = {"synthetic verse": 0.5, "synthetic decoy": 0.5}
REAL_MIX = {
    "synthetic verse": 0.32,
    "synthetic decoy": 0.2,
    "real verse": 0.13,
    "real false alarm": 0.2,
    "real anywhere": 0.15,
}
"""Shares of each batch."""


class Course(NamedTuple):
    name: str
    pitch: float
    scale_spread: float
    """Standard deviation of the log of the size at which print is shown."""
    local_pitch: bool
    """Whether crops are scaled by their anchor's own line pitch, as opposed to the page's."""
    batches: Sequence[tuple[int, int, int]]
    """Count, height and width, used in turn."""
    synthetic_steps: int
    real_steps: int


class Schooling:
    def __init__(self, network: Mapper, course: Course, sheets: Sequence[Sheet]) -> None:
        """Real sheets come first in `sheets`."""
        self._network, self._course, self._sheets = network, course, sheets
        self._shelf = Shelf(sheets, course.pitch)

    def learn_synthetic(self) -> None:
        anchors = self._anchors([])
        sampler, fitter = self._prepare(anchors)
        sampler.weigh(self._weights(anchors, SYNTHETIC_MIX, None))
        fitter.fit(f"{self._course.name}, synthetic", self._course.synthetic_steps, 4e-3)

    def false_alarms(self) -> list[Anchor]:
        """Where the network fires outside the poems of real pages. Before `learn_real`, no fold leaks."""
        real = [index for index, sheet in enumerate(self._sheets) if sheet.fold is not None]
        self._network.eval()
        with torch.backends.cudnn.flags(enabled=True, benchmark=False), torch.no_grad():
            return [anchor for index in real for anchor in self._false_alarms_on(index)]

    def learn_real(self, false_alarms: Sequence[Anchor], held_out: Sequence[int | None]) -> list[Mapper]:
        """A network for each fold to leave out; None leaves out nothing."""
        start = copy.deepcopy(self._network.state_dict())
        anchors = self._anchors(false_alarms)
        sampler, fitter = self._prepare(anchors)
        networks = []
        for fold in held_out:
            self._network.load_state_dict(start)
            sampler.weigh(self._weights(anchors, REAL_MIX, fold))
            fitter.fit(f"{self._course.name}, without fold {fold}", self._course.real_steps, 1.5e-3)
            networks.append(copy.deepcopy(self._network).cpu())
        return networks

    def _prepare(self, anchors: Sequence[tuple[str, Anchor]]) -> tuple[Sampler, Fitter]:
        places = [
            anchor if self._course.local_pitch else anchor._replace(pitch=self._sheets[anchor.sheet].pitch)
            for _, anchor in anchors
        ]
        sampler = Sampler(self._shelf, places, self._course.scale_spread)
        # Recording a step already trains a little, so it must not see real pages.
        sampler.weigh(self._weights(anchors, SYNTHETIC_MIX, None))
        return sampler, Fitter(
            self._network, [partial(self._loss, sampler, batch) for batch in self._course.batches]
        )

    def _loss(self, sampler: Sampler, shape: tuple[int, int, int]) -> Tensor:
        batch = sampler.draw(*shape)
        with half_precision():
            logits, _ = self._network(batch.ink)
        return functional.binary_cross_entropy_with_logits(logits.float(), batch.target, batch.weight)

    def _anchors(self, false_alarms: Sequence[Anchor]) -> list[tuple[str, Anchor]]:
        anchors = [("real false alarm", anchor) for anchor in false_alarms]
        for index, sheet in enumerate(self._sheets):
            origin = "synthetic" if sheet.fold is None else "real"
            anchors += [
                (f"{origin} {kind.name.lower()}", Anchor(index, box, pitch))
                for kind, box, pitch in sheet.marks
            ]
            if origin == "real":
                side = round(_PATCH_LINES * sheet.pitch)
                corners = np.mgrid[0 : sheet.ink.shape[1] : side // 2, 0 : sheet.ink.shape[0] : side]
                patches = (Box(x - side // 2, y, side, side) for x, y in corners.reshape(2, -1).T)
                anchors += [("real anywhere", Anchor(index, patch, sheet.pitch)) for patch in patches]
        return anchors

    def _weights(
        self, anchors: Sequence[tuple[str, Anchor]], mix: dict[str, float], held_out: int | None
    ) -> list[float]:
        kinds = np.array([kind for kind, _ in anchors])
        sheets = [self._sheets[anchor.sheet] for _, anchor in anchors]
        weights = np.array([_NEWSPAPER_WEIGHT if sheet.newspaper else 1.0 for sheet in sheets])
        weights *= [held_out is None or sheet.fold != held_out for sheet in sheets]
        for kind in set(kinds):
            weights[kinds == kind] *= mix.get(kind, 0) / max(weights[kinds == kind].sum(), 1)
        return list(weights)

    def _false_alarms_on(self, index: int) -> list[Anchor]:
        sheet, page, factor = self._sheets[index], self._shelf.pages[index], self._shelf.factors[index]
        ink = functional.pad(page / 255, (0, -page.shape[1] % _MINING_TILE, 0, -page.shape[0] % _MINING_TILE))
        logits = self._network(ink[None, None].to(DEVICE))[0][0, 0].cpu().numpy()
        count, labels, stats, _ = cv2.connectedComponentsWithStats((logits > _MINING_LOGIT).astype(np.uint8))
        cell = np.array([CELL_WIDTH, CELL_HEIGHT] * 2) / factor
        found = []
        for label in range(1, count):
            box = Box(*np.round(stats[label, :4] * cell).astype(int))
            on_verse = any(box.intersection(mark.box).area for mark in sheet.marks)
            if not on_verse and box.h >= 2 * sheet.pitch and box.w >= 4 * sheet.pitch:
                # The surer the mistake, the more often it is shown.
                cells = Box(*stats[label, :4]).slices
                repeats = 1 + int(logits[cells][labels[cells] == label].max() - _MINING_LOGIT)
                found += [Anchor(index, box, sheet.pitch)] * repeats
        return found
