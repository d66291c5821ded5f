import io
import socket
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import pytest
from PIL import Image
from review.made import API, finding

from foliolens.errors import UsageError
from foliolens.review.server import serve as serve_until_stopped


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


def test_without_the_secret_nothing_can_be_read_or_changed(me, run):
    me.do("accept", 0)
    for token in ("", "another", "é"):
        me.client.params = {"token": token}
        for path in ("/", "/api/start", f"{API}/findings", f"{API}/pages/1", "/static/../api/start"):
            assert me.client.get(path).status_code == 403
        assert me.client.post(f"{API}/undo").status_code == 403
    assert run.counts() == {"accepted": 1}


def test_the_browser_gets_the_secret_through_a_private_file_and_not_as_an_argument(
    run, monkeypatch, tmp_path
):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    opened, seen = SimpleQueue(), {}

    def look_and_stop(address):
        link = opened.get(timeout=60)
        [file] = tmp_path.glob("*.html")
        seen.update(
            link=link, uri=file.as_uri(), leads_on=address in file.read_text(), mode=file.stat().st_mode
        )
        raise KeyboardInterrupt

    serve_until_stopped(run.scan({"a.png": []}).folder, 0, look_and_stop, opened.put)
    assert seen["link"] == seen["uri"] and seen["leads_on"] and not seen["mode"] & 0o077
    assert not list(tmp_path.glob("*.html"))
