"""A column of a synthetic page while it is being set, and the marks that label it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from random import Random
from typing import NamedTuple

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from foliolens.synthetic.typesetting import Face, Galley, Style, Text, text
from training.verse.wording import Writer


class Kind(IntEnum):
    VERSE = 1
    UNSURE = 2
    """Three lines of verse, which the networks may call what they like."""
    DECOY = 3
    """Matter that may pass for verse, and so is shown more often."""
    TYPE = 4
    """A run of lines at one pitch, for the gauge."""


class Mark(NamedTuple):
    kind: Kind
    box: Box
    pitch: float

    def moved(self, across: int, down: int) -> "Mark":
        return self._replace(box=self.box._replace(x=self.box.x + across, y=self.box.y + down))


@dataclass(frozen=True)
class House:
    """What stays the same over one page."""

    rng: Random
    writer: Writer
    face: Face
    display: Sequence[Face]
    size: float
    """Body type, in pixels."""
    leading: float
    stretch: float
    """Width of the letters, over their width in the font."""
    word_space: float
    air: float
    """Space around headings and rules, in lines."""

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability


@dataclass
class _Take:
    galley: Galley
    size: float
    marks: list[tuple[Kind, Box]] = field(default_factory=list)


class Column:
    def __init__(self, house: House, width: int) -> None:
        self.house, self.width = house, width
        self._open: _Take | None = None
        self._inks: list[Pixels] = []
        self._marks: list[Mark] = []

    def galley(self, scale: float = 1.0, face: Face | None = None, leading: float | None = None) -> Galley:
        """Starts a run of type `scale` times the body size, below all that is set so far."""
        self._close()
        house, size = self.house, self.house.size * scale
        ems = max(self.width / size / house.stretch, 3)
        self._open = _Take(Galley(face or house.face, ems, leading or house.leading, house.word_space), size)
        return self._open.galley

    def mark(self, kind: Kind, lines: Sequence[Box]) -> None:
        if self._open and lines:
            self._open.marks.append((kind, Box.around(lines)))

    def add(self, ink: Pixels, marks: Sequence[Mark] = ()) -> None:
        top = self.height()
        self._marks += [mark.moved(0, top) for mark in marks]
        self._inks.append(ink)

    def beside(self, parts: Sequence["Column"]) -> None:
        """Adds narrower columns side by side."""
        ink = np.zeros((max(part.height() for part in parts), self.width), np.uint8)
        marks = []
        for index, part in enumerate(parts):
            piece, own = part.finish()
            left = index * self.width // len(parts)
            ink[: len(piece), left : left + part.width] = piece
            marks += [mark.moved(left, 0) for mark in own]
        self.add(ink, marks)

    def heading(self, words: str | None = None, scale: float | None = None) -> None:
        house, rng = self.house, self.house.rng
        scale = scale or rng.choice([0.85, 1, 1, 1, 1.1, 1.3, 1.6])
        galley = self.galley(scale, rng.choice(house.display) if house.chance(0.3) else None, 1.05)
        galley.skip(house.air * rng.random())
        galley.centred(self.styled(words or house.writer.title()))
        galley.skip(house.air * rng.random())

    def divider(self) -> None:
        galley, rng = self.galley(), self.house.rng
        galley.skip(self.house.air * rng.random())
        if self.house.chance(0.1):
            galley.centred(text(rng.choice(["* * *", "\N{EM DASH}o\N{EM DASH}", "\N{BULLET} \N{BULLET}"])))
        else:
            galley.rule(rng.choice([1, 1, 0.15, 0.3, 0.5]), rng.choice([0.06, 0.1, 0.1, 0.25]))
        galley.skip(self.house.air * rng.random())

    def styled(self, words: str) -> Text:
        return text(words, self.house.rng.choice([*Style, Style.BOLD, Style.ROMAN]))

    def height(self) -> int:
        self._close()
        return sum(map(len, self._inks))

    def finish(self) -> tuple[Pixels, list[Mark]]:
        self._close()
        return np.vstack(self._inks), self._marks

    def _close(self) -> None:
        take, self._open = self._open, None
        if take:
            ink, boxes = take.galley.proof(self.width, take.size, [box for _, box in take.marks])
            pitch = take.galley.pitch * take.size / take.galley.face.size
            marks = [Mark(kind, box, pitch) for (kind, _), box in zip(take.marks, boxes, strict=True)]
            if len(ink) > 2.5 * pitch:
                marks.append(Mark(Kind.TYPE, Box(0, 0, self.width, len(ink)), pitch))
            self.add(ink, marks)
