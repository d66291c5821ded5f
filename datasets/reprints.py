"""Real witnesses of reprinted poems, and simulated ones: spoiled copies, parodies and quotations."""

import csv
import re
import zlib
from typing import NamedTuple

import numpy as np

from datasets import DATA

ANTHOLOGIES = ("home-book-of-verse.txt", "humorous-verse.txt")
_SHORTEST_LINE, _LONGEST_LINE = 15, 62
"""In characters. The books' prose is wrapped wider, and their headings are shorter."""


class Witness(NamedTuple):
    poem: str
    text: str


def real_witnesses() -> list[Witness]:
    with (DATA / "verse" / "reprints.csv").open(encoding="utf-8", newline="") as file:
        return [Witness(row["poem"], row["text"]) for row in csv.DictReader(file)]


def is_set_aside(poem: str) -> bool:
    """Half of the poems, which are kept out of sight while rules and thresholds are chosen."""
    return zlib.crc32(poem.encode()) % 2 == 1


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


def parodied(text: str, share: float, words: list[str], chance: np.random.Generator) -> str:
    """With about `share` of its words replaced by others from `words`."""
    return re.sub(
        r"\S+", lambda word: words[chance.integers(len(words))] if chance.random() < share else word[0], text
    )


def quoting(host: list[str], source: list[str], chance: np.random.Generator) -> str:
    """The poem `host`, with a couplet of `source` set into it."""
    at, taken = chance.integers(len(host) + 1), chance.integers(len(source) - 1)
    return "\n".join([*host[:at], *source[taken : taken + 2], *host[at:]])
