"""The lines of existing OCR in an ALTO file, in the pixels of the page's image."""

import re
from collections.abc import Container, Sequence

from foliolens.errors import UnreadableError
from foliolens.findings import Box, TextLine
from foliolens.sources.packages.markup import Element, kind_of, number, parse_xml, read_document, text_at

Scale = tuple[float, float]

# Crops and rounding move the ratio of the sides by a percent or two; a turned or doubled page, by far more.
MAX_SHAPE_DIFFERENCE = 0.15
# These begin with the name, which is quick to search for, and then look behind it for the rest of the tag.
_LINE_START = re.compile(
    rb"""TextLine(?<=[<:]TextLine)(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))++\s*+>"""
)
_LINE_END = re.compile(rb"TextLine(?<=[/:]TextLine)\s*+>")
_LINE_NUMBER = "foliolens-line"


def read_alto_lines(
    location: str, page_number: int, width: int, height: int, under: Sequence[Box] | None = None
) -> list[TextLine]:
    """The lines of one page, placed on an image of this size; with `under`, only those that touch it.

    Empty where the file is XML of another kind, as sidecars often are, or has no such page.
    """
    document = _LineByLine(read_document(location))
    outline = document.parsed(with_words=())
    page = _page(outline, page_number)
    if page is None:
        return []
    scale = page_scale(outline, page, width, height)

    def is_wanted(box: Box) -> bool:
        return under is None or any(box.intersection(place).area for place in under)

    wanted = {
        line.get(_LINE_NUMBER)
        for line in page.iter("{*}TextLine")
        if (box := element_box(line, scale)) is None or is_wanted(box)
    }
    page = _page(document.parsed(with_words=wanted), page_number)
    assert page is not None
    lines = []
    for line in page.iter("{*}TextLine"):
        if len(line) and (text := _line_text(line)) and (box := _line_box(line, scale)):
            box = box.clipped(width, height)
            if box.area and is_wanted(box):
                lines.append(TextLine(text, box))
    return lines


class _LineByLine:
    """An ALTO document that can be parsed without the words of most lines, which are nine tenths of it.

    In UTF-16 no line is recognised, so every word is parsed.
    """

    def __init__(self, document: bytes) -> None:
        self._document = document
        self._contents: list[tuple[int, int]] = []
        position = 0
        while (start := _LINE_START.search(document, position)) and (
            end := _LINE_END.search(document, start.end())
        ):
            self._contents.append((start.end(), document.rfind(b"<", 0, end.start())))
            position = end.end()

    def parsed(self, with_words: Container[str | None]) -> Element:
        """Each line gets its number as an attribute, and keeps its words only if that number is given."""
        pieces, position = [], 0
        for line, (start, end) in enumerate(self._contents):
            pieces += [self._document[position : start - 1], f' {_LINE_NUMBER}="{line}">'.encode()]
            position = start if str(line) in with_words else end
        return parse_xml(b"".join([*pieces, self._document[position:]]))


def _page(root: Element, page_number: int) -> Element | None:
    pages = list(root.iter("{*}Page")) if kind_of(root).lower() == "alto" else []
    return pages[page_number - 1] if page_number <= len(pages) else None


def page_scale(root: Element, page: Element, width: int, height: int) -> Scale:
    """Pixels to one of the file's units. OCR is often run on another scan of the page, at another size."""
    page_width, page_height = number(page.get("WIDTH")), number(page.get("HEIGHT"))
    if page_width and page_height:
        return scale_between(page_width, page_height, width, height)
    if text_at(root, "MeasurementUnit") == "pixel":
        return 1.0, 1.0
    raise UnreadableError("the ALTO page has no WIDTH and HEIGHT, so its positions cannot be placed")


def scale_between(page_width: float, page_height: float, width: int, height: int) -> Scale:
    scale_x, scale_y = width / page_width, height / page_height
    if min(page_width, page_height) < 1 or abs(scale_x / scale_y - 1) > MAX_SHAPE_DIFFERENCE:
        raise UnreadableError(
            f"the XML describes a page of {page_width:g} by {page_height:g}, which is not the shape of the "
            f"image ({width} by {height}); was one of them turned or cropped?"
        )
    return scale_x, scale_y


def element_box(element: Element, scale: Scale) -> Box | None:
    x, y, w, h = (number(element.get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    if x is None or y is None or w is None or h is None:
        return None
    return Box.from_edges(x * scale[0], y * scale[1], (x + w) * scale[0], (y + h) * scale[1])


def _line_box(line: Element, scale: Scale) -> Box | None:
    if box := element_box(line, scale):
        return box
    words = [box for word in line.iter("{*}String") if (box := element_box(word, scale))]
    return Box.around(words) if words else None


def _line_text(line: Element) -> str:
    words = [word.get("CONTENT", "") for word in line.iterchildren("{*}String")]
    text = " ".join(" ".join(words).split())
    # HYP's own content is a soft hyphen, a character code or OCR noise as often as a hyphen.
    return text + "-" if text and not text.endswith("-") and line.find("{*}HYP") is not None else text
