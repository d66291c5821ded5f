"""From a page reference to its pixels and its text. This runs in workers, so network code loads on demand."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from foliolens.errors import UnreadableError
from foliolens.findings import Box, TextLine
from foliolens.imaging.picture import Picture
from foliolens.imaging.reader import open_picture
from foliolens.sources.locations import is_web, read_bytes, scheme_of
from foliolens.sources.refs import SERVICE_SUFFIX, PageRef


def open_page(ref: PageRef) -> Picture:
    """A location that ends in `/info.json` is a IIIF image service, as is `ref.service`."""
    if ref.error:
        raise UnreadableError(ref.error)
    if ref.service or (is_web(ref.location) and ref.location.endswith(SERVICE_SUFFIX)):
        from foliolens.sources.remote.iiif.picture import open_service

        return open_service(ref.service or ref.location.removesuffix(SERVICE_SUFFIX))
    page = _page_in_file(ref)
    if not scheme_of(ref.location):
        return open_picture(Path(ref.location), page)
    return open_picture(read_bytes(ref.location) if page == 1 else _book(ref.location, ref.fingerprint), page)


def open_photograph(ref: PageRef) -> Picture:
    """A page, or spectral bands made into a colour composite."""
    if not ref.bands:
        return open_page(ref)
    from foliolens.imaging.composite import colour_composite
    from foliolens.sources.captures import open_capture

    return colour_composite(open_capture(ref))


def read_lines(ref: PageRef, width: int, height: int, under: Sequence[Box] | None = None) -> list[TextLine]:
    """The page's existing text, in pixels of a page of this size; empty if it has none.

    With `under`, only the lines that touch these boxes, which is several times faster.
    Raises UnreadableError where the text is there but cannot be used; the page's findings stand without it.
    """
    if not ref.alto:
        return []
    from foliolens.sources.packages.alto import read_alto_lines

    try:
        return read_alto_lines(ref.alto, _page_in_file(ref), width, height, under)
    except UnreadableError as error:
        raise type(error)(f"the ALTO text cannot be used: {error}") from error


@lru_cache(maxsize=1)
def _book(location: str, fingerprint: str) -> bytes:
    """A file of many pages is fetched once by each worker, not once for each page."""
    return read_bytes(location)


def _page_in_file(ref: PageRef) -> int:
    """A canvas's `page` is its place in the manifest; its image and text are files of their own."""
    return 1 if ref.canvas else ref.page
