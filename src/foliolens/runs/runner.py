"""The coordinator: sends pages to a pool, keeps the answers, and hands them on as they come."""

import queue
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from foliolens.errors import FoliolensError, StopError, UsageError
from foliolens.findings import PageResult
from foliolens.registry import result_from_json
from foliolens.runs import PAGE_SECONDS
from foliolens.runs.feed import Feed
from foliolens.runs.intake import Intake
from foliolens.runs.jobs import Answer, Job, failed_page
from foliolens.runs.pools import LocalPool, Pending, Pool, usable_cores
from foliolens.runs.processes import Assignment, Replies
from foliolens.runs.requests import Request
from foliolens.runs.tally import Tally
from foliolens.runs.tasks import Task
from foliolens.sources.refs import PageRef

_MOST_PAGES_PER_BATCH = 256
_POLL_SECONDS = 0.1

Finished = list[tuple[Task, Answer]]
News = queue.SimpleQueue[tuple[list[Task], Pending] | None]
"""A batch that has been answered, or None where there may be new tasks."""


@dataclass(frozen=True)
class RunOptions:
    run: Path | None = None
    jobs: int | None = None
    """Worker processes; by default one for each core."""
    cluster: str | None = None
    timeout: float = PAGE_SECONDS
    redo: bool = False
    keep_going: bool = False
    pace: float = 0.0
    """The least time in seconds between two requests to one server."""

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise UsageError("--jobs must be 1 or more")
        if not 0 < self.timeout <= 1e6:
            raise UsageError("--timeout must be a number of seconds above 0, up to a million")
        if self.redo and self.run is None:
            raise UsageError("--redo replaces the results of a run, so it needs --run")


def run_pages(
    refs: Iterable[PageRef],
    job: Job,
    options: RunOptions,
    tally: Tally | None = None,
    request: Request | None = None,
) -> Generator[tuple[PageRef, PageResult[Any]], None, None]:
    """Each result is in the run before it is yielded. `request` has the sources that `refs` came from."""
    tally, news = tally or Tally(), News()
    wake = partial(news.put, None)
    with ExitStack() as held:
        if options.pace:
            from foliolens.sources.web.pacing import set_pace

            set_pace(options.pace)
            held.callback(set_pace, 0)
        pool = held.enter_context(closing(_pool(job, options)))
        feed = held.enter_context(closing(Feed(refs, tally, wake)))
        model_id = pool.model_id()
        recorder = None
        if options.run:
            from foliolens.runs.recorder import Recorder

            recorder = Recorder(
                options.run.expanduser(),
                job.settings,
                model_id,
                request=request,
                redo=options.redo,
                pictures=job.pictures,
                tally=tally,
            )
            held.enter_context(recorder)
        intake = Intake(feed, recorder, pool, wake)
        for finished in _Dispatcher(intake, pool, news, job.settings.analysis.name, model_id).batches():
            if recorder:
                intake.ready += recorder.save(finished)
            for task, (result, *_) in finished:
                if task.stored and not result.error:
                    tally.count_drawn()
                else:
                    tally.count(result, task.failed_before)
                    yield task.ref, result
            if not options.keep_going:
                tally.stop_if_hopeless()
        if feed.error:
            raise feed.error
        if recorder:
            recorder.finish()


def _pool(job: Job, options: RunOptions) -> Pool:
    assignment = Assignment(job, options.timeout, options.pace, for_run=options.run is not None)
    if not options.cluster:
        return LocalPool(assignment, options.jobs or usable_cores())
    from foliolens.runs.cluster import ClusterPool

    return ClusterPool(assignment, options.cluster)


class _Dispatcher:
    def __init__(self, intake: Intake, pool: Pool, news: News, analysis: str, model_id: str) -> None:
        self._intake, self._pool, self._news = intake, pool, news
        self._analysis, self._model_id = analysis, model_id
        self._in_flight: set[Pending] = set()
        self._batch_size = 1
        self._stop: FoliolensError | None = None

    def batches(self) -> Iterator[Finished]:
        """Once the run has to stop, nothing more is sent, and what is in flight is still collected."""
        while self._in_flight or not (self._intake.spent or self._stop):
            capacity = self._pool.capacity()
            is_busy = not self._stop and self._intake.advance(self._batch_size, capacity)
            while not self._stop and self._intake.ready and len(self._in_flight) < capacity:
                tasks, is_busy = self._intake.take(self._batch_size, capacity), True
                if readable := [task for task in tasks if not task.ref.error]:
                    self._send(readable)
                if len(readable) < len(tasks):
                    yield [(task, Answer(self._failed(task.ref))) for task in tasks if task.ref.error]
            if answered := self._next_answered(wait=not is_busy):
                yield self._collect(*answered)
        if self._stop:
            raise self._stop

    def _next_answered(self, wait: bool) -> tuple[list[Task], Pending] | None:
        with suppress(queue.Empty):
            answered = self._news.get(wait, _POLL_SECONDS)
            while answered is None:
                answered = self._news.get_nowait()
            return answered
        return None

    def _failed(self, ref: PageRef) -> PageResult[Any]:
        return failed_page(ref, self._analysis, self._model_id, str(ref.error))

    def _send(self, tasks: list[Task]) -> None:
        pending = self._pool.submit([(task.ref, task.stored) for task in tasks])
        self._in_flight.add(pending)
        pending.add_done_callback(lambda _: self._news.put((tasks, pending)))

    def _collect(self, tasks: list[Task], pending: Pending) -> Finished:
        self._in_flight.remove(pending)
        replies: Replies | None = self._pool.collect(pending)
        if replies is None:
            self._send(tasks)
            return []
        self._stop = self._stop or replies.stop
        finished = [
            (task, Answer(result_from_json(line, self._analysis), signatures, thumbnail, served))
            for task, (line, signatures, thumbnail, served) in zip(tasks, replies.pages, strict=False)
        ]
        if any(answer.result.model != self._model_id for _, answer in finished):
            self._stop = StopError(
                "a worker has another model than the run began with; was its file replaced?"
            )
            return []
        if replies.seconds:
            fitting = int(self._pool.batch_seconds * len(finished) / replies.seconds)
            # Grows by doubling: one quick page says little about the next.
            self._batch_size = max(min(fitting, 2 * len(tasks), _MOST_PAGES_PER_BATCH), 1)
        return finished
