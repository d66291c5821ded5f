"""Where one printing of a text differs from another, word by word."""

import re
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from foliolens.review.search import unaccented

SAME_WORD_SIMILARITY = 0.75
"""Of their letters. One wrong letter in four is more likely a misreading or a spelling than another word."""

LEAST_LACKING_WORDS = 5
"""A short line. Where a changed passage is so much shorter than the base's, it also leaves something out."""

_WORD = re.compile(r"([^\W_](?:\S*[^\W_])?)")


class Piece(NamedTuple):
    kind: Literal["same", "spelt", "changed", "lacking"]
    """`lacking` holds words of the base that the text leaves out. All other pieces make up the text."""
    text: str
    instead_of: str = ""
    """What the base has there."""


def differences(text: str, base: str) -> list[Piece]:
    """Case, accents and punctuation make no difference."""
    parts, base_parts = _WORD.split(text), _WORD.split(base)
    words, base_words = ([_letters(word) for word in each[1::2]] for each in (parts, base_parts))
    pieces = [Piece("same", parts[0])]
    at = base_at = 0
    for base_start, start, size in Indel.opcodes(base_words, words).as_matching_blocks():
        ours, theirs = words[at:start], base_words[base_at:base_start]
        in_base = "".join(base_parts[2 * base_at + 1 : 2 * base_start]) if theirs else ""
        if not ours or len(theirs) - len(ours) >= LEAST_LACKING_WORDS:
            pieces.append(Piece("lacking", in_base))
        if ours:
            alike = Indel.normalized_similarity("".join(ours), "".join(theirs)) >= SAME_WORD_SIMILARITY
            pieces.append(
                Piece("spelt" if alike else "changed", "".join(parts[2 * at + 1 : 2 * start]), in_base)
            )
            pieces.append(Piece("same", parts[2 * start]))
        at, base_at = start + size, base_start + size
        pieces.append(Piece("same", "".join(parts[2 * start + 1 : 2 * at + 1])))
    return [piece for piece in pieces if piece.text]


def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, unaccented(word)))
