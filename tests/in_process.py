"""Scans with no worker process, and a job that can read any file, for tests of what a run keeps."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from foliolens.api import list_sources
from foliolens.errors import UnreadableError
from foliolens.findings import Box, Finding, PageResult
from foliolens.runs.decisions import Decision, DecisionLog
from foliolens.runs.identity import contents_of, files_of
from foliolens.runs.jobs import Answer, Pictures
from foliolens.runs.processes import Replies
from foliolens.runs.requests import Request
from foliolens.runs.reviewed import reviewed_pages
from foliolens.runs.runner import RunOptions, run_pages
from foliolens.runs.store import Run
from foliolens.runs.worker import answer
from foliolens.settings import Settings
from foliolens.sources.locations import read_bytes


class _Pool:
    batch_seconds = 0

    def __init__(self, job, options):
        self._job, self._reader = job, job.start(for_run=True)

    def model_id(self):
        return self._reader.model_id

    def capacity(self):
        return 3

    def identify(self, refs):
        return _done(contents_of(refs))

    def submit(self, batch):
        return _done(Replies([answer(self._job, self._reader, *page) for page in batch], 0))

    def collect(self, finished):
        return finished.result()

    def close(self):
        pass


def _done(value):
    future = Future()
    future.set_result(value)
    return future


@dataclass(frozen=True)
class EchoJob:
    """Finds one thing on each page, whose label is the end of the page's last file, then any ALTO text."""

    model_id: str = "echo@1"
    settings: Settings = field(default_factory=lambda: Settings.of("verse"))
    pictures: Pictures = field(default_factory=Pictures)

    def start(self, for_run=False):
        return self

    def __call__(self, ref, stored=None):
        label = read_bytes(files_of(ref)[-1]).rpartition(b"#")[2][-20:].decode("latin-1")
        if label.startswith("bad"):
            raise UnreadableError("the file ends early")
        analysis = self.settings.analysis
        label += read_bytes(ref.alto).decode() if ref.alto else ""
        found = (Finding(label, 0.9, Box(0, 0, 4, 4), analysis.evidence_type()),)
        fields = {"source": ref.source, "page": ref.page, "record": ref.record, "width": 8, "height": 8}
        return Answer(PageResult(**fields, analysis=analysis.name, model=self.model_id, findings=found))


def scanning(run, *sources, job=None, redo=False, tally=None):
    """Streams the results of the pages that are read."""
    job, sources = job or EchoJob(), list(map(str, sources))
    options = RunOptions(Path(run), redo=redo, keep_going=True)
    with mock.patch("foliolens.runs.runner._pool", _Pool):
        for _, result in run_pages(
            list_sources(job.settings, sources), job, options, tally, Request.of(sources)
        ):
            yield result


def scan(run, *sources, **options):
    return [result.source for result in scanning(run, *sources, **options)]


def put(path, label):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#{label}")


def write_note(run, wanted, note):
    """On the finding of the one page for whose result `wanted` holds."""
    with Run(Path(run)) as opened, DecisionLog(opened) as log:
        [page] = [page for page in opened.pages() if not page.result.error and wanted(page.result)]
        seen = page.result.findings[0]
        log.save(page, {"d1": Decision("kept", seen.label, seen.box, seen, note)}, False, "note")


def results(run):
    with Run(Path(run)) as opened:
        return [page.result for page in reviewed_pages(opened)]


def findings(run):
    """The source, label and note of each."""
    return [(result.source, found.label, found.note) for result in results(run) for found in result.findings]
