"""loc.gov's rate limits, held across processes through one small file in the user's cache folder."""

import json
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock
from platformdirs import user_cache_path

from foliolens.errors import StopError

Kind = Literal["json", "image"]

# loc.gov allows 20 and 150 requests a minute. A tenth is kept back, since requests bunch on their way.
SECONDS_APART: dict[Kind, float] = {"json": 60 / 18, "image": 60 / 135}
BLOCK_SECONDS = 3600
_LOCK_SECONDS = 60
SHARE_ADVICE = "set FOLIOLENS_CACHE_DIR to a folder that every worker can write to"


@dataclass
class Ledger:
    identity: str = field(default_factory=lambda: uuid.uuid4().hex)
    last_request: dict[str, float] = field(default_factory=dict)
    next_turn: dict[str, float] = field(default_factory=dict)
    blocked_until: float = 0.0
    cause: str = ""

    def check(self) -> None:
        if time.time() < self.blocked_until:
            raise stop_until(self.blocked_until, self.cause)


def stop_until(moment: float, cause: str) -> StopError:
    when = datetime.fromtimestamp(moment + 60).astimezone().strftime("%H:%M %Z on %Y-%m-%d")
    return StopError(f"{cause}. Come back after {when}; with --run, the same command then resumes")


def wait_for_turn(service: str, kind: Kind) -> None:
    """Returns when a request may be sent; raises StopError while the service blocks us."""
    apart = SECONDS_APART[kind]
    with _ledger(service) as ledger:
        ledger.check()
        turn = max(time.time(), ledger.next_turn.get(kind, 0))
        ledger.next_turn[kind] = turn + apart
    # Turns keep the queue fair. The last request is checked too, as sleepers can wake late and together.
    while True:
        time.sleep(max(turn - time.time(), 0))
        with _ledger(service) as ledger:
            ledger.check()
            turn = ledger.last_request.get(kind, 0) + apart
            if time.time() >= turn:
                ledger.last_request[kind] = time.time()
                return


def block(service: str, seconds: float, cause: str) -> StopError:
    """Stops every process that shares the ledger, and later ones, from asking for that long."""
    with _ledger(service) as ledger:
        if time.time() + seconds > ledger.blocked_until:
            ledger.blocked_until, ledger.cause = time.time() + seconds, cause
        return stop_until(ledger.blocked_until, ledger.cause)


def identity(service: str) -> str:
    """The same for all processes that share a ledger."""
    with _ledger(service) as ledger:
        return ledger.identity


@contextmanager
def _ledger(service: str) -> Iterator[Ledger]:
    folder = Path(os.environ.get("FOLIOLENS_CACHE_DIR") or user_cache_path("foliolens"))
    path = folder / f"{service}.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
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
            f"loc.gov's rate limit cannot be kept in {folder} ({error}); {SHARE_ADVICE}"
        ) from error
