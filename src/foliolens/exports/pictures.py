"""Boxes on the pictures of a stored result, for the exports and the review app."""

from typing import Any

from foliolens.analysis import AnyAnalysis, Sized
from foliolens.findings import Box, Finding


def with_margin(analysis: AnyAnalysis, finding: Finding[Any], page: Sized) -> Box:
    """The part of the page that a finding's crop shows."""
    return analysis.crop_box(finding).clipped(page.width, page.height)


def on_copy(box: Box, page_size: tuple[int, int], copy_size: tuple[int, int]) -> Box:
    """The box on a resized copy of its page; never empty. Sizes are width and height."""
    width, height = copy_size
    x, y, w, h = box.scaled(width / page_size[0], height / page_size[1])
    return Box(min(x, width - 1), min(y, height - 1), max(w, 1), max(h, 1))
