from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import toy  # noqa: F401 (registers the analysis)
from in_process import findings, results, scan, scanning, write_note
from loopback.documents import encoded
from loopback.iiif import IiifServer
from loopback.s3 import s3_store
from loopback.server import Reply

import foliolens
from foliolens.errors import UnreadableError
from foliolens.runs.forgetting import forget
from foliolens.runs.jobs import AnalysisJob
from foliolens.runs.store import Run
from foliolens.settings import Settings

pytestmark = pytest.mark.usefixtures("here")
STAINS = AnalysisJob(Settings.of("stains"))


def test_objects_in_a_store_may_move_change_and_go():
    with s3_store() as store:
        store.pipe({"scans/old/a.png": b"#a", "scans/old/a.xml": b"<alto>", "scans/old/b.png": b"#b"})
        scan("run", "s3://scans/")
        write_note("run", lambda result: result.source.endswith("b.png"), "mine")
        store.mv("scans/old/b.png", "scans/new/b.png")
        assert scan("run", "s3://scans/") == []
        store.pipe("scans/old/a.xml", b"<alto>mended")
        scan("run", "s3://scans/")
        assert findings("run") == [
            ("s3://scans/new/b.png", "b", "mine"),
            ("s3://scans/old/a.png", "a<alto>mended", None),
        ]
        store.pipe("scans/new/b.png", b"#c")
        with Run(Path("run")) as run, pytest.raises(UnreadableError, match="has changed"):
            run.located(next(run.pages()))
        store.rm("scans/old/a.png")
        scan("run", "s3://scans/")
        assert forget(Path("run")) == ["s3://scans/old/a.png"]
        assert findings("run") == [("s3://scans/new/b.png", "c", None)]


def test_another_image_at_a_web_address_gives_no_crop_and_takes_no_decision():
    with IiifServer() as server:
        address = server.serve("/a.png", encoded(shade=20))
        scan("run", address, job=STAINS)
        assert server.requests == ["/a.png"]
        write_note("run", bool, "mine")
        server.serve("/a.png", encoded("JPEG", shade=20))
        assert not foliolens.export("run", "crops", "same").failures
        server.serve("/a.png", encoded("JPEG", shade=90))
        assert "has changed" in foliolens.export("run", "crops", "other").failures[0]
        assert scan("run", address, job=STAINS) == [address]
        assert [note for _, _, note in findings("run")] == [None, None]


@pytest.mark.parametrize("header", ["ETag", "Last-Modified"])
def test_a_scan_reads_again_what_the_server_says_has_changed_and_nothing_else(header):
    with IiifServer() as server:
        first, second = (
            server.serve(f"/{n}.png", Reply(encoded(shade=20), headers={header: "1"})) for n in "ab"
        )
        scan("run", first, second, job=STAINS)
        write_note("run", lambda result: result.source == second, "mine")
        assert scan("run", first, second, job=STAINS) == []
        assert (len(server.requests), server.heads) == (2, ["/a.png", "/b.png"])
        server.routes["/b.png"].headers[header] = "2"
        assert scan("run", first, second, job=STAINS) == [second]
        assert scan("run", first, second, job=STAINS) == []
        assert "mine" in [note for _, _, note in findings("run")]  # The picture is the same.
    assert scan("run", first, second, job=STAINS) == [] and len(results("run")) == 2


def test_a_change_is_noticed_on_a_server_that_refuses_head_requests():
    with IiifServer() as server:
        server.refuses_head = True
        address = server.serve("/a.png", Reply(encoded(shade=20), headers={"ETag": "1"}))
        scan("run", address, job=STAINS)
        assert scan("run", address, job=STAINS) == []
        server.routes["/a.png"].headers["ETag"] = "2"
        assert scan("run", address, job=STAINS) == [address]


def test_a_scan_says_how_many_pages_a_server_would_not_vouch_for():
    with IiifServer() as server:
        bare = server.serve("/a.png", Reply(encoded(), headers={"Content-Length": None}))
        addresses = [bare, server.serve("/b.png", encoded())]
        assert len(list(foliolens.scan(addresses, "verse", run="run", jobs=1))) == 2
        with pytest.warns(UserWarning, match="For 1 page already in the run, the server would not say"):
            assert not list(foliolens.scan(addresses, "verse", run="run", jobs=1))


def test_a_scan_that_was_cut_short_spends_no_request_on_finished_pages():
    with IiifServer() as server:
        addresses = [server.serve(f"/{number}.png", encoded()) for number in range(6)]
        with closing(scanning("run", *addresses, job=STAINS)) as cut_short:
            next(cut_short)
        assert len(scan("run", *addresses, job=STAINS)) == 5 and not server.heads


def test_another_image_behind_a_iiif_service_is_read_and_takes_no_decision():
    with IiifServer() as server:
        book = server.manifest("book", [server.image("a", np.zeros((40, 40), np.uint8))])
        scan("run", book, job=STAINS)
        write_note("run", bool, "mine")
        assert scan("run", book, job=STAINS) == []
        server.image("a", np.random.default_rng(0).integers(20, 90, (40, 40), np.uint8))
        assert scan("run", book, job=STAINS) == [book]
        assert "mine" not in [note for _, _, note in findings("run")]


def test_canvases_keep_their_results_when_a_manifest_gains_and_loses_pages():
    with IiifServer() as server:
        first, second, third = (server.image(name, np.zeros((40, 40), np.uint8)) for name in "abc")
        assert len(scan("run", server.manifest("book", [first, first, second]), job=STAINS)) == 3
        assert len(scan("run", server.manifest("book", [first, third]), job=STAINS)) == 1
        assert len(results("run")) == 3 and len(forget(Path("run"))) == 1
        assert [result.page for result in results("run")] == [1, 2]
