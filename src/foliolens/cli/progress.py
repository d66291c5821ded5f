"""Progress on stderr: a bar on a terminal, and a line now and then in a log."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING, TypeVar

from foliolens.cli.messages import say
from foliolens.errors import FoliolensError

if TYPE_CHECKING:
    from foliolens.runs.tally import Tally

Item = TypeVar("Item")
_REDRAW_SECONDS, _LOG_SECONDS = 0.25, 15.0
_COUNT_AFTER_SECONDS = 3.0
_BAR_CELLS = 20
_ERASE_LINE = "\r\x1b[K"


def describe(tally: Tally, seconds: float, total: int | None) -> str:
    tried = tally.done + tally.failed
    rate = tried / seconds
    words = (
        f"{tried + tally.skipped:,}" + (f" of {total:,}" if total else "") + f" pages, {rate:.1f} a second"
    )
    if total and rate:
        words += f", {timedelta(seconds=round(max(total - tried - tally.skipped, 0) / rate))} left"
    return f"{words}, {tally.failed:,} failed"


@contextmanager
def scan_progress(
    tally: Tally, listing: Callable[[], Iterable[object]] | None
) -> Iterator[Callable[[], AbstractContextManager[None]]]:
    """Gives a context in which to print. `listing` is walked once more, to count a long scan's pages."""
    began, on_terminal = time.monotonic(), sys.stderr.isatty()
    ended, printing = threading.Event(), threading.Lock()
    counted: int | None = None

    def count() -> None:
        nonlocal counted
        if listing and not ended.wait(_COUNT_AFTER_SECONDS) and tally.total is None:
            with suppress(FoliolensError):
                counted = sum(1 for _ in listing())

    def show() -> None:
        while not ended.wait(_REDRAW_SECONDS if on_terminal else _LOG_SECONDS):
            total = tally.total or counted
            words = describe(tally, time.monotonic() - began, total)
            with printing:
                if on_terminal:
                    cells = _BAR_CELLS * (tally.done + tally.failed + tally.skipped) // total if total else 0
                    print(
                        f"{_ERASE_LINE}[{'#' * cells:<{_BAR_CELLS}}] {words}",
                        end="",
                        file=sys.stderr,
                        flush=True,
                    )
                else:
                    say(words)

    @contextmanager
    def pause() -> Iterator[None]:
        with printing:
            if on_terminal:
                print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
            yield

    for work in (count, show):
        threading.Thread(target=work, daemon=True).start()
    try:
        yield pause
    finally:
        ended.set()
        with pause():
            pass


def track(items: Sequence[Item], description: str) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from rich import console, progress

    return progress.track(items, description, console=console.Console(stderr=True), transient=True)
