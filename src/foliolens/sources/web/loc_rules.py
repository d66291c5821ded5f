"""What loc.gov asks of its clients, and how it says that they must stop."""

import os
import re
from collections.abc import Callable, Iterable, Mapping

import httpx

from foliolens.errors import StopError
from foliolens.sources.refs import PageRef
from foliolens.sources.web import pacing

# loc.gov allows 20 and 150 requests a minute. A tenth is kept back, since requests bunch on their way.
SECONDS_APART = {"json": 60 / 18, "image": 60 / 135}
BLOCK_SECONDS = 3600
# Long enough that every worker sees it; loc.gov states no time.
_CHALLENGE_SECONDS = 300
_CAPTCHA = re.compile(rb"captcha|cf[-_]chl|<title>just a moment", re.IGNORECASE)


def is_loc(url: httpx.URL) -> bool:
    stand_in = _stand_in()
    return _is_real(url) or (stand_in is not None and url.netloc == stand_in.netloc)


def is_loc_address(location: str) -> bool:
    try:
        return location[:4].lower() == "http" and is_loc(httpx.URL(location))
    except (httpx.InvalidURL, ValueError):
        return False


def redirected(url: httpx.URL) -> httpx.URL:
    """FOLIOLENS_LOC_URL names a server that takes every request for loc.gov, such as a test's."""
    stand_in = _stand_in()
    if stand_in is None or not _is_real(url):
        return url
    return url.copy_with(scheme=stand_in.scheme, host=stand_in.host, port=stand_in.port)


def wait_for_turn(url: httpx.URL) -> None:
    is_file = url.path.startswith(("/image-services/", "/storage-services/"))
    queue = "image" if is_file else "json"
    pacing.wait_for_turn(_service(), queue, SECONDS_APART[queue])


def stop_if_refused(status: int, headers: httpx.Headers, retry_after: float) -> None:
    if status == 429:
        cause = "loc.gov refused for too many requests (429), and any request now restarts its hour's block"
        raise pacing.block(_service(), max(BLOCK_SECONDS, retry_after), cause)
    if headers.get("cf-mitigated") == "challenge":
        raise _challenged()


def stop_if_captcha(web_page: bytes) -> None:
    if _CAPTCHA.search(web_page):
        raise _challenged()


def check_one_rate_limit(
    refs: Iterable[PageRef], on_every_worker: Callable[[Callable[[], str]], Mapping[str, str]]
) -> None:
    """For a cluster, before it is sent these pages.

    Machines with ledgers of their own would each use the whole allowance, and get their site blocked.
    """
    asks_loc = any(is_loc_address(ref.location) for ref in refs)
    if asks_loc and len(set(on_every_worker(_ledger_identity).values())) > 1:
        raise StopError(f"the cluster's machines do not share loc.gov's rate limit; {pacing.SHARE_ADVICE}")


def _ledger_identity() -> str:
    return pacing.identity(_service())


def _challenged() -> Exception:
    return pacing.block(
        _service(), _CHALLENGE_SECONDS, "loc.gov answered with a CAPTCHA, which is for people"
    )


def _is_real(url: httpx.URL) -> bool:
    return f".{url.host.rstrip('.')}".endswith(".loc.gov")


def _stand_in() -> httpx.URL | None:
    address = os.environ.get("FOLIOLENS_LOC_URL")
    return httpx.URL(address) if address else None


def _service() -> str:
    """A stand-in has a ledger of its own, so that its refusals never block the real service."""
    stand_in = _stand_in()
    return "loc.gov" if stand_in is None else stand_in.netloc.decode()
