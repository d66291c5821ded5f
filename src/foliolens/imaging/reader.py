"""Opens any supported image or PDF, by what the file holds rather than by its name."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from foliolens.errors import UnreadableError, UsageError
from foliolens.imaging.picture import ArrayPicture, Picture, Samples
from foliolens.imaging.stored import File, check_size, decoding, stream_of

if TYPE_CHECKING:
    from PIL.Image import Image

    from foliolens.imaging.pillow import Opener

JPEG_2000_SUFFIXES = (".jp2", ".j2k", ".j2c", ".jpf", ".jpx")
IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".ptif", ".btf"}
    | {*JPEG_2000_SUFFIXES, ".heic", ".heif", ".hif", ".avif", ".pdf", ".pbm", ".pgm", ".ppm", ".pnm"}
)
_SIGNATURES: dict[str, tuple[int, tuple[bytes, ...]]] = {
    "JPEG": (0, (b"\xff\xd8\xff",)),
    "PNG": (0, (b"\x89PNG",)),
    "TIFF": (0, (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")),
    "JPEG 2000": (0, (b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51")),
    "WebP": (8, (b"WEBP",)),
    "BMP": (0, (b"BM",)),
    "GIF": (0, (b"GIF8",)),
    "HEIC": (4, (b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1")),
    "AVIF": (4, (b"ftypavif",)),
    "PNM": (0, (b"P4", b"P5", b"P6")),
}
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
    if isinstance(file, Path) and file.exists() and not file.is_file():
        raise UnreadableError("it is not a file")
    with stream_of(file) as stream:
        head = stream.read(_PDF_HEADER_REACH)
    for name, (offset, signatures) in _SIGNATURES.items():
        if head.startswith(signatures, offset):
            return name
    if b"%PDF-" in head:
        return "PDF"
    if not head:
        raise UnreadableError("the file is empty")
    if head.lstrip().startswith(b"<"):
        raise UnreadableError("the file holds a web page or XML, not an image")
    raise UnreadableError(f"not an image in a format that foliolens reads ({', '.join(_SIGNATURES)}, PDF)")


def _opener(kind: str) -> Opener:
    if kind == "HEIC":
        from pi_heif import HeifImageFile

        opener: Opener = HeifImageFile
    else:
        plugin = _PILLOW_PLUGINS[kind]
        opener = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
    return opener


def count_pages(file: File) -> int:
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
    """Reads the header only. Raises `UnreadableError` with the cause, here or when pixels are asked for."""
    from foliolens.imaging.pillow import JpegPicture, PillowPicture, PngPicture

    with decoding():
        kind = format_of(file)
        if kind == "TIFF":
            from foliolens.imaging.tiff import TiffPicture

            return TiffPicture(file, page)
        if kind == "PDF":
            from foliolens.imaging.pdf import open_pdf_page

            return open_pdf_page(file, page)
        if page != 1 and not 1 <= page <= count_pages(file):
            raise UnreadableError(f"the file has no page {page}")
        if kind == "JPEG 2000":
            from foliolens.imaging.jpeg2000 import Jpeg2000Picture

            return Jpeg2000Picture(file)
        return {"JPEG": JpegPicture, "PNG": PngPicture}.get(kind, PillowPicture)(file, _opener(kind), page)


def as_picture(image: str | os.PathLike[str] | Samples | Image | Picture) -> Picture:
    """From a path, a PIL image, or an array of (rows, columns) or (rows, columns, RGB or RGBA)."""
    from PIL.Image import Image

    from foliolens.imaging.pillow import LoadedPicture

    if isinstance(image, Picture):
        return image
    if isinstance(image, str | os.PathLike):
        return open_picture(Path(image))
    if isinstance(image, Image):
        with decoding():
            return LoadedPicture(image)
    array = np.asarray(image)
    if array.dtype.kind not in "buif" or array.ndim not in (2, 3) or array.shape[2:] > (4,) or not array.size:
        raise UsageError(
            "an image is a path, a PIL image, or a numeric array of (rows, columns) or (rows, columns, RGB); "
            f"got {array.dtype} of shape {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    return ArrayPicture(array)
