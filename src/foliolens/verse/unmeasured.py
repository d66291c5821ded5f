"""Reads a box whose lines nobody counted: one drawn in review, or found by the published method."""

from dataclasses import replace
from functools import cache

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import ArrayPicture, Picture, Raster
from foliolens.learning.models import shipped_model
from foliolens.verse.contrast import even_ink, rescale
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.finder import SHIPPED
from foliolens.verse.gauge import measure_print
from foliolens.verse.maps import FIRST_PITCH
from foliolens.verse.reading.blocks import read_from_picture
from foliolens.verse.upright import legible_turns

_LEAST_SIDE = 8


@cache
def _gauge() -> Network:
    return Network(shipped_model(SHIPPED).arrays["gauge"])


def read_unmeasured(page: Picture, box: Box, evidence: VerseEvidence) -> VerseEvidence:
    """Measures the print in the box, settles which way up it is, and reads it."""
    box = box.clipped(page.width, page.height)
    grey = page.grey_crop(box) if min(box.w, box.h) >= _LEAST_SIDE else None
    if grey is None or (seen := measure_print(grey, _gauge())) is None:
        return replace(evidence, text_reason="no lines of print were seen")
    ink = even_ink(rescale(255 - grey if seen.negative else grey, FIRST_PITCH / seen.pitch), FIRST_PITCH)
    raster = Raster(ink, ink.shape[1] / grey.shape[1], len(ink) / len(grey))
    turns = legible_turns(ArrayPicture(grey), raster, seen.sideways)
    degrees = evidence.turn_degrees if turns is None else 90 * turns
    lines = max(round(grey.shape[degrees % 180 // 90] / seen.pitch), 1)
    read = read_from_picture(page, box, replace(evidence, lines=lines, turn_degrees=degrees))
    return read if read.text else replace(read, lines=evidence.lines)
