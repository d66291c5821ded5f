"""What a listing says beside its pages: the files that it skipped, and the pages whose date is in doubt."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

OUTPUT_MARK = ".foliolens-output"
"""A folder that holds a file of this name is skipped, with all below it, unless it is itself the source."""


class Reason(StrEnum):
    """Each value reads well after a count, and after a file's name."""

    NO_PICTURE = "no picture (notes, metadata and the like)"
    HIDDEN = "hidden, or left by the operating system"
    OUTPUT = "written by foliolens"
    REPEAT = "another copy of what is read"
    THUMBNAIL = "a thumbnail or preview"
    TARGET = "a microfilm or scanner target"
    OUTSIDE_DATES = "outside the dates"
    NO_IMAGE = "listed without an image"
    REFERENCE = "a white or dark reference"
    DERIVED = "a mask or rendering of a capture"
    OTHER_LIGHT = "in transmitted, raking or filtered light"
    NO_BAND = "a picture of no stated band, beside captures"
    UNDATED = "with no date that can be read"
    AMBIGUOUS_DATE = "with a date whose day and month could be either way round"

    @property
    def is_skip(self) -> bool:
        return self not in (Reason.UNDATED, Reason.AMBIGUOUS_DATE)


class Note(NamedTuple):
    source: str
    """A file, a page, or a folder that was skipped whole; spelt as a result's `source` is."""
    reason: Reason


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
        openings = {"Skipped": skipped, "Pages that the date filter keeps wherever they may fit": doubtful}
        return [f"{opening}: {'; '.join(parts)}." for opening, parts in openings.items() if parts]
