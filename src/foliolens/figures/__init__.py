"""Pictures of the evidence, as Matplotlib figures."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from foliolens.findings import PageResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw(result: PageResult[Any], subject: Any, options: Any) -> Figure:
    """One page's findings and evidence, on its picture or capture."""
    figure: Figure = import_module(f"{__name__}.{result.analysis}").draw(result, subject, options)
    return figure
