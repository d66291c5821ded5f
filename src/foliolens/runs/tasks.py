"""What passes between the listing of a scan, its run and its workers."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from foliolens.findings import PageResult
from foliolens.runs.identity import Content
from foliolens.runs.jobs import Pictures
from foliolens.sources.refs import PageRef

TO_BE_READ = Content("", "")


class Listing(NamedTuple):
    """A page as the scan lists it."""

    ref: PageRef
    sort_key: str
    record_key: str
    stamp: str
    content: Content
    """`TO_BE_READ` until the files are read, where the run has not met them as they are now."""


@dataclass(frozen=True, slots=True)
class Task:
    """A page for a worker."""

    ref: PageRef
    listing: Listing | None = None
    """None where there is no run."""
    id: int = 0
    """Its row, or a free one."""
    failed_before: bool = False
    stored: PageResult[Any] | None = None
    """The run's result, where only its pictures are to be saved."""


@dataclass(frozen=True)
class Wanted:
    """What a scan asks of each page."""

    scan: int
    setup: int
    good_setups: frozenset[int]
    """A page that was read with one of these need not be read again."""
    pictures: Pictures
    goes_on: bool = False
    """Whether the same scan was cut short before."""
