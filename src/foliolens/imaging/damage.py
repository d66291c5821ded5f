"""Signs that a picture was not really read, where its decoder raised no error.

An interrupted copy often leaves a file of the right length whose end is zeros.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.depth import survey_of
from foliolens.imaging.files import Ranges, read_span

_LEAST_ZERO_BYTES, _LEAST_ZERO_SHARE = 256, 0.01
_LEAST_DEAD_SHARE, _LEAST_DEAD_SHARE_FROM_MID_ROW = 0.15, 0.01
"""Of the rows. A border begins with a whole row, but lost data can begin anywhere."""
_ABRUPT_SHARE = 0.5
"""Objects and print taper off. A picture breaks off if its last row holds this much of what full ones do."""
_LEVEL_STEP_SHARE = 0.02
_MOST_WHITE_SHARE = 0.5
"""A loss that begins between two lines of print looks like a margin, but few margins are this deep."""
_NO_DATA_SHARE = 0.25
_BLACK_LEVEL = 16


def ends_in_zeros(file: Ranges, start: int, stop: int) -> bool:
    """Whether the compressed data in this span ends in more zero bytes than an encoder writes."""
    count = max(_LEAST_ZERO_BYTES, round(_LEAST_ZERO_SHARE * (stop - start)))
    return stop - start > count and not any(read_span(file, stop - count, stop))


def dead_tail_warnings(samples: NDArray[Any], zeros_are_white: bool = False) -> tuple[str, ...]:
    """A warning if the picture breaks off, and its last rows are all one value. Rows are in stored order.

    White at the end is taken for paper, unless it is what the file's zeros decode to.
    """
    dead = samples[-1, -1]
    live = _live_rows(samples)
    lost = 1 - live / len(samples)
    if live < 3 or lost < _LEAST_DEAD_SHARE_FROM_MID_ROW:
        return ()
    is_backdrop = (samples[0] == dead).all()
    is_paper = np.any(dead) and np.max(dead) >= survey_of(samples).max()
    if (is_backdrop or is_paper) and not zeros_are_white:
        return ()
    earlier, before_last, last = _live_shares(samples[live - 3 : live], dead)
    usual = np.percentile(_live_shares(survey_of(samples[:live]), dead), 90)
    is_abrupt = max(before_last, last) > _ABRUPT_SHARE * usual
    if zeros_are_white:
        is_lost = lost > (_LEAST_DEAD_SHARE if is_abrupt else _MOST_WHITE_SHARE)
    else:
        # Rows and tiles are stored from the left, so a loss leaves a step that reaches the left edge.
        begins_live, ends_dead = (samples[live - 2, 0] != dead).any(), (samples[live - 1, -1] == dead).all()
        is_step = (
            begins_live
            and ends_dead
            and (is_abrupt or abs(earlier - before_last) < _LEVEL_STEP_SHARE * earlier)
        )
        is_lost = is_step or (is_abrupt and lost > _LEAST_DEAD_SHARE)
    if not is_lost:
        return ()
    return (f"the picture breaks off, and {lost:.0%} of it is one flat tone; was its copy interrupted?",)


def _live_rows(samples: NDArray[Any]) -> int:
    """The count of rows before those that hold nothing but the last pixel's value."""
    live = len(samples)
    while live and (samples[live - 1] == samples[-1, -1]).all():
        live -= 1
    return live


def _live_shares(rows: NDArray[Any], dead: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray((rows != dead).reshape(len(rows), -1).mean(axis=1))


def level_warnings(samples: NDArray[Any], pixels: NDArray[np.uint8]) -> tuple[str, ...]:
    """A warning if there is little to see in the 8-bit `pixels` that were made of these samples."""
    if samples.dtype.kind == "f" and (share := np.isnan(survey_of(samples)).mean()) > _NO_DATA_SHARE:
        return (f"{share:.0%} of the picture has no data, and was read as white",)
    survey = survey_of(pixels)
    is_black = survey.max() < _BLACK_LEVEL and pixels.max() < _BLACK_LEVEL
    if is_black or _is_black_but_for_a_frame(survey):
        return ("the picture is black or nearly so, and nothing can be seen in it",)
    return ()


def _is_black_but_for_a_frame(pixels: NDArray[np.uint8]) -> bool:
    if ((pixels >= _BLACK_LEVEL) & (pixels < 255)).any():
        return False
    return bool(((pixels > 0) & (pixels < _BLACK_LEVEL)).mean() > 0.5)
