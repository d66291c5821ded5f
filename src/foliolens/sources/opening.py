"""From a page reference to its pixels and its text. This runs in workers, so network code loads on demand."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from foliolens.errors import UnreadableError
from foliolens.findings import Box, TextLine
from foliolens.imaging.picture import Picture
from foliolens.imaging.reader import JPEG_2000_SUFFIXES, format_of, open_picture, open_ranged_picture
from foliolens.sources.locations import is_web, open_ranges, read_bytes, scheme_of, split_member
from foliolens.sources.refs import SERVICE_SUFFIX, PageRef


def open_page(ref: PageRef) -> Picture:
    """A location that ends in `/info.json` is a IIIF image service, as is `ref.service`."""
    if ref.error:
        raise UnreadableError(ref.error)
    if ref.part:
        from foliolens.sources.remote.iiif.parts import part_of

        return part_of(open_page(replace(ref, part=None)), ref.part)
    if ref.service or (is_web(ref.location) and ref.location.endswith(SERVICE_SUFFIX)):
        from foliolens.sources.remote.iiif.picture import open_service

        return open_service(ref.service or ref.location.removesuffix(SERVICE_SUFFIX))
    if is_web(ref.location) and not ref.canvas:
        from foliolens.sources.remote.iiif.discovery import file_or_service

        return file_or_service(ref.location, lambda: _open_file(ref))
    return _open_file(ref)


def _open_file(ref: PageRef) -> Picture:
    if scheme_of(ref.location) and _suffix(ref) in JPEG_2000_SUFFIXES:
        return open_ranged_picture(open_ranges(ref.location))
    return open_picture(_file(ref), _page_in_file(ref))


def open_photograph(ref: PageRef) -> Picture:
    """A page, or spectral bands made into a colour composite."""
    if not ref.bands:
        return open_page(ref)
    from foliolens.imaging.composite import colour_composite
    from foliolens.sources.captures import open_capture

    return colour_composite(open_capture(ref))


def read_lines(ref: PageRef, width: int, height: int, under: Sequence[Box] | None = None) -> list[TextLine]:
    """The page's ALTO lines, or else a PDF's text layer, on a page of this size; empty if it has neither.

    With `under`, only the lines that touch these boxes, which is several times faster.
    Raises UnreadableError where the text is there but cannot be used; the page's findings stand without it.
    """
    if ref.alto:
        from foliolens.sources.packages.alto import read_alto_lines

        try:
            return read_alto_lines(ref.alto, ref.alto_page or _page_in_file(ref), width, height, under)
        except UnreadableError as error:
            raise type(error)(f"the ALTO text cannot be used: {error}") from error
    if _suffix(ref) != ".pdf" or format_of(file := _file(ref)) != "PDF":
        return []
    from foliolens.imaging.pdf.text import read_pdf_lines

    lines = read_pdf_lines(file, _page_in_file(ref), width, height)
    return [line for line in lines if under is None or any(line.box.intersection(box).area for box in under)]


def _suffix(ref: PageRef) -> str:
    member = split_member(ref.location)
    name = member[1] if member else urlsplit(ref.location).path if is_web(ref.location) else ref.location
    return Path(name).suffix.lower()


def _file(ref: PageRef) -> Path | bytes:
    if not scheme_of(ref.location):
        return Path(ref.location)
    if _page_in_file(ref) > 1 or _suffix(ref) == ".pdf":
        return _book(ref.location, ref.fingerprint)
    return read_bytes(ref.location)


@lru_cache(maxsize=1)
def _book(location: str, fingerprint: str) -> bytes:
    """A file of many pages is fetched once by each worker, not once for each page."""
    return read_bytes(location)


def _page_in_file(ref: PageRef) -> int:
    """A canvas's `page` is its place in the manifest; its image and text are files of their own."""
    return 1 if ref.canvas else ref.page
