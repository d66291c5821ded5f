"""Knows a page by its content, wherever its files lie.

A page's *stamp* costs one `stat` for each file, and changes whenever a file may have. Only then is its
*content* worked out again, which takes reading.
"""

import os
import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_128, xxh3_128_hexdigest

from foliolens.errors import UnreadableError
from foliolens.imaging.codestream import read_codestream, tile_parts
from foliolens.imaging.files import FileRanges, Span
from foliolens.imaging.reader import IMAGE_SUFFIXES, JPEG_2000_SUFFIXES
from foliolens.jsonlines import to_json
from foliolens.runs.addresses import disk_path, is_stored
from foliolens.sources import locations
from foliolens.sources.captures import cube_files
from foliolens.sources.refs import PageRef

_BLOCK_BYTES = 1 << 20
_ANY_SIZE = 1 << 62  # Cubes are read in windows, so they may be larger than the limit on other files.
_CHECKSUM_ETAG = re.compile(r'\d+:"?[0-9a-f]{32}(-\d+)?"?')

SAMPLED_FROM_BYTES = 1 << 20
"""A smaller JPEG 2000 file is read whole, like any other format."""
_TILE_SHARE = 1 / 64
"""An NDNP tile begins with the lengths of all its packets, then its coarsest picture; this covers both."""
_HEADER_BYTES, _TILE_HEADER_BYTES, _END_BYTES = 8192, 12, 128


class Content(NamedTuple):
    digest: str
    """Of the image: equal for copies of one page, and for no others."""
    inputs: str
    """Of whatever else the result depends on: the ALTO text, and which file is which band."""
    is_read: bool = True
    """False where the files could not be read, so that `digest` is only of their address."""
    is_outdated: bool | None = False
    """Whether a server says that one of the files has changed since it was read; None if it will not say."""


def digest_of(*values: object) -> str:
    """32 hexadecimal digits, for values that JSON can hold."""
    return xxh3_128_hexdigest(to_json(values))


def files_of(ref: PageRef) -> list[str]:
    """The locations of the page's pixels: one file, each band's, or a cube's header and data."""
    if ref.bands:
        return [band.location for band in ref.bands]
    if os.path.splitext(ref.location)[1].lower() in IMAGE_SUFFIXES or locations.scheme_of(ref.location):  # noqa: PTH122
        return [ref.location]
    header = cube_files.header_of(Path(ref.location))
    data = header and cube_files.data_of(header)
    return [str(header), str(data)] if data else [ref.location]


def stamp_of(ref: PageRef) -> str:
    """Begins with the size in bytes of the file at `ref.location`, where that is on disk, and a colon."""
    stamps = {file: _file_stamp(file) for file in (ref.location, *files_of(ref), ref.alto) if file}
    # A file on disk keeps its stamp when its folder moves. Any other is known by its name too.
    files = [(file if locations.scheme_of(file) else "", stamp) for file, stamp in stamps.items()]
    listed = (
        "" if all(stamps.values()) else (ref.fingerprint, ref.alto_fingerprint, ref.canvas and ref.canvas.id)
    )
    size = stamps.get(ref.location, "").partition(":")[0]
    return f"{size}:{digest_of(files, listed, [band.band for band in ref.bands], ref.alto_page)[:16]}"


def _file_stamp(location: str) -> str:
    """Empty unless the file, or its archive, is on disk."""
    if path := disk_path(location):
        with suppress(OSError, ValueError):
            status = os.stat(path)  # noqa: PTH116 (a Path for each page is slow)
            # Tools that replace a file can keep its size and its time of writing, but not the last two.
            return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"
    return ""


def contents_of(refs: Sequence[PageRef]) -> list[Content]:
    return [content_of(ref) for ref in refs]


def content_of(ref: PageRef) -> Content:
    """Never raises: whoever opens the page will report why it cannot be read."""
    inputs = inputs_digest(ref)
    with suppress(UnreadableError, OSError):
        if not ref.error or ref.fingerprint:
            return Content(image_digest(ref), inputs, is_outdated=_is_outdated(ref))
    return Content(digest_of(ref.location, ref.page, ref.fingerprint), inputs, is_read=False)


def _is_outdated(ref: PageRef) -> bool | None:
    if not ref.served:
        return False
    from foliolens.sources.web.client import has_changed

    return has_changed(ref.served)


def inputs_digest(ref: PageRef) -> str:
    try:
        alto = ref.alto and file_digest(ref.alto, ref.alto_fingerprint)
        bands = [(band.band, file_digest(band.location), band.page) for band in ref.bands]
    except UnreadableError:
        return "unreadable"
    return digest_of(alto, ref.alto_page, bands)[:16]


def image_digest(ref: PageRef, whole: bool = False) -> str:
    """`whole` reads even the files that are otherwise sampled. Raises UnreadableError."""
    if ref.canvas:
        return digest_of(files_of(ref), ref.canvas.id or ref.canvas.manifest, ref.canvas.region, ref.part)
    if ref.bands:
        first, *others = (f"{file_digest(band.location, whole=whole)}-{band.page}" for band in ref.bands)
        return digest_of(first, sorted(others))  # Boxes are in the first band's pixels.
    if locations.scheme_of(ref.location) and ref.location.partition("::")[0].lower().endswith(".hdr"):
        raise UnreadableError("a cube's header does not tell it from others")
    digests = [file_digest(file, ref.fingerprint, whole) for file in files_of(ref)]
    digest = digests[0] if len(digests) == 1 else digest_of(digests)
    return digest if ref.page == 1 else f"{digest}-p{ref.page}"


def shows(ref: PageRef, digest: str) -> bool:
    """Whether the files hold that image now. Raises UnreadableError."""
    return image_digest(ref) == digest or (is_sampled(ref) and image_digest(ref, whole=True) == digest)


def is_sampled(ref: PageRef) -> bool:
    """Whether the digest may leave out some of the page's bytes."""
    return any(map(_is_jpeg_2000, files_of(ref)))


def may_hide_a_change(before: PageRef, now: PageRef, stamp: str) -> bool:
    """Whether a file that is known by samples has been written to. `stamp` is that of `now`."""
    is_large = int(stamp.partition(":")[0] or 0) >= SAMPLED_FROM_BYTES
    return is_large and is_sampled(now) and before.fingerprint != now.fingerprint


def _is_jpeg_2000(location: str) -> bool:
    name = location.partition("::")[0] if locations.scheme_of(location) else location
    return name.lower().endswith(JPEG_2000_SUFFIXES)


def file_digest(location: str, fingerprint: str = "", whole: bool = False) -> str:
    """On the web a file is known by its address, and in an object store by the store's own checksum.

    `fingerprint` is what a listing has just said of the file, which saves asking the store.
    """
    if locations.is_web(location):
        return digest_of(location)
    if is_stored(location):
        if not _CHECKSUM_ETAG.fullmatch(fingerprint):
            fingerprint = _stored_fingerprint(location)
        if _CHECKSUM_ETAG.fullmatch(fingerprint):
            return digest_of(fingerprint.replace('"', ""))
    return _read_digest(location, _file_stamp(location) or fingerprint, whole)


def _stored_fingerprint(location: str) -> str:
    from foliolens.sources.local.folders import stored_file

    with locations.explained(location):
        return stored_file(location, location, locations.object_store(location).info(location)).fingerprint


@lru_cache(maxsize=4096)
def _read_digest(location: str, stamp: str, whole: bool) -> str:
    """Remembered, so that a file of many pages, or a band, is read once."""
    digest = xxh3_128()
    with locations.open_file(location, _ANY_SIZE) as file, locations.explained(location):
        if not whole and _is_jpeg_2000(location):
            # Unbuffered on disk. In an archive, each step back would start the unpacking again.
            ranges = FileRanges(getattr(file, "raw", None) or file.read())
            with suppress(UnreadableError, struct.error, LookupError):  # A damaged file is read whole.
                if ranges.size >= SAMPLED_FROM_BYTES:
                    return xxh3_128_hexdigest(b"%d" % ranges.size + b"".join(ranges.read(_samples(ranges))))
            file.seek(0)
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()


def _samples(file: FileRanges) -> list[Span]:
    """Of a JPEG 2000 file: its headers, and the start and the end of every tile. About 2% of its bytes.

    Evenly spaced samples could miss a change to one tile. These do not: a tile is compressed, so other
    pixels give it another length, another coarse picture and other last bytes.
    """
    codestream = read_codestream(file)
    spans = [(0, min(codestream.start, _HEADER_BYTES)), (file.size - _END_BYTES, file.size)]
    for part in tile_parts(file, codestream, 0):
        head = min(part.start + max(int((part.stop - part.start) * _TILE_SHARE), _END_BYTES), part.stop)
        spans += [(part.start - _TILE_HEADER_BYTES, head), (max(part.stop - _END_BYTES, head), part.stop)]
    return spans
