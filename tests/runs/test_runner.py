import itertools
import os
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import psutil
import pytest
from scripted import ScriptedJob, numbered, pages

from foliolens.errors import StopError, UsageError
from foliolens.runs.recorder import Recorder
from foliolens.runs.requests import Request
from foliolens.runs.runner import RunOptions, run_pages
from foliolens.runs.store import Run
from foliolens.runs.summary import summarise
from foliolens.settings import Settings
from foliolens.sources.refs import PageRef

JOB = ScriptedJob()


def scan(refs, job=JOB, **options):
    results = run_pages(refs, job, RunOptions(**{"jobs": 1} | options), request=Request(("/pages",)))
    return [result for _, result in results]


def sources(results):
    return [result.source for result in results]


def stored(run):
    with Run(run) as opened:
        return [page.result for page in opened.pages()]


def test_a_bad_page_is_recorded_with_its_cause_and_the_rest_go_on(tmp_path):
    refs = pages("a", "b", "c", "crash", "noisy", "bad", "bug", "z")
    scan(refs, run=tmp_path, jobs=2)
    errors = {result.source: result.error for result in stored(tmp_path)}
    assert list(errors) == sorted(ref.source for ref in refs)
    assert [name for name, error in errors.items() if error] == ["bad", "bug", "crash"]
    assert "crashed" in errors["crash"] and "IndexError" in errors["bug"]


def test_a_page_that_hangs_is_given_up():
    assert "more than 0.2 s" in scan(pages("hang"), timeout=0.2)[0].error


def test_a_resume_skips_finished_pages_and_redoes_failed_and_changed_ones(tmp_path):
    same, changed, bad = pages("same", "changed", "bad")
    scan([same, changed, replace(changed, page=2), bad], run=tmp_path)
    again = scan([same, replace(changed, fingerprint="new"), bad, *pages("new")], run=tmp_path)
    assert sources(again) == ["changed", "bad", "new"]
    assert sources(stored(tmp_path)) == ["bad", "changed", "new", "same"]
    with Run(tmp_path) as run:
        summary = summarise(run)
    assert (summary.pages, summary.failed, summary.findings) == (4, 1, {"verse": 3})
    assert summary.errors[0].message == "the file ends early"


def test_a_source_that_is_out_of_reach_loses_nothing_and_one_that_is_mended_leaves_no_failure(tmp_path):
    scan([*pages("kept"), *pages("manifest", error="503")], run=tmp_path)
    again = scan([*pages("kept", error="no such file"), *pages("canvas")], run=tmp_path)
    assert {result.source: result.status for result in again} == {"kept": "error", "canvas": "ok"}
    assert [(result.source, result.status) for result in stored(tmp_path)] == [
        ("canvas", "ok"),
        ("kept", "ok"),
    ]


def test_results_of_other_models_or_settings_are_never_mixed(tmp_path):
    scan(pages("a"), run=tmp_path)
    with pytest.raises(UsageError, match=r"threshold None, not 0\.2"):
        Recorder(tmp_path, Settings.of("verse", threshold=0.2), JOB.model_id)
    with pytest.raises(UsageError, match="a run of verse"):
        Recorder(tmp_path, Settings.of("ink"), JOB.model_id, redo=True)
    with pytest.raises(UsageError, match="verse-scripted@1, not verse-scripted@2"):
        scan(pages("b"), ScriptedJob("verse-scripted@2"), run=tmp_path)
    scan(pages("a"), ScriptedJob("verse-scripted@2"), run=tmp_path, redo=True)
    assert [result.model for result in stored(tmp_path)] == ["verse-scripted@2"]


def test_a_second_writer_is_refused_while_readers_are_not(tmp_path):
    first = run_pages(numbered(50), JOB, RunOptions(tmp_path, jobs=1))
    next(first)
    with pytest.raises(UsageError, match="another foliolens"):
        Recorder(tmp_path, JOB.settings, JOB.model_id)
    assert stored(tmp_path)
    first.close()


def test_a_hopeless_run_stops_early_and_a_resume_gets_past_its_bad_pages(tmp_path):
    with pytest.raises(StopError, match="most often because: the file ends early"):
        scan(numbered(5000, "bad"), run=tmp_path)
    known_bad = len(stored(tmp_path))
    assert known_bad < 500
    assert sources(scan([*numbered(known_bad, "bad"), *numbered(600)], run=tmp_path))[-1] == "page-599"


def test_a_stop_keeps_the_work_and_leaves_its_page_to_do(tmp_path):
    with pytest.raises(StopError, match="in an hour"):
        scan([*pages("a", "blocked"), *numbered(1000)], run=tmp_path)
    kept = sources(stored(tmp_path))
    assert "a" in kept and "blocked" not in kept and len(kept) < 100


def test_results_come_while_an_endless_or_stalled_source_is_still_listing():
    released, listed = threading.Event(), itertools.count()

    def stalled():
        yield from pages("first")
        released.wait()
        yield from (PageRef("page", f"/{number}") for number in listed)

    results = run_pages(stalled(), JOB, RunOptions(jobs=1))
    assert next(results)[1].source == "first"
    released.set()
    assert len(list(itertools.islice(results, 500))) == 500
    results.close()
    assert next(listed) < 5000


def test_one_worker_lasts_through_a_long_run():
    results = run_pages(numbered(10), JOB, RunOptions(jobs=1))
    children = [{child.pid for child in psutil.Process().children()} for _ in results]
    assert children[-1] <= children[0]


def test_an_old_worker_is_replaced_without_losing_a_page(monkeypatch):
    monkeypatch.setattr("foliolens.runs.processes.WORKER_LIFE_SECONDS", 0)
    assert [result.status for result in scan(numbered(3))] == ["ok"] * 3


def test_a_name_that_is_not_unicode_fails_alone(tmp_path):
    scan(pages("caf\udce9", "b"), run=tmp_path)
    assert [result.status for result in stored(tmp_path)] == ["ok", "error"]


SCRIPT = """
import resource, sys
from pathlib import Path
from scripted import ScriptedJob, numbered, pages
from foliolens.runs.runner import RunOptions, run_pages
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
refs = [*numbered(1500), *pages("hang")]  # So that it never ends by itself.
for ref, _ in run_pages(refs, ScriptedJob(), RunOptions(Path(sys.argv[1]), jobs=2)):
    print(ref.source, flush=True)
"""


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, "full disk"])
def test_an_abrupt_end_loses_and_doubles_nothing(tmp_path, ending):
    most_bytes = 600_000 if ending == "full disk" else -1
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT, str(tmp_path), str(most_bytes)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as coordinator:
        reported = [coordinator.stdout.readline().strip()]
        workers = psutil.Process(coordinator.pid).children()
        if ending != "full disk":
            coordinator.send_signal(ending)
        reported += coordinator.stdout.read().split()
        assert ending != "full disk" or "If the disk is full" in coordinator.stderr.read()
    _, alive = psutil.wait_procs(workers, timeout=20)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    kept = set(sources(stored(tmp_path)))
    assert kept >= set(reported)
    assert kept.isdisjoint(sources(scan(numbered(1500), run=tmp_path)))
    assert sorted(sources(stored(tmp_path))) == sorted(sources(numbered(1500)))
