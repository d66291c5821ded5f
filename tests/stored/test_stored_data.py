"""What release 0.1.0 wrote from synthetic documents, as `make.py` has it: runs as SQL, and models."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from in_process import EchoJob, scan

import foliolens
from foliolens.findings import Box
from foliolens.output.files import file_stem
from foliolens.runs import upgrade
from foliolens.runs.decisions import DecisionLog
from foliolens.runs.jobs import AnalysisJob
from foliolens.runs.reviewed import decision_counts, reviewed_examples
from foliolens.runs.store import Run
from foliolens.runs.summary import summarise
from foliolens.sources.refs import PageRef

STORED = Path(__file__).parent / "0.1.0"
ANSWERS = json.loads((STORED / "models/answers.json").read_text())
VERSE_DECISIONS = {"adjusted": 1, "rejected": 1, "drawn": 2, "pages checked": 1}


def restored(analysis, project, images=True, in_place=False):
    """By default the project has moved since, and its files have other times."""
    (folder := project / analysis).mkdir(parents=True)
    for dump in (STORED / analysis).glob("*.sql"):
        script = dump.read_text("utf-8")
        with closing(sqlite3.connect(folder / f"{dump.stem}.sqlite")) as database:
            database.executescript(script.replace("/tmp/project", str(project)) if in_place else script)
            database.execute(f"PRAGMA journal_mode={'WAL' if dump.stem == 'run' else 'DELETE'}")
    if images:
        shutil.copytree(STORED / "images", project / "images")
        for file in (project / "images").rglob("*") if in_place else ():
            os.utime(file, (1_700_000_000,) * 2)
    return folder


def fields_of(then, now):
    """`now` without the fields that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: fields_of(value, now[key]) for key, value in then.items()}
    if isinstance(then, list) and isinstance(now, list):
        return [fields_of(*pair) for pair in zip(then, now, strict=True)]
    return now


def assert_whole(folder):
    then = list(map(json.loads, (STORED / folder.name / "exported.jsonl").read_text("utf-8").splitlines()))
    then.sort(key=lambda page: page["source"])
    now = sorted((result.to_dict() for result in foliolens.read_run(folder)), key=lambda page: page["source"])
    assert fields_of(then, now) == then


def as_then(folder):
    """A job that the run takes for the one that made it."""
    with Run(folder) as run:
        return EchoJob(run.model_id, run.settings)


def decisions(folder):
    with Run(folder) as run:
        return decision_counts(run)


@pytest.mark.parametrize("images", [True, False])
@pytest.mark.parametrize("analysis", ["verse", "material", "ink"])
def test_a_reviewed_run_opens_whole(analysis, images, tmp_path):
    folder = restored(analysis, tmp_path, images)
    assert_whole(folder)
    with Run(folder) as run:
        summary = summarise(run)
        assert summary.state == "finished" and summary.missing == (0 if images else summary.pages)
        assert {bool(example.ref.error) for example in reviewed_examples(run)} == {not images}
    assert not images or not foliolens.export(folder, "crops", tmp_path / "crops").failures


@pytest.mark.parametrize("bytes_read", [0, 10**9])
def test_a_run_resumes_without_reading_its_pages_again(bytes_read, tmp_path, monkeypatch):
    monkeypatch.setattr(upgrade, "_BYTES_READ_AT_UPGRADE", bytes_read)
    monkeypatch.chdir(tmp_path)
    folder = restored("verse", tmp_path, in_place=True)
    assert scan(folder, "images/pages.csv", job=as_then(folder)) == ["images/cut.png"]
    assert decisions(folder) == VERSE_DECISIONS


@pytest.mark.parametrize("lose_run", [False, True])
@pytest.mark.parametrize(
    ("analysis", "sources"), [("verse", ["pages.csv"]), ("ink", ["carbon", "iron-gall"])]
)
def test_decisions_find_images_that_went_elsewhere_before_the_upgrade(analysis, sources, lose_run, tmp_path):
    folder = restored(analysis, tmp_path / "project", images=False)
    before = {state: count for state, count in decisions(folder).items() if state != "pages checked"}
    if lose_run:
        (folder / "run.sqlite").unlink()
    images = shutil.copytree(STORED / "images", tmp_path / "elsewhere")
    list(foliolens.scan([images / name for name in sources], analysis, run=folder, redo=True, jobs=1))
    assert decisions(folder).items() >= before.items() and "not applied" not in decisions(folder)


def test_decisions_are_not_applied_to_an_image_that_was_replaced_before_the_upgrade(tmp_path):
    folder = restored("material", tmp_path, in_place=True)
    content = bytearray((image := tmp_path / "images/surface.jpg").read_bytes())
    content[len(content) // 2] ^= 1
    image.write_bytes(content)
    assert "has changed" in foliolens.export(folder, "crops", tmp_path / "crops").failures[0]
    scan(folder, image, job=as_then(folder))
    assert decisions(folder) == {"not applied": 1}


def test_no_crop_is_cut_from_a_scan_of_the_same_size_that_took_the_name_before_the_upgrade(tmp_path):
    folder = restored("material", tmp_path, in_place=True)
    (folder / "decisions.sqlite").unlink()
    os.utime(image := tmp_path / "images/surface.jpg", (1, 1))
    with closing(sqlite3.connect(folder / "run.sqlite")) as database, database:
        database.execute(
            "INSERT INTO pages SELECT 2, 'other', page, ?1, stamp, status, found, warned, title, date,"
            " json_set(ref, '$.location', '/other.jpg', '$.fingerprint', ?1), result FROM pages",
            (f"{image.stat().st_size}:{10**9}",),
        )
    assert "has changed" in " ".join(foliolens.export(folder, "crops", tmp_path / "crops").failures)
    assert not list(tmp_path.glob("crops/*.png"))


def test_a_figure_is_drawn_over_the_one_that_the_release_drew(tmp_path):
    folder, image = restored("material", tmp_path, in_place=True), str(tmp_path / "images/surface.jpg")
    scan(folder, image, job=AnalysisJob(as_then(folder).settings, tmp_path / "figures"), redo=True)
    assert [file.stem for file in (tmp_path / "figures").iterdir()] == [file_stem(PageRef(image, image))]


def test_another_image_of_the_same_name_and_size_beside_the_run_is_no_sign_of_a_move(tmp_path):
    folder = restored("material", tmp_path, in_place=True)
    (other := tmp_path / "other").mkdir()
    (other / "surface.jpg").write_bytes(bytes((tmp_path / "images/surface.jpg").stat().st_size))
    assert not foliolens.export(folder.rename(other / "material"), "crops", tmp_path / "crops").failures


def test_a_page_that_the_release_doubled_after_a_move_is_one_again(tmp_path):
    folder = restored("material", tmp_path)
    with closing(sqlite3.connect(folder / "run.sqlite")) as database, database:
        database.execute(
            "INSERT INTO pages SELECT 2, replace(location, '/tmp/project', ?1), page, fingerprint, stamp,"
            " status, found, warned, title, date, replace(ref, '/tmp/project', ?1), result FROM pages",
            (str(tmp_path),),
        )
    assert_whole(folder)


def test_a_step_that_was_undone_can_still_be_redone(tmp_path):
    with Run(restored("material", tmp_path)) as run, DecisionLog(run) as log:
        assert run.settings.options.pixels_per_mm == 12
        assert log.redo("a new tab", log.latest_step()).summary == "rejected"
    assert [found.label for found in next(foliolens.read_run(run.folder)).findings] == ["leather"]


def test_a_run_in_a_read_only_folder_is_read_without_writing_there(tmp_path, monkeypatch):
    folder = restored("verse", tmp_path / "run #1 at 100%?")
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # The superuser may write anywhere.
    assert_whole(folder)
    with Run(folder) as run, DecisionLog(run) as log, pytest.raises(foliolens.UsageError, match="cannot use"):
        log.save(run.page(1), {}, False, "would be lost")
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


KILLED_IN_AN_UPGRADE = """
import os, sys
from pathlib import Path
from foliolens.runs import decision_file, rows, store
module, name = (rows.PageRows, "write") if sys.argv[2] == "run" else (decision_file, "upgraded_identity")
real, calls = getattr(module, name), []
setattr(module, name, lambda *given: os._exit(9) if calls else calls.append(1) or real(*given))
store.Run(Path(sys.argv[1]))
"""


@pytest.mark.parametrize("file", ["decisions", "run"])
def test_a_kill_in_the_middle_of_the_upgrade_loses_nothing(file, tmp_path):
    folder = restored("verse", tmp_path)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_AN_UPGRADE, folder, file], env=environment)
    assert killed.returncode == 9
    assert_whole(folder)


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE pages",
        "UPDATE pages SET result = '{'",
        "UPDATE about SET value = '{'",
        "DELETE FROM about",
    ],
)
@pytest.mark.parametrize("upgraded", [False, True])
def test_a_damaged_run_gives_our_own_error(damage, upgraded, tmp_path):
    folder = restored("verse", tmp_path, images=False)
    if upgraded:
        assert_whole(folder)
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        database.executescript(damage)
    with pytest.raises(foliolens.UsageError, match=r"cannot read the run|is empty"):
        foliolens.export(folder, "csv", tmp_path / "poems.csv")


@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_gives_the_answer_that_it_gave(name):
    read = {
        "verse": foliolens.find_verse,
        "material": foliolens.identify_material,
        "ink": foliolens.identify_ink,
    }
    then = ANSWERS[name]
    result = read[name.partition("-")[0]](STORED / then["image"], model=STORED / "models" / name)
    assert result.model == then["model"]
    for found, expected in zip(result.findings, then["findings"], strict=True):
        assert found.label == expected["label"] and found.box.iou(Box(*expected["box"])) > 0.8
