"""Where batches of pages run: the interface, and this machine's own pool."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from foliolens.runs.identity import contents_of
from foliolens.runs.processes import Assignment, Batch, WorkerProcesses
from foliolens.sources.refs import PageRef

BATCHES_PER_WORKER = 2  # One running, one waiting, so that no worker waits for the coordinator.


class Pending(Protocol):
    def add_done_callback(self, fn: Callable[[Any], object]) -> None: ...

    def done(self) -> bool: ...

    def result(self) -> Any: ...


class Pool(Protocol):
    batch_seconds: float
    """How much work makes a batch: enough to hide the cost of sending it."""

    def model_id(self) -> str: ...

    def capacity(self) -> int:
        """How many batches may be in flight."""

    def identify(self, refs: Sequence[PageRef]) -> Pending:
        """Comes to a `Content` for each."""

    def submit(self, batch: Batch) -> Pending:
        """Comes to `Replies`."""

    def collect(self, finished: Pending) -> Any:
        """None where the work was lost with its machine and should be sent again."""

    def close(self) -> None: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool:
    batch_seconds = 0.03

    def __init__(self, assignment: Assignment, jobs: int) -> None:
        self._processes, self._jobs = WorkerProcesses(assignment), jobs
        self._threads, self._identifying = ThreadPoolExecutor(jobs), ThreadPoolExecutor(jobs)

    def model_id(self) -> str:
        return self._processes.model_id()

    def capacity(self) -> int:
        return self._jobs * BATCHES_PER_WORKER

    def identify(self, refs: Sequence[PageRef]) -> Pending:
        return self._identifying.submit(contents_of, refs)

    def submit(self, batch: Batch) -> Pending:
        return self._threads.submit(self._processes.read, batch)

    def collect(self, finished: Pending) -> Any:
        return finished.result()

    def close(self) -> None:
        self._processes.close()
        self._identifying.shutdown(wait=False, cancel_futures=True)
        self._threads.shutdown(cancel_futures=True)
