"""What `train` and `evaluate` return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from foliolens.learning.metrics import Estimate
from foliolens.learning.models import Model

Item = TypeVar("Item")
Cell = str | int | float | Estimate | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Report:
    title: str
    figures: dict[str, Estimate] = field(default_factory=dict)
    """The headline measures, by name."""
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()
    """How the figures were measured, and what was left out."""
    failures: Sequence[str] = ()
    """A line for each labelled file that could not be read."""


@dataclass(frozen=True)
class Training:
    model: Model
    report: Report


class Progress(Protocol):
    """Wraps a slow loop, so that the command line can draw a bar for it."""

    def __call__(self, items: Sequence[Item], description: str) -> Iterable[Item]: ...


def silent(items: Sequence[Item], description: str) -> Iterable[Item]:
    return items
