"""Writing material, ink and poems from images of historical documents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from foliolens.release import VERSION

if TYPE_CHECKING:
    from foliolens.api import find_verse, identify_ink, identify_material, read_run, scan
    from foliolens.errors import FoliolensError, LimitError, StopError, UnreadableError, UsageError
    from foliolens.exports.formats import export
    from foliolens.findings import Box, Finding, PageResult
    from foliolens.results import Result, to_dataframe
    from foliolens.teaching import evaluate, train
    from foliolens.workflows.ink_compare import compare_ink

__version__ = VERSION
__all__ = [
    "Box",
    "Finding",
    "FoliolensError",
    "LimitError",
    "PageResult",
    "Result",
    "StopError",
    "UnreadableError",
    "UsageError",
    "compare_ink",
    "evaluate",
    "export",
    "find_verse",
    "identify_ink",
    "identify_material",
    "read_run",
    "scan",
    "to_dataframe",
    "train",
]

# Cheapest first: nothing heavy is imported until it is asked for.
_HOMES = ("errors", "findings", "results", "api", "exports.formats", "teaching", "workflows.ink_compare")


def __getattr__(name: str) -> Any:
    if name in __all__:
        homes = (import_module(f"{__name__}.{home}") for home in _HOMES)
        return next(getattr(home, name) for home in homes if hasattr(home, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
