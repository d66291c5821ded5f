"""NDNP batches: Chronicling America as it lies on disk. The pages are those that each issue's METS lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from foliolens.sources.dates import DateRange
from foliolens.sources.local.folders import Folder
from foliolens.sources.packages.markup import Element, kind_of, read_xml, text_at
from foliolens.sources.refs import PageRef

_BATCH_FILE = re.compile(r"(.+_)?batch(_1)?\.xml", re.IGNORECASE)
_ISSUE_NAME = re.compile(r"(1[6-9]\d\d|20\d\d)(0[1-9]|1[0-2])([0-3]\d)\d\d")
_REEL_NAME = re.compile(r"\d{10}[\dA-Za-z]")
_TITLE_AND_DATE = re.compile(r"(.*?),?\s*\d{4}-\d\d-\d\d.*")
_HREF = "{http://www.w3.org/1999/xlink}href"
# The JP2 has the master's pixels and decodes fastest; the PDF holds an image of half the size.
_IMAGE_USES = ("service", "master", "derivative")


def page_record(title: str, lccn: str, date: str, edition: str, page_number: str) -> dict[str, str]:
    edition = edition.lstrip("0") or "1"
    record = {"title": title, "date": date, "lccn": lccn, "edition": edition, "page_number": page_number}
    if lccn and date and page_number:
        record["link"] = f"https://www.loc.gov/resource/{lccn}/{date}/ed-{edition}/?sp={page_number}"
    return {key: value for key, value in record.items() if value}


@dataclass
class Batch:
    """What batch files list, by the `source` of each folder. The walk strikes off each issue it meets."""

    issues: dict[str, PurePosixPath] = field(default_factory=dict)
    reels: set[str] = field(default_factory=set)

    def read(self, folder: Folder, name: str) -> list[str]:
        """Adds a batch file, and gives its issues. Paths are names for the walk to find, never opened."""
        # Published batches exist whose list of reels is not well-formed.
        root = read_xml(folder.location_of(name), recover=True)
        added = []
        for entry in root.iterchildren("{*}issue", "{*}reel") if kind_of(root) == "batch" else ():
            path = PurePosixPath((entry.text or "").strip().replace("\\", "/"))
            place = folder.source_of(*path.parent.parts)
            if kind_of(entry) == "issue":
                self.issues[place] = path
                added.append(place)
            elif path.parent.parts:
                self.reels.add(place)
        return added


def is_index(name: str) -> bool:
    """Whether a file is named like a batch file or an issue's METS."""
    stem, _, suffix = name.lower().rpartition(".")
    return suffix == "xml" and bool(_BATCH_FILE.fullmatch(name) or issue_date(stem.removesuffix("_1")))


def batch_files(folder: Folder) -> list[str]:
    """One for each batch: `batch_1.xml` is the validated copy of `batch.xml`."""
    names: dict[str, str] = {}
    for name in folder.xml_files.values():
        if match := _BATCH_FILE.fullmatch(name):
            names.setdefault((match[1] or "").lower(), name)
    return list(names.values())


def mets_file(folder: Folder, listed: PurePosixPath | None = None) -> str | None:
    """The METS file, if a batch lists this folder as an issue or it is named like one."""
    stems = [listed.stem.lower()] if listed else []
    stems += [folder.name] if issue_date(folder.name) else []
    names = (f"{stem}{ending}" for stem in stems for ending in (".xml", "_1.xml"))
    return next(filter(None, map(folder.xml_files.get, names)), None) if stems else None


def is_reel(folder: Folder) -> bool:
    """The images in a reel's own folder are microfilm targets."""
    issues = [name for name in folder.contents.folders if issue_date(name)]
    if issues and _REEL_NAME.fullmatch(folder.name):
        return True
    return bool(issues) and f"{folder.name.lower()}.xml" in folder.xml_files


def issue_date(folder_name: str) -> str:
    """Empty unless the folder is named like an issue's: the date, then the edition."""
    match = _ISSUE_NAME.fullmatch(folder_name)
    return "-".join(match.groups()) if match else ""


def is_issue(root: Element) -> bool:
    return kind_of(root) == "mets" and bool(_page_divisions(root))


def issue_pages(folder: Folder, mets: Element, dates: DateRange) -> Iterator[PageRef]:
    """A METS file can name files in its own folder only."""
    sections = {section.get("ID"): section for section in mets.iterchildren("{*}dmdSec")}
    date = text_at(mets, "dateIssued")
    if not dates.holds(date):
        return
    lccn = (mets.findtext(".//{*}identifier[@type='lccn']") or "").strip()
    edition = (mets.findtext(".//{*}detail[@type='edition']/{*}number") or "").strip()
    label = " ".join(mets.get("LABEL", "").split())
    title = match[1] if (match := _TITLE_AND_DATE.fullmatch(label)) else label
    files = {file.get("ID"): file for file in mets.iter("{*}file")}
    present = {name.lower(): name for name in folder.contents.files}
    for position, division in enumerate(_page_divisions(mets), 1):
        listed = [files.get(pointer.get("FILEID")) for pointer in division.iterchildren("{*}fptr")]
        names = {file.get("USE"): _file_name(file) for file in listed if file is not None}
        images = [names[use] for use in _IMAGE_USES if names.get(use)]
        if not images:
            continue  # A page that was never filmed.
        section = sections.get(division.get("DMDID"))
        page_number = text_at(section, "extent", "start") if section is not None else ""
        record = page_record(title, lccn, date, edition, page_number or str(position))
        image = next((present[name.lower()] for name in images if name.lower() in present), None)
        if image is None:
            yield replace(folder.absent(images[0]), record=record)
            continue
        alto = present.get(names.get("ocr", "").lower())
        yield replace(folder.file(image), record=record, alto=alto and folder.location_of(alto))


def _page_divisions(mets: Element) -> list[Element]:
    return mets.findall("{*}structMap//{*}div[@TYPE='np:page']")


def _file_name(file: Element) -> str:
    place = file.find("{*}FLocat")
    return "" if place is None else re.split(r"[/\\]", place.get(_HREF, "").strip())[-1]
