import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from loopback.clock import seconds_waited_for
from loopback.documents import alto, landscape
from loopback.server import Reply, json_reply

from foliolens.errors import StopError, UnreadableError
from foliolens.imaging.reader import open_picture
from foliolens.sources.listing import list_pages
from foliolens.sources.locations import read_bytes
from foliolens.sources.opening import open_page, read_lines
from foliolens.sources.refs import PageRef
from foliolens.sources.remote.loc import search
from foliolens.sources.web import loc_rules
from foliolens.sources.web.loc_rules import check_one_rate_limit

DATES = ["1859-02-21", "1859-03-01", "1860-01-02", "1861-07-19"]
TITLE = "loc:sn83045462"


@pytest.fixture
def star(loc):
    for date in DATES:
        for number in (1, 2):
            loc.page(date, number, landscape(60, 80), alto())
    loc.page("1859-02-21", 1, lccn="sn99021999")
    return loc


def pages(source, dates=(None, None)):
    refs = list_pages([source], "page", dates=dates)
    return [ref.error or (ref.record["date"], ref.record["page_number"]) for ref in refs]


def both_pages(*dates):
    return [(date, number) for date in dates for number in "12"]


def test_a_title_gives_its_pages_with_record_image_and_text(star):
    refs = list(list_pages([TITLE], "page"))
    assert len(refs) == 8
    link = "https://www.loc.gov/resource/sn83045462/1859-02-21/ed-1/?sp=2"
    assert refs[1].source == link
    assert refs[1].record == {
        "title": "evening star (washington, d.c.) 1854-1972",
        "date": "1859-02-21",
        "lccn": "sn83045462",
        "edition": "1",
        "page_number": "2",
        "link": link,
    }
    assert open_page(refs[1]).grey(0.5).pixels.shape == (40, 30)
    assert read_lines(refs[1], 60, 80)[0].text == "A line of verse"


def test_a_real_page_arrives_as_it_is_on_disk_through_passing_faults(loc, data):
    issue = data / "formats/ndnp/batch_local/sn85058233/17082901001/1935080201"
    scan = open_picture(issue / "1289.jp2").grey(0.25).pixels
    loc.page("1935-08-02", 2, scan, (issue / "1289.xml").read_bytes())
    loc.misbehave("collections", Reply(b"<html>Back soon</html>"), times=1)
    loc.misbehave("info.json", Reply(status=503), times=1)
    loc.misbehave("default.jpg", Reply(bytes(1000), cut_after=10), times=1)
    (ref,) = list_pages([TITLE], "page")
    picture = open_page(ref)
    assert np.abs(picture.grey().pixels.astype(int) - scan).mean() < 3
    heading = read_lines(ref, picture.width, picture.height)[0]
    assert (heading.text, heading.box) == ("Page Two", (83, 60, 51, 11))


def test_dates_go_into_the_search(star):
    assert pages(TITLE, ("1859-03", "1860")) == both_pages(*DATES[1:3])
    assert "dates=1859-03-01/1860-12-31&start_date=1859-03-01&end_date=1860-12-31&" in star.requests[0]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("LOC:sn 83045462/1860-01-02", both_pages(DATES[2])),
        ("https://www.loc.gov/item/sn83045462/", both_pages(*DATES)),
        ("https://www.loc.gov/item/sn83045462/1859-03-01/ed-1/", both_pages(DATES[1])),
        ("https://www.loc.gov/resource/sn83045462/1859-03-01/ed-1/?sp=2&st=image", [(DATES[1], "2")]),
        ("https://chroniclingamerica.loc.gov/lccn/sn83045462/1859-03-01/ed-1/seq-1/", [(DATES[1], "1")]),
        (
            "https://www.loc.gov/collections/chronicling-america/?dates=1860/1869&fa=number_lccn:sn83045462&sp=4",
            both_pages(*DATES[2:]),
        ),
        ("loc:sn00000000", ["no pages are found here"]),
        ("loc:evening star", ["after loc: comes a newspaper's LCCN, as in loc:sn83045462"]),
    ],
)
def test_addresses_that_people_paste_give_their_pages(star, source, expected):
    assert pages(source) == expected


@pytest.mark.parametrize("ending", ["", "manifest.json"])
def test_an_item_is_read_through_the_json_api(loc, ending):
    base = loc.image("map", landscape(60, 80), prefix="/image-services/iiif/").base
    plain = [
        {"mimetype": "image/jpeg", "url": f"{loc.url}/{width}.jpg", "width": width} for width in (9, 900)
    ]
    files = [[{"mimetype": "image/jp2", "info": f"{base}/info.json"}], plain]
    loc.serve("/item/2003630738/?fo=json", {"item": {"title": "Atlas"}, "resources": [{"files": files}]})
    first, second = list_pages([f"https://www.loc.gov/item/2003630738/{ending}"], "photograph")
    assert (open_page(first).width, first.record["title"]) == (60, "Atlas")
    assert (second.page, second.location) == (2, f"{loc.url}/900.jpg")


@pytest.mark.parametrize(
    ("source", "lccn"),
    [
        ("loc:sn 83-45462", "sn83045462"),
        ("loc:2012-218612/1900", "2012218612"),
        ("loc:ca 07-123 //r85", "ca07000123"),
        ("loc:00065179", "00065179"),
        ("https://www.loc.gov/item/2012218612/", "2012218612"),
        ("https://lccn.loc.gov/2012218612", "2012218612"),
        ("https://chroniclingamerica.loc.gov/lccn/2012218612/", "2012218612"),
    ],
)
def test_every_form_of_lccn_names_its_title(loc, source, lccn):
    loc.page("1900-01-02", 1, lccn=lccn)
    loc.serve("/item/2012218612/?fo=json", {"item": {"original_format": ["newspaper"]}, "resources": []})
    assert pages(source) == [("1900-01-02", "1")]


def test_a_search_whose_dates_are_ignored_stops_after_one_reply(star):
    star.honours_dates = False
    (failure,) = pages(TITLE, ("1861", "1861"))
    assert "ignored the dates" in failure
    assert len(star.requests) == 1


def test_an_issue_that_the_search_does_not_give_is_read_as_an_item(star):
    address = f"{TITLE}/{DATES[-1]}/ed-1/seq-2"
    (searched,) = list_pages([address], "page")
    files = [[{"mimetype": "image/jp2", "info": info}] for info in ("", searched.location)]
    item = {"item": {"newspaper_title": [searched.record["title"]]}, "resources": [{"files": files}]}
    star.serve(f"/item/sn83045462/{DATES[-1]}/ed-1/?fo=json", item)
    star.honours_dates = False
    (ref,) = list_pages([address], "page")
    assert (ref.source, ref.key, ref.record) == (searched.source, searched.key, searched.record)


@pytest.mark.parametrize("stated_total", [None, 1])
def test_a_search_too_deep_to_page_is_split_by_date_whatever_total_it_states(star, monkeypatch, stated_total):
    monkeypatch.setattr(search, "MAX_RESULTS", 3)
    star.deepest, star.stated_total = 3, stated_total
    assert sorted(pages(TITLE, ("1859", "1861"))) == both_pages(*DATES)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (json_reply({"status": 500}), "500"),
        (json_reply({"content": []}), "no `results`"),
        (Reply(b"<html>Back soon</html>"), "web page"),
        (Reply(status=503), "503"),
    ],
)
def test_a_list_that_breaks_off_says_so_after_its_pages(star, reply, cause):
    star.misbehave("sp=2", reply)
    *found, failure = pages(TITLE)
    assert len(found) == 3
    assert "breaks off" in failure
    assert cause in failure


def test_one_bad_item_leaves_the_others(star):
    del star.results[0]["image_url"]
    star.misbehave("1859022101:0002", Reply(status=503))
    no_image, unavailable, sound, *_ = list_pages([TITLE], "page")
    assert "`image_url`" in no_image.error
    with pytest.raises(UnreadableError, match="503"):
        open_page(unavailable)
    assert open_page(sound).width == 60


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (Reply(status=429), "429"),
        (json_reply({"status": 429}), "429"),
        (Reply(status=403, headers={"cf-mitigated": "challenge"}), "CAPTCHA"),
        (Reply(b"<!doctype html><p>Please solve this CAPTCHA"), "CAPTCHA"),
    ],
)
def test_after_a_refusal_no_request_is_made_even_by_a_rerun(star, refusal, cause):
    ref = next(list_pages([TITLE], "page"))
    star.misbehave("info.json", refusal, times=1)
    for attempt in (lambda: open_page(ref), lambda: open_page(ref), lambda: pages(TITLE)):
        with pytest.raises(StopError, match=rf"{cause}.*Come back after \d\d:\d\d"):
            attempt()
    assert len(star.requests) == 2


def test_the_block_ends_after_its_hour(star, clock):
    star.misbehave("collections", Reply(status=429), times=1)
    for minutes in (59, 2):
        with pytest.raises(StopError):
            pages(TITLE)
        clock.sleep(60 * minutes)
    assert len(pages(TITLE)) == 8


def test_without_a_place_for_the_ledger_no_request_is_made(star, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FOLIOLENS_CACHE_DIR", str(tmp_path / "file"))
    with pytest.raises(StopError, match="FOLIOLENS_CACHE_DIR"):
        pages(TITLE)
    assert not star.requests


def test_one_rate_and_one_stop_hold_across_processes(server, monkeypatch, clock):
    monkeypatch.setenv("FOLIOLENS_LOC_URL", server.url)
    url = server.serve("/storage-services/a.xml", alto())
    server.misbehave("a.xml", Reply(status=429), times=1, after=2)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        waits = list(pool.map(seconds_waited_for, [url] * 3))
    assert waits == [0, pytest.approx(loc_rules.SECONDS_APART["image"]), None]
    with pytest.raises(StopError):
        read_bytes(url)
    assert len(server.requests) == 3


def test_machines_with_ledgers_of_their_own_get_no_loc_pages(star, monkeypatch, tmp_path):
    def machines(*folders):
        def on_every_worker(function):
            answers = {}
            for number, folder in enumerate(folders):
                monkeypatch.setenv("FOLIOLENS_CACHE_DIR", str(tmp_path / folder))
                answers[str(number)] = function()
            return answers

        return on_every_worker

    refs = list(list_pages([TITLE], "page"))
    check_one_rate_limit(refs, machines("shared", "shared"))
    check_one_rate_limit([PageRef("a.png", "/a.png")], machines("one", "two"))
    with pytest.raises(StopError, match="do not share"):
        check_one_rate_limit(refs, machines("one", "two"))


def test_the_pace_is_within_the_published_limits():
    assert 60 / loc_rules.SECONDS_APART["json"] + 1 <= 20
    assert 60 / loc_rules.SECONDS_APART["image"] + 1 <= 150


def test_a_month_after_the_lccn_is_not_taken_for_a_hyphenated_number(star):
    month = DATES[0][:7]
    assert pages(f"loc:sn83045462/{month}") == both_pages(*(date for date in DATES if date.startswith(month)))
