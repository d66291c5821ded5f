"""The pace of requests to a server, held across processes by a small ledger in the user's cache folder."""

import json
import os
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from platformdirs import user_cache_path

from foliolens.errors import StopError, UsageError

SHARE_ADVICE = "set FOLIOLENS_CACHE_DIR to a folder that every worker can write to"
MAX_PACE_SECONDS = 120.0

# Each 429 brings a pause, twice as long as the one before, and spaces the requests that follow more widely.
# Gallica is reported to accept an image every 15 s, which eight refusals reach.
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 2.0, 60.0
FIRST_GAP_SECONDS, WIDEST_GAP_SECONDS = 1.0, 30.0
_WIDENING = 1.5
# Each answer narrows the gap again, so that one stray 429 does not slow a whole run.
_NARROWING = 0.95
_NO_GAP_SECONDS = 0.05
_FORGOTTEN_AFTER_SECONDS = 600
_LOCK_SECONDS = 60

_chosen_gap_seconds = 0.0

wait_listeners: list[Callable[[float], object]] = []
"""Each is told the seconds before every wait for a turn, so that a page's timeout can leave them out."""


@dataclass
class Ledger:
    """Times are seconds since the epoch. A server may have several queues, each with its own rate."""

    identity: str = field(default_factory=lambda: uuid.uuid4().hex)
    last_request: dict[str, float] = field(default_factory=dict)
    next_turn: dict[str, float] = field(default_factory=dict)
    blocked_until: float = 0.0
    cause: str = ""
    gap_seconds: float = 0.0
    pause_seconds: float = 0.0
    paused_until: float = 0.0

    def check(self) -> None:
        if time.time() < self.blocked_until:
            raise stop_until(self.blocked_until, self.cause)


def set_pace(seconds: float) -> None:
    """Keeps this process's requests to any one server at least `seconds` after those of all others."""
    global _chosen_gap_seconds
    if not 0 <= seconds <= MAX_PACE_SECONDS:
        raise UsageError(f"the pace must be from 0 to {MAX_PACE_SECONDS:g} seconds")
    _chosen_gap_seconds = seconds


def stop_until(moment: float, cause: str) -> StopError:
    when = datetime.fromtimestamp(moment + 60).astimezone().strftime("%H:%M %Z on %Y-%m-%d")
    return StopError(f"{cause}. Come back after {when}; with --run, the same command then resumes")


def wait_for_turn(server: str, queue: str = "", least_gap_seconds: float = 0.0) -> None:
    """Returns when a request may be sent; raises StopError while the server blocks us."""
    least = max(least_gap_seconds, _chosen_gap_seconds)
    if not least and not _is_slowed(server):
        return
    with _ledger(server) as ledger:
        ledger.check()
        turn = max(time.time(), ledger.next_turn.get(queue, 0), ledger.paused_until)
        ledger.next_turn[queue] = turn + max(least, ledger.gap_seconds)
    # Turns keep the queue fair. The last request is checked too, as sleepers can wake late and together.
    while True:
        seconds = max(turn - time.time(), 0)
        for listener in wait_listeners:
            listener(seconds)
        time.sleep(seconds)
        with _ledger(server) as ledger:
            ledger.check()
            after_last = ledger.last_request.get(queue, 0) + max(least, ledger.gap_seconds)
            turn = max(after_last, ledger.paused_until)
            if time.time() >= turn:
                ledger.last_request[queue] = time.time()
                return


def slow_down(server: str, retry_after_seconds: float) -> None:
    """After a 429. Requests that were refused together count as one."""
    is_slowed = _is_slowed(server)
    with _ledger(server) as ledger:
        if not is_slowed:
            ledger.gap_seconds = ledger.pause_seconds = 0.0
        if time.time() >= ledger.paused_until:
            ledger.gap_seconds = min(
                max(ledger.gap_seconds * _WIDENING, FIRST_GAP_SECONDS), WIDEST_GAP_SECONDS
            )
            ledger.pause_seconds = min(ledger.pause_seconds * 2 or FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)
        pause = retry_after_seconds or ledger.pause_seconds
        ledger.paused_until = max(ledger.paused_until, time.time() + pause)


def speed_up(server: str) -> None:
    """After an answer that was no 429."""
    if _is_slowed(server):
        with _ledger(server) as ledger:
            ledger.gap_seconds *= _NARROWING
            ledger.pause_seconds = 0.0
        if ledger.gap_seconds < _NO_GAP_SECONDS and not _chosen_gap_seconds:
            with suppress(OSError):
                _ledger_path(server).unlink()


def is_paced(server: str) -> bool:
    """Whether requests to a server other than loc.gov must wait their turn."""
    return bool(_chosen_gap_seconds) or _is_slowed(server)


def block(server: str, seconds: float, cause: str) -> StopError:
    """Stops every process that shares the ledger, and later ones, from asking for that long."""
    with _ledger(server) as ledger:
        if time.time() + seconds > ledger.blocked_until:
            ledger.blocked_until, ledger.cause = time.time() + seconds, cause
        return stop_until(ledger.blocked_until, ledger.cause)


def identity(server: str) -> str:
    """The same for all processes that share a ledger."""
    with _ledger(server) as ledger:
        return ledger.identity


def _ledger_path(server: str) -> Path:
    folder = Path(os.environ.get("FOLIOLENS_CACHE_DIR") or user_cache_path("foliolens"))
    return folder / (re.sub(r"[^\w.]", "-", server) + ".json")


def _is_slowed(server: str) -> bool:
    """Most servers never get a ledger, and so cost no lock."""
    try:
        return time.time() - _ledger_path(server).stat().st_mtime < _FORGOTTEN_AFTER_SECONDS
    except OSError:
        return False


@contextmanager
def _ledger(server: str) -> Iterator[Ledger]:
    from filelock import FileLock

    path = _ledger_path(server)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
            try:
                ledger = Ledger(**json.loads(path.read_bytes()))
            except (FileNotFoundError, ValueError, TypeError):
                ledger = Ledger()
            yield ledger
            path.with_suffix(".new").write_text(json.dumps(asdict(ledger)))
            path.with_suffix(".new").replace(path)
    except OSError as error:
        raise StopError(
            f"the rate limit of {server} cannot be kept in {path.parent} ({error}); {SHARE_ADVICE}"
        ) from error
