"""Files and folders dropped on the start page."""

import io
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from review.made import save_scan
from scipy.ndimage import binary_erosion

from foliolens.review import drops
from foliolens.review.uploads import Upload, keep
from foliolens.settings import Settings
from foliolens.synthetic.inks import demo_capture


def test_a_newcomer_drops_in_bands_and_sees_the_inks(visit, tmp_path):
    bands = demo_capture().bands
    files = {tmp_path / "front.png": min(bands, key=float), tmp_path / "other.png": max(bands, key=float)}
    for file, band in files.items():
        Image.fromarray(np.asarray(bands[band])).save(file)
    tab = visit(None)
    tab.get_by_role("button", name="What is it written with?").click()
    tab.locator("input[type=file]").set_input_files(list(files))
    for file, band in files.items():
        tab.get_by_label(f"Band of {file.name}").fill(band)
    tab.get_by_role("button", name="Analyse 2 files").click()
    expect(tab.locator(".places")).to_contain_text("Carbon")
    expect(tab.locator(".finding-map")).to_be_visible()
    rows, columns = np.nonzero(binary_erosion(demo_capture().truth["carbon"], iterations=2))
    frame = tab.locator(".finding-map").bounding_box()
    zoom = frame["width"] / bands[band].shape[1]
    tab.mouse.click(frame["x"] + columns[len(rows) // 2] * zoom, frame["y"] + rows[len(rows) // 2] * zoom)
    expect(tab.locator('.place-row[aria-pressed="true"] strong')).to_have_text("Carbon")
    tab.get_by_role("link", name="foliolens").click()
    expect(tab.locator(".earlier a")).to_contain_text(re.compile(r"front.png, other.png.*2 files · \d inks"))


def test_a_dropped_folder_keeps_its_subfolders_and_files_of_one_name_stay_apart(visit, tmp_path):
    for name in ("spot1/VIS.png", "spot1/IR.png", "spot2/VIS.png"):
        save_scan(tmp_path / "spots" / name, shade=200 + len(name) + int(name[4]))
    tab = visit(None)
    tab.get_by_role("button", name="What is it written with?").click()
    dragged = {"items": [], "files": [str(tmp_path / "spots")], "dragOperationsMask": 1}
    chromium = tab.context.new_cdp_session(tab)
    for kind in ("dragEnter", "dragOver", "drop"):
        chromium.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 400, "data": dragged})
    expect(tab.locator(".files .name")).to_have_text(
        ["spots/spot1/IR.png", "spots/spot1/VIS.png", "spots/spot2/VIS.png"]
    )
    tab.locator("input[type=file]").set_input_files(tmp_path / "spots/spot1/VIS.png")
    tab.locator("input[type=file]").set_input_files(tmp_path / "spots/spot2/VIS.png")
    expect(tab.locator(".files .name").last).to_have_text("set 2/VIS.png")


def test_bands_are_only_ever_paired_within_their_folder(tmp_path):
    save_scan(tmp_path / "scan.png")
    names = {
        "spot1/VIS.png": "",
        "spot1/IR.png": "",
        "spot2/VIS.png": "",
        "a:/1.png": "VIS",
        "a?/2.png": "IR",
    }
    names |= {"b/1.png": "VIS", "b/2.png": "940"}
    uploads = [
        Upload(name, io.BytesIO((tmp_path / "scan.png").read_bytes()), band) for name, band in names.items()
    ]
    (images := tmp_path / "images").mkdir()
    refs, _ = drops._listed(
        Settings.of("ink"), images, dict(zip(keep(uploads, images), uploads, strict=True))
    )
    paired = [[band.location.split("/")[-2] for band in ref.bands] for ref in refs if len(ref.bands) > 1]
    assert sorted(paired) == [["b", "b"], ["spot1", "spot1"]]


def test_a_path_cannot_lead_out_of_the_drop(tmp_path):
    (images := tmp_path / "images").mkdir()
    files = keep(
        [Upload(name, io.BytesIO()) for name in ("../../a", "/b", "..\\c", "d", "d/e", "..")], images
    )
    assert len(set(files)) == 6 and all(file.resolve().is_relative_to(images) for file in files)


def test_a_cut_off_file_and_a_text_file_get_advice_and_a_way_back(visit, tmp_path):
    save_scan(tmp_path / "page.png")
    whole = (tmp_path / "page.png").read_bytes()
    tab = visit(None)

    def add(name, content):
        tab.locator("input[type=file]").set_input_files(
            {"name": name, "mimeType": "image/png", "buffer": content}
        )

    add("page.png", whole[:300])
    add("notes.txt", b"about the pages")
    tab.get_by_role("button", name="Analyse 2 files").dblclick()
    report = tab.get_by_role("alert")
    expect(report).to_contain_text(
        re.compile("Nothing could be read.*page.png.*notes.txt.*download it again")
    )
    assert not re.search(rf"--|command|{re.escape(str(tmp_path))}", report.inner_text())
    assert not list((tmp_path / "drops").iterdir())
    add("page.png", whole)
    tab.get_by_role("button", name="Analyse 2 files").click()
    expect(report).to_contain_text("notes.txt: left out")
    tab.get_by_role("link", name="See the results").click()
    expect(tab.locator(".panel h1")).to_have_text("page.png")
