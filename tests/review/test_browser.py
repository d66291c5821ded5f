"""The app in real Chromium, used as people use it."""

import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from review.made import finding, save_scan
from scipy.ndimage import binary_erosion

import foliolens
from foliolens.runs.reviewed import reviewed_examples
from foliolens.runs.store import Run
from foliolens.synthetic.inks import demo_capture

TOP, MIDDLE, BOTTOM = (10, 10, 100, 100), (150, 200, 100, 100), (10, 400, 100, 100)
MARKUP = '<img src=x onerror="document.title=1">'

expect.set_options(timeout=60_000)


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def saved(tab):
    expect(tab.locator("#saved")).to_have_text("All saved")


def loaded(image):
    expect(image).to_be_visible()
    assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0


def scanned(tmp_path, source, analysis):
    results = list(foliolens.scan(source, analysis, run=tmp_path / "run", jobs=1))
    assert any(result.findings for result in results)
    return tmp_path / "run"


def test_a_gallery_is_reviewed_by_keyboard_alone(run, visit):
    run.scan({"a.png": [finding(TOP, 0.9), finding(MIDDLE, 0.8, text="Sweet day"), finding(BOTTOM, 0.7)]})
    tab = visit(run.folder)
    expect(tab.locator(".card")).to_have_count(3)
    press(tab, "a", "r", "l", *"hymn", "Enter", "n", *"a rare one", "Enter")
    expect(tab.locator(".card .note")).to_have_text("a rare one")
    expect(tab.locator(".card .badge")).to_have_text(["Accepted", "Rejected", "Relabelled"])
    assert [(f.label, f.note) for f in run.findings()] == [("verse", None), ("hymn", "a rare one")]
    press(tab, "u", "Control+z", "u", "Shift+U")
    saved(tab)
    assert run.counts() == {"accepted": 1, "rejected": 1}
    press(tab, "/", *"sweet")
    expect(tab.locator("h1")).to_have_text("1 poem")
    tab.reload()
    expect(tab.locator(".card .badge")).to_have_text(["Rejected"])
    press(tab, "?")
    expect(tab.locator("dialog")).to_contain_text("Clear the decision")


def test_boxes_land_on_the_pixels_under_the_pointer_at_any_zoom(run, visit):
    tab = visit(run.scan({"a.png": []}).folder, "#/run/page/1")
    scan = tab.locator(".sheet .whole")
    loaded(scan)
    press(tab, "+", "ArrowUp")
    expect(tab.locator(".zoom")).to_have_text("147%")

    def drag(*points):
        frame = scan.bounding_box()
        for index, (x, y) in enumerate(points):
            tab.mouse.move(
                frame["x"] + x * frame["width"] / 400, frame["y"] + y * frame["height"] / 600, steps=2
            )
            (tab.mouse.up if index else tab.mouse.down)()

    press(tab, "d")
    drag((150, 250), (100, 200))
    expect(tab.locator(".handle")).to_have_count(8)
    saved(tab)
    assert run.findings()[0].box == pytest.approx((100, 200, 50, 50), abs=1)
    drag((150, 250), (250, 300))
    saved(tab)
    assert run.findings()[0].box == pytest.approx((100, 200, 150, 100), abs=2)


def test_a_page_is_corrected_and_checked_by_keyboard_alone(run, visit):
    tab = visit(run.scan({"a.png": [finding(MIDDLE, 0.9)], "b.png": [finding(TOP, 0.8)]}).folder)
    expect(tab.locator(".card")).to_have_count(2)
    press(tab, "Enter")
    loaded(tab.locator(".sheet .whole"))
    press(tab, "e", "ArrowRight", "Shift+ArrowDown", "Enter", "0", "d", "ArrowUp", "Escape", "d", "ArrowUp")
    press(tab, *["ArrowUp"] * 20, "Enter", "c")
    saved(tab)
    assert run.verdicts()[0] == ((155, 200, 100, 105), "adjusted")
    assert run.counts() == {"adjusted": 1, "drawn": 1, "pages checked": 1}
    press(tab, "Space")
    expect(tab.locator(".panel h1")).to_have_text("b.png")
    press(tab, "u")
    expect(tab.locator(".panel h1")).to_have_text("a.png")
    assert "pages checked" not in run.counts()
    press(tab, "Escape")
    expect(tab.locator(".card")).to_have_count(3)


def test_crops_below_the_screen_are_ready_and_the_list_grows_as_it_is_scrolled(run, visit):
    boxes = [(10 + 30 * (n % 10), 10 + 50 * (n // 10), 25, 40) for n in range(100)]
    tab = visit(run.scan({"a.png": list(map(finding, boxes))}).folder)
    unseen = tab.locator(".card").nth(14)
    expect(unseen.locator("img.loaded")).to_be_attached()
    expect(unseen).not_to_be_in_viewport()
    expect(tab.locator(".card")).to_have_count(48)
    tab.locator(".card").last.scroll_into_view_if_needed()
    expect(tab.locator(".card")).to_have_count(96)


def test_users_text_stays_text(run, visit):
    name = "&lt;b&gt; #1 'a'.png"
    record = {"title": MARKUP, "date": MARKUP, "link": "javascript:document.title=1", MARKUP: "x"}
    pages = {name: [finding(TOP, label=MARKUP, text=MARKUP, heading=MARKUP)], "torn.png": MARKUP}
    tab = visit(run.scan(pages, records={name: record}).folder)
    expect(tab.locator(".first-line")).to_have_text(MARKUP)
    tab.locator(".card .picture").click()
    expect(tab.locator(".panel h1")).to_have_text(MARKUP)
    expect(tab.locator(".panel .facts")).to_contain_text(name)
    expect(tab.locator(".panel a")).to_have_count(0)
    press(tab, "Escape")
    tab.get_by_role("link", name="1 page failed").click()
    expect(tab.locator("h1")).to_have_text("1 page")
    expect(tab.locator(".card")).to_have_count(1)
    tab.locator(".card .picture").click()
    expect(tab.locator(".stage")).to_contain_text(MARKUP)
    assert (tab.locator('img[src="x"]').count(), tab.title()) == (0, "run · foliolens")


def test_a_decision_that_was_not_saved_says_so_and_is_not_shown_as_made(run, visit):
    tab = visit(run.scan({"a.png": [finding(TOP)]}).folder)
    expect(tab.locator(".card")).to_have_count(1)
    (run.folder / "decisions.sqlite").mkdir()
    tab.get_by_role("button", name="Accept").click()
    expect(tab.get_by_role("alert")).to_contain_text("Not saved")
    expect(tab.locator(".card")).to_have_attribute("data-state", "unreviewed")


def test_a_newcomer_drops_in_bands_and_sees_the_inks(visit, tmp_path):
    bands = demo_capture().bands
    files = {tmp_path / "front.png": min(bands, key=float), tmp_path / "other.png": max(bands, key=float)}
    for file, band in files.items():
        Image.fromarray(np.asarray(bands[band])).save(file)
    tab = visit(None)
    tab.get_by_role("button", name="What is it written with?").click()
    dropped = tab.evaluate_handle("""() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(["text"], "mistake.doc"));
        return transfer;
    }""")
    tab.locator(".drop").dispatch_event("drop", {"dataTransfer": dropped})
    tab.get_by_role("button", name="Analyse 1 file").click()
    expect(tab.locator(".warning")).to_contain_text("not a capture")
    tab.get_by_role("button", name="Remove").click()
    tab.locator("input[type=file]").set_input_files(list(files))
    for file, band in files.items():
        tab.get_by_label(f"Band of {file.name}").fill(band)
    tab.get_by_role("button", name="Analyse 2 files").click()
    expect(tab.locator(".places")).to_contain_text("Carbon")
    expect(tab.locator(".ink-map")).to_be_visible()
    rows, columns = np.nonzero(binary_erosion(demo_capture().truth["carbon"], iterations=2))
    frame = tab.locator(".ink-map").bounding_box()
    zoom = frame["width"] / bands[band].shape[1]
    tab.mouse.click(frame["x"] + columns[len(rows) // 2] * zoom, frame["y"] + rows[len(rows) // 2] * zoom)
    expect(tab.locator('.place-row[aria-pressed="true"] strong')).to_have_text("Carbon")
    tab.get_by_role("link", name="foliolens").click()
    expect(tab.locator(".earlier a")).to_contain_text("Ink")


def test_a_real_newspaper_page_shows_its_poem_and_sharpens_when_zoomed(data, visit, tmp_path):
    tab = visit(scanned(tmp_path, data / "formats/ndnp/batch_local", "verse"))
    tab.get_by_role("searchbox").fill("father")
    expect(tab.locator("h1")).to_have_text("1 poem")
    loaded(tab.locator(".card img.loaded"))
    tab.locator(".card .picture").click()
    expect(tab.locator(".poem")).to_contain_text("father")
    expect(tab.locator(".panel h1")).to_contain_text("Park Record")
    loaded(tab.locator(".sheet .sharp"))


def test_a_real_fragment_shows_its_outline_votes_and_spectrum(data, visit, tmp_path):
    folder = scanned(tmp_path, data / "material/papyrus/BnF_btv1b10538865g_b8a5b1.jpg", "material")
    tab = visit(folder, "#/run/page/1?place=0")
    expect(tab.locator(".place.selected .outline")).to_be_visible()
    assert tab.locator(".overlay .sample").count() == tab.locator(".vote").count() > 1
    press(tab, "s")
    expect(tab.locator(".pair")).to_contain_text("Sample 2")
    loaded(tab.locator('img[src*="spectrum"]'))
    press(tab, "3")
    saved(tab)
    with Run(folder) as run:
        assert [example.label for example in reviewed_examples(run)] == ["paper"]


def test_a_real_capture_shows_its_bands_ink_map_and_curve(data, visit, tmp_path):
    tab = visit(scanned(tmp_path, data / "ink/dss/690_007", "ink"), "#/run/page/1")
    expect(tab.locator('.bands [aria-pressed="true"]')).to_have_text("924 nm")
    expect(tab.locator(".chart .selected circle")).to_have_count(2)
    press(tab, "b", "m")
    loaded(tab.locator('.sheet .whole[src*="band=0"]'))
    inked = """map => map.getContext("2d").getImageData(0, 0, map.width, map.height).data
        .filter((level, at) => at % 4 === 3 && level).length / (map.width * map.height)"""
    assert 0.01 < tab.locator(".ink-map").evaluate(inked) < 0.3
    press(tab, "v")
    loaded(tab.locator("dialog img"))


def test_cards_of_jpeg_2000_scans_all_show_coarse_before_any_is_sharpened(run, visit):
    save_scan(run.scans / "a.jp2", size=(1600, 2400))
    run.scan({"a.jp2": [finding((100, top, 900, 900)) for top in (0, 700, 1400)]})
    tab = visit(run.folder)
    expect(tab.locator(".card img.loaded[src*='size=560']")).to_have_count(3)
    tab.wait_for_load_state("networkidle")
    tab.evaluate("Promise.all([...document.images].map(image => image.decode()))")
    asked = tab.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert re.findall(r"size=(\d+)", " ".join(asked)) == ["280"] * 3 + ["560"] * 3
