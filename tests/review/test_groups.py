"""Groups in the app."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from review.browsing import press, saved
from review.made import API, TOP, MadeRun, finding

import foliolens
from foliolens.groups.regrouping import regroup
from foliolens.groups.view import Groups
from foliolens.review.differences import differences
from foliolens.runs.store import Run

VIRTUE = """Sweet day, so cool, so calm, so bright,
The bridal of the earth and sky;
The dew shall weep thy fall to-night,
For thou must die.
Sweet rose, whose hue angry and brave
Bids the rash gazer wipe his eye;
Thy root is ever in its grave,
And thou must die."""
QUOTING = """The farmer leaned upon his gate and watched the cattle go,
And murmured to the evening air a verse of long ago:
Sweet day, so cool, so calm, so bright, the bridal of the earth,
Then counted up his bushels and how much the crop was worth.
His wife called from the kitchen door that supper would not wait,
And so he left philosophy a-swinging on the gate."""


@pytest.fixture
def reprints(run):
    texts = {
        "1870": VIRTUE.replace("rose", "lily"),
        "1850": VIRTUE,
        "1860": VIRTUE.replace("gazer", "gazcr"),
        "1880": QUOTING,
    }
    records = {f"{year}.png": {"title": f"Star of {year}", "date": year} for year in texts}
    return run.scan(
        {f"{year}.png": [finding(TOP, text=text)] for year, text in texts.items()}, records=records
    )


def stored(run):
    with Run(run.folder) as opened, Groups(opened) as groups:
        return [(group.name, group.size, group.confirmed) for group in groups.largest(9)]


def test_differences_are_words_and_not_case_or_punctuation():
    marked = differences(
        "SWEET day so cooll\nThe wedding of the earth", "Sweet day, so cool\nThe bridal of the earth and sky"
    )
    assert [piece for piece in marked if piece.kind != "same"] == [
        ("spelt", "cooll", "cool"),
        ("changed", "wedding", "bridal"),
        ("lacking", "and sky", ""),
    ]


@given(st.text("ab é,\n'", max_size=30), st.text("ab é,\n'", max_size=30))
def test_the_marked_pieces_make_up_the_text(text, base):
    assert "".join(words for kind, words, _ in differences(text, base) if kind != "lacking") == text


def test_reprints_stand_by_date_and_a_group_is_named_confirmed_split_and_added_to(reprints, visit):
    tab = visit(reprints.folder, "#/run/groups")
    tab.locator(".group-row").click()
    members = tab.locator(".members").first.locator(".member")
    expect(members.locator(".source")).to_have_text(["Star of 1850", "Star of 1860", "Star of 1870"])
    expect(members.locator("mark")).to_have_text(["gazcr", "lily"])
    press(tab, "n", *"Virtue", "Enter", "c")
    saved(tab)
    assert stored(reprints) == [("Virtue", 3, True)]
    members.last.get_by_role("checkbox").check()
    tab.get_by_role("button", name="Split off").click()
    expect(members).to_have_count(2)
    press(tab, "u")
    expect(members).to_have_count(3)
    tab.get_by_role("link", name="Findings").click()
    tab.locator(".card", has_text="Star of 1880").get_by_role("button", name="Show similar").click()
    tab.get_by_role("button", name="Add to a group").click()
    tab.locator("dialog").get_by_role("button", name="Virtue").click()
    saved(tab)
    assert [size for _, size, _ in stored(reprints)] == [4]


def test_a_named_group_reaches_every_form_of_the_bibliography(reprints, review, tmp_path):
    with Run(reprints.folder) as run:
        regroup(run)
    me = review(reprints)
    [group] = me.get("/groups", limit=9)
    action = {"verb": "name", "group": group["id"], "revision": group["revision"], "name": "Virtue"}
    me.client.post(f"{API}/groups/decisions", json=action).raise_for_status()
    marks = {
        "tei": ['<title type="uniform">Virtue<', f'<idno type="reprint-group">{group["id"]}<'],
        "csl": [f"Reprint group: {group['id']}\\nKnown as: Virtue"],
        "poems": [f",{group['id']},Virtue"],
    }
    for kind, wanted in marks.items():
        foliolens.export(reprints.folder, kind, tmp_path / kind)
        assert {(tmp_path / kind).read_text("utf-8").count(mark) for mark in wanted} == {3}


def test_a_group_that_another_tab_has_changed_is_not_overwritten(reprints, review):
    with Run(reprints.folder) as run:
        regroup(run)
    me = review(reprints)
    [group] = me.get("/groups", limit=9)
    action = {"verb": "name", "group": group["id"], "revision": group["revision"]}
    replies = [
        me.client.post(f"{API}/groups/decisions", json=action | {"name": name}) for name in ("One", "Two")
    ]
    assert [reply.status_code for reply in replies] == [200, 409]
    assert stored(reprints) == [("One", 3, False)]


def test_fragments_that_a_person_has_grouped_are_shown_at_one_scale(tmp_path, visit):
    box = 100, 100, 200, 200
    pages = {
        f"{scale}.png": [finding(box, 0.9, "paper", "material", pixels_per_mm=scale)] for scale in (2, 4)
    }
    run = MadeRun(tmp_path, "material").scan(pages)
    with Run(run.folder) as opened:
        regroup(opened)
        with Groups(opened) as groups:
            group = groups.group(groups.member("1-0").group or groups.join(["1-0", "2-0"]))
    tab = visit(run.folder, f"#/run/group/{group.id}")
    pictures = tab.locator(".member .picture")
    expect(pictures).to_have_count(2)
    assert [picture.bounding_box()["width"] for picture in pictures.all()] == pytest.approx([300, 150], abs=1)
    expect(tab.locator(".groups")).to_contain_text("50 mm")
