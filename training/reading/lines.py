"""A line of print with its text, and the alphabet that the recogniser writes."""

import unicodedata
from dataclasses import dataclass

import cv2
import numpy as np

from foliolens.imaging.picture import Pixels
from foliolens.verse.reading.frames import FOREIGN
from foliolens.verse.reading.rows import row_bands

_ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýāăąćčďēęěīłńňōőœřśšťūůűźżžșț"
ALPHABET = "".join(
    [*map(chr, range(32, 127)), _ACCENTED, _ACCENTED.upper(), "ßÿðþ£§¡¿«»½¼¾†\N{EM DASH}", FOREIGN]
)
CORE, HEIGHT = 16, 56
"""Pixels: the height of a kept line's small letters, and of its picture, in whose middle they stand."""

_MODERN = str.maketrans({
    **dict.fromkeys("\u201c\u201d\u201e", '"'), **dict.fromkeys("\u2018\u2019\u201a", "'"),
    **dict.fromkeys("\u2e17\u00ac", "-"), "\u017f": "s", "\ua75b": "r", "\u0364": "\u0308",
    "\u2013": "\u2014",
})  # fmt: skip


@dataclass(frozen=True)
class Line:
    pixels: Pixels
    """`HEIGHT` rows of grey, dark on light."""
    text: str
    scanned_core: float = CORE
    """Height of its small letters in the scan's own pixels."""


def spelt(text: str) -> str:
    """With today's letters for the long s, the round r and the umlaut's small e, and plain quotes."""
    return " ".join(unicodedata.normalize("NFC", text.translate(_MODERN)).split())


def centred_line(grey: Pixels, text: str) -> Line | None:
    """The row of print nearest the middle of a strip. None where the text or the row cannot be used."""
    scale = 64 / len(grey)
    grey = np.asarray(cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    darkest, paper = np.percentile(grey, (2, 90))
    strokes = np.abs(np.diff(grey.astype(np.float32))).sum(axis=1) / (2 * max(paper - darkest, 1))
    bands = row_bands(strokes)
    if not bands or len(text) < 3 or not set(text) <= set(ALPHABET):
        return None
    middle, core, _ = min(bands, key=lambda band: abs(band[0] - len(grey) / 2))
    if not 0.15 < core / len(grey) < 0.7:
        return None
    zoom = CORE / core
    placing = np.array([[zoom, 0, CORE / 2], [0, zoom, HEIGHT / 2 - zoom * middle]])
    size = round(grey.shape[1] * zoom) + CORE, HEIGHT
    return Line(np.asarray(cv2.warpAffine(grey, placing, size, borderValue=(paper,))), text, core / scale)
