"""A poem's signature: its letters alone, as printers and OCR disagree on all the rest.

Each letter is a byte. Its low five bits name it, and the others say whether it starts a word, starts a line,
and is part of a known English word. The last helps to tell rewriting from garbling, but is not needed.
"""

import re
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from foliolens.errors import UsageError
from foliolens.imaging.compiling import compiled

Letters = NDArray[np.uint8]

LETTER, WORD_START, LINE_START, KNOWN = 0x1F, 0x20, 0x40, 0x80
WORD_HASHES = 1_048_573
"""The last prime below 2**20. About one garbled word in 80 has a known word's hash."""
FEWEST_LETTERS = 24
"""A short line. Less cannot be told from a common phrase."""
MOST_LETTERS = 500_000
"""About 15,000 lines, which is more than *Paradise Lost*."""
_ACCENTS = re.compile("[\u0300-\u036f]")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")


def signature_of(text: str, known: Letters) -> bytes:
    """Empty for a text too short to compare. `known` holds `KNOWN` at each known word's hash, and else 0."""
    letters, hashes = letters_of(text)
    if len(letters) > MOST_LETTERS:
        raise UsageError(
            f"the text that begins {text.strip()[:40]!r} has {len(letters):,} letters, and the limit is "
            f"{MOST_LETTERS:,}; give each poem or canto a row of its own"
        )
    return (letters | known[hashes]).tobytes() if len(letters) >= FEWEST_LETTERS else b""


def letters_of(text: str) -> tuple[Letters, NDArray[np.intp]]:
    """The letters without case or accents, with their starts marked; and for each, the hash of its word."""
    folded = normalize("NFKD", text).casefold()
    if not folded.isascii():
        folded = _BEYOND_ASCII.sub(_as_byte, _ACCENTS.sub("", folded))
    return _marked(np.frombuffer(f"{folded} ".encode("latin-1"), np.uint8))


def _as_byte(match: re.Match[str]) -> str:
    """Letters of other scripts share the 32 codes, which is enough to tell their texts apart."""
    return chr(0x80 | ord(match[0]) & LETTER) if match[0].isalpha() else " "


@compiled
def _marked(text: Letters) -> tuple[Letters, NDArray[np.intp]]:
    letters, hashes = np.empty(len(text), np.uint8), np.empty(len(text), np.intp)
    count, hashed, word, marks = 0, 0, 0, WORD_START | LINE_START
    for code in text:
        if ord("a") <= code <= ord("z") or code >= 0x80:
            letters[count], count, marks = code & LETTER | marks, count + 1, 0
            word = (word << 8 | code) % WORD_HASHES
            continue
        while hashed < count:
            hashes[hashed], hashed = word, hashed + 1
        word, marks = 0, marks | (WORD_START | LINE_START if code == ord("\n") else WORD_START)
    return letters[:count], hashes[:count]
