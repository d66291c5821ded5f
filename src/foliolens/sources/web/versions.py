"""What servers said of the files that a page was read from, for a later scan to check."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from foliolens.sources.refs import SERVICE_SUFFIX

Version = tuple[str, str, str]
"""A file's time of change, ETag and length, each empty where the server does not state it."""
Served = dict[str, Version]
"""By address."""

# The Library of Congress never changes a newspaper batch: a corrected one gets a new number, and address.
_NUMBERED_BATCH = re.compile(r"\bndnp\b.*_ver\d\d")
_watchers: list[Served] = []


def version_in(headers: Mapping[str, str]) -> Version:
    """Of a reply with the whole file or a range of it. Names are in lower case."""
    length = headers.get("content-range", "").partition("/")[2] or headers.get("content-length", "")
    is_files_length = length not in ("0", "*") and "content-encoding" not in headers
    return headers.get("last-modified", ""), headers.get("etag", ""), length if is_files_length else ""


def differ(first: Version, second: Version) -> bool:
    return any(one and other and one != other for one, other in zip(first, second, strict=True))


def are_comparable(first: Version, second: Version) -> bool:
    return any(one and other for one, other in zip(first, second, strict=True))


def note(address: str, headers: Mapping[str, str]) -> None:
    for served in _watchers:
        served[address] = version_in(headers)


@contextmanager
def watching(served: Served) -> Iterator[None]:
    """Adds to `served` whatever this process fetches meanwhile."""
    _watchers.append(served)
    try:
        yield
    finally:
        _watchers.pop()


def of_files(served: Served, locations: Iterable[str]) -> Served:
    """One entry for each location that was fetched and may change. An image service's is its first image."""
    kept = {}
    for base in (location.removesuffix(SERVICE_SUFFIX) for location in locations):
        fetched = (one for one in served if f"{one}/".startswith(f"{base}/"))
        address = next((one for one in fetched if not one.endswith(SERVICE_SUFFIX)), None)
        if address and not _NUMBERED_BATCH.search(address):
            kept[address] = served[address]
    return kept
