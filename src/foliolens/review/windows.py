"""The part of a page that a finding's card shows."""

from foliolens.analysis import AnyAnalysis
from foliolens.findings import Box

CARD_MARGIN = 0.02
"""Around the finding's crop, as a share of its width."""


def card_window(analysis: AnyAnalysis, box: Box, page_size: tuple[int, int], turn_degrees: int) -> Box:
    """The box with its surroundings, on the page. Turned by `turn_degrees`, it has the card's shape."""
    box, page_size = _turned(box, page_size, turn_degrees)
    page_width, page_height = page_size
    shape = analysis.card_shape
    shown = min(box.h, max(box.w, 1) * analysis.tallest_card)
    across = max(box.w, shown / shape, 1) * (1 + 2 * CARD_MARGIN)
    width, height = min(across, page_width), min(across * shape, page_height)
    left = min(max(box.x + (box.w - width) / 2, 0), page_width - width)
    top = min(max(box.y + (shown - height) / 2, 0), page_height - height)
    return _turned(Box.from_edges(left, top, left + width, top + height), page_size, -turn_degrees)[0]


def _turned(box: Box, page_size: tuple[int, int], degrees: int) -> tuple[Box, tuple[int, int]]:
    """The box, and the page's width and height, after an anticlockwise turn of the page."""
    for _ in range(degrees // 90 % 4):
        box, page_size = Box(box.y, page_size[0] - box.right, box.h, box.w), (page_size[1], page_size[0])
    return box, page_size
