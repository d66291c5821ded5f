"""The coordinator: sends pages to a pool, keeps the answers, and hands them on as they come."""

import queue
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from foliolens.errors import FoliolensError, StopError, UsageError
from foliolens.findings import PageResult
from foliolens.registry import result_from_json
from foliolens.runs import PAGE_SECONDS
from foliolens.runs.feed import Feed, storable
from foliolens.runs.jobs import Job, failed_page
from foliolens.runs.pools import ClusterPool, LocalPool, Pool, usable_cores
from foliolens.runs.recorder import Recorder, Task
from foliolens.runs.tally import Tally
from foliolens.sources.refs import PageRef

_MOST_PAGES_PER_BATCH = 256
_POLL_SECONDS = 0.02

Finished = list[tuple[Task, PageResult[Any]]]


@dataclass(frozen=True)
class RunOptions:
    run: Path | None = None
    jobs: int | None = None
    """Worker processes; by default one for each core."""
    cluster: str | None = None
    timeout: float = PAGE_SECONDS
    redo: bool = False
    keep_going: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise UsageError("--jobs must be 1 or more")
        if not 0 < self.timeout <= 1e6:
            raise UsageError("--timeout must be a number of seconds above 0, up to a million")
        if self.redo and self.run is None:
            raise UsageError("--redo replaces the results of a run, so it needs --run")


def run_pages(
    refs: Iterable[PageRef], job: Job, options: RunOptions, tally: Tally | None = None, request: str = ""
) -> Generator[tuple[PageRef, PageResult[Any]], None, None]:
    """Each result is in the run before it is yielded. `request` names the sources that `refs` came from."""
    tally = tally or Tally()
    with ExitStack() as held:
        pool: Pool = (
            ClusterPool(job, options.timeout, options.cluster)
            if options.cluster
            else LocalPool(job, options.timeout, options.jobs or usable_cores())
        )
        held.callback(pool.close)
        model_id = pool.model_id()
        recorder = None
        plan: Iterable[Task | None] = map(Task, storable(refs))
        if options.run:
            recorder = Recorder(options.run, job.settings, model_id, request=request, redo=options.redo)
            plan = held.enter_context(recorder).plan(storable(refs))
        feed = held.enter_context(closing(Feed(plan, tally)))
        for finished in _Dispatcher(feed, pool, job, model_id).batches():
            if recorder:
                recorder.save(finished)
            for task, result in finished:
                tally.count(result, task.failed_before)
                yield task.ref, result
            if not options.keep_going:
                tally.stop_if_hopeless()
        if recorder:
            recorder.forget_mended_sources()


class _Dispatcher:
    def __init__(self, feed: Feed, pool: Pool, job: Job, model_id: str) -> None:
        self._feed, self._pool, self._model_id = feed, pool, model_id
        self._analysis = job.settings.analysis.name
        self._done: queue.SimpleQueue[tuple[list[Task], Any]] = queue.SimpleQueue()
        self._in_flight: set[Any] = set()
        self._batch_size = 1
        self._stop: Exception | None = None

    def batches(self) -> Iterator[Finished]:
        """Once the run has to stop, nothing more is sent, and what is in flight is still collected."""
        while self._in_flight or not (self._feed.spent or self._stop):
            capacity = self._pool.capacity()
            while not self._stop and len(self._in_flight) < capacity:
                tasks = self._feed.take(self._batch_size, capacity)
                if not tasks:
                    break
                if readable := [task for task in tasks if not task.ref.error]:
                    self._send(readable)
                if len(readable) < len(tasks):
                    yield [(task, self._failed(task.ref)) for task in tasks if task.ref.error]
            try:
                tasks, pending = self._done.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            self._in_flight.remove(pending)
            yield self._collect(tasks, pending)
        if error := self._stop or self._feed.error:
            raise error

    def _failed(self, ref: PageRef) -> PageResult[Any]:
        return failed_page(ref, self._analysis, self._model_id, str(ref.error))

    def _send(self, tasks: list[Task]) -> None:
        pending = self._pool.submit([task.ref for task in tasks])
        self._in_flight.add(pending)
        pending.add_done_callback(partial(self._arrive, tasks, pending))

    def _arrive(self, tasks: list[Task], pending: Any, _: object) -> None:
        self._done.put((tasks, pending))

    def _collect(self, tasks: list[Task], pending: Any) -> Finished:
        answers = self._pool.collect(pending)
        if answers is None:
            self._send(tasks)
            return []
        self._halt(answers.stop)
        results = [result_from_json(line, self._analysis) for line in answers.lines]
        if any(result.model != self._model_id for result in results):
            self._halt(
                StopError("a worker has another model than the run began with; was its file replaced?")
            )
            return []
        if answers.seconds:
            fitting = int(self._pool.batch_seconds * len(results) / answers.seconds)
            # Grows by doubling: one quick page says little about the next.
            self._batch_size = max(min(fitting, 2 * len(tasks), _MOST_PAGES_PER_BATCH), 1)
        return list(zip(tasks, results, strict=False))

    def _halt(self, reason: FoliolensError | None) -> None:
        self._stop = self._stop or reason
