"""What a user waits for: `--help`, one page from a cold start, a page in Python, and exports."""

import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

import foliolens
from benchmarks.shared import DATA, cpu_seconds
from foliolens.exports import Format
from foliolens.runs.recorder import Recorder, Task
from foliolens.runs.store import Run

BATCH = DATA / "formats/ndnp/batch_local"
PAGES = {
    "verse": (foliolens.find_verse, BATCH / "sn85058233/17082901001/1935080201/1292.jp2"),
    "material": (foliolens.identify_material, DATA / "material/parchment/DSS_P106_Fg002_3c3411.jpg"),
    "ink": (foliolens.identify_ink, DATA / "ink/dss/198_007"),
}
# These decode each page's image; the others only write text.
PICTURE_FORMATS = ("html", "iiif", "crops")


def wall_seconds(*arguments: str | Path, repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "foliolens", *arguments], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def first_answers(folder: Path) -> None:
    print(f"--help: {wall_seconds('--help', repeats=5):.2f} s")
    library = folder / "inks.npz"
    foliolens.train("ink", DATA / "ink/labels.csv", library, method="published")
    for analysis, (read, page) in PAGES.items():
        for method in ("default", "published"):
            model = library if (analysis, method) == ("ink", "published") else None
            cold = wall_seconds(analysis, page, "--method", method, *(("--model", model) if model else ()))
            warm = cpu_seconds(partial(read, page, method=method, model=model))
            print(f"{analysis}, {method}: {cold:.2f} s from a cold start, {warm:.2f} CPU-s in Python")


def copied_run(original: Path, folder: Path, pages: int) -> Path:
    """A run's last page many times over, each time as another page of the same file's name."""
    with Run(original) as run, Recorder(folder, run.settings, run.model_id) as recorder:
        *_, page = run.pages()
        refs = (replace(page.ref, location=f"/corpus/{number}.jp2") for number in range(pages))
        recorder.save((Task(ref, number), page.result) for number, ref in enumerate(refs, 1))
    return folder


def exports(folder: Path) -> None:
    pages = len(list(foliolens.scan(BATCH, run=folder / "run")))
    copies = {count: copied_run(folder / "run", folder / str(count), count) for count in (1_000, 10_000)}
    for kind in get_args(Format):
        runs = {pages: folder / "run"} if kind in PICTURE_FORMATS else copies
        for count, run in runs.items():
            seconds = cpu_seconds(partial(foliolens.export, run, kind, folder / kind, overwrite=True), 2)
            print(f"export {kind}, {count:,} pages: {count / seconds:,.1f} a CPU-second")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        first_answers(Path(folder))
        exports(Path(folder))


if __name__ == "__main__":
    main()
