"""NDNP batches, as Chronicling America lies on disk: batch files list issues, each with a METS of its own."""

import re
from dataclasses import dataclass, field

from foliolens.sources.dates import DateRange
from foliolens.sources.local.folders import Folder
from foliolens.sources.local.names import path_parts
from foliolens.sources.packages.markup import kind_of, read_xml

_BATCH_FILE = re.compile(r"(.+_)?batch(_1)?\.xml", re.IGNORECASE)
_ISSUE_NAME = re.compile(r"(1[6-9]\d\d|20\d\d)(0[1-9]|1[0-2])([0-3]\d)\d\d")
_REEL_NAME = re.compile(r"\d{10}[\dA-Za-z]")


def page_record(title: str, lccn: str, date: str, edition: str, page_number: str) -> dict[str, str]:
    """The record of a page of Chronicling America, alike on disk and on loc.gov."""
    edition = edition.lstrip("0") or "1"
    record = {"title": title, "date": date, "lccn": lccn, "edition": edition, "page_number": page_number}
    if lccn and date and page_number:
        record["link"] = f"https://www.loc.gov/resource/{lccn}/{date}/ed-{edition}/?sp={page_number}"
    return {key: value for key, value in record.items() if value}


@dataclass
class Batches:
    """What batch files list, by the `source` of each folder. The walk strikes off each issue it meets."""

    issues: dict[str, list[str]] = field(default_factory=dict)
    """The path of each issue's METS file from its batch file."""
    reels: set[str] = field(default_factory=set)

    def read(self, folder: Folder, name: str) -> list[str]:
        """Adds a batch file, and gives its issues. Paths are names for the walk to find, never opened."""
        # Published batches exist whose list of reels is not well-formed.
        root = read_xml(folder.location_of(name), recover=True)
        added = []
        for entry in root.iterchildren("{*}issue", "{*}reel") if kind_of(root) == "batch" else ():
            path = path_parts((entry.text or "").strip())
            source = folder.source_of(*path[:-1])
            if kind_of(entry) == "issue":
                self.issues[source] = path
                added.append(source)
            elif path[:-1]:
                self.reels.add(source)
        return added

    def close(self, issues: list[str], dates: DateRange) -> str | None:
        """Forgets a batch's issues. Gives the problem, if some within the dates were never met."""
        unmet = [self.issues.pop(issue) for issue in issues if issue in self.issues]
        missing = [path for path in unmet if dates.holds(issue_date("".join(path[-2:-1])))]
        if not missing:
            return None
        return (
            f"{len(missing)} of the batch's {len(issues)} issues are missing, such as {'/'.join(missing[0])}"
        )


def batch_files(folder: Folder) -> list[str]:
    """One for each batch: `batch_1.xml` is the validated copy of `batch.xml`."""
    names: dict[str, str] = {}
    for name in folder.xml_files.values():
        if match := _BATCH_FILE.fullmatch(name):
            names.setdefault((match[1] or "").lower(), name)
    return list(names.values())


def is_reel(folder: Folder) -> bool:
    """The images in a reel's own folder are microfilm targets."""
    if not any(map(issue_date, folder.contents.folders)):
        return False
    return bool(_REEL_NAME.fullmatch(folder.name)) or f"{folder.name.lower()}.xml" in folder.xml_files


def issue_date(name: str) -> str:
    """Empty unless a folder or file is named like an issue's: the date, then the edition."""
    match = _ISSUE_NAME.fullmatch(name)
    return "-".join(match.groups()) if match else ""
