"""NDNP batches: Chronicling America as it lies on disk. The pages are those that each issue's METS lists."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from foliolens.errors import UnreadableError
from foliolens.sources.dates import DateRange
from foliolens.sources.folders import Folder
from foliolens.sources.markup import Element, kind_of, read_xml, text_at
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


def batch_files(folder: Folder) -> list[str]:
    """One for each batch: `batch_1.xml` is the validated copy of `batch.xml`."""
    names: dict[str, str] = {}
    for name in folder.contents.files:
        if name.endswith((".xml", ".XML")) and (match := _BATCH_FILE.fullmatch(name)):
            names.setdefault((match[1] or "").lower(), name)
    return list(names.values())


def mets_file(folder: Folder) -> str | None:
    """The METS file, if this is an issue's folder."""
    if not _ISSUE_NAME.fullmatch(folder.name):
        return None
    names = (f"{folder.name}.xml", f"{folder.name}_1.xml")
    return next((name for name in folder.contents.files if name.lower() in names), None)


def is_reel(folder: Folder) -> bool:
    """The images in a reel's own folder are microfilm targets."""
    return bool(_REEL_NAME.fullmatch(folder.name)) and any(
        map(_ISSUE_NAME.fullmatch, folder.contents.folders)
    )


def is_batch(root: Element) -> bool:
    return kind_of(root) == "batch" and root.find("{*}issue") is not None


def is_issue(root: Element) -> bool:
    return kind_of(root) == "mets" and bool(_page_divisions(root))


def missing_issues(folder: Folder, name: str, dates: DateRange) -> Iterator[PageRef]:
    """One failure for all the issues that a batch lists and lacks, as a copy that stopped early leaves it."""
    file = folder.file(name)
    try:
        root = read_xml(file.location)
    except UnreadableError as error:
        yield replace(file, error=f"the batch cannot be checked for missing issues: {error}")
        return
    if not is_batch(root):
        return
    issues = [issue for issue in root.iter("{*}issue") if dates.holds(issue.get("issueDate", ""))]
    paths = [PurePosixPath((issue.text or "").strip().replace("\\", "/")) for issue in issues]
    known: dict[PurePosixPath, Folder | None] = {PurePosixPath(): folder, PurePosixPath("/"): None}
    missing = [path for path in paths if _folder_at(path.parent, known) is None]
    if missing:
        error_text = f"{len(missing)} of the batch's {len(paths)} issues are missing, such as {missing[0]}"
        yield replace(file, error=error_text)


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


def issue_date(folder: Folder) -> str:
    """From the folder's name, so that a date range skips issues unopened."""
    match = _ISSUE_NAME.fullmatch(folder.name)
    return "-".join(match.groups()) if match else ""


def _page_divisions(mets: Element) -> list[Element]:
    return mets.findall("{*}structMap//{*}div[@TYPE='np:page']")


def _file_name(file: Element) -> str:
    place = file.find("{*}FLocat")
    return "" if place is None else re.split(r"[/\\]", place.get(_HREF, "").strip())[-1]


def _folder_at(path: PurePosixPath, known: dict[PurePosixPath, Folder | None]) -> Folder | None:
    if path not in known:
        parent = _folder_at(path.parent, known) if len(path.parts) < 10 and not path.is_absolute() else None
        try:
            found = parent is not None and path.name in parent.contents.folders
        except UnreadableError:
            found = False
        known[path] = parent.folder(path.name) if parent and found else None
    return known[path]
