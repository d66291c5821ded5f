"""What the method really measures on whole simulated captures, with the errors of finding and focusing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from numpy.random import Generator

from datasets.inks.captures import SHAPE, draw_captures
from datasets.inks.slips import out_of_focus
from foliolens.imaging.capture import array_capture
from foliolens.ink.checking.aligned import align_as_stored
from foliolens.ink.judging.separation import separate_inks
from foliolens.ink.measuring.strokes import Strokes
from foliolens.ink.measuring.writing import RoleClues, measure_writing

_OUT_OF_FOCUS_SHARE = 0.12


class MeasuredInk(NamedTuple):
    kind: str
    strokes: Strokes
    clues: RoleClues


def measure_captures(rng: Generator, count: int) -> Iterator[MeasuredInk]:
    """The main ink of each written capture that would be judged; somewhat fewer than `count`."""
    for capture in draw_captures(rng, count, held_out=False):
        if capture.kind == "blank":
            continue
        bands = out_of_focus(capture.bands, rng) if rng.random() < _OUT_OF_FOCUS_SHARE else capture.bands
        # The simulator's bands are aligned already, and searching would add half to the time.
        aligned = align_as_stored(array_capture(bands), (), SHAPE[::-1], SHAPE)
        # Its infrared is always grey, so a frame in colour shows itself to be the visible one.
        writing = measure_writing(replace(aligned, roles_shown=any(b.ndim == 3 for b in bands.values())))
        if writing.strokes is not None and not writing.fault and not writing.may_be_holes:
            main = separate_inks(writing.strokes, writing.clues)[0]
            yield MeasuredInk(capture.kind, writing.strokes[main], writing.clues)
