"""Serves the app on loopback."""

import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn

from foliolens.errors import UsageError
from foliolens.review.app import GIVEN_RUN, Shelf, create_app

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8741
DROPS_FOLDER = Path("foliolens-runs")
SHUTDOWN_SECONDS = 2


def serve(run: Path | None, port: int | None, announce: Callable[[str], None]) -> None:
    """Until interrupted. `announce` gets the address once connections are taken."""
    with Shelf(run, DROPS_FOLDER) as shelf, _listen(port) as listener:
        if run:
            shelf.desk(GIVEN_RUN).prepare_first_screen()
        config = uvicorn.Config(
            create_app(shelf),
            log_level="warning",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        config.load()
        with suppress(KeyboardInterrupt):
            announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
            uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise UsageError(f"cannot listen on port {port}: {error.strerror}; give another --port") from error
    # Else a short reply's body waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
