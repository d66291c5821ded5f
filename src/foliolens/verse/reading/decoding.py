"""From the recogniser's chances for each frame to a line of text (CTC decoding)."""

import math
import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from foliolens.verse.reading.spelling import Spelling, context_after

_SURE_SPACE = 0.9
_SURE = 0.99
"""A word whose every frame is surer than this is not searched. The edges of a sure letter do not count."""
_LEAST_CHANCE, _BEAM, _BEAM_SHARE = 0.002, 8, 1e-3
_SPELLING_WEIGHT, _USUAL_COST = 0.7, 2.0
"""Spelling only settles what the picture leaves in doubt. A letter at the usual cost, in nats, is free."""
_FAMILIAR_ODDS = 50
"""In favour of a word that was read near by."""
_INITIALS = re.compile(r"\W*(?:[A-Z]{1,2}\. ?)+\W*")
"""No spelling says which letter an initial is."""

Chances = NDArray[np.float32]


@dataclass(frozen=True)
class Frames:
    """The recogniser's answer for one row."""

    chances: Chances
    """(frames, classes). Class 0 is the blank between letters, and the alphabet follows."""
    alphabet: str

    @cached_property
    def _likeliest(self) -> tuple[NDArray[np.intp], Chances]:
        """The characters on the likeliest path, and the chance of each at its surest frame."""
        classes = self.chances.argmax(axis=1)
        starts = np.flatnonzero(np.diff(classes, prepend=-1))
        sureness = np.maximum.reduceat(self.chances.max(axis=1), starts)
        return classes[starts][classes[starts] > 0], sureness[classes[starts] > 0]

    @cached_property
    def text(self) -> str:
        """As the picture alone has it."""
        return "".join(self.alphabet[index - 1] for index in self._likeliest[0])

    @cached_property
    def confidence(self) -> float:
        """The mean chance of its letters and digits; 0 where it has none."""
        return float(np.mean(self._letter_chances or [0]))

    @property
    def least_confidence(self) -> float:
        """The chance of its least sure letter or digit."""
        return min(self._letter_chances, default=1.0)

    @property
    def _letter_chances(self) -> list[float]:
        return [
            float(chance) for chance, one in zip(self._likeliest[1], self.text, strict=True) if one.isalnum()
        ]

    def chance_of_opening(self, character: str) -> float:
        """That the first character is this one."""
        if character not in self.alphabet:
            return 0.0
        first = int((self.chances.argmax(axis=1) > 0).argmax())
        return float(self.chances[: first + 2, self.alphabet.index(character) + 1].max())

    def without(self, character: str) -> "Frames":
        """With the chances that it had shared among the other classes."""
        chances = self.chances.copy()
        chances[:, self.alphabet.index(character) + 1] = 0
        return Frames(chances / (chances.sum(axis=1, keepdims=True) + np.float32(1e-30)), self.alphabet)

    def spelt(self, spelling: Spelling, familiar: Container[str] = ()) -> str:
        """The likeliest text, given how words are spelt, and some `words_in` a text near by."""
        spaces = self.chances[:, self.alphabet.index(" ") + 1] > _SURE_SPACE
        ends = np.flatnonzero(spaces[:-1] & ~spaces[1:]) + 1
        text, settled = "", self._settled()
        for start, end in pairwise([0, *ends, len(self.chances)]):
            word = Frames(self.chances[start:end], self.alphabet)
            sure = settled[start:end].all() or _INITIALS.fullmatch(word.text)
            text += word.text if sure else word._searched(spelling, context_after(text), familiar)
        return text

    def _settled(self) -> NDArray[np.bool_]:
        """The frames that are sure, or that only doubt where a sure letter beside them begins or ends."""
        classes, is_sure = self.chances.argmax(axis=1), self.chances.max(axis=1) > _SURE
        frames, sure_classes = np.arange(len(classes)), np.pad(classes * is_sure, 1)
        before, after = sure_classes[:-2], sure_classes[2:]
        either = self.chances[:, 0] + np.maximum(
            *(self.chances[frames, one] * (one > 0) for one in (before, after))
        )
        # Between two letters alike, the frame decides whether they are one or two.
        is_double = np.pad(classes, 1)[:-2] == np.pad(classes, 1)[2:]
        return np.asarray(is_sure | ((either > _SURE) & ~is_double))

    def _searched(self, spelling: Spelling, context: int, familiar: Container[str]) -> str:
        """Prefix beam search. Each prefix has its chance of ending in a blank, and in its last letter."""
        beam: dict[str, list[float]] = {"": [1.0, 0.0]}
        known = {"": (context, 1.0)}
        frames, classes = np.nonzero(self.chances > _LEAST_CHANCE)
        choices = zip(frames.tolist(), classes.tolist(), self.chances[frames, classes].tolist(), strict=True)
        for _, in_frame in groupby(choices, itemgetter(0)):
            likely = [choice[1:] for choice in in_frame]
            grown: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
            for prefix, (blank, lettered) in beam.items():
                for index, chance in likely:
                    if not index:
                        grown[prefix][0] += (blank + lettered) * chance
                        continue
                    letter = self.alphabet[index - 1]
                    if repeated := prefix.endswith(letter):
                        grown[prefix][1] += lettered * chance
                    if (longer := prefix + letter) not in known:
                        after, cost = spelling.step(known[prefix][0], letter)
                        known[longer] = (
                            after,
                            math.exp(_SPELLING_WEIGHT * (_USUAL_COST - cost)) if cost else 1,
                        )
                    grown[longer][1] += (blank if repeated else blank + lettered) * chance * known[longer][1]
            best = sorted(grown.items(), key=lambda item: -sum(item[1]))[:_BEAM]
            if best and (most := sum(best[0][1])):
                beam = {text: [a / most, b / most] for text, (a, b) in best if a + b > _BEAM_SHARE * most}

        def chance_of(text: str) -> float:
            favour = _FAMILIAR_ODDS if any(word in familiar for word in words_in(text)) else 1
            return favour * sum(beam[text]) * _ending(spelling, known[text][0])

        return max(beam, key=chance_of)


def words_in(text: str) -> set[str]:
    """In small letters. Short words are left out, since a misreading often makes one."""
    return set(re.findall(r"[^\W\d_]{4,}", text.lower()))


def _ending(spelling: Spelling, context: int) -> float:
    return math.exp(-_SPELLING_WEIGHT * spelling.step(context, " ")[1])
