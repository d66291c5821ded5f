"""The stated limits on sources. Each stands well above what real collections hold."""

from foliolens.errors import LimitError

MEGABYTE = 1_000_000

# A 186 MP scan in uncompressed 48-bit colour is 1.1 GB.
MAX_FILE_BYTES = 2_000 * MEGABYTE
# A dense newspaper page's ALTO is 2 to 5 MB; with a box for each letter, ten times that.
MAX_XML_BYTES = 64 * MEGABYTE
# A IIIF manifest takes 2 to 5 kB a canvas.
MAX_JSON_BYTES = 64 * MEGABYTE
# Parsed, each takes some 200 bytes, so bytes alone would let a made-up file fill the memory.
MAX_DOCUMENT_PARTS = 3_000_000
MAX_PAGES_PER_FILE = 100_000
MAX_FOLDER_DEPTH = 100
# The Internet Archive delivers a ZIP of pages inside the ZIP of an item.
MAX_ARCHIVE_DEPTH = 2
MAX_ARCHIVE_BYTES = 10_000_000 * MEGABYTE
MAX_ARCHIVE_MEMBERS = 1_000_000
# A blank, uncompressed scan packs as well as a ZIP bomb does, so the ratio counts for large members only.
MAX_PACKING_RATIO = 200
PACKING_RATIO_FROM_BYTES = 250 * MEGABYTE


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(f"the file is larger than the limit of {limit // MEGABYTE:,} MB")


def check_parts(document: bytes, marks: bytes) -> None:
    """`marks` are the characters that begin a part, such as a tag or an attribute."""
    if len(document) > MAX_DOCUMENT_PARTS and sum(map(document.count, marks)) > MAX_DOCUMENT_PARTS:
        raise LimitError(f"the document has more than the limit of {MAX_DOCUMENT_PARTS:,} parts")
