"""What a METS file says: its files, its pages in order, and each page's title and date."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.dates import iso_date
from foliolens.sources.local.files import name_of, stem_of, suffix_of
from foliolens.sources.locations import is_web
from foliolens.sources.packages.markup import Element, text_at
from foliolens.sources.packages.ndnp import page_record

_XLINK = "{http://www.w3.org/1999/xlink}"
_ABSOLUTE = re.compile(r"(?!file:/*\.)([a-z]+:)?[/\\]", re.IGNORECASE)
_DATE = re.compile(r"(?<!\d)(?:\d{4}-\d\d-\d\d|\d\d\.\d\d\.\d{4}|\d{8}(?=(?:\d\d)?(?!\d)))")
# RERO's METS has no title, but its folders are `data/TITLE'S CODE/DATE_EDITION/`.
_RERO_PATH = re.compile(r"[/\\]data[/\\]([A-Z]{2,5})[/\\]\d{8}_\d\d[/\\]")


@dataclass(frozen=True)
class ListedFile:
    address: str
    """As the METS spells it."""
    use: str
    """The USE of the file and of its groups, in lower case."""
    media_type: str

    @cached_property
    def path(self) -> list[str]:
        plain = re.sub(r"^file:/*|\?.*", "", self.address, flags=re.IGNORECASE)
        return [part for part in re.split(r"[/\\]", plain) if part not in ("", ".")] or [""]

    @property
    def is_absolute(self) -> bool:
        return bool(_ABSOLUTE.match(self.address))

    @cached_property
    def is_picture(self) -> bool:
        return suffix_of(self.path[-1]) in IMAGE_SUFFIXES or self.media_type.startswith("image/")

    @property
    def may_be_alto(self) -> bool:
        is_xml = "xml" in self.media_type or self.path[-1].lower().endswith(".xml")
        return is_xml and not re.search("page|tei|html", self.media_type)

    @property
    def is_pdf(self) -> bool:
        return self.path[-1].lower().endswith(".pdf")


@dataclass(frozen=True)
class ListedPage:
    files: tuple[ListedFile, ...]
    record: dict[str, str]

    @property
    def issue_record(self) -> dict[str, str]:
        return {key: value for key, value in self.record.items() if key not in ("page_number", "link")}


class MetsDocument:
    def __init__(self, root: Element, location: str) -> None:
        self._root, self._location = root, location
        self._sections = {section.get("ID"): section for section in root.iterchildren("{*}dmdSec")}
        self._maps = list(root.iterchildren("{*}structMap"))
        self.files = {
            file.get("ID"): listed
            for file in root.iterfind("{*}fileSec//{*}file")
            if (listed := _listed(file))
        }
        self.unpaged_files: list[ListedFile] = []
        """Those that belong to no one page; `pages` finds them."""

    def pages(self) -> list[ListedPage]:
        """In reading order. A page that was never filmed has no files."""
        physical = [one for one in self._maps if one.get("TYPE", "").lower() == "physical"] or self._maps
        divisions = [page for top in physical[:1] for page in self._page_divisions(top)]
        orders = [order if (order := one.get("ORDER", "")).isdecimal() else "0" for one in divisions]
        is_ordered = len(set(orders) - {"0"}) == len(orders)
        numbered = zip(map(int, orders) if is_ordered else range(1, len(orders) + 1), divisions, strict=True)
        files = self._with_other_versions([self._own_files(division) for division in divisions])
        issues: dict[Element | None, dict[str, str]] = {}
        pages = []
        for (number, division), own in sorted(zip(numbered, files, strict=True), key=lambda page: page[0][0]):
            issue = self._issue_of(division)
            if issue not in issues:
                issues[issue] = self._issue_record(division, issue)
            stated = _first(text_at(section, "extent", "start") for section in self._described_by([division]))
            pages.append(ListedPage(own, _page_record(issues[issue], division, stated or str(number))))
        return pages

    def _page_divisions(self, parent: Element) -> Iterable[Element]:
        """A page's own divisions are its articles and blocks, which point at parts of its files."""
        for division in parent.iterchildren("{*}div"):
            kind = division.get("TYPE", "").lower()
            is_page = kind.endswith("page") and division.find("{*}div[@TYPE='page']") is None
            below = [] if is_page and self._own_files(division) else list(self._page_divisions(division))
            if not below and (is_page or any(file.is_picture for file in self._own_files(division))):
                yield division
            yield from below

    def _own_files(self, division: Element) -> tuple[ListedFile, ...]:
        pointers = (pointer for fptr in division.iterchildren("{*}fptr") for pointer in fptr.iter())
        names = dict.fromkeys(pointer.get("FILEID") for pointer in pointers)
        return tuple(self.files[name] for name in names if name and name in self.files)

    def _with_other_versions(self, pages: list[tuple[ListedFile, ...]]) -> list[tuple[ListedFile, ...]]:
        """Adds the files that no page points at, such as viewing copies, to the one page of their name."""
        paged = {file for files in pages for file in files}
        by_stem: dict[str, set[int]] = {}
        for at, files in enumerate(pages):
            for file in files:
                by_stem.setdefault(stem_of(file.path[-1]), set()).add(at)
        for file in (file for file in self.files.values() if file not in paged):
            if len(named := by_stem.get(stem_of(file.path[-1]), set())) == 1:
                pages[min(named)] += (file,)
            else:
                self.unpaged_files.append(file)
        return pages

    @cached_property
    def _logical_issues(self) -> list[Element]:
        divisions = (one for top in self._maps for one in top.iter("{*}div"))
        return [one for one in divisions if one.get("TYPE", "").lower().endswith("issue")]

    @cached_property
    def _issues_by_target(self) -> dict[str | None, Element]:
        """By the ID of a file or page that each issue points at, for a volume that binds several."""
        issues = {one.get("ID"): issue for issue in self._logical_issues for one in issue.iter("{*}div")}
        links = (
            (link.get(f"{_XLINK}from"), link.get(f"{_XLINK}to")) for link in self._root.iter("{*}smLink")
        )
        targets = {target: issues[start] for start, target in links if start in issues}
        targets |= {one.get("FILEID"): issue for issue in self._logical_issues for one in issue.iter()}
        return {target: issue for target, issue in targets.items() if target}

    def _issue_of(self, page: Element) -> Element | None:
        if len(self._logical_issues) < 2:
            return next(iter(self._logical_issues), None)
        targets = [page.get("ID"), *(pointer.get("FILEID") for pointer in page.iter())]
        return next((self._issues_by_target[one] for one in targets if one in self._issues_by_target), None)

    def _described_by(self, divisions: Iterable[Element]) -> list[Element]:
        names = (name for division in divisions for name in division.get("DMDID", "").split())
        return [self._sections[name] for name in names if name in self._sections]

    def _issue_record(self, page: Element, issue: Element | None) -> dict[str, str]:
        """From the descriptions of the issue and of all that holds it, nearest first; never an article's."""
        holders = [] if issue is None else [issue, *issue.iterancestors("{*}div")]
        holders += [
            *page.iterancestors("{*}div"),
            *(top for one in self._maps for top in one.findall("{*}div")),
        ]
        sections = self._described_by(holders) or list(self._sections.values())[:1]
        labels = [" ".join(one.get("LABEL", "").split()) for one in (self._root, *holders)]
        label = _first(label for label in labels if "PLACEHOLDER" not in label)

        def stated(path: str) -> str:
            return _first(" ".join((one.findtext(f".//{path}") or "").split()) for one in sections)

        in_path = _RERO_PATH.search(self._location)
        titles = list(filter(None, map(_own_title, sections)))
        # One description may give the title with its article, and another without.
        fullest = max((title for title in titles if title.endswith(titles[0])), key=len, default="")
        title = fullest or _DATE.split(label)[0].rstrip(" ,") or stated("{*}title")
        date = stated("{*}dateIssued") or stated("{*}date") or stated("{*}dateCreated")
        in_names = _DATE.findall(f"{label} {name_of(self._location)}")
        link = self._root.get("OBJID", "")
        return {
            "title": title or (in_path[1] if in_path else ""),
            "date": iso_date(date) or date or _first(map(iso_date, in_names)),
            "lccn": stated("{*}identifier[@type='lccn']"),
            "edition": stated("{*}detail[@type='edition']/{*}number"),
            "shelfmark": stated("{*}shelfLocator"),
            "link": link if is_web(link) else "",
        }


def _listed(file: Element) -> ListedFile | None:
    addresses = [
        place.get(f"{_XLINK}href") or place.get("href", "") for place in file.iterchildren("{*}FLocat")
    ]
    address = min(filter(None, map(str.strip, addresses)), key=is_web, default="")
    groups = takewhile(lambda parent: parent.tag.endswith("fileGrp"), file.iterancestors())
    use = " ".join(one.get("USE", "") for one in (file, *groups)).lower()
    return ListedFile(address, use, file.get("MIMETYPE", "").lower()) if address else None


def _own_title(section: Element) -> str:
    info = section.find(".//{*}mods/{*}titleInfo")
    if info is None:
        return ""
    article, title = text_at(info, "nonSort"), text_at(info, "title")
    return article + title if article.endswith(("'", "\u2019")) else f"{article} {title}".strip()


def _page_record(issue: dict[str, str], page: Element, number: str) -> dict[str, str]:
    if page.get("TYPE") == "np:page":
        return page_record(issue["title"], issue["lccn"], issue["date"], issue["edition"], number)
    return {key: value for key, value in (issue | {"page_number": number}).items() if value}


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")
