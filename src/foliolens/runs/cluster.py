"""Runs batches of pages on a Dask cluster."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, Generic, TypeVar

from foliolens.errors import StopError, UsageError
from foliolens.runs.identity import Content, contents_of
from foliolens.runs.pools import BATCHES_PER_WORKER, Pending
from foliolens.runs.processes import Assignment, Batch, Replies, WorkerProcesses
from foliolens.sources.refs import PageRef
from foliolens.sources.web.pacing import set_pace

Value = TypeVar("Value")

_CONNECT_SECONDS = 15
_RECOUNT_SECONDS = 5
_WATCH_SECONDS = 2


class _Opaque(Generic[Value]):
    """Keeps Dask from searching a batch for task keys, field by field."""

    def __init__(self, value: Value) -> None:
        self.value = value


# In each Dask worker: the processes of each coordinator that is using it, by the coordinator's client id.
_processes: dict[str, WorkerProcesses] = {}


def _processes_of(coordinator: str, assignment: Assignment) -> WorkerProcesses:
    from distributed import get_client

    new = WorkerProcesses(assignment)
    if (processes := _processes.setdefault(coordinator, new)) is new:
        threading.Thread(target=_dismiss_once_gone, args=(coordinator, get_client()), daemon=True).start()
    return processes


def _dismiss_once_gone(coordinator: str, client: Any) -> None:
    """A coordinator that is killed cannot say so, but the scheduler knows."""
    try:
        while client.run_on_scheduler(lambda dask_scheduler: coordinator in dask_scheduler.clients):
            time.sleep(_WATCH_SECONDS)
    finally:
        _dismiss(coordinator)


def _dismiss(coordinator: str) -> None:
    if processes := _processes.pop(coordinator, None):
        processes.close()


def _load_model(coordinator: str, assignment: _Opaque[Assignment]) -> str:
    return _processes_of(coordinator, assignment.value).model_id()


def _read_pages(coordinator: str, assignment: _Opaque[Assignment], batch: _Opaque[Batch]) -> Replies:
    return _processes_of(coordinator, assignment.value).read(batch.value)


def _identify(refs: _Opaque[Sequence[PageRef]], pace: float) -> list[Content]:
    set_pace(pace)
    return contents_of(refs.value)


class ClusterPool:
    batch_seconds = 1.0

    def __init__(self, assignment: Assignment, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise UsageError("--cluster needs Dask: install foliolens with its `cluster` extra") from error
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"no Dask scheduler answers at {address}: {error}") from error
        self._arguments = self._client.id, _Opaque(assignment)
        self._pace = assignment.pace
        self._threads, self._counted = 1, float("-inf")

    def model_id(self) -> str:
        try:
            return str(self._submit(_load_model, *self._arguments).result())
        except ImportError as error:
            raise UsageError(f"the cluster's workers need foliolens installed: {error}") from error

    def capacity(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:  # Batch systems add and take workers.
            self._check_connected()
            with suppress(OSError):
                self._threads = max(sum(self._client.nthreads().values()), 1)
            self._counted = time.monotonic()
        return self._threads * BATCHES_PER_WORKER

    def identify(self, refs: Sequence[PageRef]) -> Pending:
        self._check_one_rate_limit([ref for ref in refs if ref.served])
        # First, or workers would fall idle while the next pages wait to be identified.
        return self._submit(_identify, _Opaque(refs), self._pace, priority=1)

    def submit(self, batch: Batch) -> Pending:
        self._check_one_rate_limit([ref for ref, _ in batch])
        return self._submit(_read_pages, *self._arguments, _Opaque(batch))

    def _check_one_rate_limit(self, refs: Sequence[PageRef]) -> None:
        from foliolens.sources.web.loc_rules import check_one_rate_limit

        self._check_connected()
        check_one_rate_limit(refs, self._client.run)

    def _submit(self, *call: Any, priority: int = 0) -> Pending:
        self._check_connected()
        pending: Pending = self._client.submit(*call, pure=False, priority=priority)
        return pending

    def collect(self, finished: Pending) -> Any:
        from distributed import KilledWorker

        try:
            return finished.result()
        except (KilledWorker, CancelledError, OSError):
            return None

    def _check_connected(self) -> None:
        if self._client.status != "running":
            raise StopError("the Dask scheduler has gone; give the same command again once it is back")

    def close(self) -> None:
        with suppress(OSError, RuntimeError):  # A cluster that has gone has no workers to dismiss.
            if self._client.status == "running":
                self._client.run(_dismiss, self._client.id, on_error="ignore")
        self._client.close()
