"""What a `loc:` source or an address at loc.gov stands for: a search, title, issue, page or item."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urlsplit

from foliolens.errors import UnreadableError
from foliolens.sources.dates import DateRange
from foliolens.sources.locations import is_web
from foliolens.sources.refs import PageRef
from foliolens.sources.remote.loc.items import SITE, is_newspaper, issue_pages, item_pages
from foliolens.sources.remote.loc.search import ISSUE, LCCN, SEARCH_URL, Search, search_pages
from foliolens.sources.web.client import fetch_json

_HOSTS = ("loc.gov", "www.loc.gov", "chroniclingamerica.loc.gov", "lccn.loc.gov")
_SPELLING = re.compile(rf"loc:{LCCN}{ISSUE}/?")
_NEWSPAPER_PATH = re.compile(
    rf"/(?P<kind>item|resource|lccn)/{LCCN}{ISSUE}(?:/issues(?:/first_pages)?|/ocr)?/?"
)
_ITEM_PATH = re.compile(r"/(?P<kind>item|resource)/(?P<id>[^/]+)(?:/|/manifest\.json)?")
_OUR_PARAMETERS = {"fo", "at", "c", "sp", "st", "sb", "dl", "dates", "start_date", "end_date"}
_HYPHENATED = re.compile(r"^((?:loc:|/[a-z]+/)[a-z]{0,3}(?:\d\d|\d{4}))-(\d{1,6})(?=/|$)")
_REVISION = re.compile(r"(?<=\d)(//r\d+|/[a-z]{1,3}(/r\d+)?)$")


def loc_pages(source: str, dates: DateRange) -> Iterable[PageRef] | None:
    """None for an address that is none of these, such as an image's."""
    if not is_web(source):
        if not (match := _SPELLING.fullmatch(_normalised(source))):
            raise UnreadableError("after loc: comes a newspaper's LCCN, as in loc:sn83045462")
        return _newspaper_pages(match, _title_search(match, dates))
    try:
        address = urlsplit(source)
    except ValueError as error:
        raise UnreadableError(f"the address is not valid: {error}") from error
    if address.hostname not in _HOSTS:
        return None
    query = parse_qsl(address.query)
    path = f"/item{address.path}" if address.hostname == "lccn.loc.gov" else address.path
    if path.rstrip("/") == urlsplit(SEARCH_URL).path.rstrip("/"):
        return search_pages(_pasted_search(query, dates))
    page_number, item = dict(query).get("sp", ""), _ITEM_PATH.fullmatch(path)
    match = _NEWSPAPER_PATH.fullmatch(_normalised(unquote(path)))
    search = _title_search(match, dates, page_number) if match else None
    # Only `sn` numbers are sure to be newspapers'. For any other, the item says what it is.
    if item and not (match and match["lccn"].startswith("sn")):
        return _item_or_title(source, f"{SITE}/{item['kind']}/{item['id']}/", page_number, search)
    return _newspaper_pages(match, search) if match and search else None


def _newspaper_pages(match: re.Match[str], search: Search) -> Iterable[PageRef]:
    """One issue is also an item of its own, which is read where the search does not give it whole."""
    if not match["edition"] or search.dates.is_empty:
        return search_pages(search)
    pages = list(search_pages(search))
    if not pages or any(page.error for page in pages):
        with suppress(UnreadableError):
            issue = issue_pages(match["lccn"], match["date"], search.edition)
            return [page for page in issue if search.wants(page.record)] or pages
    return pages


def _normalised(text: str) -> str:
    """By the Library's rules for an LCCN: `sn 83-45462` is `sn83045462`, and a revision mark is dropped."""
    text = _REVISION.sub("", "".join(text.lower().split()))
    return _HYPHENATED.sub(lambda parts: parts[1] + parts[2].zfill(6), text)


def _title_search(match: re.Match[str], dates: DateRange, page_in_query: str = "") -> Search:
    page_number = match["page"] or (page_in_query if match["edition"] else "")
    return Search(
        (("fa", f"number_lccn:{match['lccn']}"),),
        dates.within(match["date"], match["date"]),
        (match["edition"] or "").lstrip("0"),
        page_number.lstrip("0"),
    )


def _pasted_search(query: list[tuple[str, str]], dates: DateRange) -> Search:
    given = dict(query)
    first, _, last = given.get("dates", "").partition("/")
    dates = dates.within(first, last or first).within(given.get("start_date"), given.get("end_date"))
    return Search(tuple(pair for pair in query if pair[0] not in _OUR_PARAMETERS), dates)


def _item_or_title(source: str, address: str, page_number: str, search: Search | None) -> Iterator[PageRef]:
    reply = fetch_json(f"{address}?fo=json")
    pages = item_pages(reply, source, address)
    if search and is_newspaper(reply) and not pages:
        yield from search_pages(search)
    elif not pages:
        raise UnreadableError("loc.gov lists no images of this item in `resources[].files`")
    else:
        yield from (page for page in pages if page_number in ("", str(page.page)))
