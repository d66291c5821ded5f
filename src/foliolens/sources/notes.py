"""What a listing says beside its pages: the files that it skipped, and the pages whose date is in doubt."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from foliolens.sources.refs import PageRef

OUTPUT_MARK = ".foliolens-output"
"""A file whose lines are the names of what foliolens exported to its folder.

Those are skipped. A folder that holds nothing else is read if it is the source.
"""


class Reason(StrEnum):
    """Each value reads well after a count, and after a file's name."""

    NO_PICTURE = "not named as an image"
    TABLE = "in a table format (name a table to use its columns)"
    HIDDEN = "hidden, or left by the operating system"
    OUTPUT = "written by foliolens"
    REPEAT = "repeating what is read"
    THUMBNAIL = "of thumbnail or preview size"
    TARGET = "showing a microfilm or scanner target"
    OUTSIDE_DATES = "outside the dates"
    NO_IMAGE = "listed without an image"
    REFERENCE = "named as a white or dark reference"
    DERIVED = "named as a mask or rendering of a capture"
    OTHER_LIGHT = "named as no plain reflectance (transmitted, raking or filtered light, or a mask)"
    NO_BAND = "naming no band, beside captures"
    UNDATED = "with no date that can be read (all kept)"
    AMBIGUOUS_DATE = "with a date such as 1/2/1860 (kept if either reading fits)"

    @property
    def is_skip(self) -> bool:
        return self not in (Reason.UNDATED, Reason.AMBIGUOUS_DATE)


class Note(NamedTuple):
    source: str
    """A file, a page, or a folder that was skipped whole; spelt as a result's `source` is."""
    reason: Reason


Listed = PageRef | Note
"""What each stage of a listing yields. Every file under a source is in one or the other."""


@dataclass
class ListingNotes:
    """Give one to `list_pages`, which fills it as the pages are listed. Only the counts are kept."""

    on_note: Callable[[Note], object] = lambda note: None
    counts: Counter[Reason] = field(default_factory=Counter)

    def add(self, note: Note) -> None:
        self.counts[note.reason] += 1
        self.on_note(note)

    def summary(self) -> list[str]:
        """A sentence on what was skipped and one on doubtful dates, each only where there is any."""
        counts = self.counts.copy().most_common()
        skipped = [f"{count:,} {reason}" for reason, count in counts if reason.is_skip]
        doubtful = [f"{count:,} {reason}" for reason, count in counts if not reason.is_skip]
        openings = {"Skipped": skipped, "Pages that the date filter cannot place": doubtful}
        return [f"{opening}: {'; '.join(parts)}." for opening, parts in openings.items() if parts]
