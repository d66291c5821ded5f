"""The lines of existing OCR in an ALTO file, in the pixels of the page's image."""

from foliolens.errors import UnreadableError
from foliolens.findings import Box, TextLine
from foliolens.sources.packages.markup import Element, kind_of, number, read_xml, text_at

Scale = tuple[float, float]

# Crops and rounding move the ratio of the sides by a percent or two; a turned or doubled page, by far more.
MAX_SHAPE_DIFFERENCE = 0.15


def read_alto_lines(location: str, page_number: int, width: int, height: int) -> list[TextLine]:
    """Empty where the file is XML of another kind, as sidecars often are, or has no such page."""
    root = read_xml(location)
    pages = list(root.iter("{*}Page")) if kind_of(root).lower() == "alto" else []
    if len(pages) < page_number:
        return []
    page = pages[page_number - 1]
    scale = page_scale(root, page, width, height)
    lines = []
    for line in page.iter("{*}TextLine"):
        box, text = _line_box(line, scale), _line_text(line)
        if box and text and (inside := box.clipped(width, height)).area:
            lines.append(TextLine(text, inside))
    return lines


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
