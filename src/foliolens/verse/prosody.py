"""What a block's words say about its being verse: prices do not scan, and prose does not rhyme."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray

from foliolens.verse.reading.names import is_capitals
from foliolens.verse.reading.stanzas import first_letter, verse_lines

CUE_NAMES = (
    "figures",
    "capitalised words",
    "rhyme",
    "uneven",
    "broken ends",
    "short",
    "dangling ends",
    "no words",
    "numbered",
    "too short",
    "sentences",
    "chosen breaks",
)
_FULL_LINES = 4
_RHYME_REACH = 3
_DANGLING = re.compile(
    r"\b(?:the|an?|of|and|or|to|for|with|that|as|from|by|at|into|our|their|its|we|will|are|has|have"
    r"|der|die|das|und|von|mit|für|le|la|les|de|du|des|et|une?)$"
)
"""Prose breaks its lines after such a word one time in three, and verse hardly ever."""
_NO_WORD = re.compile(r"[^\W\d_]{19,}|[*»] +[*»]")
"""The jumbled letters of a puzzle, or the stars that stand for its missing words."""
_NUMBER = re.compile(r"^\W*\d{1,2}\W+(?=[A-Z])")
_STOPPED_SHARES = 0.55, 0.85
"""Of lines that end in a full stop. One of 200 labelled poems has more than the first."""
_LONGEST_LINE = 85
"""Characters. Two of 200 labelled poems have a longer line."""
_SLACK_CHARACTERS = 4
"""Lines of one width differ by so many, since letters differ in width."""
_SAME_METRE = 1.35
"""The most that the usual line of one part of a poem is longer than that of another."""
_SOUNDS = (
    (r"(?<=[^aeiouy])e(?=[sd]?$)", ""), ("igh|y|ie", "i"), ("ea|ee", "e"), ("oa|ow|oo|ou|ew|ue", "o"),
    ("ai|ei", "a"), ("[cz]", "s"), (r"(\w)\1", r"\1"),
)  # fmt: skip


def text_cues(text: str, is_whole: bool = True) -> NDArray[np.float64] | None:
    """One value for each of `CUE_NAMES`, from -1 or 0 to 1; None where there are no words to judge.

    A block is not whole if some lines could not be read, or if it may run on from one column to the next.
    """
    printed = verse_lines(text)
    lines = [_NUMBER.sub("", line) for line in printed]
    words = [line.split() for line in lines]
    if not lines:
        return None
    inner = [word for line in words for word in line[1:] if len(word) > 1 and word[0].isalpha()]
    figures = np.mean([bool(re.search(r"\d\d|[$£½¼¾]|\.{4}|\b\d\w?\b", line[1:])) for line in lines])
    cues = (
        min(2 * figures, 1),
        max(np.mean([word[0].isupper() for word in inner or ["A"]]), np.mean(list(map(is_capitals, lines)))),
        _rhymed_share(lines),
        _unevenness(lines),
        min(3 * _share(lines, "[a-z]-$"), 1),
        # Three lines may be the start of a poem that runs on, so they count far less than two.
        min(max(_FULL_LINES - len(lines), 0), 2) ** 2 / 4,
        min(3 * _share(lines, _DANGLING), 1),
        min(2 * _share(lines, _NO_WORD), 1),
        # Stanzas are numbered too, but not each of their lines.
        max(2 * _share(printed, _NUMBER) - 1, 0),
        is_whole and len(lines) < _FULL_LINES,
        _whole_sentences(lines),
        _chosen_breaks(lines),
    )
    return np.array(cues, np.float64)


def _share(lines: Sequence[str], pattern: str | re.Pattern[str]) -> float:
    return sum(bool(re.search(pattern, line)) for line in lines) / len(lines)


def _whole_sentences(lines: Sequence[str]) -> float:
    """The entries of a notice end in full stops and keep no metre, or are longer than verse ever is."""
    stopped = np.interp(_share(lines, r"\.\W*$"), _STOPPED_SHARES, (0, 1)) * min(2 * _unevenness(lines), 1)
    overlong = sum(len(line) > _LONGEST_LINE for line in lines) / len(lines)
    return min(float(stopped) + 3 * overlong, 1)


def _chosen_breaks(lines: Sequence[str]) -> float:
    """From -1 for prose to 1 for verse, by the lines that begin with a small letter.

    Prose breaks a line only where the next word has no room. Verse breaks it sooner, or at a stop. So does
    a list, whose entries often begin alike.
    """
    room = max(map(len, lines)) - _SLACK_CHARACTERS
    chosen = [
        line[-1] in ",;:.!?" or (line[-1] != "-" and len(line) + len(after.split()[0]) < room)
        for line, after in pairwise(lines)
        if first_letter(after).islower() and after.split()[0] != line.split()[0]
    ]
    balance = (2 * sum(chosen) - len(chosen)) / max(len(lines) - 1, _FULL_LINES - 1)
    return min(balance, balance * abs(balance))  # An advertisement has a few such breaks too.


def _last_sound(line: str) -> str:
    """Roughly, from its spelling: the last vowel and all that follows."""
    plain = unicodedata.normalize("NFKD", line.lower()).encode("ascii", "ignore").decode()
    word = str(["", *re.findall("[a-z]+", plain.replace("'", ""))][-1])
    for spelling, sound in _SOUNDS if len(word) > 3 else _SOUNDS[1:]:
        word = re.sub(spelling, sound, word)
    return re.sub(r".*?([aeiou]?[^aeiou]*)$", r"\1", word, count=1)


def _rhymed_share(lines: Sequence[str]) -> float:
    """A word does not rhyme with itself, as the items of a list would."""
    ends = [(_last_sound(line), re.sub(r"\W", "", line.split()[-1].lower())) for line in lines]
    return float(
        np.mean([
            any(sound and sound == other and word != its_word
                for other, its_word in ends[max(index - _RHYME_REACH, 0) : index + _RHYME_REACH + 1])
            for index, (sound, word) in enumerate(ends)
        ])
    )  # fmt: skip


def _syllables(line: str) -> int:
    return max(len(re.findall(r"[aeiouyäöüéèêàô]+", re.sub(r"(?<=[^aeiou\W])e\b", "", line.lower()))), 1)


def _unevenness(lines: Sequence[str]) -> float:
    """How far lines differ in syllables from those that answer them, at whichever distance fits best."""
    logs = np.log(list(map(_syllables, lines)))
    steps = [np.abs(logs[lag:] - logs[:-lag]).mean() for lag in (1, 2, 3, 4) if len(logs) >= 2 * lag]
    return min(2 * float(min(steps, default=1)), 1.0)


def same_metre(one: str | None, other: str | None) -> bool:
    """Whether two blocks' lines are about as long. True where either has no text."""
    lengths = [median(map(len, lines)) for text in (one, other) if (lines := verse_lines(text or ""))]
    return len(lengths) < 2 or max(lengths) <= _SAME_METRE * min(lengths)
