"""An Internet Archive download, which holds each book several times: as page images, as PDF and as DjVu."""

import re
from contextlib import suppress
from dataclasses import replace

from foliolens.errors import UnreadableError
from foliolens.sources.archives import archive_kind, archive_stem
from foliolens.sources.local.files import file_pages
from foliolens.sources.local.folders import Folder
from foliolens.sources.local.names import stem_of
from foliolens.sources.local.walk import Claims
from foliolens.sources.locations import open_archive
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.packages.markup import read_xml, text_at

# What follows a book's name, best first. `_jp2` holds the cropped, upright pages that the Archive shows.
_IMAGE_SETS = ("_jp2", "_tif", "_jpg", "_images", "_orig_jp2", "_raw_jp2", "_orig_jpg", "_raw_jpg", ".cbz")
_PDFS = (".pdf", "_text.pdf", "_bw.pdf")
_VERSIONS = (*_IMAGE_SETS, *_PDFS, ".djvu", ".cbr")
_NEVER_READ = dict.fromkeys(("_flippy", ".gif", "_itemimage.jpg", ".thumbs"), Reason.THUMBNAIL)
_NEVER_READ |= dict.fromkeys(("_daisy", "_abbyy", "_scandata", "_djvu"), Reason.NO_PICTURE)
_NEVER_READ |= dict.fromkeys(("_encrypted.pdf", ".lcpdf"), Reason.REPEAT)
_VERSION = re.compile(rf"(.+?)({'|'.join(map(re.escape, (*_VERSIONS, *_NEVER_READ)))})")
_UNPACKED_PAGE = re.compile(r"(.+)_\d{4}\.jp2")
_THUMBNAIL = "__ia_thumb.jpg"
_SIGNS = (_THUMBNAIL, "_meta.xml", "_files.xml", "_jp2.zip", "_jp2.tar", "_jp2", "_tif.zip")

Records = dict[str, dict[str, str]]
"""By the `source` of each file or folder that is read."""


def claim_items(folder: Folder, claims: Claims) -> Records:
    """Claims all but the best version of each book. Empty for a folder that is no download."""
    names = [*folder.contents.files, *folder.contents.folders]
    if not any(name.endswith(_SIGNS) for name in names):
        return {}
    items = [name.removesuffix("_meta.xml") for name in names if name.endswith("_meta.xml")]
    is_download = _THUMBNAIL in names or any(folder.find(f"{item}_files.xml") for item in items)
    # One item may hold several books, under any names.
    shared = _record(folder, items[0], claims) if is_download and len(items) == 1 else {}
    records = dict.fromkeys(map(folder.source_of, folder.contents.files), shared) if shared else {}
    if is_download:
        claims |= _extras(folder)
    for book, versions in _books(names).items():
        is_proven = bool(is_download or book in items or folder.find(f"{book}_files.xml"))
        read, skipped = _choose(folder, versions, is_proven)
        claims |= {folder.source_of(name): reason for name, reason in skipped.items()}
        if read:
            records |= dict.fromkeys(map(folder.source_of, read), _record(folder, book, claims) or shared)
    return records


def _choose(
    folder: Folder, versions: dict[str, list[str]], is_proven: bool
) -> tuple[list[str], dict[str, Reason]]:
    """The names that hold a book's best version, and why each other is skipped.

    Unless the Archive's own files prove that this is a download, only a PDF is taken for a copy.
    """
    best = next((version for version in _VERSIONS if version in versions), "")
    pdf = next((version for version in _PDFS if version in versions), best)
    is_whole = best == pdf or _are_whole(folder, versions[best], versions[pdf][0])
    if not is_proven and not (is_whole and best in ("_jp2", "_tif")):
        return [], {}
    if not is_whole:  # A broken archive is left for the walk to report.
        versions[best], best = [name for name in versions[best] if not archive_kind(name)], pdf
    # With no book, a GIF is a picture in its own right.
    copies = _PDFS if not is_proven else versions.keys() - {best} if best else [".thumbs"]
    skipped = {name: _NEVER_READ.get(one, Reason.REPEAT) for one in copies for name in versions.get(one, ())}
    read = versions.get(best, [])
    # The ZIP and the TAR of one version hold the same pages.
    return read, skipped | dict.fromkeys(sorted(filter(archive_kind, read))[:-1], Reason.REPEAT)


def _books(names: list[str]) -> dict[str, dict[str, list[str]]]:
    """The files and folders of each version of each book."""
    books: dict[str, dict[str, list[str]]] = {}
    for name in names:
        if match := _VERSION.fullmatch(archive_stem(name)) or _VERSION.fullmatch(name):
            books.setdefault(match[1], {}).setdefault(match[2], []).append(name)
        elif match := _UNPACKED_PAGE.fullmatch(name):
            books.setdefault(match[1], {}).setdefault("_jp2", []).append(name)
    return books


def _are_whole(folder: Folder, images: list[str], pdf: str) -> bool:
    """False for page images whose download or unpacking broke off."""
    count = 0
    for name in images:
        with suppress(UnreadableError):
            if archive_kind(name):
                return bool(open_archive(archive_kind(name), folder.location_of(name)))
            count += len(below.contents.files) if (below := folder.find_folder(name)) else 1
    return not folder.find(pdf) or count >= len(file_pages(folder.file(pdf)))


def _extras(folder: Folder) -> Claims:
    """What the Archive adds to any item. Each photograph gets a `NAME_thumb.jpg`."""
    names = [_THUMBNAIL, *(f"{stem_of(name)}_thumb.jpg" for name in folder.contents.files)]
    extras = dict.fromkeys(names, Reason.THUMBNAIL) | {"scandata.zip": Reason.NO_PICTURE}
    return {
        folder.source_of(found): reason for name, reason in extras.items() if (found := folder.find(name))
    }


def described(page: Listed, records: Records) -> Listed:
    """With its book's title, date and link."""
    if isinstance(page, Note):
        return page
    ends = (found.start() for found in re.finditer(r"[/\\]|$", page.source))
    record = next(filter(None, (records.get(page.source[:end]) for end in ends)), None)
    return replace(page, record=record | page.record) if record else page


def _record(folder: Folder, book: str, claims: Claims) -> dict[str, str]:
    with suppress(UnreadableError):
        if found := folder.find(f"{book}_meta.xml"):
            meta = read_xml(folder.location_of(found))
            claims[folder.source_of(found)] = None
            identifier = text_at(meta, "identifier")
            record = {"title": text_at(meta, "title"), "date": text_at(meta, "date") or text_at(meta, "year")}
            record["link"] = identifier and f"https://archive.org/details/{identifier}"
            return {key: value for key, value in record.items() if value}
    return {}
