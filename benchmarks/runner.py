"""The runner's own cost: scaling, overhead, the coordinator's ceiling, and memory over a long run."""

import statistics
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Self

import psutil

from benchmarks.inputs import NDNP_BATCH
from benchmarks.loopback_cluster import loopback_cluster
from benchmarks.shared import run_parts
from datasets import DATA
from foliolens.findings import PageResult
from foliolens.runs.jobs import AnalysisJob, Job
from foliolens.runs.runner import RunOptions, run_pages
from foliolens.settings import Settings
from foliolens.sources.listing import list_pages
from foliolens.sources.refs import PageRef

MEGABYTE = 1e6
VERSE = AnalysisJob(Settings.of("verse"))


@dataclass(frozen=True)
class TrivialJob:
    settings: Settings = field(default_factory=lambda: Settings.of("verse"))
    model_id: str = "verse-trivial@0"

    def start(self) -> Self:
        return self

    def __call__(self, ref: PageRef) -> PageResult[Any]:
        return PageResult(source=ref.source, analysis="verse", model=self.model_id, record=ref.record)


def references(count: int) -> Iterator[PageRef]:
    record = {"title": "Evening Star", "date": "1859-02-21", "lccn": "sn83045462", "page_number": "1"}
    for number in range(count):
        name = f"batch_dlc_name_ver01/data/sn83045462/00280654139/{number // 8:010}/{number:07}.jp2"
        yield PageRef(name, f"/corpus/{name}", record=record, fingerprint="4108097:1735689600")


def repeated(folder: Path, count: int) -> list[PageRef]:
    """Real pages over and over, each under a place of its own."""
    pages = islice(cycle(list(list_pages([str(folder)], "page"))), count)
    return [
        replace(ref, location=_another_spelling(ref.location, number)) for number, ref in enumerate(pages)
    ]


def _another_spelling(location: str, number: int) -> str:
    return "/" + "".join("./" if digit == "0" else ".//" for digit in f"{number:b}") + location.lstrip("/")


def timed(refs: Iterable[PageRef], job: Job, **options: Any) -> float:
    """Wall seconds into a new run, start-up included."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        failed = [
            result.error
            for _, result in run_pages(refs, job, RunOptions(Path(folder), **options))
            if result.error
        ]
        if failed:
            raise RuntimeError(failed[0])
        return time.perf_counter() - start


def ceiling(count: int = 1_000_000) -> None:
    from benchmarks.runner import TrivialJob  # Workers must find it by this module's name, not `__main__`.

    memory, process = [], psutil.Process()
    with tempfile.TemporaryDirectory() as folder:
        options, start = RunOptions(Path(folder), jobs=1), time.perf_counter()
        for number, _ in enumerate(run_pages(references(count), TrivialJob(), options), 1):
            if number % (count // 10) == 0:
                memory.append(process.memory_info().rss / MEGABYTE)
        print(f"Coordinator, {count:,} trivial pages: {count / (time.perf_counter() - start):,.0f} a second")
        print(f"  memory at 10%, 50%, 100%: {memory[0]:.0f}, {memory[4]:.0f}, {memory[-1]:.0f} MB")
        stored = sum(file.stat().st_size for file in Path(folder).iterdir())
        print(f"  run size: {stored / count:.0f} bytes a page")
        start = time.perf_counter()
        redone = sum(1 for _ in run_pages(references(count), TrivialJob(), options))
        print(f"  resuming it when finished: {time.perf_counter() - start:.1f} s, {redone} pages redone")
    with loopback_cluster(workers=2) as (address, _):
        seconds = timed(references(count // 10), TrivialJob(), cluster=address)
    print(f"  on Dask: {count // 10 / seconds:,.0f} a second")


def scaling(count: int = 200) -> None:
    import cv2

    cv2.setNumThreads(1)
    refs, reader = repeated(NDNP_BATCH, count), VERSE.start()
    reader(refs[0])
    start = time.perf_counter()
    for ref in refs:
        reader(ref)
    bare = time.perf_counter() - start
    one, two = (timed(refs, VERSE, jobs=jobs) for jobs in (1, 2))
    with loopback_cluster(workers=1) as (address, _):
        dask = timed(refs, VERSE, cluster=address)
    print(f"Verse on {count} NDNP pages of 33 MP, pages a second, start-up included")
    print(f"  a bare loop:  {count / bare:.2f}")
    print(f"  one worker:   {count / one:.2f} ({one / bare - 1:+.1%} time)")
    print(f"  two workers:  {count / two:.2f} ({one / two:.2f} times one)")
    print(f"  one, on Dask: {count / dask:.2f} ({dask / bare - 1:+.1%} time)")


def worker_memory(count: int = 2000) -> None:
    sizes = []
    for _ in run_pages(repeated(DATA / "verse/pages", count), VERSE, RunOptions(jobs=2)):
        sizes.append(max(child.memory_info().rss for child in psutil.Process().children()) / MEGABYTE)
    fifths = [round(statistics.median(sizes[at : at + count // 5])) for at in range(0, count, count // 5)]
    print(f"Worker memory over {count:,} real pages, median of each fifth: {fifths} MB")


def main() -> None:
    run_parts(ceiling, scaling, worker_memory)


if __name__ == "__main__":
    main()
