"""The line recogniser: a network that reads a row of print, and a model of spelling."""

from functools import cache

import numpy as np

from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Pixels
from foliolens.learning.models import Model, shipped_model
from foliolens.verse.reading.decoding import Frames
from foliolens.verse.reading.frames import network_input
from foliolens.verse.reading.spelling import Spelling

SHIPPED = "verse-reader"


class Recogniser:
    def __init__(self, model: Model) -> None:
        self._network = Network(model.arrays["graph"])
        self._alphabet: str = model.metadata["alphabet"]
        self.spelling = Spelling(model.arrays["run_steps"].cumsum(dtype=np.uint32), model.arrays["costs"])

    def __call__(self, strip: Pixels) -> Frames:
        """`strip` is one row of dark print on light, `LINE_HEIGHT` pixels high."""
        [[logits]] = self._network(network_input(strip)[None, None])
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return Frames(odds / odds.sum(axis=1, keepdims=True), self._alphabet)


@cache
def shipped_recogniser() -> Recogniser:
    return Recogniser(shipped_model(SHIPPED))
