"""Serves the app on loopback, at an address with a secret in it."""

import secrets
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from foliolens.errors import UsageError
from foliolens.runs.store import Run

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8741
DROPS_FOLDER = Path("foliolens-runs")
SHUTDOWN_SECONDS = 2
BROWSER_START_SECONDS = 60


def serve(
    run: Path | None,
    port: int | None,
    announce: Callable[[str], None],
    open_browser: Callable[[str], object] | None = None,
) -> None:
    """Until interrupted. `announce` gets the address once requests are answered."""
    token = secrets.token_hex(24)
    with Run(run) if run else nullcontext(), _listen(port) as listener:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}"
        # The browser starts while the app loads.
        with (
            _browser_at(address, open_browser) if open_browser else nullcontext(),
            suppress(KeyboardInterrupt),
        ):
            _serve_app(run, listener, token, partial(announce, address))


@contextmanager
def _browser_at(address: str, open_browser: Callable[[str], object]) -> Iterator[None]:
    """Other accounts can read a command's arguments, so the browser gets a private file that leads on.

    The file lies in the home folder, as sandboxed browsers cannot read the temporary one.
    """
    try:
        handle, name = tempfile.mkstemp(".html", "foliolens-review-", Path.home())
    except OSError:  # The printed address still leads there.
        yield
        return
    with open(handle, "w", encoding="ascii") as file:  # noqa: PTH123 (a descriptor)
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">')
    remove = partial(Path(name).unlink, missing_ok=True)
    removal = threading.Timer(BROWSER_START_SECONDS, remove)
    removal.start()
    # Some launchers return only when the browser closes.
    threading.Thread(target=open_browser, args=(Path(name).as_uri(),), daemon=True).start()
    try:
        yield
    finally:
        removal.cancel()
        remove()


def _serve_app(run: Path | None, listener: socket.socket, token: str, announce: Callable[[], None]) -> None:
    import uvicorn

    from foliolens.review.app import GIVEN_RUN, ServedRuns, create_app

    with ServedRuns(run, DROPS_FOLDER) as served:
        config = uvicorn.Config(
            create_app(served, token),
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
