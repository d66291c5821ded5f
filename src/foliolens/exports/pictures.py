"""The pixels behind a stored result, for the exports and the review app."""

from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from foliolens.errors import UnreadableError
from foliolens.evidence.verse import VerseEvidence
from foliolens.findings import Box, Finding
from foliolens.imaging.capture import Capture
from foliolens.imaging.picture import ArrayPicture, Picture, Pixels
from foliolens.runs.store import Run, StoredPage
from foliolens.workflows.settings import open_subject

_HEADING_LINES, _SIGNATURE_LINES, _SIDE_LINES = 6, 2.5, 1
_LINES_PER_COLUMN_WIDTH = 16  # For a poem drawn by hand, whose lines nobody counted.
_MARGIN_SHARE = 0.03
_JPEG_QUALITY = 85


def reopen(run: Run, page: StoredPage) -> Any:
    """The page's picture or capture, unless another image has taken its place."""
    subject = open_subject(run.settings, page.ref)
    if (subject.width, subject.height) != (page.result.width, page.result.height):
        raise UnreadableError("the image has changed since it was read; resume the run first")
    return subject


def shown_picture(subject: Picture | Capture) -> Picture:
    """Of a capture, its first band, whose pixels the boxes are in."""
    return ArrayPicture(subject.bands[0].read(None, 1)) if isinstance(subject, Capture) else subject


def with_margin(finding: Finding[Any], picture: Picture | Capture) -> Box:
    """A poem's margin takes in its heading and signature."""
    box = finding.box
    above = right = below = left = _MARGIN_SHARE * max(box.w, box.h)
    if isinstance(evidence := finding.evidence, VerseEvidence):
        turns = evidence.turn_degrees // 90
        width, height = (box.h, box.w) if turns % 2 else (box.w, box.h)
        pitch = height / evidence.lines if evidence.lines else width / _LINES_PER_COLUMN_WIDTH
        upright = _HEADING_LINES, _SIDE_LINES, _SIGNATURE_LINES, _SIDE_LINES
        above, right, below, left = (pitch * np.roll(upright, turns)).tolist()
    wider = Box.from_edges(box.x - left, box.y - above, box.right + right, box.bottom + below)
    return wider.clipped(picture.width, picture.height)


def on_copy(box: Box, page_size: tuple[int, int], copy_size: tuple[int, int]) -> Box:
    """The box on a resized copy of its page; never empty. Sizes are width and height."""
    width, height = copy_size
    x, y, w, h = box.scaled(width / page_size[0], height / page_size[1])
    return Box(min(x, width - 1), min(y, height - 1), max(w, 1), max(h, 1))


def encoded(pixels: Pixels, kind: str) -> bytes:
    """As PNG or JPEG; in one channel where the three are equal."""
    if pixels.ndim == 3 and all(np.array_equal(pixels[..., 0], pixels[..., channel]) for channel in (1, 2)):
        pixels = pixels[..., 0]
    file = BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=_JPEG_QUALITY, compress_level=2)
    return file.getvalue()
