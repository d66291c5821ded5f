"""The files that a METS file lists: where each lies, and what it is for."""

import re
from functools import lru_cache
from typing import NamedTuple

from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.local.names import path_parts, stem_of, suffix_of
from foliolens.sources.locations import is_web
from foliolens.sources.notes import Reason
from foliolens.sources.packages.markup import Element

XLINK = "{http://www.w3.org/1999/xlink}"
THUMBNAIL = re.compile(r"thumb|preview|teaser")
_TARGET = re.compile(r"colou?rprofile|target")
_ABSOLUTE = re.compile(r"(?!file:/*\.)([a-z]+:)?[/\\]", re.IGNORECASE)
_FILE_SCHEME = re.compile(r"file:/*", re.IGNORECASE)
# By a file's USE, lowest first. NDNP's `service` JP2 has the master's pixels, and decodes faster.
_RANKS = {"service": 0} | dict.fromkeys(("master", "preserv", "original", "max"), 1)
_RANKS |= dict.fromkeys(("view", "min", "access", "bin", "crop", "deskew", "seg"), 3)
_OTHER_RANK = 2
_PDF_RANK = 4  # A page's PDF mostly holds a smaller image.


class Role(NamedTuple):
    """The same for all files of one version of the pages."""

    use: str
    """The USE of the file and of its groups, in lower case."""
    suffix: str
    rank: int | None = None
    """For a picture that could be the page; the lowest is the best."""
    no_page: Reason | None = None
    """For any other picture."""
    may_be_alto: bool = False


class ListedFile(NamedTuple):
    address: str
    """As the METS spells it."""
    folders: tuple[str, ...]
    name: str
    stem: str
    role: Role

    @property
    def is_absolute(self) -> bool:
        return bool(_ABSOLUTE.match(self.address))


def listed_files(parent: Element, use: str = "") -> dict[str | None, ListedFile]:
    """All below a `fileSec`, by their IDs."""
    files = {}
    for child in parent.iterchildren("{*}fileGrp", "{*}file"):
        uses = f"{use} {child.get('USE', '')}"
        if child.tag.endswith("fileGrp"):
            files.update(listed_files(child, uses))
        elif address := _address(child):
            scheme = _FILE_SCHEME.match(address)
            *folders, name = path_parts(address[scheme.end() if scheme else 0 :].partition("?")[0])
            role = _role(uses, suffix_of(name), child.get("MIMETYPE", ""))
            files[child.get("ID")] = ListedFile(address, tuple(folders), name, stem_of(name), role)
    return files


def _address(file: Element) -> str:
    """A local one, where there is a choice."""
    best = ""
    for place in file.iterchildren("{*}FLocat"):
        if not best or is_web(best):
            best = (place.get(f"{XLINK}href") or place.get("href", "")).strip() or best
    return best


@lru_cache(maxsize=256)
def _role(use: str, suffix: str, media_type: str) -> Role:
    use, media_type = use.lower(), media_type.lower()
    if suffix not in IMAGE_SUFFIXES and not media_type.startswith("image/"):
        is_xml = "xml" in media_type or suffix == ".xml"
        return Role(use, suffix, may_be_alto=is_xml and not re.search("page|tei|html", media_type))
    if THUMBNAIL.search(use) or _TARGET.search(use):
        return Role(use, suffix, no_page=Reason.THUMBNAIL if THUMBNAIL.search(use) else Reason.TARGET)
    rank = min((rank for word, rank in _RANKS.items() if word in use), default=_OTHER_RANK)
    return Role(use, suffix, rank + _PDF_RANK * (suffix == ".pdf"))
