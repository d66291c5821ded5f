"""Finds the image service behind a base address, which not every server redirects to its `info.json`."""

from collections.abc import Callable
from contextlib import suppress

from foliolens.errors import UnreadableError
from foliolens.imaging.picture import Picture
from foliolens.sources.refs import SERVICE_SUFFIX
from foliolens.sources.remote.iiif.picture import ServicePicture
from foliolens.sources.remote.iiif.service import Service
from foliolens.sources.web.client import NoAnswerError, fetch_json, fetch_unknown
from foliolens.sources.web.jsonvalues import Node


def content_at(address: str) -> tuple[str, Node | bytes | None]:
    """What `fetch_unknown` finds at an address, or else the `info.json` below it; and where it was found."""
    try:
        return address, fetch_unknown(address)
    except UnreadableError as error:
        if not isinstance(error, NoAnswerError) and (found := _info_below(address)):
            return found
        raise


def file_or_service(address: str, open_file: Callable[[], Picture]) -> Picture:
    """A service's base often ends like a file's name, as `/iiif/2/leaf.jp2` does."""
    try:
        return open_file()
    except UnreadableError as error:
        if isinstance(error, NoAnswerError) or not (found := _info_below(address)):
            raise
    return ServicePicture(Service.from_info(found[0].removesuffix(SERVICE_SUFFIX), found[1]))


def _info_below(address: str) -> tuple[str, Node] | None:
    """The address and content of an image service's `info.json`; None where this is no service's base."""
    if not address.endswith(".json"):
        with suppress(UnreadableError):
            info = fetch_json(below := address.rstrip("/") + SERVICE_SUFFIX)
            return (below, info) if "width" in info and "height" in info else None
    return None
