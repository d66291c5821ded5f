import csv
import subprocess
from functools import partial
from io import BytesIO

import numpy as np
import pytest
from loopback.server import Server
from PIL import Image

from datasets import SOURCES
from datasets.building import build
from datasets.origins import downloaded, from_clones

PIXELS = np.arange(40 * 60, dtype=np.uint16).reshape(40, 60) * 20


def encoded(pixels, kind):
    file = BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return file.getvalue()


def test_files_are_copied_cut_and_resized_from_a_clone_and_missing_ones_are_named(tmp_path):
    clone = tmp_path / "clones" / "owner" / "name"
    clone.mkdir(parents=True)
    (clone / "band.tif").write_bytes(encoded(PIXELS, "TIFF"))
    (clone / "a page.png").write_bytes(encoded(np.uint8(PIXELS >> 8), "PNG"))
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in ("init -q", "add .", "commit -qm files"):
        subprocess.run([*git, *command.split()], check=True)
    (tmp_path / "list.csv").write_text(
        "file,repository,commit,path,crop,width,height,label\n"
        "same.png,owner/name,HEAD,a page.png,,,,a\n"
        'deep/cut.tif,owner/name,HEAD,band.tif,"10,5,20,30",,,b\n'
        "small.jpg,owner/name,HEAD,a page.png,,30,20,c\n"
        "gone.png,owner/name,HEAD,gone.png,,,,d\n"
    )
    data = tmp_path / "data"
    [missing] = build(tmp_path / "list.csv", data / "labels.csv", from_clones(tmp_path / "clones"))
    assert missing.startswith("gone.png")
    assert (data / "same.png").read_bytes() == (clone / "a page.png").read_bytes()
    assert np.array_equal(Image.open(data / "deep/cut.tif"), PIXELS[5:35, 10:30])
    assert Image.open(data / "small.jpg").size == (30, 20)
    assert [row["label"] for row in csv.DictReader((data / "labels.csv").read_text().splitlines())] == [
        *"abc"
    ]


def test_a_download_asks_for_the_file_at_its_commit_and_names_a_refusal():
    with Server() as server:
        server.serve("/owner/name/abc/a%20page%23.png", b"picture")
        download = partial(downloaded, "owner/name", "abc", host=server.url)
        assert download("a page#.png") == b"picture"
        with pytest.raises(OSError, match="404"):
            download("gone.png")


@pytest.mark.parametrize("path", sorted(SOURCES.rglob("*.csv")), ids=lambda path: path.stem)
def test_every_source_has_its_origin_and_licence(path):
    rows = list(csv.DictReader(path.read_text("utf-8").splitlines(keepends=True)))
    assert rows and all(row[name] for row in rows for name in ("file", "repository", "path", "licence"))
    assert {len(row["commit"]) for row in rows} == {40}
