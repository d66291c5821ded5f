"""Accents on capitals. They lie above the strip in which a row is read, so each is read again."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foliolens.verse.reading.decoding import Frames
from foliolens.verse.reading.frames import LINE_HEIGHT
from foliolens.verse.reading.recogniser import Recogniser
from foliolens.verse.reading.rows import PITCH, Column, Row

_VOWELS = "AEIOU"
_ACCENTED_SHARE = 0.005
"""Of the characters. French and German have three times as many, and English none."""
HIGHER, _RAISED = 1.3, 0.07
"""The strip's height, and how far it is raised, against the usual height."""
_BEFORE_LINES, _AFTER_LINES = 0.8, 1.8
_SURE = 0.7
"""The tail of a letter in the line above can pass for an accent, but seldom so surely."""


def uses_accents(read: Sequence[Frames]) -> bool:
    text = "".join(frames.text for frames in read)
    return sum(letter.isalpha() and _bare(letter) != letter for letter in text) > _ACCENTED_SHARE * len(text)


def with_accents(frames: Frames, row: Row, column: Column, recogniser: Recogniser) -> Frames:
    """`frames` are the reading of `row`. A row that is all in capitals is cut high enough already."""
    alphabet, chances = frames.alphabet, frames.chances.copy()
    classes = chances.argmax(axis=1)
    for start in () if frames.text.isupper() else np.flatnonzero(np.diff(classes, prepend=0) * classes):
        if (vowel := alphabet[classes[start] - 1]) not in _VOWELS:
            continue
        left, right = column.span_of(row)
        x = left + (right - left) * start / len(classes)
        span = (
            round(max(x - _BEFORE_LINES * PITCH, row.left)),
            round(min(x + _AFTER_LINES * PITCH, row.right)),
        )
        high = replace(
            row, words=[span], height=HIGHER * row.height, middle=row.middle - _RAISED * row.height
        )
        seen = recogniser(column.cut(high, LINE_HEIGHT)).chances.max(axis=0)
        forms = [at for at, letter in enumerate(alphabet, 1) if _bare(letter) == vowel != letter]
        if seen[forms].sum() > _SURE:
            own = slice(max(start - 1, 0), start + 3)
            chances[own, forms] += chances[own, classes[start], None] * seen[forms] / seen[forms].sum()
            chances[own, classes[start]] = 0
    return Frames(chances, alphabet)


def _bare(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]
