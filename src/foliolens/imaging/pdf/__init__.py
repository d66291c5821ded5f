"""PDF pages. A scanned page has the pixels of its scan; any other is drawn at 300 DPI."""

from math import ceil, log2
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from PIL.JpegImagePlugin import JpegImageFile
from pypdfium2 import raw

from foliolens.errors import LimitError, UnreadableError
from foliolens.findings import Box
from foliolens.imaging.depth import survey_of
from foliolens.imaging.files import File, FileRanges, decoding
from foliolens.imaging.jpeg2000 import Jpeg2000Picture
from foliolens.imaging.pdf.documents import opened
from foliolens.imaging.pdf.scans import Bounds, PlacedImage, Scan, find_scan, shown_objects
from foliolens.imaging.picture import CroppedPicture, Picture, Pixels, Samples
from foliolens.imaging.pillow import JpegPicture
from foliolens.imaging.stored import Request, StoredPicture, check_size, halvings

DRAWN_DPI = 300
MAX_PDF_PIXELS = 2_000_000_000  # Pages are drawn reduced, so a bilevel scan may be larger than an image file.
_MOST_DRAWN_PIXELS = 200_000_000
_EMPTY_SHARE = 0.98  # Of one tone: a page that shows no more than a stamp.
_POINTS_PER_INCH = 72


def count_pdf_pages(file: File) -> int:
    with opened(file) as document:
        return document.page_count


def open_pdf_page(file: File, number: int) -> Picture:
    """The page as a viewer shows it: turned, cropped, and with its masks applied. Pages count from 1."""
    with opened(file) as document:
        page = document.page(number)
        scan = find_scan(page)
        if scan is None:
            return _DrawnPage(
                file, number, Bounds(0, 0, *page.get_size()), (DRAWN_DPI / _POINTS_PER_INCH,) * 2
            )
        stored = document.stored_images(number)
        alike = [image for image in stored if image.size == scan.main.stored_size]
        is_plain = alike and all(image.is_plain for image in alike)
        stands_alone = is_plain and len(scan.layers) == 1 and not scan.main.is_clipped
        if stands_alone and (picture := _embedded(scan, alike[0].profile)):
            return picture
        return _DrawnPage(file, number, scan.bounds, scan.resolution(stored))


def _embedded(scan: Scan, profile: bytes) -> Picture | None:
    """A JPEG or JPEG 2000 scan as a file of its own, which decodes reduced. None if it has to be drawn."""
    picture, whole = _as_file(scan.main), scan.main.bounds
    if picture is None:
        return None
    across, down = picture.width / whole.width, picture.height / whole.height
    picture.pixel_aspect = 1.0  # The page decides, whatever the file says.
    picture.profile = profile or picture.profile
    picture.set_resolution(across, down)
    if scan.bounds == whole:
        return picture
    left, bottom, right, top = scan.bounds
    shown = (
        (left - whole.left) * across,
        (whole.top - top) * down,
        (right - whole.left) * across,
        (whole.top - bottom) * down,
    )
    return CroppedPicture(picture, Box.from_edges(*shown)) if picture.pixel_aspect == 1 else None


def _as_file(placed: PlacedImage) -> StoredPicture | None:
    filters = placed.image.get_filters(skip_simple=True)
    if filters not in (["DCTDecode"], ["JPXDecode"]):
        return None
    encoded, orientation = bytes(placed.image.get_data(decode_simple=True)), placed.orientation or 1
    if filters == ["JPXDecode"]:
        return Jpeg2000Picture(FileRanges(encoded), orientation)
    picture = JpegPicture(encoded, JpegImageFile, orientation=orientation)
    # Whether CMYK is stored inverted is said by the PDF, not by the JPEG.
    return None if picture.mode == "CMYK" else picture


class _DrawnPage(StoredPicture):
    """The part of a page within `bounds`, at `resolution` pixels to a point across and down."""

    most_halvings = 6

    def __init__(self, file: File, number: int, bounds: Bounds, resolution: tuple[float, float]) -> None:
        size = max(round(bounds.width * resolution[0]), 1), max(round(bounds.height * resolution[1]), 1)
        if size[0] * size[1] > MAX_PDF_PIXELS:
            raise LimitError(
                f"{size[0]} x {size[1]} pixels is past the limit of {MAX_PDF_PIXELS // 10**6} megapixels"
            )
        super().__init__(size, resolution=resolution)
        self._file, self._number, self._bounds = file, number, bounds

    def _request(self, scale: float, colour: bool, draft: bool) -> Request:
        fewest = ceil(log2(self.width * self.height / _MOST_DRAWN_PIXELS) / 2)
        return Request(max(halvings(scale, self.most_halvings), fewest), colour)

    def _read(self, request: Request) -> Samples:
        with opened(self._file) as document:
            page = document.page(self._number)
            drawn = self._draw(page, request, Box(0, 0, *self._size_at(request)))
            if np.mean(survey_of(drawn) == np.median(survey_of(drawn))) > _EMPTY_SHARE:
                _check_images_decode(page)
        return drawn

    def _decode_box(self, box: Box, scale: float, colour: bool, draft: bool) -> Pixels:
        request = self._request(scale, colour, draft)
        width, height = self._size_at(request)
        window = box.scaled(width / self.width, height / self.height).clipped(width, height)
        if self._has_decoded(request) or self.pixel_aspect != 1 or not window.area:
            return super()._decode_box(box, scale, colour, draft)
        with decoding(), opened(self._file) as document:
            return self._draw(document.page(self._number), request, window)

    def _size_at(self, request: Request) -> tuple[int, int]:
        return -(-self.width >> request.halved), -(-self.height >> request.halved)

    def _draw(self, page: Any, request: Request, window: Box) -> Pixels:
        """`window` is in the pixels of the reduced page."""
        check_size(window.w, window.h)
        width, height = self._size_at(request)
        across, down = width / self._bounds.width, height / self._bounds.height
        layout = raw.FPDFBitmap_BGR if request.colour else raw.FPDFBitmap_Gray
        bitmap = pdfium.PdfBitmap.new_native(window.w, window.h, layout, rev_byteorder=request.colour)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, window.w, window.h)
        left = round(-self._bounds.left * across) - window.x
        top = round((self._bounds.top - page.get_height()) * down) - window.y
        extent = round(page.get_width() * across), round(page.get_height() * down)
        flags = raw.FPDF_REVERSE_BYTE_ORDER if request.colour else raw.FPDF_GRAYSCALE
        raw.FPDF_RenderPageBitmap(bitmap, page, left, top, *extent, 0, flags)
        drawn: Pixels = bitmap.to_numpy().copy()
        bitmap.close()
        return drawn.reshape(window.h, window.w, 3) if request.colour else drawn.reshape(window.h, window.w)


def _check_images_decode(page: Any) -> None:
    """PDFium draws nothing for an image that it cannot decode."""
    for layer in filter(None, shown_objects(page)):
        if layer.stored_size[0] * layer.stored_size[1] <= _MOST_DRAWN_PIXELS:
            try:
                layer.image.get_bitmap().close()
            except pdfium.PdfiumError as error:
                raise UnreadableError("an image on the PDF's page is damaged") from error
