"""Where batches of pages run: on this machine, or on a Dask cluster."""

import os
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Protocol

from foliolens.errors import StopError, UsageError
from foliolens.runs.crew import Answers, Crew
from foliolens.runs.jobs import Job
from foliolens.sources.refs import PageRef

_BATCHES_PER_WORKER = 2  # One running, one waiting, so that no worker waits for the coordinator.
_CONNECT_SECONDS = 15
_RECOUNT_SECONDS = 5


class Pending(Protocol):
    def add_done_callback(self, fn: Callable[[Any], object]) -> None: ...


class Pool(Protocol):
    batch_seconds: float
    """How much work makes a batch: enough to hide the cost of sending it."""

    def model_id(self) -> str: ...

    def capacity(self) -> int:
        """How many batches may be in flight."""

    def submit(self, refs: Sequence[PageRef]) -> Pending: ...

    def collect(self, finished: Any) -> Answers | None:
        """None where the batch was lost with its machine and should be sent again."""

    def close(self) -> None: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool:
    batch_seconds = 0.03

    def __init__(self, job: Job, page_seconds: float, jobs: int) -> None:
        self._crew, self._jobs = Crew(job, page_seconds), jobs
        self._threads = ThreadPoolExecutor(jobs)

    def model_id(self) -> str:
        return self._crew.model_id()

    def capacity(self) -> int:
        return self._jobs * _BATCHES_PER_WORKER

    def submit(self, refs: Sequence[PageRef]) -> Pending:
        return self._threads.submit(self._crew.read, refs)

    def collect(self, finished: Any) -> Answers:
        answers: Answers = finished.result()
        return answers

    def close(self) -> None:
        self._crew.close()
        self._threads.shutdown(cancel_futures=True)


# In each Dask worker: the crew of each scan that is using it.
_crews: dict[str, Crew] = {}


def _crew(scan: str, job: Job, page_seconds: float) -> Crew:
    return _crews.setdefault(scan, Crew(job, page_seconds))


def _load_model(scan: str, job: Job, page_seconds: float) -> str:
    return _crew(scan, job, page_seconds).model_id()


def _read_pages(scan: str, job: Job, page_seconds: float, refs: "_Opaque") -> Answers:
    return _crew(scan, job, page_seconds).read(refs.value)


def _dismiss(scan: str) -> None:
    if crew := _crews.pop(scan, None):
        crew.close()


class _Opaque:
    """Keeps Dask from searching a batch for task keys, field by field."""

    def __init__(self, value: Sequence[PageRef]) -> None:
        self.value = value


class ClusterPool:
    batch_seconds = 1.0

    def __init__(self, job: Job, page_seconds: float, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise UsageError("--cluster needs Dask: install foliolens with its `cluster` extra") from error
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"no Dask scheduler answers at {address}: {error}") from error
        self._arguments = uuid.uuid4().hex, job, page_seconds
        self._threads, self._counted = 1, float("-inf")

    def model_id(self) -> str:
        try:
            return str(self._client.submit(_load_model, *self._arguments, pure=False).result())
        except ImportError as error:
            raise UsageError(f"the cluster's workers need foliolens installed: {error}") from error

    def capacity(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:  # Batch systems add and take workers.
            self._check_connected()
            with suppress(OSError):
                self._threads = max(sum(self._client.nthreads().values()), 1)
            self._counted = time.monotonic()
        return self._threads * _BATCHES_PER_WORKER

    def submit(self, refs: Sequence[PageRef]) -> Pending:
        from foliolens.sources.web.loc_rules import check_one_rate_limit

        self._check_connected()
        check_one_rate_limit(refs, self._client.run)
        pending: Pending = self._client.submit(_read_pages, *self._arguments, _Opaque(refs), pure=False)
        return pending

    def collect(self, finished: Any) -> Answers | None:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            answers: Answers = finished.result()
        except (KilledWorker, CancelledError, OSError):
            return None
        return answers

    def _check_connected(self) -> None:
        if self._client.status != "running":
            raise StopError("the Dask scheduler has gone; give the same command again once it is back")

    def close(self) -> None:
        with suppress(OSError, RuntimeError):  # A cluster that has gone has no workers to dismiss.
            if self._client.status == "running":
                self._client.run(_dismiss, self._arguments[0], on_error="ignore")
        self._client.close()
