"""An Internet Archive download, which holds each book several times: as page images, as PDF and as DjVu."""

import re
from contextlib import suppress
from dataclasses import replace

from foliolens.errors import UnreadableError
from foliolens.sources.archives import archive_stem
from foliolens.sources.local.folders import Folder
from foliolens.sources.local.walk import Claims
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.packages.markup import read_xml, text_at

# What follows a book's name, best first. `_jp2` holds the cropped, upright pages that the Archive shows.
_IMAGE_SETS = ("_jp2", "_tif", "_jpg", "_images", "_orig_jp2", "_raw_jp2", "_orig_jpg", "_raw_jpg")
_VERSIONS = (*_IMAGE_SETS, ".pdf", "_text.pdf", "_bw.pdf", ".djvu")
_NEVER_READ = {"_flippy": Reason.THUMBNAIL, ".gif": Reason.THUMBNAIL, "_itemimage.jpg": Reason.THUMBNAIL}
_NEVER_READ |= dict.fromkeys(("_daisy", "_abbyy", "_scandata", "_djvu"), Reason.NO_PICTURE)
_NEVER_READ |= dict.fromkeys(("_encrypted.pdf", ".lcpdf"), Reason.REPEAT)
_VERSION = re.compile(rf"(.+?)({'|'.join(map(re.escape, (*_VERSIONS, *_NEVER_READ)))})")
_THUMBNAIL = "__ia_thumb.jpg"
_SIGNS = (_THUMBNAIL, "_meta.xml", "_files.xml", "_jp2.zip", "_jp2.tar", "_jp2")

Records = dict[str, dict[str, str]]
"""By the `source` of each file or folder that is read."""


def claim_items(folder: Folder, claims: Claims) -> Records:
    """Claims all but the best version of each book. Empty for a folder that is no download."""
    names = [*folder.contents.files, *folder.contents.folders]
    if not any(name.endswith(_SIGNS) for name in names):
        return {}
    books: dict[str, dict[str, list[str]]] = {}
    for name in names:
        if match := _VERSION.fullmatch(archive_stem(name)):
            books.setdefault(match[1], {}).setdefault(match[2], []).append(name)
    records: Records = {}
    for book, versions in books.items():
        is_item = _THUMBNAIL in names or folder.find(f"{book}_meta.xml") or folder.find(f"{book}_files.xml")
        best = next((version for version in _VERSIONS if version in versions), None)
        if best is None or not (is_item or best == "_jp2"):
            continue
        # Without the Archive's own files as proof, only the PDF is taken for a copy of `NAME_jp2`.
        for version in (
            versions.keys() - {best} if is_item else versions.keys() & {".pdf", "_bw.pdf", "_text.pdf"}
        ):
            reason = _NEVER_READ.get(version, Reason.REPEAT)
            claims.update(dict.fromkeys(map(folder.source_of, versions[version]), reason))
        # The ZIP and the TAR of one version hold the same pages. Files unpacked from either are found later.
        packed = sorted((name for name in versions[best] if archive_stem(name) != name), reverse=True)
        claims.update(dict.fromkeys(map(folder.source_of, packed[1:]), Reason.REPEAT))
        records |= dict.fromkeys(map(folder.source_of, versions[best]), _record(folder, book, claims))
    if records and _THUMBNAIL in names:
        claims[folder.source_of(_THUMBNAIL)] = Reason.THUMBNAIL
    return records


def described(page: Listed, records: Records) -> Listed:
    """With its book's title, date and link."""
    if isinstance(page, Note):
        return page
    for source, record in records.items():
        if page.source.startswith(source) and page.source[len(source) : len(source) + 1] in ("", "/", "\\"):
            return replace(page, record=record | page.record)
    return page


def _record(folder: Folder, book: str, claims: Claims) -> dict[str, str]:
    with suppress(UnreadableError):
        if found := folder.find(f"{book}_meta.xml"):
            meta = read_xml(folder.location_of(found[1]))
            claims[folder.source_of(found[1])] = None
            identifier = text_at(meta, "identifier")
            record = {"title": text_at(meta, "title"), "date": text_at(meta, "date") or text_at(meta, "year")}
            record["link"] = identifier and f"https://archive.org/details/{identifier}"
            return {key: value for key, value in record.items() if value}
    return {}
