"""Keeps the latest PDF open between its pages, since opening takes longer the more pages there are."""

import atexit
import io
import logging
import re
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import pypdf
import pypdfium2 as pdfium

from foliolens.errors import UnreadableError
from foliolens.imaging.files import ENDS_EARLY, File, FileRanges, read_span, version_of
from foliolens.imaging.pdf.dictionaries import StoredImage, images_on

_CLOSING = re.compile(rb"startxref\s+0*[1-9]")  # A PDF for the web has one at its start too, with 0.
_TAIL_BYTES = 1 << 16
_MOST_READ_BYTES = 64 << 20
"""Both libraries keep all that they have read, so a document is opened anew after this much."""

# pypdf logs the flaws that it reads past.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


class _Reader(io.RawIOBase):
    """A stream that holds no handle between reads, so that the file can be moved or deleted on Windows."""

    def __init__(self, file: FileRanges) -> None:
        self._file, self._position, self.bytes_read = file, 0, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._file.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        content = read_span(self._file, self._position, self._position + len(buffer))
        memoryview(buffer).cast("B")[: len(content)] = content
        self._position += len(content)
        self.bytes_read += len(content)
        return len(content)


class Document:
    """A PDF as PDFium draws it, and as pypdf reads the dictionaries that PDFium does not show."""

    def __init__(self, file: File) -> None:
        self._file = FileRanges(file)
        # PDFium opens a cut-off PDF that was saved for the web, and draws the lost pages white.
        if not _CLOSING.search(read_span(self._file, self._file.size - _TAIL_BYTES, self._file.size)):
            raise UnreadableError(ENDS_EARLY)
        self._open()
        self.page_count = len(self._pdfium)

    def _open(self) -> None:
        self._reader = _Reader(self._file)
        self._pypdf: pypdf.PdfReader | None = None
        self._page: tuple[int, Any] | None = None
        try:
            self._pdfium = pdfium.PdfDocument(io.BufferedReader(self._reader))
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                raise UnreadableError("the PDF needs a password; save a copy without one") from error
            raise UnreadableError("the PDF is damaged") from error
        self._opening_bytes = self._reader.bytes_read

    def close(self) -> None:
        self._pdfium.close()

    def page(self, number: int) -> Any:
        """The `pypdfium2.PdfPage`, counted from 1. It is valid until another is asked for."""
        if not 1 <= number <= self.page_count:
            raise UnreadableError(f"the file has no page {number}")
        if self._page is None or self._page[0] != number:
            if self._page:
                self._page[1].close()
                self._page = None
            if self._reader.bytes_read - self._opening_bytes > _MOST_READ_BYTES:
                self.close()
                self._open()
            self._page = number, self._pdfium[number - 1]
        return self._page[1]

    def stored_images(self, number: int) -> list[StoredImage]:
        """Those of one page. Empty where the file is too damaged, or too well locked, for pypdf to tell."""
        try:
            self._pypdf = self._pypdf or pypdf.PdfReader(io.BufferedReader(_Reader(self._file)))
            pages = self._pypdf.pages
            return images_on(pages[number - 1]) if len(pages) == self.page_count else []
        except Exception:  # pypdf raises every kind.
            return []


_LOCK = threading.RLock()  # PDFium is not thread-safe, even across documents.
_latest: dict[tuple[File, Hashable], Document] = {}


@atexit.register  # PDFium complains of documents that are open when it is unloaded.
def _close_latest() -> None:
    with _LOCK:
        while _latest:
            _latest.popitem()[1].close()


@contextmanager
def opened(file: File) -> Iterator[Document]:
    """The document, for this thread alone until the block ends."""
    key = file, version_of(file)
    with _LOCK:
        if key not in _latest:
            _close_latest()
            _latest[key] = Document(file)
        yield _latest[key]
