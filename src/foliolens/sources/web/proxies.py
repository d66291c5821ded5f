"""The proxy for an address. httpx would parse every proxy setting at once, and fail on any that is odd."""

from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx


class ProxySetting(NamedTuple):
    variable: str
    """Such as `HTTPS_PROXY`. Messages give this, since the address may hold a password."""
    address: str


def proxy_for(url: httpx.URL) -> ProxySetting | None:
    """None where the address is reached directly."""
    proxies = getproxies()
    key = next((key for key in (url.scheme, "all") if proxies.get(key)), None)
    if key is None or proxy_bypass(url.netloc.decode()) or proxy_bypass(url.host):
        return None
    address = proxies[key] if "://" in proxies[key] else f"http://{proxies[key]}"
    return ProxySetting(f"{key.upper()}_PROXY", address)
