"""What release 0.1.0 wrote from synthetic documents: runs as SQL, each with its own export, and models."""

import json
import os
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import foliolens
from foliolens.learning.models import load_model, save_model, shipped_model
from foliolens.runs.decisions import DecisionLog
from foliolens.runs.reviewed import reviewed_examples
from foliolens.runs.store import Run
from foliolens.runs.summary import summarise
from foliolens.synthetic.inks import write_sample
from foliolens.synthetic.newspaper import newspaper_page

STORED = Path(__file__).parent / "0.1.0"


def restored(analysis, folder):
    folder.mkdir(exist_ok=True)
    for dump in (STORED / analysis).glob("*.sql"):
        with closing(sqlite3.connect(folder / f"{dump.stem}.sqlite")) as database:
            database.executescript(dump.read_text("utf-8"))
            database.execute(f"PRAGMA journal_mode={'WAL' if dump.stem == 'run' else 'DELETE'}")
    return folder


def fields_of(then, now):
    """`now` without the fields that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: fields_of(value, now[key]) for key, value in then.items()}
    if isinstance(then, list) and isinstance(now, list):
        return [fields_of(*pair) for pair in zip(then, now, strict=True)]
    return now


@pytest.mark.parametrize("analysis", ["verse", "material", "ink"])
def test_a_reviewed_run_opens_whole(analysis, tmp_path):
    then = list(map(json.loads, (STORED / analysis / "exported.jsonl").read_text("utf-8").splitlines()))
    now = [result.to_dict() for result in foliolens.read_run(restored(analysis, tmp_path))]
    then.sort(key=lambda page: page["source"])
    assert fields_of(then, now) == then
    with Run(tmp_path) as run:
        assert summarise(run).pages == len(then) and reviewed_examples(run)


def test_a_step_that_was_undone_can_still_be_redone(tmp_path):
    with Run(restored("material", tmp_path)) as run, DecisionLog(run) as log:
        assert run.settings.options.pixels_per_mm == 12
        assert log.redo().summary == "rejected"
    assert [found.label for found in next(foliolens.read_run(tmp_path)).findings] == ["paper", "leather"]


def test_a_run_in_a_read_only_folder_is_read_without_writing_there(tmp_path, monkeypatch):
    folder = restored("verse", tmp_path / "run #1 at 100%?")
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # The superuser may write anywhere.
    pages = foliolens.read_run(folder)
    assert [len(page.findings) for page in pages] == [0, 2]
    assert sorted(path.name for path in folder.iterdir()) == ["decisions.sqlite", "run.sqlite"]


@pytest.mark.parametrize(
    "damage",
    ["DROP TABLE pages", "UPDATE pages SET result = '{'", "UPDATE about SET value = '{'"],
)
def test_a_damaged_run_gives_our_own_error(damage, tmp_path):
    with closing(sqlite3.connect(restored("verse", tmp_path) / "run.sqlite")) as database:
        database.executescript(damage)
    with pytest.raises(foliolens.UsageError, match="cannot read the run"):
        foliolens.export(tmp_path, "csv", tmp_path / "poems.csv")


def test_a_verse_model_keeps_its_lesson(tmp_path):
    """It learnt to reject each page's second poem. Its networks were the shipped ones, and are left out of
    the stored file for their size."""
    model = load_model(STORED / "verse-without-networks.npz")
    save_model(
        replace(model, arrays={**shipped_model("verse-default").arrays, **model.arrays}), tmp_path / "m"
    )
    pixels, poems = newspaper_page(20)
    [finding] = foliolens.find_verse(pixels, model=tmp_path / "m").findings
    assert finding.box.iou(poems[0]) > 0.8


@pytest.mark.parametrize("with_poems", [True, False])
def test_a_published_verse_model_tells_its_snippets_apart(with_poems):
    top = newspaper_page(0)[1][0].y
    snippet = newspaper_page(0, with_poems=with_poems)[0][top - 100 : top + 500, 40:460]
    result = foliolens.find_verse(snippet, model=STORED / "verse-published.npz")
    assert (result.model, bool(result.findings)) == ("verse-published@7833d78125", with_poems)


@pytest.mark.parametrize(("method", "digest"), [("default", "464137fc53"), ("published", "9a48ce643e")])
@pytest.mark.parametrize("ink", ["carbon", "iron-gall"])
def test_a_library_of_inks_names_them(method, digest, ink):
    result = foliolens.identify_ink(write_sample(ink, 6).bands, model=STORED / f"ink-{method}.npz")
    assert (result.model, result.findings[0].label) == (f"ink-{method}@{digest}", f"our {ink}")
