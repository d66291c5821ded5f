"""Every request that foliolens makes goes through here."""

import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from functools import cache, partial
from typing import Any, TypeVar

import httpx

from foliolens.errors import LimitError, UnreadableError
from foliolens.release import VERSION
from foliolens.sources import limits
from foliolens.sources.remote.jsonvalues import parse_json
from foliolens.sources.remote.web import loc_rules
from foliolens.sources.remote.web.deadline import Progress, in_time
from foliolens.sources.remote.web.pacing import BLOCK_SECONDS, stop_until

Parsed = TypeVar("Parsed")
LimitFor = Callable[[bytes], int]
"""Gives the most bytes allowed, from the first ones; 0 says that those are enough."""

MAX_REDIRECTS = 8
SILENCE_SECONDS = 45.0
RETRY_WAITS_SECONDS = (1.0, 4.0)
RETRY_WITHIN_SECONDS = 60.0

_PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524)
_JSON = "application/ld+json, application/json;q=0.9, */*;q=0.1"
_SINGLE_IMAGE_STARTS = (b"\xff\xd8\xff", b"\x89PNG", b"\0\0\0\x0cjP  ")
_SIGNATURE_BYTES = 16
_WEB_PAGE_STARTS = (b"<!doctype html", b"<html", b"<head", b"<body")
_WEB_PAGE_BYTES = 200_000
_LONGEST_RETRY_AFTER_SECONDS = 7 * 24 * 3600


class _PassingError(UnreadableError):
    """A fault that another try may not meet."""

    def __init__(self, message: str, status: int = 0, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


def fetch(url: str, limit: int = limits.MAX_FILE_BYTES) -> bytes:
    return _with_retries(url, lambda: _get(url, "*/*", lambda start: limit))


def fetch_json(url: str) -> dict[str, Any]:
    return _with_retries(url, lambda: _document(url, _get(url, _JSON, lambda start: limits.MAX_JSON_BYTES)))


def fetch_unknown(url: str) -> dict[str, Any] | bytes | None:
    """What an address holds: a JSON document, a file, or None for a single image, which is left unread."""

    def limit_for(start: bytes) -> int:
        if start.startswith(_SINGLE_IMAGE_STARTS):
            return 0
        return limits.MAX_JSON_BYTES if _is_json(start) else limits.MAX_FILE_BYTES

    def attempt() -> dict[str, Any] | bytes | None:
        body = _get(url, _JSON, limit_for)
        if body.startswith(_SINGLE_IMAGE_STARTS):
            return None
        return _document(url, body) if _is_json(body) else body

    return _with_retries(url, attempt)


def _with_retries(url: str, attempt: Callable[[], Parsed]) -> Parsed:
    deadline = time.monotonic() + RETRY_WITHIN_SECONDS
    waits = iter(RETRY_WAITS_SECONDS)
    while True:
        try:
            return attempt()
        except _PassingError as error:
            wait = next(waits, None)
            if wait is not None and time.monotonic() + max(wait, error.retry_after) < deadline:
                time.sleep(max(wait, error.retry_after))
            elif error.status == 429:
                cause = f"{httpx.URL(url).host} refuses for too many requests (429), so use fewer --jobs"
                raise stop_until(time.time() + (error.retry_after or BLOCK_SECONDS), cause) from error
            else:
                raise UnreadableError(str(error)) from error


@cache
def _client() -> httpx.Client:
    agent = f"foliolens/{VERSION} (research on images of historical documents)"
    return httpx.Client(headers={"User-Agent": agent, "Accept-Encoding": "gzip"})


def _get(address: str, accept: str, limit_for: LimitFor) -> bytes:
    """Redirects are followed here, not by httpx, so that each step is checked and paced."""
    try:
        url = httpx.URL(address)
        for _ in range(MAX_REDIRECTS + 1):
            if url.scheme not in ("http", "https"):
                raise UnreadableError(f"only http and https addresses are followed, not {str(url)[:200]}")
            url = loc_rules.redirected(url)
            if loc_rules.is_loc(url):
                loc_rules.wait_for_turn(url)
            outcome = in_time(partial(_exchange, url, accept, limit_for))
            if isinstance(outcome, bytes):
                return outcome
            url = outcome
    except httpx.TimeoutException as error:
        raise _PassingError(f"the server gave no answer in {SILENCE_SECONDS:g} s") from error
    except TimeoutError as error:
        raise _PassingError(str(error)) from error
    except httpx.ConnectError as error:
        raise _PassingError(f"the server cannot be reached: {error}") from error
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, ValueError) as error:
        raise UnreadableError(f"the address is not valid: {error}") from error
    except httpx.HTTPError as error:
        raise _PassingError(f"the download was cut off: {error}") from error
    raise UnreadableError(f"the server redirects more than {MAX_REDIRECTS} times")


def _exchange(url: httpx.URL, accept: str, limit_for: LimitFor, progress: Progress) -> bytes | httpx.URL:
    """The body, or the address to go on to."""
    with _client().stream("GET", url, headers={"Accept": accept}, timeout=SILENCE_SECONDS) as reply:
        if reply.has_redirect_location:
            return url.join(reply.headers["location"])
        return _content(reply, limit_for, progress)


def _content(reply: httpx.Response, limit_for: LimitFor, progress: Progress) -> bytes:
    from_loc, retry_after = loc_rules.is_loc(reply.url), _retry_after(reply.headers)
    if from_loc:
        loc_rules.stop_if_refused(reply.status_code, reply.headers, retry_after)
        if reply.status_code == 403:
            loc_rules.stop_if_captcha(_body(reply, lambda start: _WEB_PAGE_BYTES * 10, progress))
    _check_status(reply.status_code, retry_after)
    body = _body(reply, limit_for, progress)
    if body[:500].lstrip().lower().startswith(_WEB_PAGE_STARTS):
        if from_loc:
            loc_rules.stop_if_captcha(body[:_WEB_PAGE_BYTES])
        raise _PassingError("the server sent a web page (HTML), not an image or a JSON document")
    return body


def _check_status(status: int, retry_after: float = 0.0) -> None:
    message = f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    if status in _PASSING_STATUSES:
        raise _PassingError(message, status, retry_after)
    if status != 200:
        raise UnreadableError(message)


def _body(reply: httpx.Response, limit_for: LimitFor, progress: Progress) -> bytes:
    if "," in reply.headers.get("content-encoding", ""):
        raise UnreadableError("the reply is compressed more than once, so its size has no bound")
    stated = reply.headers.get("content-length", "")
    chunks, limit = [], None
    for chunk in reply.iter_bytes():
        chunks.append(chunk)
        progress.size += len(chunk)
        if limit is None and progress.size >= _SIGNATURE_BYTES:
            limit = limit_for(b"".join(chunks))
        if limit == 0 or progress.given_up:
            break
        if limit:
            limits.check_size(max(progress.size, int(stated) if stated.isdecimal() else 0), limit)
    return b"".join(chunks)


def _document(url: str, body: bytes) -> dict[str, Any]:
    try:
        document = parse_json(body)
    except LimitError:
        raise
    except UnreadableError as error:
        raise _PassingError(str(error)) from error
    # loc.gov can answer 200 and put the real status in the document.
    status = str(document.get("status"))
    if status.isdecimal() and len(status) == 3 and status >= "400":
        if loc_rules.is_loc(httpx.URL(url)):
            loc_rules.stop_if_refused(int(status), httpx.Headers(), 0)
        _check_status(int(status))
    return document


def _is_json(start: bytes) -> bool:
    return start[:500].removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"{", b"["))


def _retry_after(headers: httpx.Headers) -> float:
    """The header holds seconds or a date."""
    text = headers.get("retry-after", "").strip()
    date = parsedate_tz(text)
    seconds = mktime_tz(date) - time.time() if date else float(text) if text.isdecimal() else 0.0
    return min(max(seconds, 0.0), _LONGEST_RETRY_AFTER_SECONDS)
