"""Text in the form in which a run keeps it for searching: without case, accents, punctuation and long s."""

import re
import unicodedata

_INSIDE_A_WORD = re.compile(r"- *\r?\n *|[^\w\s]|_")
"""A hyphen with its line break, any other sign, and accents once they are split off."""


def searchable(text: str) -> str:
    """Words of letters and digits, one space apart."""
    return " ".join(_INSIDE_A_WORD.sub("", unicodedata.normalize("NFKD", text).casefold()).split())
