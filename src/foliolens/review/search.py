"""Whether a text or a path holds what was typed."""

import re
import unicodedata

from foliolens.runs.searchable import searchable

Condition = tuple[str, list[object]]
"""SQL, with the user's words kept apart as its values."""

_PHRASE = re.compile(r'"([^"]+)"|([^\s"]+)')
_DOUBLE_QUOTES = re.compile("[\u201c\u201d\u201e\u201f\u00ab\u00bb]")
_WORD_BREAK = re.compile(r"[\W_]+")


def holding_words(column: str, typed: str) -> list[Condition]:
    """Every word, and every "quoted phrase", of `typed`. `column` is SQL for a `searchable` text."""
    conditions: list[Condition] = []
    for quoted, word in _PHRASE.findall(_DOUBLE_QUOTES.sub('"', unaccented(typed))):
        # `to-day` finds `today` and `to day`.
        parts = [searchable(part) for part in _WORD_BREAK.split(quoted or word) if part]
        conditions += [(f"instr({column}, ?)", [part]) for part in parts]
        if len(parts) > 1:
            conditions.append((f"instr(replace({column}, ' ', ''), ?)", ["".join(parts)]))
    return [(f"{column} != ''", []), *conditions]


def has_parts(typed: str, path: str) -> bool:
    """Every word of `typed`, with its punctuation, which in a path tells `1/2` from `12`."""
    path = unaccented(path)
    return all(part in path for part in unaccented(typed).replace('"', " ").split())


def unaccented(text: str) -> str:
    """In lower case, and with one kind of slash."""
    text = unicodedata.normalize("NFKD", text).casefold().replace("\\", "/")
    return text if text.isascii() else "".join(letter for letter in text if not unicodedata.combining(letter))
