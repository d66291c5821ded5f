"""Recognises the image that a decision was made on, after it has been copied, touched or moved."""

import hashlib
from functools import lru_cache
from pathlib import Path

from foliolens.sources.refs import PageRef

DIGEST_PIECES = 256
PIECE_BYTES = 64 * 1024
"""A file of up to 16 MB is read whole, and a larger one in pieces, so that a decision never waits long."""


def image_digest(ref: PageRef) -> str:
    """Of the page's local files. Empty where they are remote, out of reach, or only a cube's header."""
    files = tuple(dict.fromkeys(band.location for band in ref.bands)) or (ref.location,)
    try:
        return "" if ref.location.lower().endswith(".hdr") else _digest(files, ref.fingerprint)
    except OSError:
        return ""


@lru_cache(maxsize=256)
def _digest(files: tuple[str, ...], fingerprint: str) -> str:
    digest = hashlib.sha256()
    pieces = max(DIGEST_PIECES // len(files), 1)
    for path in map(Path, files):
        size = path.stat().st_size
        digest.update(str(size).encode())
        with path.open("rb") as file:
            for start in range(0, size, max(PIECE_BYTES, -(-size // pieces))):
                file.seek(start)
                digest.update(file.read(PIECE_BYTES))
    return digest.hexdigest()[:32]
