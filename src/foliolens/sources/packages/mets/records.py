"""The title and date of each page, from the descriptions in a METS file."""

import re
from collections.abc import Iterable

from foliolens.sources.dates import iso_date
from foliolens.sources.local.files import name_of
from foliolens.sources.locations import is_web
from foliolens.sources.packages.markup import Element, text_at
from foliolens.sources.packages.mets.files import XLINK
from foliolens.sources.packages.ndnp import page_record

Record = dict[str, str]

_DATE = re.compile(r"(?<!\d)(?:\d{4}[-/]\d\d[-/]\d\d|\d\d\.\d\d\.\d{4}|\d{8}(?=(?:\d\d)?(?!\d)))")
# RERO's METS has no title, but its folders are `data/TITLE'S CODE/DATE_EDITION/`.
_RERO_PATH = re.compile(r"[/\\]data[/\\]([A-Z]{2,5})[/\\]\d{8}_\d\d[/\\]")
_DATE_TAGS = ("dateIssued", "date", "dateCreated")
_TAGS = [f"{{*}}{tag}" for tag in (*_DATE_TAGS, "title", "identifier", "detail", "shelfLocator", "relation")]


class Records:
    def __init__(self, root: Element, location: str) -> None:
        self._root, self._location = root, location
        self._sections = {section.get("ID"): section for section in root.iterchildren("{*}dmdSec")}
        self._maps = list(root.iterchildren("{*}structMap"))
        divisions = (one for top in self._maps for one in top.iter("{*}div"))
        self._issues = [one for one in divisions if one.get("TYPE", "").lower().endswith("issue")]
        self._issues_by_target = self._targets() if len(self._issues) > 1 else {}
        self._known: dict[Element | None, Record] = {}

    def of_page(self, page: Element, number: int) -> Record:
        """`number` is the page's place, which serves where its description states none."""
        issue = self._issue_of(page)
        if issue not in self._known:
            self._known[issue] = self._issue_record(page, issue)
        record = self._known[issue]
        stated = _first(text_at(one, "extent", "start") for one in self._described_by([page])) or str(number)
        if page.get("TYPE") == "np:page":
            return page_record(record["title"], record["lccn"], record["date"], record["edition"], stated)
        return {key: value for key, value in (record | {"page_number": stated}).items() if value}

    def _targets(self) -> dict[str | None, Element]:
        """The issues of a bound volume, by the ID of each file or page that they point at."""
        issues = {one.get("ID"): issue for issue in self._issues for one in issue.iter("{*}div")}
        links = ((link.get(f"{XLINK}from"), link.get(f"{XLINK}to")) for link in self._root.iter("{*}smLink"))
        targets = {target: issues[start] for start, target in links if start in issues}
        targets |= {one.get("FILEID"): issue for issue in self._issues for one in issue.iter()}
        return {target: issue for target, issue in targets.items() if target}

    def _issue_of(self, page: Element) -> Element | None:
        if len(self._issues) < 2:
            return next(iter(self._issues), None)
        targets = [page.get("ID"), *(pointer.get("FILEID") for pointer in page.iter())]
        return next((self._issues_by_target[one] for one in targets if one in self._issues_by_target), None)

    def _described_by(self, divisions: Iterable[Element]) -> list[Element]:
        names = [name for division in divisions for name in division.get("DMDID", "").split()]
        return [self._sections[name] for name in dict.fromkeys(names) if name in self._sections]

    def _issue_record(self, page: Element, issue: Element | None) -> Record:
        """From the descriptions of the issue and of all that holds it, nearest first; never an article's."""
        holders = [] if issue is None else [issue, *issue.iterancestors("{*}div")]
        holders += page.iterancestors("{*}div")
        holders += (top for one in self._maps for top in one.iterchildren("{*}div"))
        sections = self._described_by(holders) or list(self._sections.values())[:1]
        labels = (" ".join(one.get("LABEL", "").split()) for one in (self._root, *holders))
        label = _first(label for label in labels if "PLACEHOLDER" not in label)
        stated = _stated(sections)
        date = _first(stated.get(tag, "") for tag in _DATE_TAGS)
        date = date or _first(map(iso_date, _DATE.findall(f"{label} {name_of(self._location)}")))
        title = _mods_title(sections, issue is not None) if "title" in stated else ""
        link = self._root.get("OBJID", "")
        return {
            "title": title or _DATE.split(label)[0].rstrip(" ,") or self._other_title(stated),
            "date": iso_date(date) or date,
            "lccn": stated.get("lccn", ""),
            "edition": stated.get("edition", ""),
            "shelfmark": stated.get("shelfLocator", ""),
            "link": link if is_web(link) else "",
        }

    def _other_title(self, stated: Record) -> str:
        """The BnF titles an issue by its date and number, and knows the paper only by its catalogue's ARK."""
        title, related = stated.get("title", ""), stated.get("relation", "")
        if _DATE.match(title) and related.startswith("ark:"):
            return related
        return title or (in_path[1] if (in_path := _RERO_PATH.search(self._location)) else "")


def _stated(sections: list[Element]) -> Record:
    """The first text of each tag. An identifier or a detail goes by its type, such as `lccn` or `edition`."""
    stated: Record = {}
    for element in (element for section in sections for element in section.iter(*_TAGS)):
        tag = element.tag.rpartition("}")[2]
        text = text_at(element, "number") if tag == "detail" else text_at(element)
        if text:
            stated.setdefault(f"{element.get('type')}" if tag in ("identifier", "detail") else tag, text)
    return stated


def _mods_title(sections: list[Element], is_issue: bool) -> str:
    """An issue's own title may be only `No. 12`, so that of its host, the paper, comes first."""
    paths = [".//{*}mods/{*}relatedItem[@type='host']/{*}titleInfo"] * is_issue + [".//{*}mods/{*}titleInfo"]
    infos = (section.find(path) for path in paths for section in sections)
    titles = list(filter(None, (_title(info) for info in infos if info is not None)))
    # One description may give the title with its article, and another without.
    return max((title for title in titles if title.endswith(titles[0])), key=len, default="")


def _title(info: Element) -> str:
    article, title = text_at(info, "nonSort"), text_at(info, "title")
    return article + title if article.endswith(("'", "\u2019")) else f"{article} {title}".strip()


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")
