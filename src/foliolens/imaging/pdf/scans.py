"""Finds the scan on a PDF page. Places are in points on the page as it is shown, with y upwards."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import hypot
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from foliolens.imaging.pdf.dictionaries import FORM_DEPTH, Size, StoredImage

_SCAN_COVER = 0.8  # Share of the page that an image must cover, where the page shows anything else.
_LAYER_COVER = 0.03  # Share of the scan that finer images must cover to be its print. Watermarks cover 1%.
_OVERHANG = 0.005  # Share of its side by which a scan may pass the page's edge, from rounding.
_STAMP_OBJECTS = 5  # A library's download stamp, printed over a scan.
# By where the image's x and y axes point: the orientation tag that does the same.
_ORIENTATIONS = {
    (1, 0, 0, 1): 1, (-1, 0, 0, 1): 2, (-1, 0, 0, -1): 3, (1, 0, 0, -1): 4,
    (0, -1, -1, 0): 5, (0, -1, 1, 0): 6, (0, 1, 1, 0): 7, (0, 1, -1, 0): 8,
}  # fmt: skip


class Bounds(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return max(self.right - self.left, 0)

    @property
    def height(self) -> float:
        return max(self.top - self.bottom, 0)

    @property
    def area(self) -> float:
        return self.width * self.height

    def within(self, other: "Bounds") -> "Bounds":
        return Bounds(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


@dataclass(frozen=True)
class PlacedImage:
    image: Any
    """A `pypdfium2.PdfImage`."""
    matrix: Any
    """From the unit square to the page."""
    is_clipped: bool

    @property
    def orientation(self) -> int | None:
        """As an orientation tag; None for an image that lies aslant."""
        a, b, c, d, _, _ = self.matrix.get()
        across, down = hypot(a, b) or 1, hypot(c, d) or 1
        return _ORIENTATIONS.get((round(a / across), round(b / across), round(c / down), round(d / down)))

    @property
    def bounds(self) -> Bounds:
        return Bounds(*self.matrix.on_rect(0, 0, 1, 1))

    @property
    def stored_size(self) -> Size:
        width, height = self.image.get_px_size()
        return width, height

    def resolution(self, stored: Sequence[StoredImage]) -> tuple[float, float]:
        """Pixels to a point across and down the page, of the image or of its mask if that is finer."""
        size = max(
            (one.finest_size for one in stored if one.size == self.stored_size), default=self.stored_size
        )
        across, down = size if (self.orientation or 1) <= 4 else size[::-1]
        return across / self.bounds.width, down / self.bounds.height


@dataclass(frozen=True)
class Scan:
    main: PlacedImage
    """The largest image among those that cover the page."""
    layers: list[PlacedImage]
    """Every image on the page, the main one too."""
    bounds: Bounds
    """The part of the main image that the page shows."""

    def resolution(self, stored: Sequence[StoredImage]) -> tuple[float, float]:
        """Pixels to a point, across and down. A layered scan keeps its print in its finest layer."""
        covered, resolutions = Counter[float](), {}
        for layer in self.layers:
            resolution = layer.resolution(stored)
            fineness = round(resolution[0] * resolution[1], 1)
            covered[fineness] += round(layer.bounds.within(self.bounds).area)
            resolutions[fineness] = resolution
        own = self.main.resolution(stored)
        finest = max(
            covered, key=lambda fineness: (covered[fineness] >= _LAYER_COVER * self.bounds.area, fineness)
        )
        return resolutions[finest] if finest > 1.2 * own[0] * own[1] else own


def to_shown(page: Any) -> Any:
    """The `pypdfium2.PdfMatrix` from a page's own coordinates to the page as it is turned and cropped."""
    turned = pdfium.PdfMatrix().rotate(page.get_rotation())
    left, bottom, _, _ = turned.on_rect(*page.get_bbox())
    return turned.translate(-left, -bottom)


def find_scan(page: Any) -> Scan | None:
    """None for a page that is set in type or made of several pictures."""
    whole = Bounds(0, 0, *page.get_size())
    shown = shown_objects(page)
    images = [placed for placed in shown if placed]
    least_area = 0 if len(shown) == 1 else _SCAN_COVER * whole.area
    covering = [
        image for image in images if image.bounds.within(whole).area > least_area and image.orientation
    ]
    if not covering or shown[shown.index(covering[0]) :].count(None) > _STAMP_OBJECTS:
        return None
    main = max(covering, key=lambda image: image.stored_size[0] * image.stored_size[1])
    visible = main.bounds.within(whole)
    is_cropped = min(visible.width / main.bounds.width, visible.height / main.bounds.height) < 1 - _OVERHANG
    return Scan(main, images, visible if is_cropped else main.bounds)


def shown_objects(page: Any) -> list[PlacedImage | None]:
    """The images within the page's edges, and None for each visible text, in drawing order."""
    whole = Bounds(0, 0, *page.get_size())
    return [one for one in _objects(page, None, to_shown(page)) if not one or one.bounds.within(whole).area]


def _objects(
    page: Any, form: Any, matrix: Any, depth: int = 0, is_clipped: bool = False
) -> Iterator[PlacedImage | None]:
    """By raw calls, since OCR adds thousands of objects to a page."""
    count = raw.FPDFFormObj_CountObjects(form) if depth else raw.FPDFPage_CountObjects(page.raw)
    for index in range(count):
        handle = raw.FPDFFormObj_GetObject(form, index) if depth else raw.FPDFPage_GetObject(page.raw, index)
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            if raw.FPDFTextObj_GetTextRenderMode(handle) != raw.FPDF_TEXTRENDERMODE_INVISIBLE:
                yield None
        elif kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
            shown = pdfium.PdfObject(handle, page=page)
            placing = shown.get_matrix().multiply(matrix)
            # PDFium drops a clipping rectangle that cuts nothing off.
            clipped = is_clipped or raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(handle)) > 0
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                yield PlacedImage(shown, placing, clipped)
            elif depth < FORM_DEPTH:
                yield from _objects(page, handle, placing, depth + 1, clipped)
