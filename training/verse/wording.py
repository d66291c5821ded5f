"""Words for the synthetic pages: real stanzas, real prose, and made-up names and figures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

ENGLISH_VERSE = ("home-book-of-verse.txt", "humorous-verse.txt")
FRENCH_VERSE = "fleurs-du-mal.txt"
NEWS_PROSE, GERMAN_PROSE = "news.txt", "zitate"
_LONGEST_VERSE_LINE = 68
"""Characters. The books' prose is wrapped at about 72."""

Stanza = list[str]
"""Lines, with the book's own indents as leading spaces."""


@dataclass(frozen=True)
class Language:
    words: Sequence[str]
    """Running prose."""
    names: Sequence[str]
    poems: Sequence[list[Stanza]]
    """Empty where verse has to be cut from prose."""


def load_languages(folder: Path) -> dict[str, Language]:
    english = [poem for name in ENGLISH_VERSE for poem in _poems_in(folder / name)]
    french = _poems_in(folder / FRENCH_VERSE)
    news = (folder / NEWS_PROSE).read_text().split()
    german = re.sub(r"(?m)^(\s+--.*|%)$", "", (folder / GERMAN_PROSE).read_text()).split()
    return {
        "english": _language(news * 6 + _as_prose(english[::3]), english),
        "french": _language(_as_prose(french), french),
        "german": _language(german, []),
    }


def _language(words: list[str], poems: list[list[Stanza]]) -> Language:
    names = {word for word in words if word.isalpha() and word.istitle() and 3 < len(word) < 12}
    return Language(words, sorted(names), poems)


def _as_prose(poems: list[list[Stanza]]) -> list[str]:
    lines = (line.strip() for poem in poems for stanza in poem for line in stanza)
    return " ".join(line[0].lower() + line[1:] for line in lines).split()


def _poems_in(book: Path) -> list[list[Stanza]]:
    content = re.sub(r"[_|{}]", "", book.read_text()).replace("--", "\N{EM DASH}")
    pieces = (
        [part.strip("\n").splitlines() for part in piece.split("\n\n")] for piece in content.split("\n" * 4)
    )
    poems = ([stanza for stanza in piece if _is_verse(stanza)] for piece in pieces)
    return [poem for poem in poems if sum(map(len, poem)) >= 4]


def _is_verse(stanza: Stanza) -> bool:
    lines = [line.strip() for line in stanza]
    capitals = sum(line.lstrip("\"'(")[:1].isupper() for line in lines)
    plain = all(line and len(line) <= _LONGEST_VERSE_LINE and not line.isupper() for line in lines)
    return (
        len(lines) >= 2 and plain and capitals >= 0.75 * len(lines) and not re.search(r"\d", "".join(lines))
    )


class Writer:
    def __init__(self, language: Language, rng: Random) -> None:
        self._language, self._rng = language, rng

    def words(self, fewest: int, most: int) -> str:
        start = self._rng.randrange(len(self._language.words) - most)
        return " ".join(self._language.words[start : start + self._rng.randint(fewest, most)])

    def phrase(self, fewest: int, most: int) -> str:
        words = self.words(fewest, most).strip(" .,;:!?\"'-") or "the"
        return words[0].upper() + words[1:]

    def sentence(self, fewest: int, most: int) -> str:
        return self.phrase(fewest, most) + self._rng.choice(".......?!")

    def title(self, most: int = 4) -> str:
        words = self.phrase(1, most)
        return (words.upper() if self._rng.random() < 0.6 else words.title()) + self._rng.choice([".", ""])

    def nouns(self, fewest: int, most: int) -> str:
        return " ".join(self._rng.choices(self._language.names, k=self._rng.randint(fewest, most)))

    def person(self) -> str:
        initials = " ".join(f"{self.nouns(1, 1)[0]}." for _ in range(self._rng.randint(1, 2)))
        first = self._rng.choice([initials, initials, self.nouns(1, 1), f"Mrs. {initials}"])
        return f"{first} {self.nouns(1, 1)}"

    def figure(self) -> str:
        large, small = self._rng.randint(1, 10 ** self._rng.randint(1, 3)), self._rng.randint(0, 99)
        forms = (
            f"{large}",
            f"${large}.{small:02}",
            f"{large} {small:02}",
            f"{small}c",
            f"{large},{small:03}",
        )
        return self._rng.choice([*forms, f"{large % 12 + 1}:{small % 60:02} p. m."])

    def poem(self) -> list[Stanza]:
        if self._language.poems:
            return self._rng.choice(self._language.poems)
        lengths = [self._rng.uniform(20, 50)] * 2
        lengths[1] *= self._rng.choice([1, 1, 0.9, 0.75])
        lines = self._rng.choice([2, 4, 4, 4, 4, 5, 6, 6, 8])
        return [[self._metrical(lengths[i % 2], i == lines - 1) for i in range(lines)] for _ in range(10)]

    def _metrical(self, characters: float, last: bool) -> str:
        """Prose cut to the length of a line of verse, which varies by about a tenth within a metre."""
        words = self.phrase(20, 20)
        line = words[: int(characters * self._rng.gauss(1, 0.08)) + 4].rsplit(" ", 1)[0].rstrip(".,;:")
        return line + self._rng.choice([".", ".", "!"] if last else [",", ",", ",", "", "", ";", ".", "!"])
