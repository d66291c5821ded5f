"""What the gallery is asked to show, as SQL with the user's words kept apart as values."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from foliolens.runs.items import State

Date = Annotated[str, StringConstraints(pattern=r"^(\d{4}(-\d\d){0,2})?$")]
Words = Annotated[str, StringConstraints(max_length=500, strip_whitespace=True)]
Condition = tuple[str, list[object]]

MOST_CARDS = 200
_LAST_LATIN_LETTER = 0x1FFF  # Greek with its breathings included.
_ANY_ACCENTS = "[\u0300-\u036f]*"


class Filters(BaseModel):
    label: str = ""
    state: State | Literal["", "kept"] = ""
    lowest: float = Field(default=0.0, ge=0, le=1)
    highest: float = Field(default=1.0, ge=0, le=1)
    words: Words = ""
    title: str = ""
    file: Words = ""
    since: Date = ""
    until: Date = ""
    show: Literal["", "found", "empty", "failed", "warned", "checked", "unchecked"] = ""
    """Which pages, in the list of pages."""
    sort: Literal["score", "doubt", "page"] = "score"
    after: tuple[float, int, int] | None = None
    """The `cursor` of the last card that the browser has. Unlike an offset, it outlasts decisions."""
    limit: int = Field(default=48, ge=1, le=MOST_CARDS)

    def on_pages(self, title_is_whole: bool) -> list[Condition]:
        conditions: list[Condition] = []
        if self.title:
            conditions.append(("title = ?" if title_is_whole else "has_words(?, title)", [self.title]))
        if self.file:
            conditions.append(("has_words(?, location)", [self.file]))
        if self.since or self.until:
            conditions.append(("date GLOB '[0-9][0-9][0-9][0-9]*'", []))
        # A page dated only by its year falls in any range that touches that year.
        if self.since:
            conditions.append(("date >= substr(?, 1, length(date))", [self.since]))
        if self.until:
            conditions.append(("substr(date, 1, ?) <= ?", [len(self.until), self.until]))
        return conditions

    def on_score_and_text(self) -> list[Condition]:
        conditions: list[Condition] = []
        if (self.lowest, self.highest) != (0, 1):
            conditions.append(("score BETWEEN ? AND ?", [self.lowest, self.highest]))
        if self.words:
            conditions.append(("text != '' AND has_words(?, text)", [self.words]))
        return conditions

    def on_label_and_state(self) -> list[Condition]:
        conditions: list[Condition] = [("label = ?", [self.label])] if self.label else []
        if self.state == "kept":
            conditions.append(("state IN ('accepted', 'relabelled', 'adjusted', 'drawn')", []))
        elif self.state:
            conditions.append(("state = ?", [self.state]))
        return conditions


def all_of(conditions: list[Condition]) -> Condition:
    sql = " AND ".join(f"({sql})" for sql, _ in conditions) or "1"
    return sql, [value for _, values in conditions for value in values]


def has_words(words: str, text: str) -> bool:
    """Every word, or "quoted phrase", in any case, with or without accents, and with a long s as an s."""
    plain_words, patterns = _parsed(words)
    if text.isascii():  # Most texts are then ruled out several times faster than by a pattern.
        lowered = text.lower()
        for word in plain_words:
            if word not in lowered:
                return False
    return all(pattern.search(text) for pattern in patterns)


@lru_cache(maxsize=16)
def _parsed(words: str) -> tuple[list[str], list[re.Pattern[str]]]:
    phrases = [(quoted or word).split() for quoted, word in re.findall(r'"([^"]+)"|([^\s"]+)', words)]
    plain_words = re.findall("[a-z0-9]+", words.lower())
    return plain_words, [re.compile(r"\s+".join(map(_any_spelling, phrase))) for phrase in phrases]


def _any_spelling(word: str) -> str:
    # Spelling the classes out searches several times faster than folding each text.
    letters = (letter for letter in word if not unicodedata.combining(letter))
    return _ANY_ACCENTS.join(f"[{re.escape(letter + _spellings()[_plain(letter)])}]" for letter in letters)


def _plain(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0].casefold()


@cache
def _spellings() -> dict[str, str]:
    spellings: dict[str, str] = defaultdict(str, {"'": "\u2019", "\u2019": "'"})
    for letter in map(chr, range(_LAST_LATIN_LETTER + 1)):
        spellings[_plain(letter)] += letter
    return spellings
