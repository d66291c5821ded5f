"""Redoing, cutting short and forgetting."""

import shutil
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest
from in_process import EchoJob, findings, put, results, scan, scanning, write_note

import foliolens
from foliolens.errors import UnreadableError, UsageError
from foliolens.runs.forgetting import forget
from foliolens.runs.requests import Request
from foliolens.runs.store import Run
from foliolens.runs.summary import summarise
from foliolens.sources.notes import OUTPUT_MARK

NEWER = EchoJob("echo@2")
ALL = [f"scans/{number}.png" for number in range(1, 13)]


@pytest.fixture(autouse=True)
def scanned(here):
    for path in ALL:
        put(path, Path(path).stem)
    scan("run", "scans")


def summary():
    with Run(Path("run")) as run:
        return summarise(run)


def cut_short(pages, **options):
    with closing(scanning("run", "scans", **options)) as scan:
        read = [result.source for result in islice(scan, pages)]
        assert summary().state == "running"
    return read


def test_a_redo_that_reads_nothing_changes_nothing():
    before = results("run")
    scan("run", "scnas", job=NEWER, redo=True)
    assert scan("run", "scans") == []
    assert (results("run"), summary().notices) == (before, [])


def test_a_redo_of_one_page_keeps_the_others_and_says_that_models_are_mixed():
    assert scan("run", ALL[0], job=NEWER, redo=True) == ALL[:1]
    assert [result.model for result in results("run")] == ["echo@2"] + ["echo@1"] * 11
    [notice] = summary().notices
    assert "11 pages read with the model echo@1, not echo@2" in notice
    assert notice in foliolens.export("run", "csv", "all.csv").message
    assert scan("run", "scans", job=NEWER) == ALL[1:]
    assert summary().notices == []


@pytest.mark.parametrize("job", [EchoJob(), NEWER])
def test_an_interrupted_redo_resumes_and_a_finished_one_starts_again(job):
    read = cut_short(5, job=job, redo=True)
    assert len(results("run")) == 12
    assert read + scan("run", "scans/", job=job, redo=True) == ALL
    assert scan("run", "scans", job=job, redo=True) == ALL


def test_a_redo_keeps_the_result_of_a_page_that_it_cannot_read(monkeypatch):
    before = results("run")
    monkeypatch.setattr(EchoJob, "__call__", lambda *page: 1 / 0)
    assert scan("run", "scans", redo=True) == ALL
    assert results("run") == before


def test_a_run_that_was_cut_short_says_so_until_its_sources_are_done():
    cut_short(2, redo=True)
    scan("run", ALL[0])
    assert summary().state == "cut short"
    for to, output, file in (("csv", "a", "a"), ("jsonl", "b", "b"), ("alto", "c", "c/NOTICE.txt")):
        assert "was cut short" in foliolens.export("run", to, output).message
        assert "was cut short" in Path(file).read_text("utf-8")
    with pytest.warns(UserWarning, match="was cut short"):
        next(foliolens.read_run("run"))
    scan("run", ".")
    foliolens.export("run", "alto", "c", overwrite=True)
    assert summary().state == "finished" and not Path("c/NOTICE.txt").exists()


def test_the_order_does_not_depend_on_the_history():
    for path in reversed(ALL):
        scan("other", path)
    assert results("other") == results("run")
    assert [result.source for result in results("run")] == ALL


def test_failures_go_with_their_files_and_typos_with_the_next_scan():
    put("scans/bad.png", "bad")
    Path("list.txt").write_text("never-there.png")
    for source in ("list.txt", "scans/bad.png", "scnas"):
        scan("run", source)
    assert (summary().failed, summary().missing_sources) == (3, ["never-there.png", "scnas"])
    Path("scans/bad.png").unlink()
    scan("run", "scans")
    assert [result.source for result in results("run") if result.error] == ["never-there.png"]


def test_gone_files_are_named_and_forgotten_but_their_decisions_stay():
    write_note("run", lambda result: result.source == ALL[0], "mine")
    Path(ALL[0]).unlink()
    scan("run", "scans")
    assert (summary().pages, summary().missing_sources) == (12, ALL[:1])
    assert forget(Path("run")) == ALL[:1]
    assert (summary().pages, summary().missing, summary().decisions) == (11, 0, {"not applied": 1})
    put("found again.png", "1")
    scan("run", "found again.png")
    assert findings("run")[0] == ("found again.png", "1", "mine")


def test_a_whole_run_is_forgotten_only_by_name():
    shutil.rmtree("scans")
    with pytest.raises(UsageError, match="all 12 pages are missing"):
        forget(Path("run"))
    assert forget(Path("run"), ["scans"]) == ALL and results("run") == []


def test_a_row_that_left_its_table_is_missing_though_its_file_is_there():
    for rows in (["A", "B"], ["B"]):
        Path("t.csv").write_text("file,shelfmark\n" + "".join(f"{ALL[0]},{mark}\n" for mark in rows))
        scan("other", "t.csv")
    assert forget(Path("other")) == ALL[:1]
    assert [result.record for result in results("other")] == [{"shelfmark": "B"}]


def test_a_table_is_forgotten_with_the_pages_that_it_added():
    put("more/a.png", "a")
    Path("wrong.csv").write_text(f"file\nmore/a.png\n{ALL[0]}\n")
    scan("run", "wrong.csv")
    assert forget(Path("run"), ["wrong.csv"]) == ["more/a.png"]


def test_a_file_that_its_folder_no_longer_lists_is_named():
    Path("scans", OUTPUT_MARK).write_text("1.png\n")
    scan("run", "scans")
    assert summary().missing_sources == ALL[:1]
    scan("run", ALL[0])
    assert summary().missing == 0


def test_a_scan_stays_cut_short_while_its_folder_is_away():
    cut_short(2, redo=True)
    Path("scans").rename("moved")
    scan("run", "scnas")
    assert summary().state == "cut short"
    scan("run", "moved")
    assert summary().state == "finished"


def test_a_mistyped_date_is_refused_before_the_run_hears_of_it():
    with pytest.raises(UsageError, match="not a date"):
        Request.of(["scans"], ("185x9", None))


def test_a_file_that_is_locked_for_now_keeps_its_result_and_is_not_missing(monkeypatch):
    def refuse(*given, **options):
        raise UnreadableError("cannot be read: Permission denied")

    before = results("run")
    Path(ALL[0]).chmod(0o600)
    with monkeypatch.context() as patch:
        patch.setattr("foliolens.sources.locations.open_file", refuse)
        assert scan("run", "scans") == ALL[:1]
    assert (results("run"), summary().missing) == (before, 0)
