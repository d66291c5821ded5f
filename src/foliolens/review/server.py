"""Serves the app on loopback."""

import socket
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

from foliolens.errors import UsageError
from foliolens.runs.store import Run

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8741
DROPS_FOLDER = Path("foliolens-runs")
SHUTDOWN_SECONDS = 2


def serve(
    run: Path | None,
    port: int | None,
    announce: Callable[[str], None],
    open_browser: Callable[[str], object] | None = None,
) -> None:
    """Until interrupted. `announce` gets the address once requests are answered."""
    with Run(run) if run else nullcontext(), _listen(port) as listener:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        if open_browser:  # It starts while the app loads. Some launchers return only when the browser closes.
            threading.Thread(target=open_browser, args=(address,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            _serve_app(run, listener, partial(announce, address))


def _serve_app(run: Path | None, listener: socket.socket, announce: Callable[[], None]) -> None:
    import uvicorn

    from foliolens.review.app import GIVEN_RUN, ServedRuns, create_app

    with ServedRuns(run, DROPS_FOLDER) as served:
        config = uvicorn.Config(
            create_app(served),
            log_level="warning",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        config.load()
        if run:
            served.open(GIVEN_RUN).prepare_first_screen()
        announce()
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
