import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from review.made import MadeRun, finding

from foliolens.review.filters import all_of
from foliolens.review.search import holding_words
from foliolens.review.views import shown_path
from foliolens.runs.searchable import searchable

BOX, OTHER = (10, 10, 100, 100), (200, 200, 100, 100)


@pytest.fixture
def me(run, review):
    pages = {
        "a.png": [
            finding(BOX, 0.99, text="Über allen Gipfeln\nIst Ruh"),
            finding(OTHER, 0.3, text="100% \u017fweet"),
        ],
        "b.png": [finding(BOX, 0.55, text="The sweet day", heading="Virtue")],
        "c.png": [finding(BOX, 0.8)],
        "empty.png": [],
        "torn.png": "the file ends early",
    }
    records = {
        "a.png": {"title": "Star", "date": "1859-02-21"},
        "b.png": {"title": "Evening Star", "date": "1860"},
    }
    return review(run.scan(pages, records=records))


def scores(me, **filters):
    return [card["place"]["machine"]["score"] for card in me.get("/findings", **filters)]


def test_findings_sort_by_score_by_doubt_or_by_page(me):
    assert scores(me) == [0.99, 0.8, 0.55, 0.3]
    assert scores(me, sort="doubt") == [0.55, 0.3, 0.8, 0.99]
    assert scores(me, sort="page") == [0.99, 0.3, 0.55, 0.8]


def test_an_undetermined_fragment_is_the_most_doubtful(tmp_path, review):
    answers = (0.4, "paper"), (0.6, "undetermined"), (0.9, "papyrus")
    run = MadeRun(tmp_path, "material").scan({"a.png": [finding(BOX, *a, "material") for a in answers]})
    assert scores(review(run), sort="doubt") == [0.6, 0.4, 0.9]


def test_each_filter_narrows_the_findings(me):
    assert scores(me, lowest=50, highest=80) == [0.8, 0.55]
    assert scores(me, title="Star") == [0.99, 0.3]
    assert scores(me, title="even") == [0.55]
    assert scores(me, file="C.png") == [0.8]
    assert scores(me, until="1859") == [0.99, 0.3]
    assert scores(me, since="1860-06") == [0.55]
    assert scores(me, label="hymn") == []


def test_words_match_whatever_their_case_and_accents_and_are_never_a_pattern(me):
    assert scores(me, words="ruh UBER") == [0.99]
    assert scores(me, words='"gipfeln ist"') == [0.99]
    assert scores(me, words="sweet") == [0.55, 0.3]
    assert scores(me, words="virtue") == [0.55]
    for odd in ("z.*", "' OR 1=1 --", "[z", "\\z", "^z"):
        assert scores(me, words=odd) == []


@pytest.mark.parametrize(
    ("typed", "text", "found"),
    [
        ("\u201csweet day so cool\u201d", "Sweet day, so cool", True),
        ("\u201cday sweet\u201d", "Sweet day, so cool", False),
        ("o'er", "O\u2019er the hills", True),
        ("o\u2019er hills!", "oer the hills", True),
        ("today", "to-day", True),
        ('"night and"', "night\u2014and day", True),
        ("beautiful", "beau-\ntiful", True),
        ("fire", "\ufb01re", True),
        ("strasse", "Straße", True),
        ("ΦΩΣ", "φῶς", True),
        ("today", "to day", False),
    ],
)
def test_search_ignores_punctuation(typed, text, found):
    where, values = all_of(holding_words("text", typed))
    with closing(sqlite3.connect(":memory:")) as database:
        query = f"SELECT count(*) FROM (SELECT ? AS text) WHERE {where}"
        assert database.execute(query, [searchable(text), *values]).fetchone() == (found,)


def test_the_file_filter_finds_a_shelfmark(run, review):
    pages = {"a.png": [finding(BOX, 0.7)], "b.png": [finding(BOX, 0.8)]}
    me = review(run.scan(pages, records={"a.png": {"shelfmark": "P.Oxy. 1786"}}))
    assert scores(me, file="oxy 1786") == [0.7]


def test_score_filters_go_by_the_percentage_that_a_card_shows(tmp_path, review):
    answers = (0.896, "paper"), (0.904, "paper"), (0.906, "paper"), (0.9, "undetermined"), (0.996, "paper")
    me = review(
        MadeRun(tmp_path, "material").scan({"a.png": [finding(BOX, *a, "material") for a in answers]})
    )
    assert scores(me, lowest=90, highest=90) == [0.904, 0.896]
    me.do("draw", box=OTHER, label="paper")
    assert scores(me, lowest=90, highest=90) == [0.904, 0.896]
    assert scores(me, lowest=100) == [0.996]


def test_the_file_filter_goes_by_the_path_that_is_shown(me, tmp_path):
    assert scores(me, file=tmp_path.name) == []
    assert len(scores(me, file="scans/")) == 4
    assert shown_path("/home/me/project/scans/a.png", Path("/home/me/project/run")) == "scans/a.png"
    assert shown_path("/mnt/scans/a.png", Path("/home/me/run")) == "/mnt/scans/a.png"


def test_filters_and_counts_follow_the_decisions(me):
    me.do("relabel", 0, label="hymn")
    me.do("reject", 0, page=2)
    me.do("note", 0, page=3, note="see the supplement")
    assert scores(me, state="unreviewed") == [0.8, 0.3]
    assert scores(me, state="kept") == scores(me, label="hymn") == scores(me, words="ruh") == [0.99]
    assert scores(me, words="supplement") == [0.8]
    assert me.get("/findings/counts") == [
        ["hymn", "relabelled", 1],
        ["verse", "rejected", 1],
        ["verse", "unreviewed", 2],
    ]
    me.turn("undo")
    me.turn("undo")
    assert scores(me, state="rejected") == []


@pytest.mark.parametrize("sort", ["score", "doubt", "page"])
def test_paging_skips_and_repeats_nothing_while_decisions_shrink_the_list(run, review, sort):
    me = review(run.scan({f"{n}.png": [finding(BOX, 0.7), finding(OTHER, n / 7)] for n in range(5)}))
    seen, after = [], []
    while cards := me.get("/findings", state="unreviewed", sort=sort, limit=3, after=after):
        seen += [(card["page"]["id"], card["place"]["position"]) for card in cards]
        after = cards[-1]["cursor"]
        me.do("accept", cards[0]["place"]["position"], page=cards[0]["page"]["id"])
    assert sorted(seen) == [(page, position) for page in range(1, 6) for position in (0, 1)]


def test_empty_failed_and_checked_pages_can_be_listed(me):
    def names(show):
        return [card["page"]["path"].removeprefix("scans/") for card in me.get("/pages", show=show)]

    me.do("reject", 0, page=3)
    me.do("check", page=1)
    assert names("empty") == ["c.png", "empty.png"]
    assert names("failed") == ["torn.png"]
    assert names("checked") == ["a.png"]
    assert me.get("/pages/counts")["unchecked"] == 3


def test_pages_that_a_scan_adds_show_without_a_restart(me, run):
    assert len(scores(me)) == 4
    run.scan({"late.png": [finding(BOX, 1.0)]})
    assert scores(me)[0] == 1.0


def test_the_pages_that_a_date_filter_leaves_out_are_counted(run, review):
    scanned = run.scan({"a.png": [finding((10, 10, 100, 100))], "b.png": []})
    assert review(scanned).get("/choices")["undated"] == 2
