"""Where one printing of a text differs from another, word by word."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from foliolens.review.search import unaccented

SAME_WORD_SIMILARITY = 0.75
"""Of their letters. One wrong letter in four is more likely a misreading or a spelling than another word."""

_WORD = re.compile(r"([^\W_](?:\S*[^\W_])?)")


class Piece(NamedTuple):
    kind: Literal["same", "spelt", "changed", "lacking"]
    """`lacking` holds words of the base that the text leaves out. All other pieces make up the text."""
    text: str


def differences(text: str, base: str) -> list[Piece]:
    """Case, accents and punctuation make no difference."""
    parts, base_parts = _WORD.split(text), _WORD.split(base)
    words, base_words = ([_letters(word) for word in each[1::2]] for each in (parts, base_parts))
    pieces = [Piece("same", parts[0])]
    at = base_at = 0
    for base_start, start, size in Indel.opcodes(base_words, words).as_matching_blocks():
        ours, theirs = words[at:start], base_words[base_at:base_start]
        if ours:
            pieces += _replaced(parts[2 * at + 1 : 2 * start + 1], ours, theirs)
        elif theirs:
            pieces.append(Piece("lacking", "".join(base_parts[2 * base_at + 1 : 2 * base_start])))
        at, base_at = start + size, base_start + size
        pieces.append(Piece("same", "".join(parts[2 * start + 1 : 2 * at + 1])))
    return [piece for piece in pieces if piece.text]


def _replaced(parts: list[str], ours: list[str], theirs: list[str]) -> Iterator[Piece]:
    """`parts` are the words, each followed by what parts it from the next."""
    alike = Indel.normalized_similarity("".join(ours), "".join(theirs)) >= SAME_WORD_SIMILARITY
    yield Piece("spelt" if alike else "changed", "".join(parts[:-1]))
    yield Piece("same", parts[-1])


def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, unaccented(word)))
