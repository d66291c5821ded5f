"""The runner's own cost: scaling, overhead, the coordinator's ceiling, and memory over a long run."""

import os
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
from foliolens.runs.identity import image_digest
from foliolens.runs.jobs import AnalysisJob, Answer, Job, Pictures
from foliolens.runs.runner import RunOptions, run_pages
from foliolens.settings import Settings
from foliolens.sources.listing import list_pages
from foliolens.sources.refs import PageRef

MEGABYTE = 1e6
VERSE = AnalysisJob(Settings.of("verse", text="none"))


@dataclass(frozen=True)
class TrivialJob:
    settings: Settings = field(default_factory=lambda: Settings.of("verse"))
    pictures: Pictures = field(default_factory=Pictures)
    model_id: str = "verse-trivial@0"

    def start(self, for_run: bool = False) -> Self:
        return self

    def __call__(self, ref: PageRef, stored: PageResult[Any] | None = None) -> Answer:
        return Answer(PageResult(source=ref.source, analysis="verse", model=self.model_id, record=ref.record))


def references(count: int) -> Iterator[PageRef]:
    """As an object store lists them, with checksums, so that nothing is ever opened."""
    for number in range(count):
        record = {"title": "Evening Star", "date": "1859-02-21", "lccn": "sn83045462", "page_number": "1"}
        name = f"batch_dlc_name_ver01/data/sn83045462/00280654139/{number // 8:010}/{number:07}.jp2"
        yield PageRef(name, f"s3://corpus/{name}", record=record, fingerprint=f"4108097:{number:032x}")


def repeated(folder: Path, count: int) -> list[PageRef]:
    """Real pages over and over, each with a record of its own, so that a run reads them all."""
    pages = islice(cycle(list(list_pages([str(folder)], "page"))), count)
    return [replace(ref, record={"copy": str(number)}) for number, ref in enumerate(pages)]


def identity() -> None:
    for ref in list_pages([str(NDNP_BATCH)], "page"):
        before, start = psutil.Process().io_counters().read_chars, time.process_time()
        image_digest(ref)
        seconds, read = time.process_time() - start, psutil.Process().io_counters().read_chars - before
        size = Path(ref.location).stat().st_size
        print(f"A JP2 of {size / MEGABYTE:.1f} MB: {seconds * 1000:.1f} CPU-ms, {read / size:.1%} read")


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


def ceiling(count: int = 100_000) -> None:
    from benchmarks.runner import TrivialJob  # Workers must find it by this module's name, not `__main__`.

    with tempfile.TemporaryDirectory() as folder:

        def scan(what: str, refs: Iterable[PageRef]) -> None:
            start = time.process_time()
            read = sum(1 for _ in run_pages(refs, TrivialJob(), RunOptions(Path(folder), jobs=1)))
            rate, memory = (
                count / (time.process_time() - start),
                psutil.Process().memory_info().rss / MEGABYTE,
            )
            print(f"  {what}: {rate:,.0f} pages a CPU-second, {read:,} read, {memory:.0f} MB")

        print(f"The coordinator, with {count:,} trivial pages")
        scan("a new run", references(count))
        stored = sum(file.stat().st_size for file in Path(folder).iterdir())
        print(f"  its size: {stored / count:.0f} bytes a page")
        scan("resuming it when finished", references(count))


def cluster_ceiling(count: int = 20_000) -> None:
    from benchmarks.runner import TrivialJob

    with loopback_cluster(workers=2) as (address, _):
        seconds = timed(references(count), TrivialJob(), cluster=address)
    print(f"The coordinator on Dask, with {count:,} trivial pages: {count / seconds:,.0f} a second")


def overhead(count: int = 40) -> None:
    """In CPU time, of the coordinator and its worker together. Start-up is taken out by a shorter run."""

    def cpu_seconds(refs: list[PageRef]) -> float:
        before = sum(os.times()[:4])
        timed(refs, VERSE, jobs=1)
        return sum(os.times()[:4]) - before

    refs, reader = repeated(NDNP_BATCH, count + 2), VERSE.start()
    reader(refs[0])
    start = time.process_time()
    for ref in refs[2:]:
        reader(ref)
    bare = (time.process_time() - start) / count
    in_run = (cpu_seconds(refs) - cpu_seconds(refs[:2])) / count
    print(f"Verse on NDNP pages of 33 MP: {bare:.3f} CPU-s each in a bare loop, {in_run:.3f} in a run")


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
    run_parts(identity, ceiling, cluster_ceiling, overhead, scaling, worker_memory)


if __name__ == "__main__":
    main()
