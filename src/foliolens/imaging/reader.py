"""Opens any supported image or PDF, by what the file holds rather than by its name.

Listing pages imports this, so NumPy and the decoders load only once a picture is opened.
"""

from __future__ import annotations

import os
import re
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from foliolens.errors import UnreadableError, UsageError
from foliolens.imaging import codestream
from foliolens.imaging.files import File, FileRanges, Ranges, decoding, read_span, stream_of

if TYPE_CHECKING:
    from PIL.Image import Image

    from foliolens.imaging.picture import Picture, Samples
    from foliolens.imaging.pillow import Opener

JPEG_2000_SUFFIXES = (".jp2", ".j2k", ".j2c", ".jpf", ".jpx")
RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc", ".mef", ".mos"}
    | {".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f"}
)
IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".ptif", ".btf"}
    | {*JPEG_2000_SUFFIXES, ".heic", ".heif", ".hif", ".avif", ".pdf", ".pbm", ".pgm", ".ppm", ".pnm"}
    | RAW_SUFFIXES
)
_SIGNATURES: dict[str, tuple[int, tuple[bytes, ...]]] = {
    "JPEG": (0, (b"\xff\xd8\xff",)),
    "PNG": (0, (b"\x89PNG",)),
    "TIFF": (0, (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")),
    "JPEG 2000": (0, codestream.SIGNATURES),
    "WebP": (8, (b"WEBP",)),
    "BMP": (0, (b"BM",)),
    "GIF": (0, (b"GIF8",)),
    "HEIC": (4, (b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1")),
    "AVIF": (4, (b"ftypavif",)),
    "PNM": (0, (b"P4", b"P5", b"P6")),
}
_CAMERA_RAW = "camera raw"
# Raw formats that are not plain TIFF: Olympus, Panasonic, Fujifilm, Minolta, Sigma, Canon, Phase One.
_RAW_SIGNATURE = re.compile(
    rb"IIR[OS]|MMOR|IIU\0|FUJIFILM|\0MRM|FOVb|.{4}ftypcrx|.{6}HEAPCCDR|II\*\0.{4}(CR\x02|IIII.waR)", re.DOTALL
)
_PILLOW_PLUGINS = {
    "JPEG": "Jpeg",
    "PNG": "Png",
    "WebP": "WebP",
    "BMP": "Bmp",
    "GIF": "Gif",
    "AVIF": "Avif",
    "PNM": "Ppm",
}
_PDF_HEADER_REACH = 1024


@decoding()
def format_of(file: File) -> str:
    """Such as `JPEG` or `PDF`. Raises UnreadableError, saying what the file holds, if it is no image."""
    if isinstance(file, Path) and file.exists() and not file.is_file():
        raise UnreadableError("it is not a file")
    with stream_of(file) as stream:
        head = stream.read(_PDF_HEADER_REACH)
    if _RAW_SIGNATURE.match(head):
        return _CAMERA_RAW
    for name, (offset, signatures) in _SIGNATURES.items():
        if head.startswith(signatures, offset):
            # Most raw files are TIFFs whose first picture is a preview.
            named_raw = isinstance(file, Path) and file.suffix.lower() in RAW_SUFFIXES
            return _CAMERA_RAW if name == "TIFF" and named_raw else name
    if b"%PDF-" in head:
        return "PDF"
    if not head:
        raise UnreadableError("the file is empty")
    if head.lstrip().startswith(b"<"):
        raise UnreadableError("the file holds a web page or XML, not an image")
    formats = ", ".join([*_SIGNATURES, "PDF", _CAMERA_RAW])
    raise UnreadableError(f"not an image in a format that foliolens reads ({formats})")


def _opener(kind: str) -> Opener:
    if kind == "HEIC":
        from pi_heif import HeifImageFile

        opener: Opener = HeifImageFile
    else:
        plugin = _PILLOW_PLUGINS[kind]
        opener = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
    return opener


def count_pages(file: File) -> int:
    """The pages of a TIFF, PDF or HEIC file; 1 for any other image."""
    with decoding():
        kind = format_of(file)
        if kind == "TIFF":
            from foliolens.imaging.tiff import count_tiff_pages

            return count_tiff_pages(file)
        if kind == "PDF":
            from foliolens.imaging.pdf import count_pdf_pages

            return count_pdf_pages(file)
        if kind == "HEIC":
            with stream_of(file) as stream:
                return int(getattr(_opener(kind)(stream), "n_frames", 1))
        return 1


def open_picture(file: File, page: int = 1) -> Picture:
    """A page of a file, counted from 1. Only the header is read until pixels are asked for.

    Raises `UnreadableError` with the cause, here or then.
    """
    from foliolens.imaging.pillow import JpegPicture, PillowPicture, PngPicture

    with decoding():
        kind = format_of(file)
        if kind == "TIFF":
            from foliolens.imaging.tiff import TiffPicture, holds_camera_raw

            if not holds_camera_raw(file):
                return TiffPicture(file, page)
            kind = _CAMERA_RAW
        if kind == "PDF":
            from foliolens.imaging.pdf import open_pdf_page

            return open_pdf_page(file, page)
        if page != 1 and not 1 <= page <= count_pages(file):
            raise UnreadableError(f"the file has no page {page}")
        if kind == "JPEG 2000":
            from foliolens.imaging.jpeg2000 import Jpeg2000Picture

            return Jpeg2000Picture(FileRanges(file))
        if kind == _CAMERA_RAW:
            from foliolens.imaging.raw import RawPicture

            return RawPicture(file)
        return {"JPEG": JpegPicture, "PNG": PngPicture}.get(kind, PillowPicture)(file, _opener(kind), page)


def open_ranged_picture(file: Ranges) -> Picture:
    """The first page of a remote file. Of JPEG 2000, only the bytes that each decode needs are fetched."""
    if not read_span(file, 0, _PDF_HEADER_REACH).startswith(codestream.SIGNATURES):
        return open_picture(read_span(file, 0, file.size))
    from foliolens.imaging.jpeg2000 import Jpeg2000Picture

    with decoding():
        return Jpeg2000Picture(file)


def as_picture(image: str | os.PathLike[str] | Samples | Image | Picture, page: int = 1) -> Picture:
    """From a path, a PIL image, or an array of (rows, columns) or (rows, columns, RGB or RGBA).

    `page` counts from 1. Page 1 of a PIL image is the frame that it stands at.
    """
    import numpy as np
    from PIL.Image import Image

    from foliolens.imaging.picture import ArrayPicture, Picture
    from foliolens.imaging.pillow import LoadedPicture, frame_of
    from foliolens.imaging.stored import check_size

    if isinstance(image, str | os.PathLike):
        try:
            return open_picture(Path(image).expanduser(), page)
        except UnreadableError as error:
            raise type(error)(f"{image}: {error}") from error
    if not 1 <= page <= getattr(image, "n_frames", 1):
        raise UsageError(f"the image has no page {page}")
    if isinstance(image, Picture):
        return image
    if isinstance(image, Image):
        with decoding():
            return LoadedPicture(image if page == 1 else frame_of(image, page - 1))
    array = np.asarray(image)
    if array.dtype.kind not in "buif" or array.ndim not in (2, 3) or array.shape[2:] > (4,) or not array.size:
        raise UsageError(
            "an image is a path, a PIL image, or a numeric array of (rows, columns) or (rows, columns, RGB); "
            f"got {array.dtype} of shape {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    return ArrayPicture(array)
