"""Users' words in a figure: file names, labels and warnings stay text, however long they are."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLE_POINTS = 11
_TITLE_CHARACTERS_PER_INCH = 10  # Of the default font at that size, with room for capitals.
_MOST_TITLE_ROWS = 2  # For each line given. More would squeeze out the plots.
_MOST_LABEL_CHARACTERS = 60


def literal(label: str, most: int = _MOST_LABEL_CHARACTERS) -> str:
    """A label for any Matplotlib text, of `most` characters at most. Leave `parse_math` at its default.

    Matplotlib reads dollar signs as mathematics, and with `wrap=True` even where `parse_math` is off.
    """
    return _shortened(label, most).replace("$", r"\$")


def add_title(figure: Figure, *lines: str) -> None:
    """Titles the figure with these lines, each wrapped to its width and shortened if need be."""
    width = int(figure.get_figwidth() * _TITLE_CHARACTERS_PER_INCH)
    rows = [row for line in lines for row in textwrap.wrap(_shortened(line, _MOST_TITLE_ROWS * width), width)]
    figure.suptitle("\n".join(literal(row, width) for row in rows), fontsize=_TITLE_POINTS)


def _shortened(text: str, most: int) -> str:
    """Drops the middle, since a path ends in the name that matters, and what cannot be drawn."""
    if len(text) > most:
        head = most // 3
        text = f"{text[:head]}\N{HORIZONTAL ELLIPSIS}{text[head + 1 - most :]}"
    return "".join(character if character.isprintable() else " " for character in text)
