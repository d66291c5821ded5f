from pathlib import Path

import numpy as np
import pytest
import toy  # noqa: F401 (registers the analysis)
from in_process import findings, results, scan, write_note
from loopback.documents import encoded
from loopback.iiif import IiifServer
from loopback.s3 import s3_store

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
        server.serve("/a.png", encoded(shade=90))
        assert "has changed" in foliolens.export("run", "crops", "other").failures[0]
        scan("run", address, job=STAINS, redo=True)
        assert [note for _, _, note in findings("run")] == [None, None]


def test_canvases_keep_their_results_when_a_manifest_gains_and_loses_pages():
    with IiifServer() as server:
        first, second, third = (server.image(name, np.zeros((40, 40), np.uint8)) for name in "abc")
        assert len(scan("run", server.manifest("book", [first, first, second]), job=STAINS)) == 3
        assert len(scan("run", server.manifest("book", [first, third]), job=STAINS)) == 1
        assert len(results("run")) == 3 and len(forget(Path("run"))) == 1
        assert [result.page for result in results("run")] == [1, 2]
