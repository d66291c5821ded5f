"""Prints the reports of `train`, `evaluate` and `status`."""

import sys
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from foliolens.cli.messages import SOME_FAILED, as_text, say
from foliolens.jsonlines import to_json
from foliolens.learning.reports import Cell, Report, Table

_CURVE_COLUMNS = ("threshold", "precision", "recall")
_PIPED_WIDTH = 160


def _cell(value: Cell) -> str:
    if value is None:
        return "-"
    return f"{value:.3g}" if isinstance(value, float) and abs(value) < 100 else as_text(str(value))


def print_report(report: Report, as_json: bool) -> None:
    """Exits with status 1 where some labelled files could not be read."""
    if as_json:
        sys.stdout.buffer.write(to_json(report) + b"\n")
    else:
        console = Console(
            markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else _PIPED_WIDTH
        )
        console.print(as_text(report.title), style="bold")
        headline = Table("", ("measure", "value (count; 95% interval)"), list(report.figures.items()))
        for table in (headline, *report.tables):
            if table.rows:
                console.print(f"\n{as_text(table.title)}".rstrip("\n"), style="bold")
                console.print(_drawn(table))
        for note in report.notes:
            console.print(f"\n{as_text(note)}")
    for failure in report.failures:
        say(f"left out: {failure}")
    if report.failures:
        sys.exit(SOME_FAILED)


def _drawn(table: Table) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False)
    for name in table.columns:
        drawn.add_column(as_text(name), overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(_cell, row))
    return drawn


def plot_curve(report: Report, path: Path) -> None:
    from matplotlib.figure import Figure

    curve = next((table for table in report.tables if tuple(table.columns[:3]) == _CURVE_COLUMNS), None)
    if curve is None:
        say("These labels give no curve to draw.")
        return
    points = [[value for value in row[:3] if isinstance(value, int | float)] for row in curve.rows]
    points = [point for point in points if len(point) == 3]
    figure = Figure(figsize=(6, 5), layout="constrained")
    axes = figure.subplots()
    for column, name in enumerate(_CURVE_COLUMNS[1:], 1):
        axes.plot([point[0] for point in points], [point[column] for point in points], "o-", label=name)
    axes.set(xlabel="--threshold", xlim=(0, 1), ylim=(0, 1.04), title=curve.title)
    axes.legend(loc="lower left")
    axes.grid(alpha=0.3)
    figure.savefig(path)
