"""CPU time and peak memory of each command, at a usual size and at ten times that.

Each is run as a command, start-up included, and at the usual size also in a warm Python process.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import get_args

import cv2

import foliolens
from benchmarks import inputs
from benchmarks.shared import cpu_seconds, run_parts
from datasets import DATA
from foliolens.exports import SHARED_FORMATS
from foliolens.findings import MethodName
from foliolens.imaging.reader import open_picture
from foliolens.registry import analysis_named
from foliolens.runs.store import Run
from foliolens.runs.summary import summarise

METHODS: tuple[MethodName, ...] = get_args(MethodName)
PICTURE_FORMATS = ("html", "iiif", "crops")
PASSAGES = (60, 140, 780, 390), (260, 550, 580, 140)
# Linux counts the parent's memory at the fork in a child's peak, so the command starts from a small process.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""
_timed_in_python: set[str] = set()


def command_cost(arguments: list[object]) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of `foliolens` with these arguments."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "foliolens", *map(str, arguments)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    if ended.returncode:
        raise RuntimeError(f"{arguments[0]} failed: {ended.stderr}")
    seconds, megabytes = map(float, ended.stdout.split())
    return seconds, megabytes


def measure(name: str, size: str, arguments: list[object], in_python: Callable[[], object]) -> None:
    seconds, megabytes = command_cost(arguments)
    python = "" if name in _timed_in_python else f"{cpu_seconds(in_python, 2):.2f}"
    _timed_in_python.add(name)
    print(f"{name:<36}{size:>22}{seconds:>9.2f}{megabytes:>9.0f}{python:>9}")


@contextmanager
def made(build: Callable[[Path, int], Path], size: int) -> Iterator[tuple[Path, Path]]:
    """An input, and a free name beside it for the output."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as other:
        yield build(Path(folder), size), Path(other, "output")


def _megapixels(file: Path) -> str:
    picture = open_picture(file)
    return f"{picture.width * picture.height / 1e6:.1f} MP"


def pages() -> None:
    for times in (1, 10):
        with made(inputs.newspaper, times) as (page, _):
            for method in METHODS:
                read = partial(foliolens.find_verse, page, method=method)
                measure(f"verse, {method}", _megapixels(page), ["verse", page, "--method", method], read)
        with made(inputs.surface, times) as (page, _):
            picture = open_picture(page)
            whole = 0, 0, picture.width, picture.height
            for method in METHODS:
                arguments = ["material", page, "--method", method, "--region", ",".join(map(str, whole))]
                read = partial(foliolens.identify_material, page, method=method, regions=[whole])
                measure(f"material, {method}", _megapixels(page), arguments, read)


def captures() -> None:
    with made(inputs.ink_labels, 16) as (labels, library):
        foliolens.train("ink", labels, library, method="published")
        for times in (1, 10):
            with made(inputs.leaf, times) as (leaf, _):
                size = f"8 x {_megapixels(min(leaf.iterdir()))}"
                measure("ink, default", size, ["ink", leaf], partial(foliolens.identify_ink, leaf))
                read = partial(foliolens.identify_ink, leaf, model=library)
                measure("ink, published", size, ["ink", leaf, "--model", library], read)
                regions = [f"--region={','.join(map(str, passage))}" for passage in PASSAGES]
                compare = partial(foliolens.compare_ink, leaf, *PASSAGES)
                measure("compare", size, ["compare", leaf, *regions], compare)


def labels() -> None:
    """`evaluate` is given the model that `train` made where that is its slowest way, for ink."""
    tables = (
        ("verse", inputs.verse_labels, 20),
        ("material", inputs.material_labels, 8),
        ("ink", inputs.ink_labels, 16),
    )
    for analysis, build, usual in tables:
        for count in (usual, 10 * usual):
            with made(build, count) as (table, model):
                for method in METHODS:
                    size, given = f"{count} examples", [analysis, table, "--method", method]
                    train = partial(foliolens.train, analysis, table, model, method=method, overwrite=True)
                    arguments = ["train", *given, "-o", model, "--overwrite"]
                    measure(f"train {analysis}, {method}", size, arguments, train)
                    own = model if analysis == "ink" else None
                    evaluate = partial(foliolens.evaluate, analysis, table, method=method, model=own)
                    arguments = ["evaluate", *given, *(["--model", own] if own else [])]
                    measure(f"evaluate {analysis}, {method}", size, arguments, evaluate)


def _summary(folder: Path) -> None:
    with Run(folder) as run:
        summarise(run)


def _export(run: Path, kind: str, output: Path, size: str, of: str = "") -> None:
    export = partial(foliolens.export, run, kind, output / kind, overwrite=True)
    measure(f"export {kind}{of}", size, ["export", run, "--to", kind, "-o", output / kind], export)


def tables() -> None:
    for count in (2_000, 20_000):
        with made(inputs.verse_run, count) as (run, output):
            measure("status", f"{count:,} pages", ["status", run], partial(_summary, run))
            grouping = partial(foliolens.group, run)
            measure("group", f"{count:,} pages", ["group", run], grouping)
            for kind in (*SHARED_FORMATS, *analysis_named("verse").own_formats):
                if kind not in PICTURE_FORMATS:
                    _export(run, kind, output, f"{count:,} pages")


def pictures() -> None:
    for count, poems in ((1, 2), (10, 2), (1, 20)):
        with made(partial(inputs.verse_run, poems=poems), count) as (run, output):
            for kind in PICTURE_FORMATS:
                _export(run, kind, output, f"{count} x {poems} poems")


def reports() -> None:
    """The HTML report on real photographs and captures, which has a figure for each."""
    for analysis, folder in (("material", DATA / "material/parchment"), ("ink", DATA / "ink/dss")):
        for count in (1, 10):
            with tempfile.TemporaryDirectory() as output:
                run = Path(output, "run")
                list(foliolens.scan(sorted(folder.iterdir())[:count], analysis, run=run, jobs=1))
                for kind in ("html", *analysis_named(analysis).own_formats):
                    _export(run, kind, Path(output), f"{count} for {analysis}", f", {analysis}")


def main() -> None:
    cv2.setNumThreads(1)
    print(f"{'':<58}{'command':>18}{'Python':>9}\n{'':<58}{'CPU-s':>9}{'MB':>9}{'CPU-s':>9}")
    run_parts(pages, captures, labels, tables, pictures, reports)


if __name__ == "__main__":
    main()
