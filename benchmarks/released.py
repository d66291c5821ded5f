"""Times the same statement with this source and with release 0.1.0, which is taken from the repository."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RELEASE_COMMIT = "1933e4b"
_ROOT = Path(__file__).resolve().parents[1]
_TIMER = """
import time, timeit, foliolens
timer = timeit.Timer({statement!r}, timer=time.process_time, globals=globals())
print(min(timer.repeat({repeats}, number=1)))
"""


@contextmanager
def released_source() -> Iterator[Path]:
    """A folder that holds the release's package."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE_COMMIT, "src"], cwd=_ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder, "src")


def statement_seconds(statement: str, source: Path = _ROOT / "src", repeats: int = 4) -> float:
    """The least CPU time of a statement that may use `foliolens`, in a process of its own."""
    script = _TIMER.format(statement=statement, repeats=repeats)
    return float(
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": str(source)})
    )
