from .api import find_verse, identify_ink, identify_material, read_run, scan
from .errors import FoliolensError, LimitError, StopError, UnreadableError, UsageError
from .exports.formats import export
from .findings import Box, Finding, PageResult
from .groups.api import Grouped, group
from .groups.view import Placement
from .ink.compare import compare_ink
from .results import Result, to_dataframe
from .training import evaluate, train

__version__: str
__all__ = [
    "Box",
    "Finding",
    "FoliolensError",
    "Grouped",
    "LimitError",
    "PageResult",
    "Placement",
    "Result",
    "StopError",
    "UnreadableError",
    "UsageError",
    "compare_ink",
    "evaluate",
    "export",
    "find_verse",
    "group",
    "identify_ink",
    "identify_material",
    "read_run",
    "scan",
    "to_dataframe",
    "train",
]
