"""PDF pages. A scanned page has the pixels of its scan; any other is drawn at 300 DPI."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from PIL.JpegImagePlugin import JpegImageFile
from pypdfium2 import raw

from foliolens.errors import LimitError, UnreadableError
from foliolens.imaging.jpeg2000 import Jpeg2000Picture
from foliolens.imaging.picture import Picture, Samples
from foliolens.imaging.pillow import JpegPicture
from foliolens.imaging.stored import ENDS_EARLY, File, StoredPicture, check_size, halvings, stream_of

DRAWN_DPI = 300
MAX_PDF_PIXELS = 2_000_000_000  # Pages are drawn reduced, so a bilevel scan may be larger than an image file.
_MOST_DRAWN_PIXELS = 200_000_000
_SCAN_COVER = 0.8  # Share of the page that an image must cover, where the page shows anything else.
_STAMP_OBJECTS = 5  # A library's download stamp, printed over a scan.
_FORM_DEPTH = 3
_CLOSING = re.compile(rb"startxref\s+0*[1-9]")  # A PDF for the web has one at its start too, with 0.
_TAIL_BYTES = 1 << 16
_PDFIUM = threading.RLock()  # PDFium is not thread-safe, even across documents.
# By where the image's x and y axes point on the shown page (y up): the orientation tag that does the same.
_ORIENTATIONS = {
    (1, 0, 0, 1): 1, (-1, 0, 0, 1): 2, (-1, 0, 0, -1): 3, (1, 0, 0, -1): 4,
    (0, -1, -1, 0): 5, (0, -1, 1, 0): 6, (0, 1, 1, 0): 7, (0, 1, -1, 0): 8,
}  # fmt: skip


@dataclass(frozen=True)
class _Placed:
    image: Any
    matrix: Any
    """From the unit square to the page as shown, in points."""

    @property
    def axes(self) -> tuple[int, int, int, int]:
        a, b, c, d, _, _ = self.matrix.get()
        across, down = np.hypot(a, b) or 1, np.hypot(c, d) or 1
        return round(a / across), round(b / across), round(c / down), round(d / down)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        left, bottom, right, top = self.matrix.on_rect(0, 0, 1, 1)
        return left, bottom, right, top

    @property
    def area(self) -> float:
        left, bottom, right, top = self.bounds
        return (right - left) * (top - bottom)

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.image.get_px_size()
        return (width, height) if self.axes[0] else (height, width)


def _check_end(file: File) -> None:
    """PDFium opens a cut-off PDF that was saved for the web, and draws the lost pages white."""
    with stream_of(file) as stream:
        stream.seek(max(stream.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        if not _CLOSING.search(stream.read()):
            raise UnreadableError(ENDS_EARLY)


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    _check_end(file)
    with _PDFIUM:
        try:
            document = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise UnreadableError("the PDF needs a password; save a copy without one") from error
            raise UnreadableError("the PDF is damaged") from error
        with closing(document):
            yield document


def count_pdf_pages(file: File) -> int:
    with _opened(file) as document:
        return len(document)


def _shown_objects(page: Any, form: Any, matrix: Any, depth: int = 0) -> Iterator[_Placed | None]:
    """Images, and None for each visible text, in drawing order. Raw calls: OCR adds thousands of objects."""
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
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                yield _Placed(shown, placing)
            elif depth < _FORM_DEPTH:
                yield from _shown_objects(page, handle, placing, depth + 1)


def _find_scan(page: Any) -> tuple[_Placed | None, bool]:
    """The scan, if the page is one, and whether it is the page's only image."""
    turned = pdfium.PdfMatrix().rotate(page.get_rotation())
    left, bottom, _, _ = turned.on_rect(*page.get_bbox())
    shown = list(_shown_objects(page, None, turned.translate(-left, -bottom)))
    images = [placed for placed in shown if placed]
    least_area = 0 if len(shown) == 1 else _SCAN_COVER * page.get_width() * page.get_height()
    covering = [placed for placed in images if placed.area > least_area and placed.axes in _ORIENTATIONS]
    if not covering or shown[shown.index(covering[0]) :].count(None) > _STAMP_OBJECTS:
        return None, False
    return max(covering, key=lambda placed: placed.size[0] * placed.size[1]), len(images) == 1


def _embedded_picture(scan: _Placed) -> StoredPicture | None:
    """A JPEG or JPEG 2000 scan as a file of its own, which decodes reduced."""
    filters = scan.image.get_filters(skip_simple=True)
    if filters not in (["DCTDecode"], ["JPXDecode"]):
        return None
    encoded, orientation = bytes(scan.image.get_data(decode_simple=True)), _ORIENTATIONS[scan.axes]
    if filters == ["JPXDecode"]:
        return Jpeg2000Picture(encoded, orientation)
    picture = JpegPicture(encoded, JpegImageFile, orientation=orientation)
    # Whether CMYK is stored inverted is said by the PDF, not by the JPEG.
    return None if picture.mode == "CMYK" else picture


def _check_scan_decodes(page: Any) -> None:
    """PDFium draws nothing for an image that it cannot decode."""
    scan, _ = _find_scan(page)
    if scan and scan.size[0] * scan.size[1] <= _MOST_DRAWN_PIXELS:
        try:
            scan.image.get_bitmap().close()
        except pdfium.PdfiumError as error:
            raise UnreadableError("the scan in the PDF is damaged") from error


def open_pdf_page(file: File, number: int) -> Picture:
    with _opened(file) as document:
        if not 1 <= number <= len(document):
            raise UnreadableError(f"the file has no page {number}")
        page = document[number - 1]
        scan, alone = _find_scan(page)
        if scan is None:
            width, height = page.get_size()
            size = max(round(width * DRAWN_DPI / 72), 1), max(round(height * DRAWN_DPI / 72), 1)
            return _DrawnPage(file, number, size, (0, 0, width, height))
        picture = (alone and _embedded_picture(scan)) or _DrawnPage(file, number, scan.size, scan.bounds)
        left, bottom, right, top = scan.bounds
        picture.set_resolution(picture.width / (right - left), picture.height / (top - bottom))
        return picture


class _DrawnPage(StoredPicture):
    most_halvings = 6

    def __init__(
        self, file: File, number: int, size: tuple[int, int], bounds: tuple[float, float, float, float]
    ) -> None:
        if size[0] * size[1] > MAX_PDF_PIXELS:
            raise LimitError(
                f"{size[0]} x {size[1]} pixels is past the limit of {MAX_PDF_PIXELS // 10**6} megapixels"
            )
        super().__init__(size)
        self._file, self._number, self._bounds = file, number, bounds

    def _request(self, scale: float, colour: bool, draft: bool) -> tuple[int, bool, bool]:
        fewest = int(np.ceil(np.log2(self.width * self.height / _MOST_DRAWN_PIXELS) / 2))
        return max(halvings(scale, self.most_halvings), fewest), colour, False

    def _read(self, halved: int, colour: bool, draft: bool) -> Samples:
        width, height = -(-self.width >> halved), -(-self.height >> halved)
        check_size(width, height)
        left, bottom, right, top = self._bounds
        across, down = width / (right - left), height / (top - bottom)
        with _opened(self._file) as document:
            page = document[self._number - 1]
            layout = raw.FPDFBitmap_BGR if colour else raw.FPDFBitmap_Gray
            bitmap = pdfium.PdfBitmap.new_native(width, height, layout, rev_byteorder=colour)
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            place = -left * across, (top - page.get_height()) * down
            extent = page.get_width() * across, page.get_height() * down
            flags = raw.FPDF_REVERSE_BYTE_ORDER if colour else raw.FPDF_GRAYSCALE
            raw.FPDF_RenderPageBitmap(bitmap, page, *map(round, (*place, *extent)), 0, flags)
            drawn: Samples = bitmap.to_numpy().copy()
            if drawn.min() == 255:
                _check_scan_decodes(page)
        return drawn.reshape(height, width, 3) if colour else drawn.reshape(height, width)
