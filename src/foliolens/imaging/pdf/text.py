"""The text layer of a PDF page, as lines in the pixels of its picture."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from pypdfium2 import raw

from foliolens.findings import Box, TextLine
from foliolens.imaging.files import File, decoding
from foliolens.imaging.pdf.documents import opened
from foliolens.imaging.pdf.scans import Bounds, find_scan, to_shown

_HYPHENS = "\x02\ufffe"  # PDFium's marks for a hyphen that ends a line; it puts no break after them.
_WORD = re.compile(rf"[^\s{_HYPHENS}]+[{_HYPHENS}]?")
_WIDEST_SPACE_HEIGHTS = 2.5


def read_pdf_lines(file: File, number: int, width: int, height: int) -> list[TextLine]:
    """The lines of a page, counted from 1, on a picture of it of this size. Empty if it has no text."""
    with decoding(), opened(file) as document:
        page = document.page(number)
        scan = find_scan(page)
        bounds = scan.bounds if scan else Bounds(0, 0, *page.get_size())
        to_pixels = (
            to_shown(page)
            .translate(-bounds.left, -bounds.top)
            .scale(width / bounds.width, -height / bounds.height)
        )
        words = list(_words(page, to_pixels))
    lines: list[list[TextLine]] = []
    for word in words:
        if lines and _follows(word.box, lines[-1][-1].box):
            lines[-1].append(word)
        else:
            lines.append([word])
    joined = (
        TextLine(
            " ".join(word.text for word in line),
            Box.around([word.box for word in line]).clipped(width, height),
        )
        for line in lines
    )
    return [line for line in joined if line.box.area]


def _words(page: Any, to_pixels: Any) -> Iterator[TextLine]:
    first, last = raw.FS_RECTF(), raw.FS_RECTF()
    with closing(page.get_textpage()) as text:
        characters = "".join(
            chr(raw.FPDFText_GetUnicode(text.raw, at) or 32) for at in range(text.count_chars())
        )
        for word in _WORD.finditer(characters):
            raw.FPDFText_GetLooseCharBox(text.raw, word.start(), first)
            raw.FPDFText_GetLooseCharBox(text.raw, word.end() - 1, last)
            corners = (
                min(first.left, last.left),
                min(first.bottom, last.bottom),
                max(first.right, last.right),
                max(first.top, last.top),
            )
            letters = word[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            yield TextLine(
                re.sub(f"[{_HYPHENS}]", "-", letters), Box.from_edges(*to_pixels.on_rect(*corners))
            )


def _follows(word: Box, before: Box) -> bool:
    """Whether a word goes on the line of the word before it."""
    shared_height = min(word.bottom, before.bottom) - max(word.y, before.y)
    is_near = before.x < word.x < before.right + _WIDEST_SPACE_HEIGHTS * max(word.h, before.h)
    return is_near and shared_height > min(word.h, before.h) / 2
