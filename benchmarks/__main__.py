"""Runs every benchmark in turn, or those named: `python -m benchmarks [NAME | NAME.PART ...]`."""

import os
import subprocess
import sys
import time
from pathlib import Path

from datasets import DATA


def main() -> None:
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    runnable = [file.stem for file in files if "\ndef main() ->" in file.read_text("utf-8")]
    asked = sys.argv[1:] or runnable
    if unknown := [name for name in asked if name.partition(".")[0] not in runnable]:
        sys.exit(f"no benchmark is called {unknown[0]}; choose {', '.join(runnable)}")
    if not DATA.is_dir():
        sys.exit("the benchmarks need real documents; build them with `python -m datasets`")
    failed = []
    for name in asked:
        print(f"\n== {name} ==", flush=True)
        module, *part = name.split(".")
        started, before = time.perf_counter(), os.times()
        if subprocess.call([sys.executable, "-u", "-m", f"benchmarks.{module}", *part]):
            failed.append(name)
        cpu = sum(os.times()[2:4]) - sum(before[2:4])
        print(f"({name} took {time.perf_counter() - started:.0f} s, {cpu:.0f} CPU-s)", flush=True)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


main()
