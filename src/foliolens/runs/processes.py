"""Worker processes that read pages, so that a decoder that crashes or hangs costs one page.

They are plain subprocesses: these start from a notebook, from a script with no main guard and from inside
a Dask worker, where `multiprocessing` does not.
"""

import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from foliolens.errors import FoliolensError, StopError
from foliolens.findings import PageResult
from foliolens.jsonlines import to_json
from foliolens.runs.jobs import Job, failed_page
from foliolens.runs.launching import launch
from foliolens.sources.refs import PageRef
from foliolens.sources.web.versions import Served

_LOG_TAIL_BYTES, _LAST_WORDS_LENGTH = 64_000, 600
_WATCHDOG_WORDS = "Timeout ("  # What faulthandler writes before it ends a worker.
# A new worker costs under a second, and whatever memory native libraries have held on to goes with the old.
WORKER_LIFE_SECONDS = 300.0


Reply = tuple[bytes, bytes | None, str, Served | None]
"""An `Answer`, with its result as JSON."""
Batch = Sequence[tuple[PageRef, PageResult[Any] | None]]
"""Pages, each with its stored result if only its pictures are wanted."""


@dataclass(frozen=True)
class Assignment:
    """What a worker is told when it starts."""

    job: Job
    page_seconds: float
    pace: float
    for_run: bool
    """Whether the answers are kept in a run."""


@dataclass(frozen=True)
class Replies:
    pages: list[Reply]
    """For each page in turn; fewer where the run has to stop."""
    seconds: float
    stop: FoliolensError | None = None


class _Died(Exception):
    pass


class _TimedOut(_Died):
    pass


class _Process:
    def __init__(self) -> None:
        self.model_id = ""
        self.started = time.monotonic()
        self.child, self._log = launch()

    def send(self, message: object) -> None:
        assert self.child.stdin
        with suppress(OSError):  # `receive` reports a worker that has died.
            pickle.dump(message, self.child.stdin)
            self.child.stdin.flush()

    def receive(self) -> Any:
        assert self.child.stdout
        try:
            message = pickle.load(self.child.stdout)
        except (EOFError, pickle.UnpicklingError) as error:
            raise self._death() from error
        if isinstance(message, FoliolensError):
            raise message
        return message

    def _death(self) -> _Died:
        status = self.child.wait()
        if status < 0:
            return _Died(signal.strsignal(-status) or f"signal {-status}")
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES, 0))
        log = self._log.read().decode(errors="replace").strip()
        last_words = log.rpartition("\n")[2][-_LAST_WORDS_LENGTH:]
        kind = _TimedOut if _WATCHDOG_WORDS in log else _Died
        return kind(f"exit status {status}; {last_words}".removesuffix("; "))

    def close(self) -> None:
        self.child.kill()
        with suppress(OSError), self._log, self.child:
            pass


class WorkerProcesses:
    """Starts a process for each thread that calls `read` at the same time, and replaces those that die."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._page_seconds = assignment, assignment.page_seconds
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        self._lock = threading.Lock()
        self._closed = False
        self._model_id = ""

    @contextmanager
    def _process(self) -> Iterator[_Process]:
        with self._lock:
            if self._closed:
                raise StopError("the run has ended")
            process = self._idle.pop() if self._idle else _Process()
            self._busy.add(process)
        reusable = False
        try:
            if not process.model_id:
                process.send(self._assignment)
                try:
                    process.model_id = self._model_id = process.receive()
                except _Died as death:
                    raise StopError(f"a worker could not start: {death}") from death
            yield process
            reusable = time.monotonic() - process.started < WORKER_LIFE_SECONDS
        finally:
            with self._lock:
                self._busy.remove(process)
                if reusable and not self._closed:
                    self._idle.append(process)
                else:
                    process.close()

    def model_id(self) -> str:
        """Loads the model in a worker, which raises where the settings are wrong."""
        with self._process() as process:
            return process.model_id

    def read(self, batch: Batch) -> Replies:
        waiting, pages, seconds = deque(batch), [], 0.0
        crashed_on = None
        while waiting:
            try:
                with self._process() as process:
                    process.send(list(waiting))
                    while waiting:
                        began = time.monotonic()
                        pages.append(process.receive())
                        seconds += time.monotonic() - began
                        waiting.popleft()
            except FoliolensError as stop:
                return Replies(pages, seconds, stop)
            except _Died as death:
                if isinstance(death, _TimedOut):
                    cause = f"the page took more than {self._page_seconds:g} s; --timeout allows longer"
                elif crashed_on is waiting[0]:
                    cause = f"the worker crashed twice on this page ({death})"
                else:  # It may have been killed for another's memory.
                    crashed_on = waiting[0]
                    continue
                (ref, _), analysis = waiting.popleft(), self._assignment.job.settings.analysis.name
                pages.append((to_json(failed_page(ref, analysis, self._model_id, cause)), None, "", None))
        return Replies(pages, seconds)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._busy:
                process.child.kill()
            while self._idle:
                self._idle.pop().close()
