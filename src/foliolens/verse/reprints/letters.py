"""A poem's signature: its letters alone, as printers and OCR disagree on all the rest.

Each letter is a byte. Its low five bits name it, and `DOUBTFUL` is set unless it is part of a known word. A
difference between two known words was meant, as in a parody; any other may be a misreading. The known
words are English. In any other language every letter is taken as meant, which errs towards keeping apart.
"""

import re
from functools import cache
from unicodedata import normalize

from foliolens.learning.models import shipped_model

WORDS = "reprint-words"
DOUBTFUL = 0x20
"""The bit that sets ASCII's small letters apart from its capitals."""
FEWEST_LETTERS = 24
"""A short line. Less cannot be told from a common phrase."""
MOST_LETTERS = 20_000
"""About 600 lines. Of a longer text only the opening is compared."""
ENGLISH_MARKS_PER_WORD = 0.08
"""About 98% of badly garbled English has more of these words and spellings, and under 1% of German."""
_SPELLINGS = b"th", b"wh", b"you", b"ing ", b"ay ", b"ow ", b"ly "
_COMMONEST = frozenset(
    b"the and of to you that with is we my for it his her our are not all but your from they be".split()
)
_AS_MEANT = bytes(code & ~DOUBTFUL for code in range(256))
_WORD_BREAKS = bytes(code if chr(code).islower() or code >= 128 else ord(" ") for code in range(256))
_ACCENTS = re.compile("[\u0300-\u036f]")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")


def words_of(text: str) -> list[bytes]:
    """In small letters without accents, a byte for each letter."""
    folded = normalize("NFKD", text).casefold()
    if not folded.isascii():
        folded = _BEYOND_ASCII.sub(_as_byte, _ACCENTS.sub("", folded))
    return folded.encode("latin-1").translate(_WORD_BREAKS).split()


def _as_byte(match: re.Match[str]) -> str:
    """Letters of other scripts share 64 codes, which is enough to tell their texts apart."""
    code = ord(match[0])
    return chr(0x80 | DOUBTFUL | (code & 0x20) << 1 | code & 0x1F) if match[0].isalpha() else " "


@cache
def _known_words() -> dict[bytes, bytes]:
    return {word: word.upper() for word in shipped_model(WORDS).arrays["words"].tobytes().split()}


def _is_english(words: list[bytes]) -> bool:
    marks = sum(map(_COMMONEST.__contains__, words)) + sum(map(b" ".join(words).count, _SPELLINGS))
    return marks >= ENGLISH_MARKS_PER_WORD * len(words)


def letters_of(text: str) -> bytes:
    """The signature of a text; empty for one that is too short to compare."""
    words = words_of(text)
    if _is_english(words):
        letters = b"".join(map(_known_words().get, words, words))
    else:
        letters = b"".join(words).translate(_AS_MEANT)
    return letters[:MOST_LETTERS] if len(letters) >= FEWEST_LETTERS else b""
