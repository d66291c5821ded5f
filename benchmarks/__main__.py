"""Runs every benchmark, or those named: `python -m benchmarks [NAME | NAME.PART ...]`.

Those that measure speed have the machine to themselves. The rest then run side by side, one on each core.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from datasets import DATA
from foliolens.runs.launching import ONE_THREAD

ALONE = (
    "interfaces",
    "ink_speed",
    "material_speed",
    "relatives_speed",
    "verse_speed",
    "listing",
    "review",
    "runner",
)
LONGEST = ("published", "reprints", "growth")
"""These start first, so that no core waits long at the end."""


def module_of(name: str) -> str:
    return name.partition(".")[0]


def run(name: str) -> bool:
    """Prints its output in one piece, and says whether it succeeded."""
    module, *part = name.split(".")
    started = time.perf_counter()
    ended = subprocess.run(
        [sys.executable, "-u", "-m", f"benchmarks.{module}", *part],
        env=os.environ | ONE_THREAD,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    print(f"== {name} ({time.perf_counter() - started:.0f} s) ==\n{ended.stdout}", flush=True)
    return not ended.returncode


def main() -> None:
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    runnable = [file.stem for file in files if "\ndef main() ->" in file.read_text("utf-8")]
    asked = sys.argv[1:] or runnable
    if unknown := [name for name in asked if module_of(name) not in runnable]:
        sys.exit(f"no benchmark is called {unknown[0]}; choose {', '.join(runnable)}")
    if not DATA.is_dir():
        sys.exit("the benchmarks need real documents; build them with `python -m datasets`")
    succeeded = {name: run(name) for name in asked if module_of(name) in ALONE}
    rest = sorted(set(asked) - set(succeeded), key=lambda name: (module_of(name) not in LONGEST, name))
    with ThreadPoolExecutor(os.cpu_count()) as cores:
        succeeded |= zip(rest, cores.map(run, rest), strict=True)
    if failed := [name for name in asked if not succeeded[name]]:
        sys.exit(f"failed: {', '.join(failed)}")


main()
