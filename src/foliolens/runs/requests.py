"""What a scan was asked to read, in a form that a later scan can recognise."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec

from foliolens.jsonlines import to_json
from foliolens.runs.addresses import enclosing
from foliolens.sources.dates import DateRange
from foliolens.sources.locations import is_path

_SOURCES_NAMED = 3


@dataclass(frozen=True)
class Request:
    sources: tuple[str, ...] = ()
    """Absolute and sorted; empty where they came as a stream."""
    dates: tuple[str | None, str | None] = (None, None)

    @staticmethod
    def of(
        sources: Iterable[str | os.PathLike[str]], dates: tuple[str | None, str | None] = (None, None)
    ) -> "Request":
        DateRange.parse(*dates)  # Refused now, before a run records a scan that could never be finished.
        given = [os.fspath(source) for source in sources]
        whole = (os.path.abspath(os.path.expanduser(one)) if is_path(one) else one for one in given)  # noqa: PTH100, PTH111
        return Request(
            tuple(sorted({one.encode(errors="backslashreplace").decode() for one in whole})), dates
        )

    @staticmethod
    def from_json(text: str) -> "Request":
        return msgspec.json.decode(text, type=Request)

    def to_json(self) -> str:
        return to_json(self).decode()

    @property
    def name(self) -> str:
        more = len(self.sources) - _SOURCES_NAMED
        return (", ".join(self.sources[:_SOURCES_NAMED]) or "its sources") + f" and {more:,} more" * (
            more > 0
        )

    @property
    def is_filtered(self) -> bool:
        return any(self.dates)

    def moved(self, path: Callable[[str], str]) -> "Request":
        return replace(
            self, sources=tuple(sorted(path(one) if is_path(one) else one for one in self.sources))
        )

    @cached_property
    def _tops(self) -> set[str]:
        return {source.rstrip("/\\") for source in self.sources}

    def reaches(self, location: str) -> bool:
        """Whether an absolute location is one of the sources, or lies below one."""
        return not self._tops.isdisjoint(enclosing(location))

    def covers(self, other: "Request") -> bool:
        """Whether finishing this one leaves nothing of the other that could still be done."""
        if self.is_filtered and self.dates != other.dates:
            return False
        return all(self.reaches(source) or _has_gone(source) for source in other.sources)


def _has_gone(source: str) -> bool:
    """A pattern is never a file, so one that is not there says nothing."""
    return is_path(source) and not set(source) & set("*?[") and not os.path.lexists(source)
