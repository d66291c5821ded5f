import gzip
import os
import time
from email.utils import formatdate

import pytest
from loopback.documents import encoded
from loopback.server import Reply, Server

from foliolens.errors import LimitError, StopError, UnreadableError
from foliolens.sources.listing import list_pages
from foliolens.sources.locations import exists, open_ranges, read_bytes
from foliolens.sources.opening import open_page
from foliolens.sources.web import client, deadline, pacing

JPEG = encoded("JPEG", size=(600, 800))
HTML = Reply(b"\n<!DOCTYPE html><title>Maintenance</title>", headers={"Content-Type": "application/json"})
FAULTS = {
    "503": (Reply(status=503), "503 Service Unavailable"),
    "cut off": (Reply(JPEG, cut_after=900), "cut off"),
    "web page": (HTML, "web page"),
    "silent": (Reply(JPEG, silent=True), "no answer"),
    "dripping": (Reply(JPEG, drip=0.01), "too slow"),
    "dripping, compressed": (
        Reply(gzip.compress(JPEG), headers={"Content-Encoding": "gzip"}, drip=0.02),
        "too slow",
    ),
}


@pytest.mark.parametrize("name", ["503", "cut off", "web page"])
def test_a_passing_fault_is_tried_again(server, name):
    url = server.serve("/a.jpg", JPEG)
    server.misbehave("/a.jpg", FAULTS[name][0], times=2)
    assert read_bytes(url) == JPEG


@pytest.mark.parametrize(("fault", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_lasting_fault_names_its_cause(server, monkeypatch, fault, cause):
    monkeypatch.setattr(client, "SILENCE_SECONDS", 0.2 if fault.silent else 30)
    monkeypatch.setattr(deadline, "GRACE_SECONDS", 0.05 if fault.drip else 30)
    with pytest.raises(UnreadableError, match=cause):
        read_bytes(server.serve("/a.jpg", fault))
    assert len(server.requests) <= 3


def test_a_missing_page_is_asked_for_once(server):
    with pytest.raises(UnreadableError, match="404 Not Found"):
        read_bytes(f"{server.url}/a.jpg")
    assert len(server.requests) == 1
    assert server.headers[0]["User-Agent"].startswith("foliolens/")


def test_an_image_cut_off_without_a_stated_length_is_no_page(server):
    url = server.serve("/a.jpg", Reply(JPEG, headers={"Content-Length": None}, cut_after=len(JPEG) // 2))
    with pytest.raises(UnreadableError, match="ends early"):
        open_page(next(list_pages([url], "page"))).grey()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(HTML, "web page"), (Reply(b'{"type": "Manif'), "broken or cut off"), (Reply(b"[" * 100_000), "broken")],
    ids=["html", "cut off", "deep"],
)
def test_a_manifest_that_is_no_json_is_one_failure(server, reply, cause):
    refs = list(list_pages([server.serve("/manifest", reply), server.serve("/a.jpg", JPEG)], "page"))
    assert cause in refs[0].error
    assert refs[1].error is None


def test_a_closed_port_or_a_malformed_address_is_one_failure():
    with Server() as gone:
        pass
    refs = list_pages([f"{gone.url}/m", "http://127.0.0.1:port/m", "http://[/m", "http:///m"], "page")
    assert [ref.error.partition(":")[0] for ref in refs] == [
        "the server cannot be reached",
        *["the address is not valid"] * 3,
    ]


def test_an_address_without_a_suffix_is_known_by_its_content(server):
    urls = [server.serve("/1", JPEG), server.serve("/2", encoded("PDF", pages=2))]
    refs = list(list_pages(urls, "page"))
    assert [(ref.source, ref.page) for ref in refs] == [(urls[0], 1), (urls[1], 1), (urls[1], 2)]
    assert open_page(refs[0]).width == 600


def test_a_book_is_not_downloaded_for_each_of_its_pages(server):
    refs = list_pages([server.serve("/book.tif", encoded("TIFF", pages=9))], "page")
    assert [open_page(ref).grey().pixels[0, 0] for ref in refs] == list(range(200, 110, -10))
    assert len(server.requests) == 3


def test_redirects_are_followed_but_bounded(server):
    server.serve("/a.jpg", JPEG)
    assert read_bytes(server.serve("/moved", Reply(status=301, headers={"Location": "a.jpg"}))) == JPEG
    with pytest.raises(UnreadableError, match="redirects more than"):
        read_bytes(server.serve("/loop", Reply(status=302, headers={"Location": "/loop"})))


@pytest.mark.parametrize(
    "reply",
    [
        Reply(bytes(100), headers={"Content-Length": 10**12}),
        Reply(bytes(2_000_000), headers={"Content-Length": None}),
        Reply(gzip.compress(bytes(2_000_000)), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["stated", "unstated", "compressed"],
)
def test_a_reply_past_the_limit_is_refused(server, reply):
    with pytest.raises(LimitError, match="limit of 1 MB"):
        read_bytes(server.serve("/big", reply), 1_000_000)


def test_a_short_429_is_waited_out(server, clock):
    url, started = server.serve("/a.jpg", JPEG), clock.now
    server.misbehave("/a.jpg", Reply(status=429, headers={"Retry-After": 90}), times=1)
    assert read_bytes(url) == JPEG
    assert clock.now - started == 90


def allow_five_a_minute(server, clock):
    """Gives the list in which the times of the answers gather."""
    answered = []

    def answer(path):
        if sum(moment > clock.now - 60 for moment in answered) >= 5:
            return Reply(status=429)
        answered.append(clock.now)
        return Reply(b"image")

    server.answer = answer
    return answered


def test_a_rate_that_the_server_does_not_state_is_learnt(server, clock):
    answered = allow_five_a_minute(server, clock)
    for _ in range(60):
        read_bytes(server.url)
    assert answered[-1] - answered[0] < 1.3 * 60 * 12
    assert len(server.requests) < 85


def test_a_chosen_pace_meets_no_refusal(server, clock, monkeypatch):
    monkeypatch.setattr(pacing, "_chosen_gap_seconds", 0.0)
    monkeypatch.setattr(pacing, "wait_listeners", [(announced := []).append])
    pacing.set_pace(15)
    answered = allow_five_a_minute(server, clock)
    for _ in range(8):
        read_bytes(server.url)
    assert (len(server.requests), answered[-1] - answered[0], sum(announced)) == (8, 7 * 15, 7 * 15)


def test_a_server_that_only_refuses_stops_the_run(server, clock):
    with pytest.raises(StopError, match="--pace"):
        read_bytes(server.serve("/a.jpg", Reply(status=429)))
    assert len(server.requests) == client.MAX_REFUSALS


@pytest.mark.parametrize("honoured", [True, False])
def test_parts_of_a_file_are_fetched_alone_where_the_server_allows(server, honoured):
    content, server.honours_ranges = bytes(range(251)) * 4000, honoured
    ranges = open_ranges(server.serve("/a", content))
    spans = [(5, 9), (500_000, 500_100), (1_003_990, 2_000_000), (3_000_000, 3_000_001)]
    assert (ranges.size, ranges.read(spans)) == (len(content), [content[a:b] for a, b in spans])
    assert (len(server.requests), server.sent_bytes < 70_000) == (3 if honoured else 1, honoured)
    assert exists(f"{server.url}/a") and not exists(f"{server.url}/b")


def test_parts_of_a_file_that_changes_are_refused(server):
    server.honours_ranges = True
    ranges = open_ranges(server.serve("/a", Reply(bytes(99_000), headers={"ETag": "1"})))
    server.serve("/a", Reply(bytes(99_000), headers={"ETag": "2"}))
    with pytest.raises(UnreadableError, match="changed"):
        ranges.read([(90_000, 90_010)])


@pytest.fixture
def proxies(monkeypatch):
    """Sets these proxy variables and no others."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda **settings: [monkeypatch.setenv(*setting) for setting in settings.items()]


def test_odd_proxy_settings_do_not_matter_to_a_server_that_is_exempt(server, proxies):
    proxies(ALL_PROXY=server.url.replace("http", "socks"), NO_PROXY="fd00::/8, 127.0.0.1")
    assert read_bytes(server.serve("/a.jpg", JPEG)) == JPEG


def test_a_proxy_is_used_and_named_when_it_fails_but_its_password_is_not(server, proxies):
    url = server.serve("/a.jpg", JPEG)
    with Server() as proxy:
        proxies(HTTP_PROXY=proxy.url)
        proxy.serve(url, b"from the proxy")
        assert read_bytes(url) == b"from the proxy"
    for scheme in ("http", "socks"):
        proxies(HTTP_PROXY=proxy.url.replace("http://", f"{scheme}://me:secret@"))
        with pytest.raises(UnreadableError, match="proxy in HTTP_PROXY") as failure:
            read_bytes(url)
        assert "secret" not in str(failure.value)


@pytest.mark.parametrize(
    "retry_after", ["7200", formatdate(time.time() + 7200, usegmt=True)], ids=["seconds", "date"]
)
def test_a_long_429_stops_the_run_at_once(server, retry_after):
    with pytest.raises(StopError, match=r"too many requests.*Come back after \d\d:\d\d"):
        read_bytes(server.serve("/a.jpg", Reply(status=429, headers={"Retry-After": retry_after})))
    assert len(server.requests) == 1
