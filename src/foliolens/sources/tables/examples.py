"""A labelled page, as `train` and `evaluate` take it from a table, a folder per class or a reviewed run."""

from dataclasses import dataclass
from pathlib import Path

from foliolens.findings import Box
from foliolens.sources.refs import PageRef

OTHER = "other"
"""The label of a page or place that does not hold what an analysis seeks."""


@dataclass(frozen=True)
class Example:
    ref: PageRef
    """Its `record` holds the table's other columns, such as `set`, `object` and `licence`."""
    label: str
    """Blank where the row has none; such an example is not trained on."""
    group: str
    """The unit of leakage; the file itself where the table names none."""
    fold: int | None = None
    boxes: tuple[Box, ...] | None = None
    """Where the label holds; None where the page is labelled as a whole."""
    mask: Path | None = None
    """Black is ink."""
    layer: str | None = None
    partial: bool = False
    """The page was not fully checked, so only `boxes` and `rejected` are known."""
    rejected: tuple[Box, ...] = ()
    """Places known not to hold what is sought."""
