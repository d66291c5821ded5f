import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import httpx
import pytest
from review.made import API, MadeRun, Reviewer, finding, save_scan

from foliolens.errors import UsageError

TOP, MIDDLE, BOTTOM = (10, 10, 100, 100), (10, 200, 100, 100), (10, 400, 100, 100)
ASIDE = (200, 200, 80, 120)


@pytest.fixture
def three(run):
    return run.scan({"a.png": [finding(TOP), finding(MIDDLE), finding(BOTTOM)]})


def test_each_kind_of_decision_reaches_the_reviewed_result(three, review):
    me = review(three)
    me.do("reject", 0)
    me.do("relabel", 1, label="hymn")
    me.do("note", 1, note="long metre")
    me.do("adjust", 2, box=(10, 400, 120, 900))
    me.do("draw", box=ASIDE, label="verse")
    assert three.verdicts() == [(MIDDLE, "relabelled"), ((10, 400, 120, 200), "adjusted"), (ASIDE, "drawn")]
    assert (three.findings()[0].label, three.findings()[0].note) == ("hymn", "long metre")
    assert three.counts() == {"rejected": 1, "relabelled": 1, "adjusted": 1, "drawn": 1}


def test_a_note_alone_decides_nothing(three, review):
    review(three).do("note", 0, note="ask about this")
    assert (three.findings()[0].note, three.findings()[0].review) == ("ask about this", None)
    assert three.examples() == []


def test_looking_leaves_no_decisions_file(three, review):
    me = review(three)
    assert len(me.get("/findings")) == len(three.findings()) == 3
    assert (three.examples(), three.counts(), me.turn("undo")) == ([], {}, None)
    assert not list(three.folder.glob("decisions*"))


def test_links_between_blocks_follow_a_rejection(run, review):
    blocks = [finding(TOP), finding(MIDDLE, continues_in=2), finding(BOTTOM, continued_from=1)]
    me = review(run.scan({"a.png": blocks}))
    me.do("reject", 0)
    assert [(f.evidence.continued_from, f.evidence.continues_in) for f in run.findings()] == [
        (None, 1),
        (0, None),
    ]
    me.do("reject", 2)
    assert run.findings()[0].evidence.continues_in is None


def test_undo_and_redo_walk_the_steps_and_outlast_the_app(three, review):
    me = review(three)
    me.do("accept", 0)
    me.do("reject", 1)
    me = review(three)
    assert [me.turn("undo")["summary"] for _ in range(2)] == ["rejected", "accepted"]
    me.turn("redo")
    assert me.states() == ["accepted", "unreviewed", "unreviewed"]
    me.do("reject", 2)
    me.turn("undo")
    me.turn("redo")
    assert me.turn("redo") is None
    assert me.states() == ["accepted", "unreviewed", "rejected"]


def test_an_undo_names_the_finding_that_it_changed(three, review):
    me = review(three)
    me.do("accept", 1)
    me.do("clear", 1)
    assert [me.turn(direction)["keys"] for direction in ("undo", "undo", "redo", "redo")] == [["1"]] * 4


def test_what_was_typed_outlasts_a_cleared_decision_and_a_model_that_finds_nothing(three, review):
    me = review(three)
    me.do(
        "correct",
        0,
        corrections={"poem_title": " Virtue ", "text": "Sweet day \r\n  so cool\n", "author": ""},
    )
    me.do("clear", 0)
    me.do("note", 1, note="ask about this")
    three.scan({"a.png": []}, model="second", redo=True)
    corrected, noted = three.findings()
    assert (corrected.evidence.poem_title, corrected.evidence.text) == ("Virtue", "Sweet day\n  so cool")
    assert noted.note == "ask about this"
    assert len(me.get("/findings")) == 2 and len(me.get("/findings", words="virtue")) == 1


def test_decisions_follow_their_places_through_a_rerun_with_another_model(three, review):
    me = review(three)
    me.do("reject", 0)
    me.do("accept", 1)
    me.do("accept", 2)
    me.do("draw", box=ASIDE, label="verse")
    new = (300, 500, 50, 50)
    again = [
        finding(new),
        finding((204, 196, 80, 120)),
        finding((14, 205, 100, 98)),
        finding((6, 12, 105, 100)),
    ]
    three.scan({"first.png": [], "a.png": again}, model="second", redo=True)
    assert three.verdicts() == [(new, None), (ASIDE, "drawn"), (MIDDLE, "accepted"), (BOTTOM, "accepted")]
    assert [card["page"]["id"] for card in me.get("/findings", state="kept")] == [1, 1, 1]


def test_a_tab_left_open_over_a_rerun_cannot_decide_on_another_page(three, review):
    me = review(three)
    version = me.version()
    three.scan({"a.png": [finding(TOP)]}, model="second", redo=True)
    assert me.ask("reject", 0, version=version).status_code == 409
    assert three.counts() == {}


def test_a_kept_poem_is_not_doubled_when_the_next_model_splits_it(run, review):
    review(run.scan({"a.png": [finding((10, 10, 100, 300), text="all of it")]})).do("accept", 0)
    run.scan(
        {"a.png": [finding((10, 10 + top, 100, 98)) for top in (0, 100, 200)]}, model="second", redo=True
    )
    assert [(f.box.h, f.evidence.text) for f in run.findings()] == [(300, "all of it")]


def test_a_fully_checked_page_accepts_the_rest_and_overrules_later_findings(three, review):
    me = review(three)
    me.do("reject", 0)
    me.do("check")
    assert me.states() == ["rejected", "accepted", "accepted"]
    three.scan({"a.png": [finding(ASIDE), finding(MIDDLE)]}, model="second", redo=True)
    assert me.states()[0] == "overruled"
    assert three.verdicts() == [(MIDDLE, "accepted"), (BOTTOM, "accepted")]
    me.do("clear", 1)
    assert "pages checked" not in three.counts()


def test_decisions_hold_when_the_file_is_only_touched(three, review):
    review(three).do("reject", 0)
    os.utime(three.scans / "a.png", (1, 1))
    three.scan({"a.png": [finding(TOP)]})
    assert three.verdicts() == [(MIDDLE, None), (BOTTOM, None)]


def test_decisions_hold_when_the_folder_has_moved(three, review, tmp_path):
    review(three).do("reject", 0)
    three.scans = three.scans.rename(tmp_path / "elsewhere")
    three.scan({"a.png": [finding(TOP), finding(MIDDLE)]}, redo=True)
    assert three.verdicts() == [(MIDDLE, None)]


def test_decisions_on_a_replaced_image_wait_until_they_are_asked_for(three, review):
    me = review(three)
    me.do("accept", 0)
    save_scan(three.scans / "a.png", shade=90)
    assert me.get("/pages/1")["file_changed"]
    three.scan({"a.png": [finding(TOP)]})
    assert (three.verdicts(), three.examples(), three.counts()) == ([(TOP, None)], [], {"not applied": 1})
    save_scan(three.scans / "a.png", size=(800, 1200))
    three.scan({"a.png": []})
    assert me.get("/pages/1")["not_applied"] == 1
    me.do("adopt")
    assert three.verdicts() == [((20, 20, 200, 200), "accepted")]
    assert three.counts() == {"accepted": 1}


def test_inks_that_share_a_box_keep_their_own_decisions(tmp_path, review):
    black, red = (finding(TOP, label=label, analysis="ink") for label in ("carbon", "coloured"))
    run = MadeRun(tmp_path, "ink").scan({"a.png": [black, red]})
    me = review(run)
    me.do("reject", 1)
    me.do("draw", box=TOP, label="non-carbon")
    assert me.states() == ["unreviewed", "rejected", "drawn"]
    run.scan({"a.png": [black]}, model="second", redo=True)
    assert [found.label for found in run.findings()] == ["carbon", "non-carbon"]


def test_verse_examples_hold_only_what_was_decided(run, review):
    pages = {
        "a.png": [finding(TOP), finding(MIDDLE), finding(BOTTOM), finding(ASIDE)],
        "b.png": [],
        "c.png": [],
    }
    me = review(run.scan(pages, records={"a.png": {"title": "Star"}}))
    me.do("reject", 1)
    me.do("adjust", 0, box=(10, 10, 100, 290))  # Takes in the rejected piece, which so is no counter-example.
    me.do("reject", 2)
    me.do("check", page=2)
    assert [(e.label, e.group, e.boxes, e.rejected, e.partial) for e in run.examples()] == [
        ("verse", "Star", ((10, 10, 100, 290),), (BOTTOM,), True),
        ("other", str(run.scans / "b.png"), (), (), False),
    ]


def test_material_examples_are_the_confirmed_fragments_by_label(tmp_path, review):
    fragments = [finding(box, label="paper", analysis="material") for box in (TOP, MIDDLE, BOTTOM, ASIDE)]
    run = MadeRun(tmp_path, "material").scan({"a.png": fragments})
    me = review(run)
    me.do("accept", 0)
    me.do("relabel", 1, label="papyrus")
    me.do("relabel", 2, label="undetermined")
    assert [(e.label, e.boxes) for e in run.examples()] == [("paper", (TOP,)), ("papyrus", (MIDDLE,))]
    assert run.findings()[2].reason == "set in review"


def test_a_drawn_box_takes_its_text_from_the_ocr(run, review, tmp_path):
    lines = "".join(
        f'<TextLine HPOS="200" VPOS="{top}" WIDTH="80" HEIGHT="20"><String CONTENT="{word}"/></TextLine>'
        for top, word in ((20, "prose"), (200, "Sweet"), (230, "day"))
    )
    alto = tmp_path / "a.xml"
    alto.write_text(f'<alto><Layout><Page WIDTH="400" HEIGHT="600">{lines}</Page></Layout></alto>')
    me = review(run.scan({"a.png": []}, alto=alto))
    me.do("draw", box=ASIDE, label="verse")
    assert run.findings()[0].evidence.text == "Sweet\nday"
    assert len(me.get("/findings", words="sweet")) == 1
    me.do("reject", 0)
    assert (run.findings(), run.examples()) == ((), [])


def test_what_cannot_be_decided_is_refused_with_its_cause(run, review):
    me = review(run.scan({"a.png": [finding(TOP)], "b.png": "the file ends early"}))
    for reply, cause in (
        (me.ask("draw", box=(900, 900, 5, 5), label="verse"), "must cover some of the page"),
        (me.ask("draw", box=(10, 10, 67, 1), label="verse"), "4 pixels each way"),
        (me.ask("correct", 0, corrections={"lines": "3"}), "what can be corrected"),
        (me.ask("correct", 0, corrections={"text": True}), "does not fit"),
        (me.ask("relabel", 0, label="  "), "give a label"),
        (me.ask("accept", key="7"), "no longer on the page"),
        (me.ask("check", page=2), "could not be read"),
        (me.ask("note", 0, note="x" * 10_001), "at most 10000"),
    ):
        assert reply.status_code == 422
        assert cause in reply.json()["detail"]
    assert run.counts() == {}


def test_a_decision_survives_the_app_being_killed(three):
    command = [sys.executable, "-m", "foliolens", "review", three.folder, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
        try:
            address, _, token = app.stdout.readline().strip().partition("?token=")
            assert address.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                Reviewer(client, token=token).do("reject", 0)
                assert client.get(API).json()["analysis"]["name"] == "verse"
        finally:
            app.kill()
    assert three.counts() == {"rejected": 1}


def test_decisions_from_a_newer_release_are_refused_and_not_ignored(three, review):
    review(three).do("reject", 0)
    with closing(sqlite3.connect(three.folder / "decisions.sqlite")) as connection:
        connection.execute("PRAGMA user_version=99")
    with pytest.raises(UsageError, match="newer foliolens"):
        three.findings()
