"""A bound on a download's whole time. httpx bounds only each silence, so a trickle could go on for ever."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import TypeVar

Outcome = TypeVar("Outcome")

# A download may take the grace time, and beyond it must keep up the least speed.
GRACE_SECONDS = 60.0
LEAST_BYTES_PER_SECOND = 20_000
MAX_DOWNLOAD_SECONDS = 1800.0


@dataclass
class Progress:
    size: int = 0
    given_up: bool = False


def in_time(download: Callable[[Progress], Outcome]) -> Outcome:
    """Raises TimeoutError once the download falls behind. Its thread never holds up the program's exit."""
    progress, started = Progress(), time.monotonic()
    outcome: Future[Outcome] = Future()

    def run() -> None:
        try:
            outcome.set_result(download(progress))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not outcome.done():
        allowed = min(GRACE_SECONDS + progress.size / LEAST_BYTES_PER_SECOND, MAX_DOWNLOAD_SECONDS)
        left = started + allowed - time.monotonic()
        if left <= 0:
            progress.given_up = True
            raise TimeoutError(f"the server is too slow: {progress.size:,} bytes came in {allowed:.0f} s")
        wait([outcome], left)
    return outcome.result()
