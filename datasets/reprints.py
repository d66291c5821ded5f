"""Real witnesses of reprinted poems, and simulated ones: spoiled copies, parodies and quotations."""

import csv
import re
from itertools import cycle
from typing import NamedTuple

import numpy as np

from datasets import DATA, GATHERED, SOURCES

ANTHOLOGIES = ("home-book-of-verse.txt", "humorous-verse.txt")
FOREIGN_BOOKS = {
    "French": DATA / "verse" / "text" / "fleurs-du-mal.txt",
    "German": GATHERED / "verse" / "spelling" / "buch-der-lieder.txt",
}
POEM_LINES = (4, 8, 12, 16, 24, 32)
_PARODIES = (
    (33, 833), (35, 843), (198, 825), (299, 850), (388, 820), (388, 844), (446, 752), (919, 846), (1018, 781),
    (1018, 817),
)  # fmt: skip
"""Positions in `book_poems`. Found by their shared passages, and model-labelled."""
_SHORTEST_LINE, _LONGEST_LINE = 15, 62
"""In characters. The books' prose is wrapped wider, and their headings are shorter."""


class Witness(NamedTuple):
    poem: str
    text: str


def real_witnesses() -> list[Witness]:
    with (DATA / "verse" / "reprints.csv").open(encoding="utf-8", newline="") as file:
        return [Witness(row["poem"], row["text"]) for row in csv.DictReader(file)]


def set_aside_witnesses() -> list[Witness]:
    """Of other poems, for scoring only. A program cut them out, so many have their neighbours' words."""
    witnesses = []
    with (SOURCES / "verse" / "witnesses.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            lines = (GATHERED / "verse" / row["file"]).read_bytes().decode(errors="replace").split("\n")
            text = "\n".join(lines[int(row["first_line"]) - 1 : int(row["last_line"])])
            witnesses.append(Witness(row["poem"], text))
    return witnesses


def book_parodies() -> list[tuple[list[str], list[str]]]:
    """The lines of real poems and of their parodies, wherever the anthologies have both."""
    poems = book_poems()
    return [(poems[source], poems[parody]) for source, parody in _PARODIES]


def foreign_poems(language: str) -> list[list[str]]:
    """Runs of `POEM_LINES` lines from one of `FOREIGN_BOOKS`, without its English front and back."""
    text = FOREIGN_BOOKS[language].read_text("latin-1")
    lines = [line.strip() for line in text.splitlines() if not line.isupper()]
    verse = [line for line in lines if _SHORTEST_LINE <= len(line) <= _LONGEST_LINE]
    verse, poems = verse[len(verse) // 10 : -len(verse) // 10], []
    for count in cycle(POEM_LINES):
        if len(verse) < count:
            break
        poems.append(verse[:count])
        del verse[:count]
    return poems


def book_poems() -> list[list[str]]:
    """The lines of each poem in two public-domain anthologies."""
    poems = []
    for book in ANTHOLOGIES:
        for piece in re.split(r"\n{4,}", (DATA / "verse" / "text" / book).read_text("utf-8", "replace")):
            lines = [line.strip() for line in piece.splitlines() if len(line.strip()) >= _SHORTEST_LINE]
            verse = [line for line in lines if not line.isupper() and not line.endswith(("]", "_"))]
            if len(verse) >= 4 and max(map(len, verse)) <= _LONGEST_LINE:
                poems.append(verse)
    return poems


def spoiled(text: str, share: float, chance: np.random.Generator) -> str:
    """With about `share` of its characters replaced, lost, or followed by a stray letter."""
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    hit = (chance.random(len(codes)) < share) & (codes != ord("\n"))
    copies = np.where(hit, chance.choice(3, len(codes), p=(0.2, 0.6, 0.2)), 1)
    spoilt = np.repeat(codes, copies)
    stray = (np.cumsum(copies) - 1)[hit & (copies > 0)]
    spoilt[stray] = chance.integers(ord("a"), ord("z") + 1, len(stray))
    return spoilt.tobytes().decode("utf-32-le")


def without_lines(text: str, share: float, chance: np.random.Generator) -> str:
    """With `share` of its lines dropped, each chosen at random."""
    lines = text.split("\n")
    kept = np.sort(chance.permutation(len(lines))[round(share * len(lines)) :])
    return "\n".join(lines[index] for index in kept)


def without_stanzas(lines: list[str], count: int, chance: np.random.Generator, size: int = 4) -> list[str]:
    """Without `count` runs of `size` lines, as an editor cuts a poem to fit."""
    cut = chance.choice(len(lines) // size, count, replace=False)
    return [line for at, line in enumerate(lines) if at // size not in cut]


def parodied(text: str, share: float, words: list[str], chance: np.random.Generator) -> str:
    """With about `share` of its words replaced by others from `words`."""
    return re.sub(
        r"\S+", lambda word: words[chance.integers(len(words))] if chance.random() < share else word[0], text
    )


def quoting(host: list[str], source: list[str], chance: np.random.Generator) -> str:
    """The poem `host`, with a couplet of `source` set into it."""
    at, taken = chance.integers(len(host) + 1), chance.integers(len(source) - 1)
    return "\n".join([*host[:at], *source[taken : taken + 2], *host[at:]])
