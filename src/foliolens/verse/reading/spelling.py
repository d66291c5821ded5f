"""How likely a letter is after the five before it, in English, German and French verse."""

from bisect import bisect_left
from functools import cache

import numpy as np
from numpy.typing import NDArray

ORDER = 6
SYMBOLS = " 'abcdefghijklmnopqrstuvwxyzäöüßéèêàçô*"
"""Numbered from 1. Capitals count as small letters, any other letter as `*`, and all else as a space."""
BASE = len(SYMBOLS) + 1
COST_STEP = 0.125
"""Nats in one step of a stored cost."""
SPACE = 1
_BACKING_OFF = 0.7
"""Nats for each letter of context that has to be dropped before the run is a known one."""


@cache
def symbol_of(character: str) -> int:
    return SYMBOLS.find(character.lower()[0]) + 1 or (len(SYMBOLS) if character.isalpha() else SPACE)


class Spelling:
    """`runs` are sorted, each up to `ORDER` symbols as one number in `BASE`; `costs` are of their last."""

    def __init__(self, runs: NDArray[np.uint32], costs: NDArray[np.uint8]) -> None:
        self._runs, self._costs = runs.data, costs.data

    def step(self, context: int, character: str) -> tuple[int, float]:
        """The context after one more character, and its cost in nats. A line starts in context `SPACE`."""
        symbol = symbol_of(character)
        if symbol == SPACE == context % BASE:
            return context, 0.0
        whole = run = context * BASE + symbol
        cost, span = 0.0, BASE**ORDER
        while run:
            index = bisect_left(self._runs, run)
            if index < len(self._runs) and self._runs[index] == run:
                cost += COST_STEP * self._costs[index]
                break
            while span > run:
                span //= BASE
            run, cost = run % span, cost + _BACKING_OFF
        return whole % BASE ** (ORDER - 1), cost

    def cost(self, text: str) -> float:
        """Nats a character: about 2 for a language that it knows, and over 3 for another or for noise."""
        context, total = SPACE, 0.0
        for character in text:
            context, cost = self.step(context, character)
            total += cost
        return total / max(len(text), 1)


def context_after(text: str) -> int:
    context = SPACE
    for symbol in map(symbol_of, text[-2 * ORDER :]):
        if not symbol == SPACE == context % BASE:
            context = (context * BASE + symbol) % BASE ** (ORDER - 1)
    return context
