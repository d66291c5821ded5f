"""The app in real Chromium, used as people use it."""

import io
import re

import pytest
import toy  # noqa: F401 (registers it)
from loopback.iiif import IiifServer
from loopback.s3 import s3_store
from PIL import Image
from playwright.sync_api import expect
from recorded import record_run
from review.browsing import drag, grey_at, loaded, press, saved
from review.made import BOTTOM, MIDDLE, TOP, MadeRun, finding, save_scan

import foliolens
from foliolens.findings import Box, PageResult
from foliolens.review.descriptions import STATIC
from foliolens.runs.reviewed import reviewed_examples
from foliolens.runs.store import Run
from foliolens.sources.listing import list_pages

MARKUP = '<img src=x onerror="document.title=1">'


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
    loaded(tab.locator(".sheet .whole"))
    press(tab, "+", "ArrowUp")
    expect(tab.locator(".zoom")).to_have_text("147%")

    press(tab, "d")
    drag(tab, (150, 250), (100, 200))
    expect(tab.locator(".handle")).to_have_count(8)
    saved(tab)
    assert run.findings()[0].box == pytest.approx((100, 200, 50, 50), abs=1)
    drag(tab, (150, 250), (250, 300))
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
    expect(tab.locator(".panel .facts").last).to_contain_text(name)
    expect(tab.locator(".panel a")).to_have_count(0)
    press(tab, "Escape")
    tab.get_by_role("link", name="1 page failed").click()
    expect(tab.locator("h1")).to_have_text("1 page")
    expect(tab.locator(".card")).to_have_count(1)
    tab.locator(".card .picture").click()
    expect(tab.locator(".stage")).to_contain_text(MARKUP)
    assert (tab.locator('img[src="x"]').count(), tab.title()) == (0, "run · foliolens")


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
    expect(tab.locator(".pair").last).to_contain_text("Sample 2")
    loaded(tab.locator('img[src*="close-up"]').last)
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
    assert 0.01 < tab.locator(".finding-map").evaluate(inked) < 0.3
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


@pytest.mark.parametrize("kind", ["iiif", "s3"])
def test_a_remote_page_shows_in_the_gallery_and_the_viewer_and_can_be_decided(kind, run, visit, held):
    save_scan(run.scans / "p1.png")
    if kind == "iiif":
        server = held.enter_context(IiifServer())
        source = server.manifest(
            "book", [server.image("p1", Image.open(run.scans / "p1.png").convert("RGB"))]
        )
    else:
        held.enter_context(s3_store()).put(str(run.scans / "p1.png"), "scans/box/p1.png")
        source = "s3://scans/box/"
    [ref] = list_pages([source], "page")
    found = (finding((100, 200, 50, 50)),)
    result = PageResult(
        source=ref.source, width=400, height=600, analysis="verse", model="first", findings=found
    )
    tab = visit(record_run(run.folder, [(ref, result)]))
    assert grey_at(tab.locator(".card img.loaded"), 0.5, 0.5) < 30
    press(tab, "Enter")
    scan = tab.locator(".sheet .whole")
    assert grey_at(scan, 125 / 400, 225 / 600) < 30 < 170 < grey_at(scan, 0.9, 0.9)
    press(tab, "a")
    saved(tab)
    assert run.counts() == {"accepted": 1}


def test_an_analysis_with_no_panel_is_reviewed_in_its_own_words_and_colours(tmp_path, visit):
    run = MadeRun(tmp_path, "stains").scan(
        {"a.png": [finding(TOP, label="stain", analysis="stains", grey=7)]}
    )
    tab = visit(run.folder)
    expect(tab.locator("h1")).to_have_text("1 stain")
    expect(tab.locator(".card .swatch")).to_have_css("background-color", "rgb(85, 51, 17)")
    expect(tab.locator("#bar")).to_contain_text("Stains")
    press(tab, "Enter")
    loaded(tab.locator(".sheet .whole"))
    expect(tab.locator(".panel")).to_contain_text("A dark half.Grey7")
    press(tab, "r", "d", "ArrowUp", "Enter", "1", "Enter")
    saved(tab)
    assert run.counts() == {"rejected": 1, "drawn": 1}


def test_no_shared_script_or_style_names_an_analysis():
    shared = [file for file in STATIC.rglob("*.*s") if file.parent.name != "panels"]
    naming = re.compile(r"""["'./-](verse|material|ink)\b""")
    assert shared and not [file.name for file in shared if naming.search(file.read_text("utf-8"))]


def test_cards_show_a_warnings_cause_and_stand_upright(run, visit):
    # The black square lies at the top right of this box, so a quarter turn anticlockwise puts it top left.
    run.scan(
        {"a.png": [finding((50, 200, 100, 100), turn_degrees=90, frame=Box(50, 200, 100, 100), lines=20)]},
        warnings=("the print is too small",),
    )
    tab = visit(run.folder)
    expect(tab.locator(".card")).to_contain_text("The print is too small")
    loaded(tab.locator(".card img.loaded"))
    shown = Image.open(io.BytesIO(tab.locator(".card .picture").screenshot())).convert("L").resize((4, 4), 0)
    assert [shown.getpixel(at) < 100 for at in ((1, 1), (2, 1), (1, 2), (2, 2))] == [
        True,
        False,
        False,
        False,
    ]


def test_a_poem_is_corrected_beside_its_picture_and_its_blocks_joined_and_parted(run, visit):
    blocks = [finding(TOP, 0.9, text="Swcet day", poem_title="VIRTUF"), finding(MIDDLE, 0.8, text="so cool")]
    tab = visit(run.scan({"a.png": blocks}).folder, "#/run/page/1")
    expect(tab.locator(".poem")).to_contain_text("Swcet day")
    press(tab, "t")
    loaded(tab.locator("dialog .original img"))
    tab.get_by_label("Title").fill("Virtue")
    tab.get_by_label("Author").fill("George Herbert")
    tab.get_by_label("Text", exact=True).fill("Sweet day,\n  so calm")
    press(tab, "Control+Enter")
    expect(tab.locator(".poem cite")).to_have_text("George Herbert")
    first = run.findings()[0].evidence
    assert (first.poem_title, first.author, first.text) == (
        "Virtue",
        "George Herbert",
        "Sweet day,\n  so calm",
    )
    press(tab, "j")
    tab.get_by_role("button", name="Continues the block before").click()
    expect(tab.get_by_role("button", name="Block 1")).to_be_visible()
    assert run.findings()[0].evidence.continues_in == 1
    press(tab, "w")
    saved(tab)
    assert run.findings()[0].evidence.continues_in is None
    press(tab, "u", "u", "u")
    expect(tab.locator(".poem strong")).to_have_text("VIRTUF")
    assert run.counts() == {}
