"""Parts of a file at a web address, by HTTP range requests."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from foliolens.errors import UnreadableError
from foliolens.sources.web import loc_rules, pacing
from foliolens.sources.web.client import Reply, fetch, fetch_range

HEAD_BYTES = 64 * 1024
# A browser opens six connections to one server.
REQUESTS_AT_ONCE = 4
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


class WebRanges:
    """Opening takes one request, which also brings the file's start.

    The whole file is fetched instead, once, where the server ignores ranges or rations requests.
    """

    def __init__(self, url: str, limit: int) -> None:
        self._url, self._limit = url, limit
        first = None if _is_rationed(url) else fetch_range(url, 0, HEAD_BYTES, limit)
        if first and (stated := _CONTENT_RANGE.fullmatch(first.headers.get("content-range", ""))):
            self._head, self.size, self._version = first.body, int(stated[2]), _version(first)
        else:
            self._head = first.body if first and first.status == httpx.codes.OK else fetch(url, limit)
            self.size = len(self._head)

    def read(self, spans: Sequence[tuple[int, int]]) -> list[bytes]:
        if len(spans) < 2 or len(self._head) == self.size:
            return [self._span(span) for span in spans]
        pool = ThreadPoolExecutor(REQUESTS_AT_ONCE)
        try:
            return list(pool.map(self._span, spans))
        finally:
            pool.shutdown(cancel_futures=True)

    def _span(self, span: tuple[int, int]) -> bytes:
        start, stop = span[0], min(span[1], self.size)
        if stop <= max(len(self._head), start):
            return self._head[start:stop]
        reply = fetch_range(self._url, start, stop, self._limit)
        if _version(reply) != self._version:
            raise UnreadableError("the file changed on the server while it was being read")
        if reply.status == httpx.codes.OK and len(reply.body) == self.size:
            self._head = reply.body
            return reply.body[start:stop]
        stated = _CONTENT_RANGE.fullmatch(reply.headers.get("content-range", ""))
        if not stated or (int(stated[1]), len(reply.body), int(stated[2])) != (
            start,
            stop - start,
            self.size,
        ):
            raise UnreadableError("the server sent another part of the file than was asked for")
        return reply.body


def _is_rationed(address: str) -> bool:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(address)
        return loc_rules.is_loc(url) or pacing.is_paced(url.netloc.decode())
    return False


def _version(reply: Reply) -> str:
    """The time comes first, since the machines behind one address may each make their own ETag."""
    return str(reply.headers.get("last-modified") or reply.headers.get("etag", ""))
