"""Keeps other web sites, other accounts and the tabs of an earlier start out of the app."""

import re
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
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
_WRONG_ADDRESS = (
    "This address is incomplete, or belongs to an earlier start of foliolens. "
    "Open the whole address that foliolens printed when it started"
)


class Guard:
    """Every request, but for the app's own scripts and styles, must have `token=` in its address.

    The token is not kept in a cookie, which browsers would also send to other ports of this computer.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        await (self._refusal(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        path = request.scope["path"]
        if not _is_same_origin(request):
            return PlainTextResponse("foliolens review answers only its own page, on this computer.", 403)
        given = request.query_params.get("token", "").encode()
        if path.startswith("/static/") or compare_digest(given, self._token):
            return None
        if path == "/":
            return PlainTextResponse(f"{_WRONG_ADDRESS}.", 403)
        return JSONResponse({"detail": _WRONG_ADDRESS}, 403)


def _is_same_origin(request: Request) -> bool:
    host = request.headers.get("host", "")
    if not _LOOPBACK.fullmatch(host) or request.headers.get("origin") not in (None, f"http://{host}"):
        return False
    # A link from elsewhere, such as a notebook, may open the app, but no more than that.
    return request.scope["path"] == "/" or request.headers.get("sec-fetch-site") in (
        None,
        "none",
        "same-origin",
    )
