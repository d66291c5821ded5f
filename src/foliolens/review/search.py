"""Whether a text holds what was typed, whatever its case, accents, punctuation and long s."""

import re
import string
import unicodedata
from functools import lru_cache

_DOUBLE_QUOTES = re.compile("[\u201c\u201d\u201e\u201f\u00ab\u00bb]")
_LETTERS = re.compile(r"[^\W_]+")
_ASCII_SIGNS = (string.punctuation + string.whitespace).encode()
_INSIDE_A_WORD = r"(?:- *\n *|[^\w\s]|_)*"
"""Accents once they are split off, apostrophes, hyphens, and a hyphen with its line break."""
_BETWEEN_WORDS = r"[\W_]*"


def has_words(typed: str, text: str) -> bool:
    """Every word, and every "quoted phrase", of `typed`."""
    ascii_runs, patterns = _parsed(typed)
    text = _folded(text)
    # This rules out most texts several times faster than the patterns would.
    letters = text.encode("ascii", "ignore").translate(None, _ASCII_SIGNS).decode()
    for run in ascii_runs:
        if run not in letters:
            return False
    return all(pattern.search(text) for pattern in patterns)


def has_parts(typed: str, path: str) -> bool:
    """Every word of `typed`, with its punctuation, which in a path tells `1/2` from `12`."""
    path = unaccented(path)
    return all(part in path for part in unaccented(typed).replace('"', " ").split())


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKD", text).casefold()


def unaccented(text: str) -> str:
    text = _folded(text).replace("\\", "/")
    return text if text.isascii() else "".join(letter for letter in text if not unicodedata.combining(letter))


@lru_cache(maxsize=16)
def _parsed(typed: str) -> tuple[list[str], list[re.Pattern[str]]]:
    typed = _DOUBLE_QUOTES.sub('"', unaccented(typed))
    phrases = [_LETTERS.findall(quoted or word) for quoted, word in re.findall(r'"([^"]+)"|([^\s"]+)', typed)]
    patterns = [_BETWEEN_WORDS.join(map(_INSIDE_A_WORD.join, words)) for words in phrases]
    return re.findall("[a-z0-9]+", typed), list(map(re.compile, patterns))
