"""From listed pages to tasks. With a run, the pool first reads the contents of files that are new to it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from foliolens.runs.feed import Feed
from foliolens.runs.pools import Pending, Pool
from foliolens.runs.tasks import TO_BE_READ, Listing, Task

if TYPE_CHECKING:
    from foliolens.runs.recorder import Recorder

_LEAST_FILES_AT_ONCE = 8
_MOST_LISTINGS_AT_ONCE = 512


class Intake:
    def __init__(self, feed: Feed, recorder: Recorder | None, pool: Pool, wake: Callable[[], object]) -> None:
        self._feed, self._recorder, self._pool, self._wake = feed, recorder, pool, wake
        self._identifying: deque[tuple[list[Listing], Pending | None]] = deque()
        self._any_postponed = recorder is not None
        self.ready: deque[Task] = deque()

    @property
    def spent(self) -> bool:
        return self._feed.spent and not (self._identifying or self.ready or self._any_postponed)

    def take(self, most: int, workers: int) -> list[Task]:
        """Fewer when little is waiting, so that the workers finish together."""
        waiting = len(self.ready) + len(self._feed.listed)
        return [self.ready.popleft() for _ in range(min(most, len(self.ready), -(-waiting // workers)))]

    def advance(self, batch_size: int, batches: int) -> bool:
        """Works towards having that many batches ready. False where it can only wait."""
        feed, recorder = self._feed, self._recorder
        if recorder is None:
            while feed.listed and len(self.ready) < batch_size * batches:
                self.ready.append(Task(feed.listed.popleft()))
            return False
        if self._identifying and self._plan_oldest(recorder):
            return True
        # Not further ahead, so that a file that was read for its content is still in the system's cache.
        if len(self.ready) >= batch_size * batches or recorder.planner.waiting >= _MOST_LISTINGS_AT_ONCE:
            return False
        if feed.listed and len(self._identifying) < batches:
            self._look_up(recorder, max(batch_size, _LEAST_FILES_AT_ONCE))
            return True
        if self._any_postponed and feed.spent and not self._identifying and not recorder.planner.waiting:
            tasks = None if feed.error else recorder.plan_postponed(_MOST_LISTINGS_AT_ONCE)
            self._any_postponed = tasks is not None
            self.ready += tasks or ()
            return True
        return False

    def _look_up(self, recorder: Recorder, most_files: int) -> None:
        listings, files = [], 0
        for _ in range(min(len(self._feed.listed), _MOST_LISTINGS_AT_ONCE)):
            if listing := recorder.planner.look_up(self._feed.listed.popleft()):
                listings.append(listing)
                # A question to a server goes alone, so that Ctrl-C never waits for many turns at it.
                files += most_files if listing.ref.served else listing.content is TO_BE_READ
            if files >= most_files:
                break
        if listings:
            self._identifying.append((listings, self._identify(listings)))

    def _identify(self, listings: list[Listing]) -> Pending | None:
        if not (refs := [listing.ref for listing in listings if listing.content is TO_BE_READ]):
            return None
        pending = self._pool.identify(refs)
        pending.add_done_callback(lambda _: self._wake())
        return pending

    def _plan_oldest(self, recorder: Recorder) -> bool:
        """In the order of listing, so that of two copies the first is always the page."""
        listings, pending = self._identifying[0]
        if pending and not pending.done():
            return False
        contents: Any = self._pool.collect(pending) if pending else []
        if contents is None:
            self._identifying[0] = listings, self._identify(listings)
            return False
        self._identifying.popleft()
        read = iter(contents)
        self.ready += recorder.plan(
            one._replace(content=next(read)) if one.content is TO_BE_READ else one for one in listings
        )
        return True
