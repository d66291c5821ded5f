"""What a user waits for: `--help`, one page from a cold start, and a page in Python."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import cv2

import foliolens
from benchmarks.inputs import NDNP_BATCH
from benchmarks.shared import cpu_seconds
from datasets import DATA

PAGES = {
    "verse": (foliolens.find_verse, NDNP_BATCH / "sn85058233/17082901001/1935080201/1292.jp2"),
    "material": (foliolens.identify_material, DATA / "material/parchment/DSS_P106_Fg002_3c3411.jpg"),
    "ink": (foliolens.identify_ink, DATA / "ink/dss/198_007"),
}


def command_time(*arguments: str | Path, repeats: int = 3) -> str:
    clock, cpu = [], []
    for _ in range(repeats):
        start, before = time.perf_counter(), os.times()
        subprocess.run([sys.executable, "-m", "foliolens", *arguments], check=True, capture_output=True)
        clock.append(time.perf_counter() - start)
        cpu.append(sum(os.times()[2:4]) - sum(before[2:4]))
    return f"{statistics.median(clock):.2f} s ({statistics.median(cpu):.2f} CPU-s)"


def first_answers(folder: Path) -> None:
    print(f"--help: {command_time('--help', repeats=5)}")
    library = folder / "inks.npz"
    foliolens.train("ink", DATA / "ink/labels.csv", library, method="published")
    for analysis, (read, page) in PAGES.items():
        for method in ("default", "published"):
            model = library if (analysis, method) == ("ink", "published") else None
            cold = command_time(analysis, page, "--method", method, *(("--model", model) if model else ()))
            warm = cpu_seconds(partial(read, page, method=method, model=model))
            print(f"{analysis}, {method}: {cold} from a cold start, {warm:.2f} CPU-s in Python")
    read, page = PAGES["verse"]
    cold, warm = command_time("verse", page, "--text", "none"), cpu_seconds(partial(read, page, text="none"))
    print(f"verse, --text none: {cold} from a cold start, {warm:.2f} CPU-s in Python")


def main() -> None:
    cv2.setNumThreads(1)
    compileall.compile_dir(Path(foliolens.__file__).parent, quiet=1)  # As pip does when it installs.
    with tempfile.TemporaryDirectory() as folder:
        first_answers(Path(folder))


if __name__ == "__main__":
    main()
