"""Keeps other web sites out of a server that has no password."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, since an SSH tunnel may lead here from another.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class SameOriginOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        refused = scope["type"] == "http" and not _is_ours(Headers(scope=scope), scope["path"])
        refusal = PlainTextResponse("foliolens review answers only its own page, on this computer.", 403)
        await (refusal if refused else self._app)(scope, receive, send_with_headers)


def _is_ours(headers: Headers, path: str) -> bool:
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host) or headers.get("origin") not in (None, f"http://{host}"):
        return False
    # A link from elsewhere, such as a notebook, may open the app, but no more than that.
    return path == "/" or headers.get("sec-fetch-site") in (None, "none", "same-origin")
