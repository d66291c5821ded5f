"""What an analysis supplies so that its findings can be grouped: signatures, and a way to judge a pair."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from foliolens.findings import Finding

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from foliolens.learning.reports import Progress

NO_SIGNATURE = b""
"""For a finding that offers nothing to compare. It is listed, and stands alone."""


class Verdict(IntEnum):
    """What a pair's evidence says. Two groups merge on a `SAME` pair, if most pairs between them are at
    least `ALIKE` and none is `DIFFERENT`."""

    DIFFERENT = -1
    UNKNOWN = 0
    ALIKE = 1
    SAME = 2
    WITHIN = 3
    """The same, and one is wholly part of the other. Parts of one whole may have nothing in common, so
    fewer pairs between their groups need be alike."""


class Judgements(NamedTuple):
    """One value of each for each pair."""

    scores: NDArray[np.float32]
    """From 0 to 1, higher for a closer pair. They rank `similar`, which leaves out a pair that scores 0."""
    verdicts: NDArray[np.int8]
    """`Verdict` values."""
    support: NDArray[np.float32] | None = None
    """Evidence for the same, or against it if negative. Where it is given, two groups do not merge against
    its sum, so that one lucky pair among many is not enough."""


@dataclass(frozen=True)
class Points:
    """Candidates are the nearest points, by Euclidean distance."""

    vectors: NDArray[np.float32]
    """Shape (signatures, dimensions)."""
    kinds: NDArray[np.intp] | None = None
    """Shape (signatures,). Points of different kinds are never compared."""
    nearest: NDArray[np.intp] | None = None
    """Shape (signatures, any): each one's candidates, where the judge has found them already; -1 for none."""


@dataclass(frozen=True)
class Strings:
    """Candidates are the strings that share the most rare runs of bytes."""

    joined: NDArray[np.uint8]
    """All the strings, end to end. Only the low five bits of a byte count in the search."""
    starts: NDArray[np.int64]
    """Shape (signatures + 1,): string i is `joined[starts[i] : starts[i + 1]]`."""


class Judge(Protocol):
    """Holds the signatures of a whole run, and knows each by its index."""

    @property
    def space(self) -> Points | Strings:
        """Where to look for the pairs that are worth judging."""

    def __call__(self, first: NDArray[np.intp], second: NDArray[np.intp]) -> Judgements:
        """Judges the pairs (first[i], second[i]). The order within a pair makes no difference."""


class Grouping(Protocol):
    """What `Analysis.grouping()` returns. It is cheap to make, and loads any weights on first use."""

    @property
    def title(self) -> str:
        """What the groups are, as a heading: "Reprints"."""

    @property
    def caveat(self) -> str:
        """A sentence on what a group does and does not show, given wherever groups are listed."""

    @property
    def version(self) -> str | None:
        """Names the way that signatures are made: stored ones of another version are made again.

        None where they come from the findings alone, and so are not stored.
        """

    def sign(
        self, findings: Sequence[Finding[Any]], subject: Callable[[], Any], options: Any
    ) -> list[bytes | None]:
        """A signature for each of one page's findings, which a person may have drawn or adjusted.

        `subject()` opens the page's picture or capture, and `options` are the run's. None marks a finding
        that is not listed, as it only continues another.
        """

    def judge(self, signatures: Sequence[bytes], labels: Sequence[str], progress: Progress) -> Judge:
        """No signature is empty. `labels` are those of the findings, after review."""


@runtime_checkable
class TextGrouping(Grouping, Protocol):
    """Groups whole records by their text, so it can group a user's table of texts as well."""

    def sign_text(self, text: str) -> bytes: ...

    def was_never_read(self, evidence: Any) -> bool:
        """Whether no scan has tried to read a finding's text, which grouping then does."""
