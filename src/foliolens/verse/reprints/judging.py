"""When two texts are witnesses of one poem.

The limits were chosen on half of the real witnesses, and on simulated parodies and quotations.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from foliolens.grouping import Judgements, Strings, Verdict
from foliolens.verse.reprints.passages import Shared, known_letters, shared_passages

ALIKE_BITS, SAME_BITS, STOCK_PHRASE_BITS = 10, 14, 40
"""Unrelated poems share up to 45 bits in stock phrases where both are clean, and 22 where both are garbled.
So the last is added to the second in proportion to the pair's legibility."""
SMALL_COLLECTION, BITS_PER_DOUBLING = 200, 2.0
"""The more texts there are, the closer the best chance match, so each doubling asks for more evidence."""
ALIKE_FIT, SAME_FIT, WITHIN_FIT = 0.35, 0.66, 0.7
"""The fit is the share of one text that is found in the other, leaving aside what could not be read."""
REWRITING_COST = 2.0
"""Letters taken off the fit for each that is rewritten. So a text with a sixth rewritten is another poem."""
GARBLED_LEGIBILITY, GARBLED_WEIGHT = 0.25, 0.2
"""In a pair less legible than this, shared lines are often missed, so unshared ones count for less."""
COUPLET_LETTERS, STANZA_LETTERS = 100, 110
"""More than a couplet has, and as many as a short stanza has."""
QUOTATION_SHARE, GARBLED_QUOTATION_SHARE = 0.75, 0.25
"""A text that shares only a couplet, and has less than this share of itself in that, is quoting."""
TAG_LETTERS, TAG_SHARE = 60, 0.4
"""A text this short is a quotation of any other of which it makes less than this share."""
LEAST_SHARE = 0.15
"""Of the shorter text, however garbled."""
CLEAN_BITS_PER_LETTER, CLEAN_REWRITTEN_SHARE = 1.7, 0.08
"""A stanza that is shared as closely as this makes a reprint, whatever else the two texts hold."""
DIVERGING_BITS, DIVERGING_SHARE = 100, 2.2
"""Two texts are different poems if they plainly share some lines, and each has this many times as much of
its own. An excerpt that fits both, as the opening of a poem and of its parody does, then cannot join them."""


class ReprintJudge:
    def __init__(self, signatures: Sequence[bytes]) -> None:
        self._lengths = np.fromiter(map(len, signatures), np.int64, len(signatures))
        starts = np.concatenate([[0], np.cumsum(self._lengths)])
        self.space = Strings(np.frombuffer(b"".join(signatures), np.uint8), starts)
        known = [known_letters(np.frombuffer(signature, np.uint8)) for signature in signatures]
        self._legibility = known / self._lengths
        self._chance_bits = int(BITS_PER_DOUBLING * np.log2(max(len(signatures) / SMALL_COLLECTION, 1)))

    def __call__(self, first: NDArray[np.intp], second: NDArray[np.intp]) -> Judgements:
        shared = shared_passages(self.space.joined, self.space.starts, first, second)
        shared = shared._replace(bits=np.maximum(shared.bits - self._chance_bits, 0))
        lengths = self._lengths[first], self._lengths[second]
        one, other = self._legibility[first], self._legibility[second]
        # A text taken as meant may only be too garbled to pass for English, so its partner speaks for it.
        legibility = np.where(one < 1, one, other) * np.where(other < 1, other, one)
        return judge_shared(shared, np.minimum(*lengths), np.maximum(*lengths), legibility)


def judge_shared(
    shared: Shared, shorter: NDArray[np.int64], longer: NDArray[np.int64], legibility: NDArray[np.float64]
) -> Judgements:
    """Takes each pair's two lengths in letters, and the product of their shares of known words."""
    letters, garbled = shared.letters, legibility < GARBLED_LEGIBILITY
    against = shared.apart * np.where(garbled, GARBLED_WEIGHT, 1)
    fit = (letters - REWRITING_COST * shared.rewritten) / np.maximum(letters + against, 1)
    tag = shorter < np.minimum(TAG_LETTERS, TAG_SHARE * longer)
    enough = shorter * np.where(garbled, GARBLED_QUOTATION_SHARE, QUOTATION_SHARE)
    quotation = (tag & ~garbled) | (letters < np.minimum(COUPLET_LETTERS, enough))
    stanza = (shared.bits >= CLEAN_BITS_PER_LETTER * STANZA_LETTERS) & (letters >= STANZA_LETTERS)
    stanza &= shared.rewritten <= CLEAN_REWRITTEN_SHARE * letters
    same = (shared.bits >= SAME_BITS + STOCK_PHRASE_BITS * legibility) & (letters >= LEAST_SHARE * shorter)
    same &= ((fit >= SAME_FIT) | stanza) & ~quotation
    alike = (shared.bits >= ALIKE_BITS) & (fit >= ALIKE_FIT)
    diverging = ~garbled & (shared.bits >= DIVERGING_BITS) & (shared.apart >= DIVERGING_SHARE * letters)
    verdicts = np.select(
        [same & (fit >= WITHIN_FIT), same, alike, diverging],
        [Verdict.WITHIN, Verdict.SAME, Verdict.ALIKE, Verdict.DIFFERENT],
        Verdict.UNKNOWN,
    )
    sureness = shared.bits / (shared.bits + ALIKE_BITS)
    scores = sureness * np.maximum(letters - shared.rewritten, 0) / np.sqrt(shorter * longer)
    return Judgements(scores.astype(np.float32), verdicts.astype(np.int8))
