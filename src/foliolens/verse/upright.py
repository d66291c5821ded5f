"""Settles which way up a page is by trying to read a few of its lines both ways."""

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Picture, Pixels, Raster
from foliolens.verse.maps import FIRST_PITCH
from foliolens.verse.reading.blocks import upright_view
from foliolens.verse.reading.frames import LINE_HEIGHT
from foliolens.verse.reading.picture import open_window
from foliolens.verse.reading.recogniser import Recogniser, shipped_recogniser
from foliolens.verse.scaling import Scan
from foliolens.verse.turning import sharper_uprightness, uprightness

_PLAINLY_UPRIGHT = 3.0
"""Standard errors of the ascenders' vote, past which no text needs to be read."""
_PATCH_WIDTH, _PATCH_HEIGHT = 12 * FIRST_PITCH, 5 * FIRST_PITCH
_MOST_PATCHES, _ROWS_A_PATCH = 3, 2
_CLEAR_LETTERS, _CLEAR_RATIO = 12, 2.0
"""One way wins with this many more letters that read as words than the other, and this many times more."""
_WORD_COST, _WORD_CONFIDENCE = 3.2, 0.97
"""A row reads as words if its spelling costs less than this, or in any language if it is read so surely."""


def is_plainly_upright(scan: Scan, ink: Raster) -> bool:
    """Whether the ascenders leave no doubt. `ink` shows the page at `FIRST_PITCH`."""
    if scan.print is None or scan.print.sideways:
        return False
    pitch = scan.print.pitch
    if uprightness(ink.pixels) > _PLAINLY_UPRIGHT:
        return True
    is_cheap = scan.picture.decodes_parts and scan.is_coarse(pitch)
    return is_cheap and any(votes > _PLAINLY_UPRIGHT for votes in sharper_uprightness(scan, pitch))


def legible_turns(page: Picture, ink: Raster, sideways: bool) -> int | None:
    """The anticlockwise quarter turns at which a page reads; None where it reads at none.

    `ink` shows the page at `FIRST_PITCH`, and `sideways` says whether its lines run up or down it.
    """
    if sideways:
        ink = Raster(np.ascontiguousarray(np.rot90(ink.pixels)), ink.scale_y, ink.scale_x)
    elif uprightness(ink.pixels) > _PLAINLY_UPRIGHT:
        return 0
    upside_down = _reads_upside_down(upright_view(page, int(sideways)), ink, shipped_recogniser())
    return None if upside_down is None else sideways + 2 * upside_down


def _reads_upside_down(page: Picture, ink: Raster, recogniser: Recogniser) -> bool | None:
    letters = np.zeros(2)
    pitch = FIRST_PITCH / ink.scale_y
    for patch in _most_lined(ink.pixels):
        box = ink.to_page(patch)
        column = open_window(page, box, pitch, box.widened(pitch)).column
        for row in sorted(column.rows[1], key=lambda row: row.left - row.right)[:_ROWS_A_PATCH]:
            strip = column.cut(row, LINE_HEIGHT)
            letters += [_legible_letters(way, recogniser) for way in (strip, strip[::-1, ::-1])]
        if letters.max() > max(letters.min() + _CLEAR_LETTERS, _CLEAR_RATIO * letters.min()):
            return bool(letters.argmax())
    return None


def _legible_letters(strip: Pixels, recogniser: Recogniser) -> int:
    read = recogniser(strip)
    words = read.confidence > _WORD_CONFIDENCE or recogniser.spelling.cost(read.text) < _WORD_COST
    return sum(map(str.isalpha, read.text)) * words


def _most_lined(ink: Pixels) -> list[Box]:
    """The patches where rows of small upright strokes alternate most with bare paper."""
    width, height = min(_PATCH_WIDTH, ink.shape[1]), min(_PATCH_HEIGHT, len(ink))
    down, across = len(ink) // height, ink.shape[1] // width
    top, left = len(ink) % height // 2, ink.shape[1] % width // 2
    whole = ink[top : top + down * height, left : left + across * width]
    strokes = cv2.absdiff(whole, np.roll(whole, 1, axis=1))
    rows = cv2.resize(strokes, (across, down * height), interpolation=cv2.INTER_AREA).astype(np.float32)
    lined = np.abs(np.diff(rows.reshape(down, height, across), axis=1)).sum(axis=1)
    best = np.argsort(-lined, axis=None)[:_MOST_PATCHES]
    return [
        Box(left + int(at % across) * width, top + int(at // across) * height, width, height) for at in best
    ]
