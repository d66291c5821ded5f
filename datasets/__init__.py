"""The real documents behind the figures and the shipped weights. For `training` and `benchmarks`."""

import os
from pathlib import Path

DATA = Path(os.environ.get("FOLIOLENS_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
"""The data folder."""
GATHERED = Path(os.environ.get("FOLIOLENS_GATHERED", Path(__file__).resolve().parents[1] / "build" / "data"))
"""Where `python -m datasets` puts the files that the lists in `SOURCES` name."""
SOURCES = Path(__file__).with_name("sources")
