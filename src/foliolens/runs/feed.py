"""Lists pages on a thread of its own, so that a slow server never holds back a finished result."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from foliolens.runs.recorder import Task
from foliolens.runs.tally import Tally
from foliolens.sources.refs import PageRef

_LOOKAHEAD_PAGES = 2048
_PAUSE_SECONDS = 0.01


def storable(refs: Iterable[PageRef]) -> Iterator[PageRef]:
    """A file name that is not Unicode cannot stand in JSON, so its page fails under an escaped name."""
    for ref in refs:
        try:
            (ref.location + ref.source).encode()
        except UnicodeEncodeError:
            source, location = (
                name.encode(errors="backslashreplace").decode() for name in (ref.source, ref.location)
            )
            ref = replace(
                PageRef(source, location, ref.page), error="the name is not valid Unicode; rename the file"
            )
        yield ref


class Feed:
    def __init__(self, plan: Iterable[Task | None], tally: Tally) -> None:
        self._waiting: deque[Task] = deque()
        self._closed = threading.Event()
        self._listed = False
        self.error: Exception | None = None
        threading.Thread(target=self._list, args=(plan, tally), daemon=True).start()

    def _list(self, plan: Iterable[Task | None], tally: Tally) -> None:
        total = 0
        try:
            for task in plan:
                total += 1
                if task is None:
                    tally.skipped += 1
                else:
                    self._waiting.append(task)
                while len(self._waiting) >= _LOOKAHEAD_PAGES and not self._closed.wait(_PAUSE_SECONDS):
                    pass
                if self._closed.is_set():
                    return
            tally.total = total
        except Exception as error:
            self.error = error
        finally:
            self._listed = True

    @property
    def spent(self) -> bool:
        return self._listed and not self._waiting

    def take(self, most: int, workers: int) -> list[Task]:
        """Fewer when little is waiting, so that the workers finish together."""
        waiting = len(self._waiting)
        return [self._waiting.popleft() for _ in range(min(most, -(-waiting // workers)))]

    def close(self) -> None:
        self._closed.set()
