"""Every request that foliolens makes goes through here."""

import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from functools import cache, partial
from typing import NamedTuple

import httpx
import tenacity

from foliolens.errors import LimitError, UnreadableError
from foliolens.release import VERSION
from foliolens.sources import limits
from foliolens.sources.web import loc_rules, pacing, versions
from foliolens.sources.web.deadline import Progress, in_time
from foliolens.sources.web.jsonvalues import Node, parse_json
from foliolens.sources.web.proxies import ProxySetting, proxy_for

LimitFor = Callable[[bytes], int]
"""Gives the most bytes allowed, from the first ones; 0 says that those are enough."""

MAX_REDIRECTS = 8
SILENCE_SECONDS = 45.0
RETRY_WAITS_SECONDS = (1.0, 4.0)
RETRY_WITHIN_SECONDS = 60.0
# The pauses between so many 429s come to four minutes, well within the time that a page may take.
MAX_REFUSALS = 9
LONGEST_WAIT_SECONDS = 240

_PASSING_STATUSES = (408, 500, 502, 503, 504, 520, 521, 522, 523, 524)
_ASK_FOR_JSON = {"Accept": "application/ld+json, application/json;q=0.9, */*;q=0.1"}
_SINGLE_IMAGE_STARTS = (b"\xff\xd8\xff", b"\x89PNG", b"\0\0\0\x0cjP  ")
_SIGNATURE_BYTES = 16
_WEB_PAGE_STARTS = (b"<!doctype html", b"<html", b"<head", b"<body")
_WEB_PAGE_BYTES = 200_000
_LONGEST_RETRY_AFTER_SECONDS = 7 * 24 * 3600


class Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes = b""


class MissingError(UnreadableError):
    """The server answered that it has nothing at this address."""


class _PassingError(UnreadableError):
    """A fault that another try may not meet."""

    def __init__(self, message: str, retry_after_seconds: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class NoAnswerError(_PassingError):
    """The server could not be reached, or fell silent."""


def _retry_wait(state: tenacity.RetryCallState) -> float:
    asked: float = getattr(state.outcome and state.outcome.exception(), "retry_after_seconds", 0.0)
    return max(asked, *RETRY_WAITS_SECONDS[: state.attempt_number])


_retried = tenacity.retry(
    retry=tenacity.retry_if_exception_type(_PassingError),
    wait=_retry_wait,
    stop=tenacity.stop_after_attempt(len(RETRY_WAITS_SECONDS) + 1)
    | tenacity.stop_before_delay(RETRY_WITHIN_SECONDS),
    reraise=True,
)


@_retried
def fetch(url: str, limit: int = limits.MAX_FILE_BYTES) -> bytes:
    """The whole file, if it has no more than `limit` bytes."""
    return _get(url, {}, lambda start: limit).body


@_retried
def fetch_range(url: str, start: int, stop: int, limit: int = limits.MAX_FILE_BYTES) -> Reply:
    """Status 206 and the bytes from `start` up to `stop`; or 200 and the whole file, within `limit`."""
    headers = {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
    return _get(url, headers, lambda start: limit)


@_retried
def fetch_json(url: str) -> Node:
    return _document(url, _get(url, _ASK_FOR_JSON, lambda start: limits.MAX_JSON_BYTES).body)


@_retried
def fetch_unknown(url: str) -> Node | bytes | None:
    """What an address holds: a JSON document, a file, or None for a single image, which is left unread."""

    def limit_for(start: bytes) -> int:
        if start.startswith(_SINGLE_IMAGE_STARTS):
            return 0
        return limits.MAX_JSON_BYTES if _is_json(start) else limits.MAX_FILE_BYTES

    body = _get(url, _ASK_FOR_JSON, limit_for).body
    if body.startswith(_SINGLE_IMAGE_STARTS):
        return None
    return _document(url, body) if _is_json(body) else body


def has_changed(served: versions.Served) -> bool | None:
    """By a small request for each file. None if a server cannot say, or cannot be reached."""
    pairs = [(version, _version_now(url)) for url, version in served.items()]
    if any(versions.differ(*pair) for pair in pairs):
        return True
    return False if all(versions.are_comparable(*pair) for pair in pairs) else None


def _version_now(url: str) -> versions.Version:
    for method in ("HEAD", "GET"):  # A signed address is good for one method only.
        try:
            return versions.version_in(_get(url, {}, lambda start: 0, method).headers)
        except (NoAnswerError, MissingError):
            break
        except UnreadableError:
            continue
    return "", "", ""


@cache
def _client(proxy: ProxySetting | None) -> httpx.Client:
    try:
        transport = httpx.HTTPTransport(proxy=proxy and proxy.address)
    except (ValueError, ImportError, httpx.InvalidURL) as error:
        if proxy is None:
            raise
        raise UnreadableError(
            f"the proxy in {proxy.variable} cannot be used: give it as http://HOST:PORT, or as "
            "socks5://HOST:PORT after `pip install socksio`; or list this server in NO_PROXY"
        ) from error
    agent = f"foliolens/{VERSION} (research on images of historical documents)"
    return httpx.Client(headers={"User-Agent": agent, "Accept-Encoding": "gzip"}, transport=transport)


def _get(address: str, headers: dict[str, str], limit_for: LimitFor, method: str = "GET") -> Reply:
    """Redirects are followed here, not by httpx, so that each step is checked and paced."""
    try:
        url = httpx.URL(address)
        for _ in range(MAX_REDIRECTS + 1):
            if url.scheme not in ("http", "https"):
                raise UnreadableError(f"only http and https addresses are followed, not {str(url)[:200]}")
            url = loc_rules.redirected(url)
            reply = _in_turn(url, partial(_exchange, method, url, headers, limit_for))
            if not httpx.codes.is_redirect(reply.status):
                versions.note(address, reply.headers)
                return reply
            url = url.join(reply.headers["location"])
    except httpx.TimeoutException as error:
        raise NoAnswerError(f"{_who(url)} gave no answer in {SILENCE_SECONDS:g} s") from error
    except TimeoutError as error:
        raise NoAnswerError(str(error)) from error
    except (httpx.ConnectError, httpx.ProxyError) as error:
        raise NoAnswerError(f"{_who(url)} cannot be reached: {error}") from error
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, ValueError) as error:
        raise UnreadableError(f"the address is not valid: {error}") from error
    except httpx.HTTPError as error:
        raise NoAnswerError(f"the download from {_who(url)} was cut off: {error}") from error
    raise UnreadableError(f"the server redirects more than {MAX_REDIRECTS} times")


def _who(url: httpx.URL) -> str:
    proxy = proxy_for(url)
    return f"the server, through the proxy in {proxy.variable}," if proxy else "the server"


def _in_turn(url: httpx.URL, exchange: Callable[[Progress], Reply]) -> Reply:
    """loc.gov has fixed rates and forgives no 429. Any other server's rate is learnt from its 429s."""
    if loc_rules.is_loc(url):
        loc_rules.wait_for_turn(url)
        return in_time(exchange)
    server = url.netloc.decode()
    for _ in range(MAX_REFUSALS):
        pacing.wait_for_turn(server)
        reply = in_time(exchange)
        if reply.status != httpx.codes.TOO_MANY_REQUESTS:
            pacing.speed_up(server)
            return reply
        if (asked := _retry_after(reply.headers)) > LONGEST_WAIT_SECONDS:
            break
        pacing.slow_down(server, asked)
    cause = f"{url.host} refuses for too many requests (429); a --pace of some seconds may avoid that"
    raise pacing.stop_until(time.time() + max(asked, LONGEST_WAIT_SECONDS), cause)


def _exchange(
    method: str, url: httpx.URL, headers: dict[str, str], limit_for: LimitFor, progress: Progress
) -> Reply:
    """A redirect or a 429 comes without its body; other statuses than these and success raise."""
    with _client(proxy_for(url)).stream(method, url, headers=headers, timeout=SILENCE_SECONDS) as response:
        status, from_loc = response.status_code, loc_rules.is_loc(url)
        retry_after = _retry_after(response.headers)
        if from_loc:
            loc_rules.stop_if_refused(status, response.headers, retry_after)
            if status == httpx.codes.FORBIDDEN:
                loc_rules.stop_if_captcha(_body(response, lambda start: _WEB_PAGE_BYTES * 10, progress))
        if response.has_redirect_location or status == httpx.codes.TOO_MANY_REQUESTS:
            return Reply(status, response.headers)
        is_part = status == httpx.codes.PARTIAL_CONTENT and "Range" in headers
        if status != httpx.codes.OK and not is_part:
            raise _refusal(url, status, retry_after)
        body = _body(response, limit_for, progress)
    if not is_part and body[:500].lstrip().lower().startswith(_WEB_PAGE_STARTS):
        if from_loc:
            loc_rules.stop_if_captcha(body[:_WEB_PAGE_BYTES])
        raise _PassingError("the server sent a web page (HTML), not an image or a JSON document")
    return Reply(status, response.headers, body)


def _refusal(url: httpx.URL, status: int, retry_after_seconds: float = 0.0) -> UnreadableError:
    message = f"{_who(url)} answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    if status in _PASSING_STATUSES:
        return _PassingError(message, retry_after_seconds)
    is_missing = status in (httpx.codes.NOT_FOUND, httpx.codes.GONE)
    return MissingError(message) if is_missing else UnreadableError(message)


def _body(response: httpx.Response, limit_for: LimitFor, progress: Progress) -> bytes:
    if "," in response.headers.get("content-encoding", ""):
        raise UnreadableError("the reply is compressed more than once, so its size has no bound")
    stated = response.headers.get("content-length", "")
    chunks, limit = [], None
    for chunk in response.iter_bytes():
        chunks.append(chunk)
        progress.size += len(chunk)
        if limit is None and progress.size >= _SIGNATURE_BYTES:
            limit = limit_for(b"".join(chunks))
        if limit == 0 or progress.given_up:
            break
        if limit:
            limits.check_size(max(progress.size, int(stated) if stated.isdecimal() else 0), limit)
    return b"".join(chunks)


def _document(address: str, body: bytes) -> Node:
    try:
        document = parse_json(body)
    except LimitError:
        raise
    except UnreadableError as error:
        raise _PassingError(str(error)) from error
    # loc.gov can answer 200 and put the real status in the document.
    status, url = str(document.get("status")), loc_rules.redirected(httpx.URL(address))
    if status.isdecimal() and len(status) == 3 and status >= "400":
        if loc_rules.is_loc(url):
            loc_rules.stop_if_refused(int(status), httpx.Headers(), 0)
        raise _refusal(url, int(status))
    return document


def _is_json(start: bytes) -> bool:
    return start[:500].removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"{", b"["))


def _retry_after(headers: httpx.Headers) -> float:
    """In seconds; the header holds those or a date."""
    text = headers.get("retry-after", "").strip()
    date = parsedate_tz(text)
    seconds = mktime_tz(date) - time.time() if date else float(text) if text.isdecimal() else 0.0
    return min(max(seconds, 0.0), _LONGEST_RETRY_AFTER_SECONDS)
