"""The real documents behind the figures and the shipped weights. For `training` and `benchmarks`."""

import os
from pathlib import Path

DATA = Path(os.environ.get("FOLIOLENS_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
"""The data folder."""
