"""Simulated pairs of texts: two printings of one poem, or a poem and another that borrows from it."""

import re
from random import Random

import numpy as np
from numpy.typing import NDArray

from datasets.reprints import spoiled, without_lines

Lines = list[str]

POEM_LINES = (3, 4, 4, 4, 6, 8, 8, 12, 16, 24, 32, 48)
MOST_VARIED, LEAST_PARODIED = 0.1, 0.16
"""Shares of the letters in a poem's longer words: the most that a reprint changes, and the fewest that a
parody does. Short words carry little of the sense, and reprints change them freely."""
LONG_WORD = 4
"""In characters."""
_ALPHABET = np.arange(ord("a"), ord("z") + 1)


class Simulator:
    """Every pair passes through the same printing and OCR, so that only its words tell its kind."""

    def __init__(self, poems: list[Lines], confusions: NDArray[np.float64], seed: int) -> None:
        """`confusions`, of shape (26, 26), counts how often real OCR gives one letter for another."""
        self._poems, self._pick, self._chance = poems, Random(seed), np.random.default_rng(seed)
        self._words = [word for poem in poems for line in poem for word in line.split()]
        self._by_length = [
            [word for word in self._words if (len(word) >= LONG_WORD) == long] for long in (0, 1)
        ]
        self._misreadings = np.cumsum(confusions / confusions.sum(axis=1, keepdims=True), axis=1)

    def reprints(self) -> tuple[str, str]:
        pick, poem = self._pick, self._poem()
        one, share = poem, pick.choice((0, 0.02, 0.05, 0.1, 0.15)) * pick.random()
        while _changed_share(one, other := [self._reworded(line, share) for line in poem]) > MOST_VARIED:
            share /= 2
        if self._odds(0.3):
            other = self._swapped(other, pick.uniform(0, 0.35), long=False)
        if self._odds(0.35):
            one = self._excerpt(one)
        elif len(poem) >= 8 and self._odds(0.2):
            first, last = sorted(pick.sample(range(len(poem) - 3), 2))
            one, other = one[: last + 4], other[first:]
        if len(other) >= 12 and self._odds(0.25):
            at = pick.randrange(len(other) - 4)
            stanza, other = other[at : at + 4], other[:at] + other[at + 4 :]
            other += stanza if self._odds(0.25) else []
        elif self._odds(0.45):
            one, other = self._abridged(one), self._abridged(other)
        if self._odds(0.15):
            other = other + self._poem()[:12]
            if len(one) >= 4 and self._odds(0.3):
                at = pick.choice((len(one), len(one), pick.randrange(len(one))))
                one = one[:at] + self._poem()[: 2 * len(one)] + one[at:]
        return self._printed(one, other)

    def parody(self) -> tuple[str, str]:
        """Real ones keep the opening, a line here and there, and many of the rhymes."""
        pick, poem = self._pick, self._poem()
        source = poem[: pick.randint(3, len(poem))] if self._odds(0.3) else poem
        parody, manner = poem, pick.random()
        while _changed_share(source, parody) < LEAST_PARODIED or _is_mostly_verbatim(source, parody):
            if manner < 0.2:
                parody = self._swapped(poem, pick.uniform(0.2, 0.6), long=True)
            elif manner < 0.48:
                share = pick.uniform(0.28, 0.55)
                parody = [self._reworded(line, share) for line in poem]
            else:
                opening, odds = pick.choice((0, 1, 1, 2)), [pick.random() for _ in range(3)]
                shares = [0.0] * opening + pick.choices((0, 0.4, 1), odds, k=len(poem) - opening)
                parody = list(map(self._reworded, poem, shares))
            manner = pick.random()
        if self._odds(0.3):
            parody = parody[: pick.randint(len(source), len(poem))] + self._poem()[:16]
        return self._printed(source + (self._poem() if self._odds(0.25) else []), parody)

    def quotation(self) -> tuple[str, str]:
        """A couplet, a line or a phrase of one poem, set into another."""
        pick, source, host = self._pick, self._poem(), self._poem()
        taken = pick.choice((0, pick.randrange(len(source) - 1)))
        quoted = source[taken : taken + pick.choice((1, 2, 2))]
        if self._odds(0.25):
            quoted = [self._reworded(quoted[0], 0.3)]
        at = pick.choice((0, len(host), pick.randrange(len(host)), pick.randrange(len(host))))
        return self._printed(source, host[:at] + quoted + host[at:])

    def _odds(self, share: float) -> bool:
        return self._pick.random() < share

    def _poem(self) -> Lines:
        poem, count = self._pick.choice(self._poems), self._pick.choice(POEM_LINES)
        if len(poem) >= 8 and len(poem[0]) < 36 and self._odds(0.25):  # The anthologies have few long lines.
            poem = list(map(" ".join, zip(poem[::2], poem[1::2], strict=False)))
        start = self._pick.randint(0, max(len(poem) - count, 0))
        return poem[start : start + count]

    def _excerpt(self, lines: Lines) -> Lines:
        count = min(self._pick.choice((2, 3, 4, 4, 6, 8, 12)), len(lines))
        start = self._pick.choice((0, self._pick.randint(0, len(lines) - count)))
        return lines[start : start + count]

    def _abridged(self, lines: Lines) -> Lines:
        """Without up to a third of its stanzas, as each editor cuts a poem to fit."""
        size = self._pick.choice((4, 4, 4, 6, 8))
        stanzas = len(lines) // size
        cut = self._pick.sample(range(stanzas), self._pick.randint(stanzas >= 4, stanzas // 3))
        return [line for at, line in enumerate(lines) if at // size not in cut]

    def _phrase(self, count: int) -> list[str]:
        start = self._pick.randrange(len(self._words) - count)
        return self._words[start : start + count]

    def _reworded(self, line: str, share: float) -> str:
        """With about `share` of its words changed, singly or in runs. The rhyme is often spared."""
        if not share:
            return line
        words, new = line.split(), []
        rhyme = [words.pop()] if len(words) > 1 and self._odds(0.35) else []
        longest = self._pick.choice((1, 1, 3))
        while words:
            run, words = words[: (count := self._pick.randint(1, longest))], words[count:]
            new += (
                self._phrase(len(run) + self._pick.choice((0, 0, 0, 0, 1, -1))) if self._odds(share) else run
            )
        return " ".join(new + rhyme)

    def _swapped(self, lines: Lines, share: float, *, long: bool) -> Lines:
        """With about `share` of its long words, or of its short ones, swapped for others of that kind."""

        def swap(word: str) -> str:
            if (len(word) >= LONG_WORD) != long or not self._odds(share):
                return word
            return " ".join(
                self._pick.choices(self._by_length[long], k=self._pick.choice((0, 1, 1, 1, 1, 1, 2)))
            )

        return [" ".join(map(swap, line.split())) for line in lines]

    def _printed(self, one: Lines, other: Lines) -> tuple[str, str]:
        spoils = self._pick.choices(
            ((False, False), (True, True), (True, False), (False, True)), (10, 8, 1, 1)
        )[0]
        first, second = (self._witness(*each) for each in zip((one, other), spoils, strict=True))
        return first, second

    def _witness(self, lines: Lines, is_spoilt: bool) -> str:
        pick = self._pick
        if self._odds(0.25):
            lines = [
                " ".join(self._phrase(pick.randint(1, 7))) for _ in range(pick.choice((1, 1, 2, 4)))
            ] + lines
        if self._odds(0.2):
            lines = lines + [
                " ".join(self._phrase(pick.randint(1, 6))) for _ in range(pick.choice((1, 1, 3)))
            ]
        text = (" " if (is_prose := self._odds(0.07)) else "\n").join(lines)
        if is_prose or self._odds(0.5):
            text = re.sub(f"(.{{{pick.randint(24, 38)}}}[^ \n]*) ", "\\1\n", text)
        noise = min(pick.lognormvariate(-3.4, 1.1), 0.3) if self._odds(0.8) else 0
        if self._odds(0.06 + 1.5 * noise):
            text = self._miscut(text.split("\n"))
        if noise:
            text = self._misread(text, noise)
        if self._odds(0.8 if is_spoilt else 0.15):
            text = without_lines(text, pick.uniform(0.2, 0.4), self._chance)
        if is_spoilt:
            text = spoiled(text, pick.uniform(0.08, 0.19), self._chance)
        return text.replace("\n", " ") if self._odds(0.05) else text

    def _miscut(self, lines: Lines) -> str:
        """As when OCR mistakes the columns: lines lose their ends, or take in their neighbours' words."""
        pick, width, at = self._pick, self._pick.randint(14, 30), self._pick.randrange(len(lines))
        cuts = (
            [line[:width] for line in lines],
            [line[: pick.randint(2, 2 * width)] for line in lines],
            [line[width // 4 :] for line in lines],
            lines[:at]
            + [f"{line} {' '.join(self._phrase(width // 5))}" for line in lines[at : at + 4]]
            + lines[at + 4 :],
            lines[:at] + self._poem()[:12] + lines[at:],
        )
        return "\n".join(pick.choices(cuts, (2, 2, 1, 1, 1.5))[0])

    def _misread(self, text: str, share: float) -> str:
        """As real OCR does: some lines and some letters far worse than others, and mostly for their likes."""
        chance, codes = (
            self._chance,
            np.frombuffer(f"{text} ".lower().encode("ascii", "replace"), np.uint8).copy(),
        )
        is_letter, line = np.isin(codes, _ALPHABET), np.cumsum(codes == ord("\n"))
        letters = np.where(is_letter, codes - ord("a"), 0)
        by_line = chance.lognormal(-0.3, 0.8, line[-1] + 1) + 8 * (chance.random(line[-1] + 1) < share)
        rates = share * by_line[line] * chance.lognormal(-0.2, 0.7, 26)[letters]
        wrong = np.flatnonzero(is_letter & (chance.random(len(codes)) < rates))
        codes[wrong] = ord("a") + (chance.random((len(wrong), 1)) > self._misreadings[letters[wrong]]).sum(
            axis=1
        )
        codes[wrong[chance.random(len(wrong)) < 0.2]] = ord(" ")
        return spoiled(codes.tobytes().decode(), 0.25 * share, chance)


def _is_mostly_verbatim(source: Lines, other: Lines) -> bool:
    """More than a stanza word for word, and two lines in five: that is a version of the poem."""
    return sum(map(str.__eq__, source, other)) > max(4, 0.4 * len(source))


def _changed_share(source: Lines, other: Lines) -> float:
    words = [
        (len(word), word not in other_line)
        for line, other_line in zip(source, other, strict=False)
        for word in line.split()
        if len(word) >= LONG_WORD
    ]
    return sum(length for length, is_changed in words if is_changed) / max(
        sum(length for length, _ in words), 1
    )
