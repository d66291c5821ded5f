"""The real documents behind the figures and the shipped weights, for `training` and `benchmarks`."""

import os
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]
_PREPARED = _ROOT.parent / "shared" / "data"

SOURCES = Path(__file__).with_name("sources")
"""The lists of where each document comes from."""
GATHERED = Path(os.environ.get("FOLIOLENS_GATHERED", _ROOT / "build" / "data"))
"""Where `python -m datasets` puts the files that those lists name."""
DATA = _PREPARED if _PREPARED.is_dir() else GATHERED
"""The core sets. The maintainers keep a prepared copy of them beside the repository."""
