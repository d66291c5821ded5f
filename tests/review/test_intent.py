"""The app does only what the user meant, however fast they type and whatever else goes on."""

import re
from contextlib import ExitStack

import pytest
from PIL import ImageColor
from playwright.sync_api import expect
from review.browsing import Stall, drag, loaded, press, saved, settled, states
from review.made import BOTTOM, MIDDLE, TOP, MadeRun, finding, serving

from foliolens.registry import analysis_named
from foliolens.runs.decisions import DecisionLog
from foliolens.runs.store import Run

DECISIONS, LISTS = re.compile("/decisions"), re.compile(r"/findings\?")


@pytest.fixture
def gallery(three, visit):
    tab = visit(three.folder)
    expect(tab.locator(".card")).to_have_count(3)
    return tab


@pytest.fixture
def viewer(three, visit):
    tab = visit(three.folder, "#/run/page/1")
    loaded(tab.locator(".sheet .whole"))
    return tab


def test_what_is_typed_for_a_dialog_is_text_even_before_the_dialog_is_there(three, gallery):
    press(gallery, "l", *"19th c. rag paper", "Enter")
    saved(gallery)
    with Stall(gallery, DECISIONS):
        press(gallery, "a", "n", *"Rare, curs", "Backspace", "e", "Enter")
    saved(gallery)
    assert [(f.label, f.review, f.note) for f in three.findings()] == [
        ("19th c. rag paper", "relabelled", None),
        ("verse", "accepted", None),
        ("verse", None, "Rare, cure"),
    ]


def test_a_key_after_an_undo_or_a_search_acts_on_the_card_that_is_then_selected(gallery):
    with Stall(gallery, DECISIONS):
        press(gallery, "a", "u", "r")
    saved(gallery)
    assert states(gallery) == ["rejected", "unreviewed", "unreviewed"]
    press(gallery, "j")
    with Stall(gallery, LISTS):
        press(gallery, "/", *"sweet", "Enter", "a")
    saved(gallery)
    assert states(gallery) == ["accepted"]
    gallery.get_by_role("link", name="Pages").click()
    gallery.get_by_role("link", name="Findings").click()
    expect(gallery.get_by_role("searchbox")).to_have_value("sweet")
    gallery.get_by_role("button", name="Clear filters").click()
    settled(gallery)
    assert states(gallery) == ["rejected", "accepted", "unreviewed"]
    gallery.get_by_role("button", name="Not reviewed").dblclick()
    expect(gallery.locator(".card")).to_have_count(1)
    press(gallery, "u")  # Its card is not in this list, so it is put there.
    expect(gallery.locator(".card.selected")).to_contain_text("Sweet day")
    expect(gallery.locator("#failure")).to_be_hidden()


def test_on_a_page_a_double_click_counts_once_and_an_undo_goes_back(three, viewer):
    viewer.get_by_role("button", name="Reject").dblclick(delay=100)
    saved(viewer)
    assert three.counts() == {"rejected": 1}
    press(viewer, "a", "u", "r")
    saved(viewer)
    assert three.verdicts() == [(BOTTOM, None)]
    viewer.get_by_role("button", name="Mark the page").dblclick(delay=100)
    saved(viewer)
    assert three.counts()["pages checked"] == 1


def test_the_box_on_screen_is_saved_whatever_is_chosen_next(three, viewer):
    def adjust(start, then):
        viewer.get_by_role("button", name="Adjust", exact=True).click()
        drag(viewer, start, (start[0] + 40, start[1] + 40))
        expect(viewer.locator("#saved")).to_have_text("Not saved yet")
        then.click()
        saved(viewer)

    adjust((60, 60), viewer.get_by_role("button", name="Accept", exact=True))
    adjust((200, 250), viewer.get_by_role("button", name="Mark the page"))
    viewer.locator(".place-row").last.click()
    adjust((60, 450), viewer.get_by_role("link", name="Findings"))
    for (box, review), (x, y, *_) in zip(three.verdicts(), (TOP, MIDDLE, BOTTOM), strict=True):
        assert (box, review) == (pytest.approx((x + 40, y + 40, 100, 100), abs=2), "adjusted")


def test_a_pan_or_a_slip_changes_no_box_and_a_drawn_box_takes_its_label_by_keyboard(tmp_path, visit):
    run = MadeRun(tmp_path, "material").scan(
        {"a.png": [finding((200, 300, 16, 16), 0.9, "paper", "material")]}
    )
    tab = visit(run.folder, "#/run/page/1")
    loaded(tab.locator(".sheet .whole"))
    drag(tab, (206, 306), (240, 330))
    press(tab, "d")
    drag(tab, (50, 50), (117, 51))
    expect(tab.locator("#toast")).to_contain_text("too thin")
    drag(tab, (50, 50), (150, 150))
    press(tab, *"2nd hand", "Enter")
    saved(tab)
    assert [(found.label, found.review) for found in run.findings()] == [
        ("paper", None),
        ("2nd hand", "drawn"),
    ]


def test_two_tabs_undo_their_own_steps_and_see_each_others_notes(three, serve, open_tab):
    address = serve(three.folder)
    first, second = open_tab(address), open_tab(address)
    for tab, keys in ((first, "a"), (second, "jr")):
        expect(tab.locator(".card")).to_have_count(3)
        press(tab, *keys)
        saved(tab)
    first.reload()
    expect(first.locator(".card")).to_have_count(3)
    press(first, "u")
    saved(first)
    assert three.counts() == {"rejected": 1}
    press(second, "n", *"theirs")
    press(first, "j", "j", "n", *"mine", "Enter")
    saved(first)
    press(second, "Enter")
    expect(second.locator("dialog")).to_contain_text(re.compile("another tab.*mine"))
    assert three.findings()[-1].note == "mine"
    press(second, *" and mine", "Enter")
    expect(first.locator(".card .note")).to_have_text("theirs and mine")


def test_an_old_tab_is_refused_and_what_it_typed_waits_for_its_own_run(three, tmp_path, open_tab):
    other = MadeRun(tmp_path / "other").scan({"a.png": three.findings()})
    with ExitStack() as app:
        address = app.enter_context(serving(three.folder))
        port, tab = int(address.rpartition(":")[2]), open_tab(address)
        expect(tab.locator(".card")).to_have_count(3)
        app.close()
        app.enter_context(serving(other.folder, port=port, token="second"))
        press(tab, "n", *"a long note", "Enter")
        expect(tab.locator("dialog")).to_contain_text("earlier start")
        assert not list(other.folder.glob("decisions*"))
        tab.close()
        app.close()
        app.enter_context(serving(three.folder, port=port, token="third"))
        tab = open_tab(address, token="third")
        expect(tab.locator(".card")).to_have_count(3)
        press(tab, "n", "Enter")
        saved(tab)
    assert three.findings()[0].note == "a long note"


def test_a_failed_save_stays_on_its_card_and_keeps_the_note(three, gallery, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError("the disk is full")

    monkeypatch.setattr(DecisionLog, "save", full_disk)
    press(gallery, "a")
    message = "Not saved. A file could not be read or written: the disk is full"
    expect(gallery.locator("#failure")).to_contain_text(message)
    expect(gallery.locator(".card.selected")).to_contain_text("Fair night")
    press(gallery, "n", *"kept", "Enter")
    expect(gallery.locator("dialog")).to_contain_text("the disk is full")
    monkeypatch.undo()
    press(gallery, "Enter", "a")
    saved(gallery)
    expect(gallery.locator("#failure")).to_be_hidden()
    assert [(f.review, f.note) for f in three.findings()] == [
        ("accepted", "kept"),
        (None, None),
        (None, None),
    ]


def test_findings_come_while_a_scan_runs_and_the_selection_stays(three, visit, monkeypatch):
    monkeypatch.setattr(Run, "scan_state", lambda run: "running")
    tab = visit(three.folder)
    expect(tab.locator("#bar")).to_contain_text("A scan is running")
    three.scan({"b.png": [finding(TOP, 0.99), finding(MIDDLE, 0.5)]})
    expect(tab.locator("h1")).to_have_text("5 poems")
    expect(tab.locator(".card")).to_have_count(5)
    expect(tab.locator(".card.selected")).to_contain_text("Fair night")
    monkeypatch.setattr(Run, "scan_state", lambda run: "cut short")
    expect(tab.locator("#bar")).to_contain_text("cut short")


def test_number_keys_keep_their_meaning_through_an_undo_a_filter_and_a_restart(three, review, visit):
    me = review(three)
    me.do("relabel", 0, label="song")
    me.do("relabel", 1, label="hymn")
    me.do("clear", 0)
    tab = visit(three.folder, "#/run/findings?state=unreviewed")
    expect(tab.locator(".card")).to_have_count(2)
    press(tab, "2", "3")
    saved(tab)
    assert [found.label for found in three.findings()] == ["song", "hymn", "hymn"]
    in_reports = ImageColor.getrgb(analysis_named("verse").colour_of("song"))
    expect(tab.locator(".card .swatch").first).to_have_css("background-color", f"rgb{in_reports}")
