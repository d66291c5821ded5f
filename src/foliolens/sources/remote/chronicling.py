"""Chronicling America on loc.gov: the pages of a title, an issue or a search, within a range of dates."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from foliolens.errors import UnreadableError
from foliolens.sources.dates import DateRange
from foliolens.sources.locations import is_web
from foliolens.sources.packages.ndnp import page_record
from foliolens.sources.refs import SERVICE_SUFFIX, PageRef
from foliolens.sources.web.client import fetch_json
from foliolens.sources.web.jsonvalues import Node, first_node, first_string, nodes, positive_int, strings

SEARCH_URL = "https://www.loc.gov/collections/chronicling-america/"
MAX_RESULTS = 100_000  # loc.gov pages no deeper into one search.
RESULTS_PER_REQUEST = 200
_EARLIEST_NEWSPAPER = "1690-01-01"

_LCCN = r"(?P<lccn>[a-z]{0,3}\d{8,10})"
_ISSUE = r"(?:/(?P<date>\d{4}-\d\d-\d\d)(?:/ed-(?P<edition>\d+)(?:/seq-(?P<page>\d+))?)?)?"
_SPELLING = re.compile(rf"loc:{_LCCN}{_ISSUE}/?")
_PATH = re.compile(rf"/(?:item|resource|lccn)/{_LCCN}{_ISSUE}(?:/issues(?:/first_pages)?|/ocr)?/?")
_HOSTS = ("loc.gov", "www.loc.gov", "chroniclingamerica.loc.gov")
_OUR_PARAMETERS = {"fo", "at", "c", "sp", "st", "sb", "dl", "dates", "start_date", "end_date"}
_SERVICE = re.compile(r"(?P<site>https?://[^/]+)/image-services/iiif/(?P<id>[^/#?]+)")
_RESULT_TITLE = re.compile(r"Image \d+ of (.+), \w+ \d{1,2}, \d{4}.*")


@dataclass(frozen=True)
class Search:
    parameters: tuple[tuple[str, str], ...]
    dates: DateRange
    edition: str = ""
    page_number: str = ""

    def url(self) -> str:
        ends = [("start_date", self.dates.first or _EARLIEST_NEWSPAPER), ("end_date", self._last_day())]
        ours = [("sb", "date"), ("c", str(RESULTS_PER_REQUEST)), ("fo", "json"), ("at", "results,pagination")]
        dates = ends if self.dates != DateRange() else []
        return f"{SEARCH_URL}?{urlencode([('dl', 'page'), *dates, *self.parameters, *ours], safe=':,')}"

    def halves(self) -> "list[Search]":
        """Empty for a single day."""
        first, last = map(
            datetime.date.fromisoformat, (self.dates.first or _EARLIEST_NEWSPAPER, self._last_day())
        )
        middle = first + (last - first) // 2
        ranges = [(first, middle), (middle + datetime.timedelta(1), last)] if first < last else []
        return [replace(self, dates=DateRange(str(start), str(end))) for start, end in ranges]

    def wants(self, record: dict[str, str]) -> bool:
        asked = {"edition": self.edition, "page_number": self.page_number}
        matches = all(record.get(key) == value for key, value in asked.items() if value)
        return matches and self.dates.holds(record.get("date", ""))

    def _last_day(self) -> str:
        return self.dates.last or f"{datetime.date.today().year}-12-31"


def parse_search(source: str, dates: DateRange) -> Search | None:
    """From `loc:LCCN`, or from the address of a title, issue, page or search; None for anything else."""
    query: list[tuple[str, str]] = []
    if is_web(source):
        address = _split(source)
        if address.hostname not in _HOSTS:
            return None
        query = parse_qsl(address.query)
        if address.path.rstrip("/") == urlsplit(SEARCH_URL).path.rstrip("/"):
            return _pasted_search(query, dates)
        match = None if manifest_for(source) else _PATH.fullmatch(address.path)
    elif not (match := _SPELLING.fullmatch(source.lower().replace(" ", ""))):
        raise UnreadableError("after loc: comes a newspaper's LCCN, as in loc:sn83045462")
    if not match:
        return None
    page_number = match["page"] or (dict(query).get("sp", "") if match["edition"] else "")
    return Search(
        (("fa", f"number_lccn:{match['lccn']}"),),
        dates.within(match["date"], match["date"]),
        (match["edition"] or "").lstrip("0"),
        page_number.lstrip("0"),
    )


def manifest_for(source: str) -> str | None:
    """The IIIF manifest behind the address of a loc.gov item that is no newspaper, such as a manuscript."""
    address = _split(source)
    item = re.fullmatch(r"/item/([^/]+)/?", address.path)
    if address.hostname in _HOSTS and item and not re.fullmatch(r"sn\d{8}", item[1]):
        return f"https://www.loc.gov/item/{item[1]}/manifest.json"
    return None


def _split(source: str) -> SplitResult:
    try:
        return urlsplit(source)
    except ValueError as error:
        raise UnreadableError(f"the address is not valid: {error}") from error


def _pasted_search(query: list[tuple[str, str]], dates: DateRange) -> Search:
    given = dict(query)
    first, _, last = given.get("dates", "").partition("/")
    dates = dates.within(first, last or first).within(given.get("start_date"), given.get("end_date"))
    return Search(tuple(pair for pair in query if pair[0] not in _OUR_PARAMETERS), dates)


def search_pages(search: Search, given: frozenset[str] = frozenset()) -> Iterator[PageRef]:
    """A search with more results than loc.gov will page through is split by date, and so on down.

    `given` holds the pages that a wider search gave before it reached that depth.
    """
    if search.dates.last and search.dates.first > search.dates.last:
        return
    seen: set[str] = set()
    visited: set[str] = set()
    url, count, too_many = search.url(), 0, False
    while url and url not in visited and not too_many:
        visited.add(url)
        try:
            results, pagination = _results(url)
        except UnreadableError as error:
            yield PageRef(url, url, error=f"loc.gov's list of pages breaks off here: {error}")
            return
        # The total is only a hint, which saves paging to the end to find out.
        if not count and (positive_int(pagination.get("of")) or 0) > MAX_RESULTS and search.halves():
            too_many = True
            break
        for index, result in enumerate(results):
            page = _result_page(result, f"{url}#{index}")
            if page.source not in seen and page.source not in given and search.wants(page.record):
                seen.add(page.source)
                yield page
        count += len(results)
        too_many = count >= MAX_RESULTS
        url = first_string(pagination.get("next")) if results else ""
    if too_many and not search.halves():
        yield PageRef(search.url(), search.url(), error=f"one day has over {MAX_RESULTS:,} results")
    for half in search.halves() if too_many else ():
        yield from search_pages(half, given | seen)


def _results(url: str) -> tuple[list[Node], Node]:
    reply = fetch_json(url)
    if not isinstance(reply.get("results"), list):
        raise UnreadableError("the reply has no `results`")
    if "next" not in first_node(reply.get("pagination")) and len(reply["results"]) >= RESULTS_PER_REQUEST:
        raise UnreadableError("the reply has no `pagination.next`")
    return nodes(reply["results"]), first_node(reply.get("pagination"))


def _result_page(result: Node, place: str) -> PageRef:
    address = first_string(result.get("id"))
    in_address = re.search(rf"/{_LCCN}{_ISSUE}", address)
    stated = in_address.groupdict("") if in_address else {}
    in_query = re.search(r"[?&]sp=(\d+)", address)
    heading = _RESULT_TITLE.fullmatch(first_string(result.get("title")))
    record = page_record(
        title=heading[1] if heading else first_string(result.get("partof_title")),
        lccn=stated.get("lccn") or first_string(result.get("number_lccn")),
        date=stated.get("date") or first_string(result.get("date")),
        edition=stated.get("edition") or first_string(result.get("number_edition")),
        page_number=in_query[1] if in_query else first_string(result.get("number_page")).lstrip("0"),
    )
    source = record.get("link") or (address if is_web(address) else place)
    image = next(filter(None, map(_SERVICE.match, strings(result.get("image_url")))), None)
    if image is None:
        return PageRef(source, source, record=record, error="loc.gov gives no IIIF address in `image_url`")
    alto = f"{image['site']}/storage-services/{image['id'].replace(':', '/')}.xml"
    return PageRef(source, image[0] + SERVICE_SUFFIX, record=record, alto=alto, service=image[0])
