"""Lays a `Curve` out in the units of its SVG drawing."""

import math
from dataclasses import dataclass

from foliolens.descriptions import Curve

_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 272, 10, 170  # Of the plot, in the 300 by 200 units of curve.html.
_NAMES_APART = 46  # Room for "1000 nm".


@dataclass(frozen=True)
class Plot:
    line: list[tuple[int, int]]
    spread: list[tuple[int, int]]
    """A polygon."""
    names: list[tuple[int, str]]
    """Of as many points as there is room for, each with its place across."""
    shaded_from: int | None


def plot_of(curve: Curve) -> Plot:
    """Values beyond 0 and 1 are drawn at those."""
    first, last = curve.points[0].x, curve.points[-1].x

    def across(x: float) -> int:
        return round(
            _LEFT + (_RIGHT - _LEFT) * (_share((x - first) / (last - first)) if last > first else 0.5)
        )

    def place(x: float, value: float) -> tuple[int, int]:
        return across(x), round(_BOTTOM - (_BOTTOM - _TOP) * _share(value))

    names, previous = [], -math.inf
    for point in curve.points:
        if across(point.x) - previous >= _NAMES_APART:
            names.append((previous := across(point.x), point.name))
    return Plot(
        [place(point.x, point.value) for point in curve.points],
        [place(point.x, point.high) for point in curve.points]
        + [place(point.x, point.low) for point in reversed(curve.points)],
        names,
        across(curve.shaded_from) if curve.shaded_from <= last else None,
    )


def _share(value: float) -> float:
    return min(max(value, 0), 1)
