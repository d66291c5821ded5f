"""The printed lines of a block of verse and of its surroundings, whichever way they were read."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from foliolens.findings import Box, TextLine
from foliolens.verse.evidence import TextSource


@dataclass(frozen=True)
class Line:
    """Distances are in any one unit, along and across the print."""

    text: str
    left: float
    right: float
    middle: float
    size: float
    """Height of its type."""
    box: Box
    """In the pixels of the upright page."""
    rule: float = 0.0
    """Length of the longest rule on its side toward the verse; within the verse, over it."""
    confidence: float = 1.0
    is_cut: bool = False
    """Whether it runs on beyond the poem's column, so that only a part of it was read."""
    to_picture: float = math.inf
    """Distance from its middle up to a picture."""
    may_be_capital: bool = False
    """Whether its first letter, though read as a small one, could be a capital."""
    is_garbled: bool = False
    """Whether it was read unsurely, and is not spelt like words either."""

    @property
    def width(self) -> float:
        return self.right - self.left


@dataclass(frozen=True)
class Passage:
    body: Sequence[Line]
    """The lines in the block's box, from the top. Empty where they cannot be read."""
    above: Iterable[Line] = ()
    """From the nearest outward. They may be read only as they are asked for, and only once."""
    below: Iterable[Line] = ()
    """Likewise. The first may share the last row of the verse."""
    source: TextSource = "image"
    reason: str | None = None
    """Why lines are left out."""

    @cached_property
    def left(self) -> float:
        return min(line.left for line in self.body)

    @cached_property
    def right(self) -> float:
        return max(line.right for line in self.body)

    @cached_property
    def width(self) -> float:
        return self.right - self.left

    @cached_property
    def pitch(self) -> float:
        """From one line to the next within a stanza."""
        gaps = sorted(lower.middle - upper.middle for upper, lower in pairwise(self.body))
        return max(gaps[len(gaps) // 3] if gaps else 0, median(line.size for line in self.body))


def peek(lines: Iterable[Line]) -> tuple[Line | None, Iterator[Line]]:
    """The first line, and the others."""
    rest = iter(lines)
    return next(rest, None), rest


def source_passage(box: Box, lines: Sequence[TextLine]) -> Passage:
    """From a page's existing text, which is in the same pixels as `box`."""
    own = [
        Line(one.text, one.box.x, one.box.right, one.box.y + one.box.h / 2, 0.8 * one.box.h, one.box)
        for one in lines
        if box.x <= one.box.x + one.box.w / 2 <= box.right
    ]
    own.sort(key=lambda line: line.middle)
    body = [line for line in own if box.y <= line.middle <= box.bottom]
    above = [line for line in reversed(own) if line.middle < box.y]
    below = [line for line in own if line.middle > box.bottom]
    return Passage(body, above, below, "source", None if body else "the page has no text of its own here")
