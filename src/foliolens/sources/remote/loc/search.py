"""Chronicling America on loc.gov: the pages that a search finds, within a range of dates."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from foliolens.errors import UnreadableError
from foliolens.sources.dates import DateRange
from foliolens.sources.locations import is_web
from foliolens.sources.packages.ndnp import page_record
from foliolens.sources.refs import SERVICE_SUFFIX, PageRef
from foliolens.sources.remote.loc.items import SERVICE
from foliolens.sources.web.client import fetch_json
from foliolens.sources.web.jsonvalues import Node, first_node, first_string, nodes, positive_int, strings

SEARCH_URL = "https://www.loc.gov/collections/chronicling-america/"
MAX_RESULTS = 100_000  # loc.gov pages no deeper into one search.
RESULTS_PER_REQUEST = 200
# A few results may be misdated; more than that show that the filter was ignored.
_LEAST_SHARE_IN_YEARS = 0.9
_DATES_IGNORED = (
    "loc.gov ignored the dates, so the search was stopped before it paged through everything, and pages may "
    "be missing; try later, or read the title's batches from disk"
)
_EARLIEST_NEWSPAPER = "1690-01-01"

LCCN = r"(?P<lccn>[a-z]{0,3}\d{8,10})"
ISSUE = r"(?:/(?P<date>\d{4}(?:-\d\d){0,2})(?:/ed-(?P<edition>\d+)(?:/seq-(?P<page>\d+))?)?)?"
_RESULT_TITLE = re.compile(r"Image \d+ of (.+), \w+ \d{1,2}, \d{4}.*")


@dataclass(frozen=True)
class Search:
    parameters: tuple[tuple[str, str], ...]
    dates: DateRange
    edition: str = ""
    page_number: str = ""

    def url(self) -> str:
        """The Library documents `start_date` and `end_date`; users report that only `dates` is honoured."""
        first, last = self._ends()
        ends = [("dates", f"{first}/{last}"), ("start_date", first), ("end_date", last)]
        ours = [("sb", "date"), ("c", str(RESULTS_PER_REQUEST)), ("fo", "json"), ("at", "results,pagination")]
        dates = ends if self.dates.is_limited else []
        return f"{SEARCH_URL}?{urlencode([('dl', 'page'), *dates, *self.parameters, *ours], safe=':,/')}"

    def halves(self) -> "list[Search]":
        """Empty for a single day."""
        first, last = map(datetime.date.fromisoformat, self._ends())
        middle = first + (last - first) // 2
        ranges = [(first, middle), (middle + datetime.timedelta(1), last)] if first < last else []
        return [replace(self, dates=DateRange(str(start), str(end))) for start, end in ranges]

    def wants(self, record: dict[str, str]) -> bool:
        asked = {"edition": self.edition, "page_number": self.page_number}
        matches = all(record.get(key) == value for key, value in asked.items() if value)
        return matches and self.dates.holds(record.get("date", ""))

    def years(self) -> DateRange:
        return DateRange.parse(self.dates.first[:4], self.dates.last[:4])

    def _ends(self) -> tuple[str, str]:
        return (
            self.dates.first or _EARLIEST_NEWSPAPER,
            self.dates.last or f"{datetime.date.today().year}-12-31",
        )


def search_pages(search: Search, given: frozenset[str] = frozenset()) -> Iterator[PageRef]:
    """A search with more results than loc.gov will page through is split by date, and so on down.

    `given` holds the pages that a wider search gave before it reached that depth.
    """
    if search.dates.is_empty:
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
        pages = [_result_page(result, f"{url}#{index}") for index, result in enumerate(results)]
        dates = [page.record.get("date", "") for page in pages]
        following = first_string(pagination.get("next")) if results else ""
        # The total is only a hint, which saves paging to the end to find out.
        is_too_deep = not count and (positive_int(pagination.get("of")) or 0) > MAX_RESULTS
        if is_too_deep and search.halves() and all(map(search.dates.holds, dates)):
            too_many = True
            break
        for page in pages:
            if page.source not in seen and page.source not in given and search.wants(page.record):
                seen.add(page.source)
                yield page
        # A filter that keeps only to whole years is still worth paging through.
        if following and sum(map(search.years().holds, dates)) < len(dates) * _LEAST_SHARE_IN_YEARS:
            yield PageRef(url, url, error=_DATES_IGNORED)
            return
        count += len(results)
        too_many = count >= MAX_RESULTS
        url = following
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
    in_address = re.search(rf"/{LCCN}{ISSUE}", address)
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
    image = next(filter(None, map(SERVICE.match, strings(result.get("image_url")))), None)
    if image is None:
        return PageRef(source, source, record=record, error="loc.gov gives no IIIF address in `image_url`")
    alto = f"{image['site']}/storage-services/{image['id'].replace(':', '/')}.xml"
    return PageRef(source, image[0] + SERVICE_SUFFIX, record=record, alto=alto, service=image[0])
