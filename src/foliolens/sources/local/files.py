"""What kind of file a name stands for, and the pages in a file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from foliolens.errors import LimitError, UnreadableError
from foliolens.imaging.reader import IMAGE_SUFFIXES, RAW_SUFFIXES, count_pages, format_of
from foliolens.sources import locations
from foliolens.sources.archives import archive_kind
from foliolens.sources.limits import MAX_PAGES_PER_FILE
from foliolens.sources.local.folders import Folder
from foliolens.sources.local.names import stem_of, suffix_of
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.refs import PageRef

PAGED_SUFFIXES = frozenset({".tif", ".tiff", ".ptif", ".btf", ".pdf", ".heic", ".heif", ".hif"})
ONE_PAGE_SUFFIXES = IMAGE_SUFFIXES - PAGED_SUFFIXES
PICTURE_SUFFIXES = IMAGE_SUFFIXES - {".pdf"}
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
CAMERA_SUFFIXES = RAW_SUFFIXES | {".ari", ".bay", ".dcs", ".eip", ".gpr", ".k25", ".mdc", ".ori", ".ptx"}
# Files that may hold pages, which a survey must report as failures and not merely count.
_OTHER_PICTURES = {".dcm", ".djv", ".djvu", ".ecw", ".exr", ".fits", ".jb2", ".jpm", ".jxl", ".jxr", ".pcd"}
_OTHER_PICTURES |= {".pct", ".pcx", ".pict", ".psb", ".psd", ".ptm", ".rti", ".sid", ".tga", ".wdp", ".xcf"}
_OTHER_ARCHIVES = frozenset(
    {".7z", ".rar", ".cbr", ".zipx", ".sit", ".sitx", ".iso", ".dmg", ".zst", ".cb7", ".z01"}
)
UNREAD_SUFFIXES = (CAMERA_SUFFIXES | _OTHER_PICTURES | _OTHER_ARCHIVES) - IMAGE_SUFFIXES
_ORIGINALS = CAMERA_SUFFIXES | (_OTHER_PICTURES - {".djvu", ".djv"})
_EXPORTS = PICTURE_SUFFIXES - _ORIGINALS
_SIGNATURE_BYTES = 32
_USUAL_SUFFIX = re.compile(r"\.[a-z][a-z0-9_]+")
_UNFINISHED = "its download is not finished"
# By what follows the name of a picture or an archive.
_WRAPPED = dict.fromkeys((".part", ".partial", ".crdownload", ".download", ".filepart"), _UNFINISHED)
_WRAPPED |= dict.fromkeys((".gz", ".bz2", ".xz", ".001"), "unpack it first")


def name_of(location: str) -> str:
    """The file's own name, wherever it is kept."""
    packed = locations.split_member(location)
    return Path(packed[1].replace("\\", "/") if packed else location).name


def is_page_file(name: str) -> bool:
    return suffix_of(name) in IMAGE_SUFFIXES or bool(archive_kind(name))


def file_pages(file: PageRef, content: bytes | None = None) -> list[PageRef]:
    """A reference for each page, or one with an `error`. The file is opened only if it may have several."""
    suffix = suffix_of(file.location.partition("::")[0])
    if file.error or (content is None and suffix in ONE_PAGE_SUFFIXES):
        return [file]
    if suffix in UNREAD_SUFFIXES:
        return [_unread(file, suffix)]
    try:
        count = _count_pages(file.location) if content is None else count_pages(content)
        if count > MAX_PAGES_PER_FILE:
            raise LimitError(f"the file has {count:,} pages; the limit is {MAX_PAGES_PER_FILE:,}")
    except UnreadableError as error:
        return [replace(file, error=str(error))]
    return [file, *(replace(file, page=page) for page in range(2, count + 1))]


def _count_pages(location: str) -> int:
    if not locations.scheme_of(location):
        return count_pages(Path(location))
    with locations.open_file(location) as file:
        return count_pages(file)


def _unread(file: PageRef, suffix: str) -> PageRef:
    advice = "unpack it first" if suffix in _OTHER_ARCHIVES else "save the picture as TIFF or JPEG"
    return replace(file, error=f"{suffix} files are not read; {advice}")


def no_page(file: PageRef) -> Listed:
    """For a file that is not read: a failure if it may hold pages, and otherwise a note."""
    suffix = suffix_of(file.source)
    if suffix in UNREAD_SUFFIXES:
        return _unread(file, suffix)
    inner = stem_of(file.source)
    if suffix in _WRAPPED and (is_page_file(inner) or suffix_of(inner) in UNREAD_SUFFIXES):
        return replace(file, error=f"this {suffix_of(inner)} file cannot be read yet: {_WRAPPED[suffix]}")
    return Note(file.source, Reason.TABLE if suffix in TABLE_SUFFIXES else Reason.NO_PICTURE)


class PagesOnce:
    """A one-page PDF that follows a JP2 of its name is that page again, at half the size."""

    def __init__(self) -> None:
        self._last_jp2 = ""

    def pages(self, file: PageRef) -> Sequence[Listed]:
        stem, suffix = file.source[:-4], file.source[-4:].lower()
        if suffix == ".jp2":
            self._last_jp2 = stem
        pages = file_pages(file)
        is_repeat = suffix == ".pdf" and stem == self._last_jp2 and len(pages) == 1
        return [Note(file.source, Reason.REPEAT)] if is_repeat else pages


def loose_pages(folder: Folder, names: Sequence[str]) -> Iterator[Listed]:
    """The pages of files that belong to no package, each with the ALTO beside it; and notes on the rest."""
    suffixes = {name: suffix_of(name) for name in names}
    pictures = [
        name for name in names if suffixes[name] in IMAGE_SUFFIXES or _is_unnamed_picture(folder, name)
    ]
    texts = set(map(folder.alto_beside, pictures)) if folder.xml_files else set()
    originals = _originals_of_others(suffixes)
    once, is_picture = PagesOnce(), set(pictures).__contains__
    for name in names:
        if name in originals:
            yield Note(folder.source_of(name), Reason.REPEAT)
        elif is_picture(name):
            yield from once.pages(folder.scan(name))
        elif name not in texts:
            yield no_page(PageRef(folder.source_of(name), folder.location_of(name)))


def _originals_of_others(suffixes: dict[str, str]) -> set[str]:
    """Cameras save a raw file beside each JPEG, and editors their own format beside what they export."""
    originals = {name for name, suffix in suffixes.items() if suffix in _ORIGINALS}
    stems = {stem_of(name) for name in suffixes if suffixes[name] in _EXPORTS} if originals else set()
    return {name for name in originals if stem_of(name) in stems}


def lacks_a_suffix(name: str) -> bool:
    """Old Macs and microfilm scanners save pictures as `MS 12 f.3r` or `reel.0002`."""
    return not _USUAL_SUFFIX.fullmatch(suffix_of(name))


def _is_unnamed_picture(folder: Folder, name: str) -> bool:
    if lacks_a_suffix(name) and not name.endswith("~"):  # Not an editor's backup.
        with suppress(UnreadableError):
            return bool(format_of(locations.read_start(folder.location_of(name), _SIGNATURE_BYTES)))
    return False
