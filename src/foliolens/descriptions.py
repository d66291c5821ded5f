"""The words, colours and pictures with which an analysis describes its findings to people."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from foliolens.imaging.picture import Pixels


class Label(NamedTuple):
    meaning: str
    """A sentence for the reader of a report."""
    colour: str
    """As `#rrggbb`; the same in the app, the figures and the report."""


class Words(NamedTuple):
    title: str
    """The analysis, as on a button: "Writing material"."""
    findings: str
    """A report's heading: "Writing supports"."""
    finding: str
    """One finding, in the singular: "fragment"."""
    score: str = ""
    """What a score means, in a sentence."""
    limits: tuple[str, ...] = ()
    """What the method cannot tell, a sentence each."""
    question: str = ""
    """What it answers, on the app's first screen: "Where are the poems?"."""
    takes: str = ""
    """What to give it, in a sentence."""


class Text(NamedTuple):
    """The words of a finding that has any."""

    heading: str | None = None
    body: str | None = None
    signature: str | None = None

    def joined(self, separator: str = "\n") -> str:
        return separator.join(filter(None, self))


class CurvePoint(NamedTuple):
    x: float
    name: str
    value: float
    low: float
    high: float


class Curve(NamedTuple):
    """Shares from 0 to 1 with their spread, in the order of `x`. Its chart is shaded from one `x` on."""

    points: Sequence[CurvePoint]
    shaded_from: float = math.inf


class Exhibit(NamedTuple):
    """A picture or a chart of a finding's evidence, for a report."""

    caption: str
    shown: Pixels | Curve
