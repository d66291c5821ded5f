"""Pictures of the evidence, as Matplotlib figures."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def save(figure: Figure, file: Path | BinaryIO, **options: Any) -> None:
    """Lays the figure out for good. Left to itself, `savefig` draws it all once more to do that."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(file, **options)
