from dataclasses import replace
from pathlib import Path

import pytest
from in_process import EchoJob, put, results, scan
from recorded import record_run

from foliolens.runs.decisions import ConflictError, Decision, DecisionLog
from foliolens.runs.store import Run


@pytest.fixture
def opened(here):
    put("a.png", "verse")
    scan("run", "a.png")
    with Run(Path("run")) as run, DecisionLog(run) as log:
        page = run.page(1)
        seen = page.result.findings[0]
        yield log, page, Decision("kept", seen.label, seen.box, seen)


def test_each_tab_undoes_its_own_steps_and_then_those_from_before_the_app(opened):
    log, page, kept = opened
    log.save(page, {"old": kept}, False, "old")
    inherited = log.latest_step()
    log.save(page, {"a": replace(kept, label="hymn")}, False, "first", "A", inherited)
    log.save(page, {}, True, "checked", "B", inherited)
    assert [log.undo("A", inherited).summary for _ in range(2)] == ["first", "old"]
    assert (log.undo("A", inherited), log.on_page(page).checked, log.labels()) == (None, True, ["hymn"])
    log.save(page, {"b": kept}, True, "second", "B")
    assert [log.redo("A", inherited).summary for _ in range(2)] == ["old", "first"]
    assert log.undo("B").summary == "second" and log.on_page(page).decisions.keys() == {"old", "a"}


def test_a_step_that_another_tab_has_built_on_is_not_undone(opened):
    log, page, kept = opened
    log.save(page, {"a": kept}, False, "accepted", "A")
    log.save(page, {"a": replace(kept, note="theirs")}, False, "note", "B")
    with pytest.raises(ConflictError, match="another tab"):
        log.undo("A")
    assert log.on_page(page).decisions["a"].note == "theirs"


def test_a_correction_outlasts_a_model_that_misses_its_finding(opened):
    log, page, kept = opened
    log.save(page, {"a": replace(kept, verdict=None, corrections={"text": "Hail"})}, False, "corrected")
    record_run(
        Path("run"), [(page.ref, replace(page.result, findings=()))], model=EchoJob.model_id, redo=True
    )
    [found] = results("run")[0].findings
    assert (found.evidence.text, found.review) == ("Hail", None)
