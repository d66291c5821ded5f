"""Needs `npm pack --pack-destination build mirador@3.4.3`, as in .ci/run."""

import json
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import foliolens

VIEWER = """<meta charset="utf-8"><div id="viewer"></div><script src="mirador.js"></script><script>
Mirador.viewer({id: "viewer", windows: [{manifestId: %s}],
  window: {highlightAllAnnotations: true, forceDrawAnnotations: true},
  theme: {palette: {annotations: {default: {strokeStyle: "#ff0000", globalAlpha: 1}}}}})</script>"""


def extent(mask):
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max(), rows.max()])


def test_mirador_draws_the_boxes_on_the_poems(browser, make_run, page, tmp_path):
    archive = next((Path(__file__).parents[2] / "build").glob("mirador-*.tgz"), None)
    if archive is None:
        pytest.skip("Mirador has not been downloaded")
    ref, result = page
    # The poems are tinted blue, so that the screenshot shows where they are.
    tinted = np.array(Image.open(ref.location).convert("RGB"))
    for finding in result.findings:
        tinted[finding.box.slices][..., :2] //= 4
    Image.fromarray(tinted).save(tmp_path / "page.png", compress_level=1)
    run = make_run(tmp_path / "run", [(type(ref)("page.png", str(tmp_path / "page.png")), result)])
    site = tmp_path / "site"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        base = f"http://127.0.0.1:{server.server_port}"
        foliolens.export(run, "iiif", site, base_url=base)
        with tarfile.open(archive) as package:
            (site / "mirador.js").write_bytes(package.extractfile("package/dist/mirador.min.js").read())
        (site / "index.html").write_text(VIEWER % json.dumps(f"{base}/manifest.json"))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        tab = browser.new_page(viewport={"width": 800, "height": 900})
        tab.goto(base)
        for _ in range(60):
            tab.wait_for_timeout(500)
            shot = tab.screenshot(path=tmp_path / "mirador.png")
            red, green, blue = np.moveaxis(
                np.asarray(Image.open(BytesIO(shot)).convert("RGB"), int)[70:], 2, 0
            )
            boxes, poems = red - np.maximum(green, blue) > 60, (blue - red > 80) & (abs(red - green) < 15)
            if boxes.any() and poems.any() and np.abs(extent(boxes) - extent(poems)).max() <= 4:
                break
        tab.close()
        server.shutdown()
    assert np.abs(extent(boxes) - extent(poems)).max() <= 4
