import io
import socket

import numpy as np
import pytest
from loopback.iiif import IiifServer
from PIL import Image
from recorded import record_run
from review.made import API, finding

from foliolens.errors import UsageError
from foliolens.findings import PageResult
from foliolens.review.server import serve as serve_until_stopped
from foliolens.sources.listing import list_pages


@pytest.fixture
def me(run, review):
    return review(run.scan({"a.png": [finding((100, 200, 50, 50))]}))


def image(me, box, size=500):
    return me.client.get(f"{API}/pages/1/image", params={"version": me.version(), "box": box, "size": size})


def test_a_crop_shows_the_pixels_of_its_box(me):
    pixels = np.asarray(Image.open(io.BytesIO(image(me, "100,200,100,50", 50).content)).convert("L"))
    assert pixels.shape == (25, 50)
    assert pixels[:, :22].max() < 30 < 170 < pixels[:, 28:].min()


def test_a_picture_that_cannot_be_made_names_the_cause(me, run):
    assert "off the page" in image(me, "5000,0,10,10").json()["detail"]
    assert image(me, "0,0,10,10", size=10**6).status_code == 422
    (run.scans / "a.png").unlink()
    assert "no such file" in image(me, "0,0,10,10").json()["detail"].lower()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1.elsewhere.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_can_neither_read_nor_undo(me, headers):
    me.do("accept", 0)
    assert me.client.get(f"{API}/findings", headers=headers).status_code == 403
    assert me.client.post(f"{API}/undo", headers=headers).status_code == 403
    assert me.states() == ["accepted"]


def test_a_link_from_elsewhere_opens_the_app_under_its_security_policy(me):
    reply = me.client.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert reply.status_code == 200
    assert "default-src 'none'" in reply.headers["content-security-policy"]


def test_nothing_is_served_but_the_app_and_the_runs_own_pages(me):
    for path in ("/static/%2e%2e/app.py", "/run.sqlite", "/api/runs/%2e%2e", "/docs", "/api/drops/x"):
        assert me.client.get(path).status_code == 404


def test_a_port_in_use_or_a_folder_that_is_no_run_is_explained(run, tmp_path):
    run.scan({"a.png": []})
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="another --port"):
        serve_until_stopped(run.folder, taken.getsockname()[1], print)
    with pytest.raises(UsageError, match="is not a run"):
        serve_until_stopped(tmp_path, 0, print)


def test_a_drop_with_nothing_to_read_is_refused_and_leaves_nothing(review, tmp_path):
    client = review(None).client
    for analysis, cause in (
        ("verse", "none of these files"),
        ("ink", "not a capture"),
        ("dye", "choose verse"),
    ):
        reply = client.post(
            "/api/drops", data={"analysis": analysis}, files={"file": ("../../a.doc", b"text")}
        )
        assert cause in reply.json()["detail"]
    assert [path.name for path in tmp_path.rglob("*")] == ["drops"]


def test_a_canvas_is_cropped_by_its_image_service_and_can_be_decided_on(run, review):
    with IiifServer() as server:
        pixels = np.zeros((600, 400, 3), np.uint8)
        pixels[200:250, 100:150] = 255
        [ref] = list_pages([server.manifest("book", [server.image("p1", pixels)])], "page")
        result = PageResult(source=ref.source, width=400, height=600, analysis="verse", model="first")
        record_run(run.folder, [(ref, result)])
        me = review(run)
        assert np.asarray(Image.open(io.BytesIO(image(me, "100,200,50,50").content))).min() > 230
        assert "/100,200,50,50/" in server.requests[-1]
    me.do("draw", box=(100, 200, 50, 50), label="verse")
    assert run.counts() == {"drawn": 1}
