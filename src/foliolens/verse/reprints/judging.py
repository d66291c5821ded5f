"""When two texts are witnesses of one poem.

Small networks weigh the counts of their alignment, and give the log odds of a reprint against a parody or a
quotation. `python -m training.reprints` fits them. The limits were chosen on the development witnesses.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from foliolens.grouping import Judgements, Strings, Verdict
from foliolens.learning.models import shipped_model
from foliolens.verse.reprints.alignment import AGREES, OWN, Scores, workspace
from foliolens.verse.reprints.letters import signature_of
from foliolens.verse.reprints.passages import LONGER, Counts, OfPair, OfText, count_pairs

MODEL = "reprints"
DIFFERENT_ODDS, ALIKE_ODDS, SAME_ODDS = -7.0, -2.0, 0.0
"""Natural logarithms. As in training, they take borrowing to be as common as reprinting."""
MERGING_ODDS, SUREST_ODDS = -0.5, 4.0
"""The least mean over the pairs between two groups, and the most that one pair counts for."""
DIVERGING_ODDS = -1.0
"""Below this, texts that are mostly their own count firmly against. So an opening that fits both cannot join
them."""
OVERHANG_LETTERS, OVERHANG_SHARE = 70, 0.25
"""The most by which a text that lies within another may run on beyond it: a couplet, or this share of it."""
LINE_LETTERS, LINE_SHARE, CLEAN_SHARE = 64, 0.4, 0.9
"""A long line; the share of the longer text from which one line is no mere quotation; and the share of
agreeing letters that makes a passage clean."""
ALIKE_BITS, SAME_BITS, DIFFERENT_BITS = 6, 12, 150
"""The shared evidence that each verdict needs. Two stanzas with one refrain have less than the last."""
SMALL_COLLECTION, BITS_PER_DOUBLING, STRICTNESS_PER_DOUBLING = 200, 3.0, 0.08
"""The more texts there are, the closer the best chance match, so each doubling takes off some evidence,
and spends less time on pairs that share only a phrase."""
LONGEST_TRAINED, MOST_COUNTED = 1000, 2000
"""In letters. The counts of longer texts are scaled down to these, as the networks have seen few of them."""
_LAYERS = 3


def sign(text: str) -> bytes:
    return signature_of(text, shipped_model(MODEL).arrays["known"])


class Texts:
    """Signatures end to end, to be compared in pairs."""

    def __init__(self, signatures: Sequence[bytes], likeness: Scores, strictness: float = 1.0) -> None:
        self.lengths = np.fromiter(map(len, signatures), np.int64, len(signatures))
        starts = np.concatenate([[0], np.cumsum(self.lengths)])
        self.strings = Strings(np.frombuffer(b"".join(signatures), np.uint8), starts)
        self._for_align = likeness, strictness, *workspace()

    def compare(self, first: NDArray[np.intp], second: NDArray[np.intp]) -> Counts:
        """A row of counts for each pair, which is the same whichever of the two comes first."""
        in_order = self.lengths[first] << 32 | first < self.lengths[second] << 32 | second
        shorter, longer = np.where(in_order, first, second), np.where(in_order, second, first)
        joined, starts = self.strings.joined, self.strings.starts
        return count_pairs(joined, starts, shorter, longer, *self._for_align)


def network_inputs(counts: Counts) -> NDArray[np.float32]:
    """Each count twice: in itself, and as a share of the shorter text's shared letters."""
    letters = counts[:, : AGREES + 1].sum(axis=1, keepdims=True)
    scale = np.minimum(LONGEST_TRAINED / np.maximum(letters, 1), 1)
    counts, shared = np.clip(counts * scale, 0, MOST_COUNTED), (letters - counts[:, OWN, None]) * scale + 1
    return np.hstack([np.log1p(counts / 4), np.sqrt(np.minimum(counts / shared, 4))])


class ReprintJudge:
    def __init__(self, signatures: Sequence[bytes]) -> None:
        arrays = shipped_model(MODEL).arrays
        self._layers = [(arrays[f"weights{layer}"], arrays[f"biases{layer}"]) for layer in range(_LAYERS)]
        """In the shapes (networks, inputs, outputs) and (networks, 1, outputs)."""
        doublings = math.log2(max(len(signatures) / SMALL_COLLECTION, 1))
        self._texts = Texts(signatures, arrays["likeness"], 1 + STRICTNESS_PER_DOUBLING * doublings)
        self.space, self._chance_bits = self._texts.strings, BITS_PER_DOUBLING * doublings

    def __call__(self, first: NDArray[np.intp], second: NDArray[np.intp]) -> Judgements:
        counts = self._texts.compare(first, second)
        bits, odds = np.maximum(counts[:, OfPair.BITS] - self._chance_bits, 0), np.zeros(len(counts))
        odds[bits > 0] = self._log_odds(counts[bits > 0])
        agreeing = np.minimum(counts[:, AGREES], counts[:, LONGER + AGREES])
        overlap = agreeing / np.sqrt(self._texts.lengths[first] * self._texts.lengths[second])
        sureness, likelihood = bits / (bits + SAME_BITS), (1 + np.tanh(odds / 2)) / 2
        scores = sureness * (overlap + likelihood) / 2
        # A line on its own shows nothing either way. Amid other words it is a borrowing.
        most = np.where(_is_mostly_own(counts), ALIKE_ODDS, MERGING_ODDS)
        odds = np.where(_is_plain_quotation(counts), np.minimum(odds, most), odds)
        return Judgements(
            scores.astype(np.float32), _verdicts(counts, bits, odds), _support(counts, bits, odds)
        )

    def _log_odds(self, counts: Counts) -> NDArray[np.float32]:
        values = network_inputs(counts)
        for weights, biases in self._layers[:-1]:
            values = np.maximum(values @ weights + biases, 0)
        weights, biases = self._layers[-1]
        odds: NDArray[np.float32] = (values @ weights + biases).mean(axis=(0, 2))
        return odds


def _verdicts(counts: Counts, bits: NDArray[np.floating], odds: NDArray[np.floating]) -> NDArray[np.int8]:
    """Later lines overrule earlier ones."""
    letters, own = counts[:, : AGREES + 1].sum(axis=1), counts[:, OWN]
    is_inside = own - counts[:, OfText.BETWEEN] <= np.maximum(OVERHANG_LETTERS, OVERHANG_SHARE * letters)
    verdicts = np.full(len(counts), Verdict.UNKNOWN, np.int8)
    verdicts[(odds >= ALIKE_ODDS) & (bits >= ALIKE_BITS)] = Verdict.ALIKE
    verdicts[(odds < DIFFERENT_ODDS) & (bits >= DIFFERENT_BITS)] = Verdict.DIFFERENT
    verdicts[(odds >= SAME_ODDS) & (bits >= SAME_BITS)] = Verdict.SAME
    verdicts[(verdicts == Verdict.SAME) & is_inside] = Verdict.WITHIN
    return verdicts


def _support(counts: Counts, bits: NDArray[np.floating], odds: NDArray[np.floating]) -> NDArray[np.float32]:
    """Excerpts that barely overlap look like quotations, so the pairs that share most count for most."""
    diverges = (odds < DIVERGING_ODDS) & (bits >= DIFFERENT_BITS) & _is_mostly_own(counts)
    votes = np.where(diverges, -2 * SUREST_ODDS, np.clip(odds, ALIKE_ODDS, SUREST_ODDS) - MERGING_ODDS)
    return np.asarray(bits**2 * votes, np.float32)


def _is_mostly_own(counts: Counts) -> NDArray[np.bool_]:
    """Where most of the shorter text is not in the other."""
    return np.asarray(2 * counts[:, OWN] > counts[:, : AGREES + 1].sum(axis=1))


def _is_plain_quotation(counts: Counts) -> NDArray[np.bool_]:
    """Where all that is shared is one clean line, or a clean couplet amid other words."""
    shorter, longer = (counts[:, start : start + AGREES + 1].sum(axis=1) for start in (0, LONGER))
    agreeing, own = counts[:, AGREES], counts[:, OWN]
    lines = np.minimum(counts[:, OfText.SHARED_LINES], counts[:, LONGER + OfText.SHARED_LINES])
    is_line = agreeing < np.minimum(LINE_LETTERS, LINE_SHARE * longer)
    is_couplet = (lines <= 2) & (agreeing < 2 * LINE_LETTERS) & (own > agreeing)
    is_quoted: NDArray[np.bool_] = (is_line | is_couplet) & (agreeing >= CLEAN_SHARE * (shorter - own))
    return is_quoted
