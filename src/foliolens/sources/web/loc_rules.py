"""What loc.gov asks of its clients, and how it says that they must stop."""

import os
import re

import httpx

from foliolens.sources.web import pacing

# Long enough that every worker sees it; loc.gov states no time.
_CHALLENGE_SECONDS = 300
_CAPTCHA = re.compile(rb"captcha|cf-chl|challenge-platform|just a moment", re.IGNORECASE)


def is_loc(url: httpx.URL) -> bool:
    stand_in = _stand_in()
    return _is_real(url) or (stand_in is not None and url.netloc == stand_in.netloc)


def redirected(url: httpx.URL) -> httpx.URL:
    """FOLIOLENS_LOC_URL names a server that takes every request for loc.gov, such as a test's."""
    stand_in = _stand_in()
    if stand_in is None or not _is_real(url):
        return url
    return url.copy_with(scheme=stand_in.scheme, host=stand_in.host, port=stand_in.port)


def wait_for_turn(url: httpx.URL) -> None:
    is_file = url.path.startswith(("/image-services/", "/storage-services/"))
    pacing.wait_for_turn(_service(), "image" if is_file else "json")


def stop_if_refused(status: int, headers: httpx.Headers, retry_after: float) -> None:
    if status == 429:
        cause = "loc.gov refused for too many requests (429), and any request now restarts its hour's block"
        raise pacing.block(_service(), max(pacing.BLOCK_SECONDS, retry_after), cause)
    if headers.get("cf-mitigated") == "challenge":
        raise _challenged()


def stop_if_captcha(web_page: bytes) -> None:
    if _CAPTCHA.search(web_page):
        raise _challenged()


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
    return "loc.gov" if stand_in is None else re.sub(r"\W", "-", stand_in.netloc.decode())
