"""A small, fast typesetter, for the demo's newspaper and for the pages that train the verse networks.

Pixels here are ink: 0 is bare paper and 255 is black. Distances along a line are in ems.
"""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels

_ENCODING = "cp1252"
_CODES = 256
_SPACE = ord(" ")
# Shares of the type size: from the top of an "h" to the foot of a "p", and down to the baseline.
_BODY, _BASELINE = 0.9, 0.85
_SMALL_CAPITAL_SIZE = 0.76
_LOOSEST_EMS = 1.6
"""A line that would fall this far short of the measure ends in a hyphenated word instead."""


class Style(IntEnum):
    ROMAN = 0
    ITALIC = 1
    BOLD = 2
    SMALL_CAPITALS = 3


Text = NDArray[np.intp]
"""A string as indices into a face's glyphs, so that styles can mix within a line."""


def text(string: str, style: Style = Style.ROMAN) -> Text:
    return np.frombuffer(string.encode(_ENCODING, "ignore"), np.uint8).astype(np.intp) + _CODES * style


class Face:
    """Every glyph of a family, drawn once. Setting a line is then a lookup."""

    def __init__(self, roman: Path, italic: Path, bold: Path, size: int) -> None:
        self.size = size
        self.height = round(1.2 * size)
        self._slot = 2 * size
        self._glyphs = np.zeros((len(Style) * _CODES, self._slot, self.height), np.uint8)
        self.advances = np.zeros(len(Style) * _CODES, np.intp)
        for style, file in zip(Style, (roman, italic, bold, roman), strict=True):
            self._draw_glyphs(file, style)

    def _draw_glyphs(self, file: Path, style: Style) -> None:
        _, top, _, foot = ImageFont.truetype(file, 100).getbbox("hp")
        font = ImageFont.truetype(file, 100 * _BODY * self.size / (foot - top))
        small = font.font_variant(size=font.size * _SMALL_CAPITAL_SIZE)
        for code in range(_SPACE, _CODES):
            letter, chosen = bytes([code]).decode(_ENCODING, "ignore"), font
            if style is Style.SMALL_CAPITALS and letter.islower():
                letter, chosen = letter.upper(), small
            glyph = Image.new("L", (self._slot, self.height))
            # Shifted right, so that all of a glyph's overhang falls on the next one.
            ImageDraw.Draw(glyph).text((self.size // 10, _BASELINE * self.size), letter, 255, chosen, "ls")
            self._glyphs[code + _CODES * style] = np.asarray(glyph).T
            self.advances[code + _CODES * style] = round(chosen.getlength(letter))

    def draw(self, line: Text, advances: NDArray[np.intp]) -> Pixels:
        line, advances = np.append(line, _SPACE), np.append(advances, self.size // 4)
        owner = np.repeat(np.arange(len(line)), advances)
        offset = np.arange(len(owner)) - (np.cumsum(advances) - advances)[owner]
        own = self._glyphs[line[owner], np.minimum(offset, self._slot - 1)]
        overhang = self._glyphs[line[owner - 1], np.minimum(offset + advances[owner - 1], self._slot - 1)]
        drawn: Pixels = np.maximum(own, overhang).T
        return drawn


class Galley:
    """Lines of one face and size, set from the top down to a measure of `ems`."""

    def __init__(self, face: Face, ems: float, leading: float = 1.0, word_space: float = 0.33) -> None:
        self.face, self.ems = face, ems
        self.pitch = leading * face.size
        self.depth = 0.0
        self._word_space = round(word_space * face.size)
        self._pieces: list[tuple[int, int, Pixels]] = []

    def width_of(self, line: Text) -> float:
        return float(self._advances(line).sum()) / self.face.size

    def skip(self, lines: float = 1.0) -> None:
        self.depth += lines * self.pitch

    def put(self, line: Text, left: float, justify_to: float | None = None) -> Box:
        """Sets text on the current line without moving down."""
        advances, size = self._advances(line), self.face.size
        spaces = np.flatnonzero(line % _CODES == _SPACE)
        if justify_to is not None and len(spaces):
            slack = max(round((justify_to - left) * size) - int(advances.sum()), 0)
            advances[spaces] += (slack + np.arange(len(spaces))) // len(spaces)
        self.paste(self.face.draw(line, advances), left)
        return Box(round(max(left, 0) * size), round(self.depth), int(advances.sum()), round(1.1 * size))

    def paste(self, ink: Pixels, left: float) -> None:
        self._pieces.append((round(max(left, 0) * self.face.size), round(self.depth), ink))

    def line(self, line: Text, left: float = 0.0, justify_to: float | None = None) -> Box:
        box = self.put(line, left, justify_to)
        self.skip()
        return box

    def centred(self, line: Text) -> None:
        for part in self.broken(line, self.ems, self.ems):
            self.line(part, (self.ems - self.width_of(part)) / 2)

    def paragraph(
        self, words: Text, first: float = 1.0, rest: float = 0.0, margin: float = 0.0, justified: bool = True
    ) -> list[Box]:
        """`first` and `rest` are the left indents, and `margin` is the right one."""
        right = self.ems - margin
        parts = self.broken(words, right - first, right - rest, hyphenate=justified)
        return [
            self.line(part, rest if index else first, right if justified and index < len(parts) - 1 else None)
            for index, part in enumerate(parts)
        ]

    def rule(self, share: float = 1.0, thickness: float = 0.08) -> None:
        size = self.face.size
        bar = np.full(
            (max(round(thickness * size), 1), max(round(share * self.ems * size), 1)), 255, np.uint8
        )
        self.skip(0.3)
        self.paste(bar, (1 - share) * self.ems / 2)
        self.skip(0.3 + thickness)

    def broken(self, words: Text, first_ems: float, rest_ems: float, hyphenate: bool = False) -> list[Text]:
        ends = np.cumsum(self._advances(words)) / self.face.size
        spaces = np.flatnonzero(words % _CODES == _SPACE)
        parts: list[Text] = []
        start = 0
        while start < len(words):
            limit = (ends[start - 1] if start else 0) + (rest_ems if parts else first_ems)
            fits = max(int(ends.searchsorted(limit, "right")), start + 2)
            if fits >= len(words):
                return [*parts, words[start:]]
            before = int(spaces.searchsorted(fits, "right")) - 1
            space = int(spaces[before]) if before >= 0 else -1
            if space <= start or (hyphenate and limit - ends[space - 1] > _LOOSEST_EMS):
                parts.append(np.append(words[start : fits - 1], ord("-")))
                start = fits - 1
            else:
                parts.append(words[start:space])
                start = space + 1
        return parts

    def proof(self, width: int, size: float, boxes: Sequence[Box] = ()) -> tuple[Pixels, list[Box]]:
        """The ink, `width` pixels wide with type `size` pixels high, and `boxes` at that scale."""
        columns = round((self.ems + 0.15) * self.face.size)
        ink = np.zeros((round(self.depth + 0.1 * self.face.size) + 1, columns), np.uint8)
        for x, y, piece in self._pieces:
            place = ink[y : y + piece.shape[0], x : x + piece.shape[1]]
            np.maximum(place, piece[: place.shape[0], : place.shape[1]], out=place)
        across, down = width / columns, size / self.face.size
        method = cv2.INTER_AREA if down < 0.6 else cv2.INTER_LINEAR
        scaled: Pixels = np.asarray(
            cv2.resize(ink, (width, max(round(len(ink) * down), 1)), interpolation=method)
        )
        return scaled, [
            Box.from_edges(box.x * across, box.y * down, min(box.right * across, width), box.bottom * down)
            for box in boxes
        ]

    def _advances(self, line: Text) -> NDArray[np.intp]:
        return np.where(line % _CODES == _SPACE, self._word_space, self.face.advances[line])
