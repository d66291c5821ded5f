"""Lists pages on a thread of its own, so that a slow server never holds back a finished result."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from foliolens.runs.tally import Tally
from foliolens.sources.refs import PageRef

_LOOKAHEAD_PAGES = 2048
_PAUSE_SECONDS = 0.01


def _storable(refs: Iterable[PageRef]) -> Iterator[PageRef]:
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
    """Calls `wake` when there is news."""

    def __init__(self, refs: Iterable[PageRef], tally: Tally, wake: Callable[[], object]) -> None:
        self.listed: deque[PageRef] = deque()
        self._closed = threading.Event()
        self._ended = False
        self.error: Exception | None = None
        threading.Thread(target=self._list, args=(refs, tally, wake), daemon=True).start()

    def _list(self, refs: Iterable[PageRef], tally: Tally, wake: Callable[[], object]) -> None:
        total = 0
        try:
            for ref in _storable(refs):
                total += 1
                self.listed.append(ref)
                if len(self.listed) == 1:
                    wake()
                while len(self.listed) >= _LOOKAHEAD_PAGES and not self._closed.wait(_PAUSE_SECONDS):
                    pass
                if self._closed.is_set():
                    return
            tally.total = total
        except Exception as error:
            self.error = error
        finally:
            self._ended = True
            wake()

    @property
    def spent(self) -> bool:
        return self._ended and not self.listed

    def close(self) -> None:
        self._closed.set()
