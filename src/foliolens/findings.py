"""The result types that all analyses share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

MethodName = Literal["default", "published"]

UNDETERMINED = "undetermined"

Evidence = TypeVar("Evidence")


class Box(NamedTuple):
    """A rectangle in whole pixels; in a result, pixels of the full-size, upright image."""

    x: int
    y: int
    w: int
    h: int

    @property
    def right(self) -> int:
        return self.x + self.w

    @property
    def bottom(self) -> int:
        return self.y + self.h

    @property
    def area(self) -> int:
        return self.w * self.h

    @property
    def slices(self) -> tuple[slice, slice]:
        """The index of this box in an array of rows and columns."""
        return slice(self.y, self.bottom), slice(self.x, self.right)

    @staticmethod
    def from_edges(left: float, top: float, right: float, bottom: float) -> Box:
        x, y = round(float(left)), round(float(top))
        return Box(x, y, max(round(float(right)) - x, 0), max(round(float(bottom)) - y, 0))

    @staticmethod
    def around(boxes: Sequence[Box]) -> Box:
        return Box.from_edges(
            min(box.x for box in boxes),
            min(box.y for box in boxes),
            max(box.right for box in boxes),
            max(box.bottom for box in boxes),
        )

    def intersection(self, other: Box) -> Box:
        """The shared part; its area is 0 where there is none."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.x + self.w, other.x + other.w), min(self.y + self.h, other.y + other.h)
        return Box.from_edges(x, y, right, bottom)

    def scaled(self, across: float, down: float) -> Box:
        return Box.from_edges(self.x * across, self.y * down, self.right * across, self.bottom * down)

    def widened(self, margin: float) -> Box:
        """On every side; a negative margin narrows it."""
        return Box.from_edges(self.x - margin, self.y - margin, self.right + margin, self.bottom + margin)

    def clipped(self, width: int, height: int) -> Box:
        return self.intersection(Box(0, 0, width, height))

    def iou(self, other: Box) -> float:
        """Intersection over union."""
        shared = self.intersection(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0


@dataclass(frozen=True)
class TextLine:
    """A line of existing OCR, as ALTO gives it."""

    text: str
    box: Box


@dataclass(frozen=True)
class Finding(Generic[Evidence]):
    """One poem, fragment or ink."""

    label: str
    score: float
    box: Box
    evidence: Evidence
    outline: tuple[tuple[int, int], ...] | None = None
    """A fragment's edge as (x, y) points."""
    reason: str | None = None
    """Why the label is `undetermined`."""
    review: Literal["accepted", "relabelled", "adjusted", "drawn"] | None = None
    """What a person decided, where review decisions have been applied."""
    note: str | None = None

    def __post_init__(self) -> None:
        if self.label == UNDETERMINED and not self.reason:
            raise ValueError("an undetermined finding needs a reason")


@dataclass(frozen=True)
class Reading(Generic[Evidence]):
    """What an analysis makes of one page, before the page's source is attached."""

    findings: tuple[Finding[Evidence], ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class PageResult(Generic[Evidence]):
    """The answer for one page or capture: one line of `--json`."""

    source: str
    page: int = 1
    width: int | None = None
    height: int | None = None
    status: Literal["ok", "error"] = "ok"
    error: str | None = None
    warnings: tuple[str, ...] = ()
    analysis: str
    model: str
    record: dict[str, str] = field(default_factory=dict)
    findings: tuple[Finding[Evidence], ...] = ()


def percent(score: float) -> str:
    """A score for people. It never rounds up to certainty."""
    return "over 99%" if score > 0.99 else f"{score:.0%}"
