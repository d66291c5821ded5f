"""Whatever happens to the files and the scans, each page is in the run once, with its own decisions."""

import os
import shutil
import tempfile
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from unittest import mock

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from in_process import EchoJob, results, scan, write_note

from foliolens.errors import UnreadableError, UsageError
from foliolens.runs import schema
from foliolens.runs.forgetting import forget
from foliolens.runs.store import Run

PATHS = st.sampled_from([f"scans/{folder}{name}.png" for folder in ("", "box/") for name in "abc"])
IMAGES = st.sampled_from(["p", "q", "r", "s", "bad"])
KILLS = st.none() | st.integers(1, 8)


class Killed(BaseException):
    pass


@contextmanager
def killed_in(nth):
    """That transaction is left uncommitted, which is all that a kill can do to SQLite."""
    transaction, numbers = schema.transaction, count(1)

    @contextmanager
    def doomed(connection):
        with transaction(connection):
            yield
            if next(numbers) == nth:
                raise Killed

    with mock.patch.object(schema, "transaction", doomed), suppress(Killed):
        yield


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home, self.top, self.ticks = Path.cwd(), Path(tempfile.mkdtemp()), count(1)
        (self.top / "0/scans/box").mkdir(parents=True)
        os.chdir(self.top / "0")
        self.files, self.notes, self.model = {}, {}, "echo@0"
        self.is_scanned = False

    def teardown(self):
        os.chdir(self.home)
        shutil.rmtree(self.top)

    def stored(self):
        return {found.label: result for result in results("run") for found in result.findings}

    @initialize(files=st.dictionaries(PATHS, IMAGES, min_size=2))
    def begin(self, files):
        for path, image in files.items():
            self.write(path, image)
        self.scan(False, None)

    @rule(path=PATHS, image=IMAGES)
    def write(self, path, image):
        """Adds, edits, copies or only touches, as it happens."""
        Path(path).write_text(f"#{image}")
        os.utime(path, (next(self.ticks),) * 2)
        self.files[path], self.is_scanned = image, False

    @rule(old=PATHS, new=PATHS, swap=st.booleans())
    def move(self, old, new, swap):
        if old in self.files and old != new:
            Path(old).rename("aside")
            image = self.files.pop(old)
            if swap and new in self.files:
                Path(new).rename(old)
                self.files[old] = self.files[new]
            Path("aside").rename(new)
            self.files[new], self.is_scanned = image, False

    @rule(path=PATHS)
    def delete(self, path):
        if self.files.pop(path, None):
            Path(path).unlink()
            self.is_scanned = False

    @rule(keep=st.booleans())
    def take_elsewhere(self, keep):
        old, new = Path.cwd(), self.top / str(next(self.ticks))
        shutil.copytree(old, new)
        os.chdir(new)
        if not keep:
            shutil.rmtree(old)

    @rule(redo=st.booleans(), kill=KILLS)
    def scan(self, redo, kill):
        before, must_redo, was_settled = {}, False, False
        if Path("run").exists():
            with Run(Path("run")) as run:
                before, must_redo, was_settled = self.stored(), run.model_id != self.model, not run.notices()
        self.is_scanned = False
        with killed_in(kill):
            read = scan("run", "scans", job=EchoJob(self.model), redo=redo or must_redo)
            self.is_scanned = True
            if was_settled and not (redo or must_redo):
                assert not before.keys() & {self.files.get(source) for source in read}, "read again"
        in_place = {image for image, result in before.items() if self.files.get(result.source) == image}
        assert in_place <= self.stored().keys(), "lost"

    @rule(source=PATHS | st.just("scnas"), kill=KILLS)
    def redo_with_another_model(self, source, kill):
        self.model, self.is_scanned = f"echo@{next(self.ticks)}", False
        with killed_in(kill):
            scan("run", source, job=EchoJob(self.model), redo=True)

    @rule(image=IMAGES)
    def decide(self, image):
        if image in self.stored():
            self.notes[image] = f"note {next(self.ticks)}"
            write_note("run", lambda result: result.findings[0].label == image, self.notes[image])

    @rule()
    def forget(self):
        with suppress(UsageError):  # Where every page is missing.
            forget(Path("run"))

    @invariant()
    def no_page_is_there_twice_and_every_decision_applies(self):
        found = [found for result in results("run") for found in result.findings]
        assert len(found) == len({one.label for one in found})
        assert all(one.note == self.notes.get(one.label) for one in found)

    @invariant()
    def no_page_opens_as_another_image(self):
        with Run(Path("run")) as run:
            for page in run.pages("status = 'ok'"):
                with suppress(UnreadableError):
                    assert Path(run.located(page).location).read_text() == f"#{page.result.findings[0].label}"

    @invariant()
    def models_are_not_mixed_in_silence(self):
        with Run(Path("run")) as run:
            is_mixed = len({result.model for result in self.stored().values()}) > 1
            assert not is_mixed or any("mixed" in notice for notice in run.notices())

    @invariant()
    def a_whole_scan_leaves_each_file_in_the_run(self):
        if self.is_scanned:
            stored = self.stored()
            assert all(stored[image].model == self.model for image in set(self.files.values()) - {"bad"})
            failed = {result.source for result in results("run") if result.error} - {"scans"}
            assert failed >= {path for path, image in self.files.items() if image == "bad"}
            with Run(Path("run")) as run:
                for page in run.pages("status = 'ok'"):
                    if page.result.findings[0].label in self.files.values():
                        assert self.files[page.ref.source] == page.result.findings[0].label


TestHistory = History.TestCase
TestHistory.settings = settings(max_examples=25, stateful_step_count=25, phases=[Phase.generate])
