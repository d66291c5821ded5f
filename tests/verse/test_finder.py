import io

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from foliolens.errors import UsageError
from foliolens.findings import Box
from foliolens.imaging.picture import ArrayPicture
from foliolens.imaging.reader import open_picture
from foliolens.learning.metrics import match_boxes
from foliolens.learning.models import shipped_model
from foliolens.synthetic.newspaper import newspaper_page
from foliolens.verse.finder import SHIPPED, VerseFinder
from foliolens.verse.scaling import read_print
from foliolens.verse.turning import TurnedPicture, turned_box


@pytest.fixture(scope="module")
def finder():
    return VerseFinder(shipped_model(SHIPPED), reads=False)


@pytest.fixture(scope="module")
def page():
    return newspaper_page(1)


def assert_finds(finder, picture, poems):
    reading = finder.analyse(ArrayPicture(picture) if isinstance(picture, np.ndarray) else picture)
    found = [finding.box for finding in reading.findings]
    assert len(match_boxes(found, poems)) == len(poems) == len(found)
    assert not reading.warnings
    return reading.findings


def moved(boxes, matrix):
    corners = ([(b.x, b.y), (b.right, b.y), (b.x, b.bottom), (b.right, b.bottom)] for b in boxes)
    return [Box(*cv2.boundingRect(cv2.transform(np.float32([points]), matrix))) for points in corners]


def test_poems_are_boxed_tightly_and_counted(finder, page):
    findings = assert_finds(finder, *page)
    assert [(found.evidence.lines, found.evidence.stanzas) for found in findings] == [(12, 3), (8, 2)]
    assert all(found.box.iou(poem) > 0.8 for found, poem in zip(findings, page[1], strict=True))
    assert all(found.evidence.continues_in is None for found in findings)


def test_prose_and_prices_are_not_verse(finder):
    assert_finds(finder, *newspaper_page(2, with_poems=False))


@pytest.mark.parametrize(("scale", "degrees"), [(0.4, 0), (3, 0), (1, 3), (1, -3)])
def test_resolution_and_skew_do_not_matter(finder, page, scale, degrees):
    pixels, poems = page
    matrix = cv2.getRotationMatrix2D((700, 850), degrees, 1)
    turned = cv2.warpAffine(pixels, matrix, pixels.shape[::-1], borderValue=226)
    scaled = cv2.resize(turned, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    findings = assert_finds(finder, scaled, moved(poems, matrix * scale))
    assert [found.evidence.lines for found in findings] == [12, 8]


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda grey: 255 - grey, id="negative"),
        pytest.param(lambda grey: grey.astype(np.uint16) * 16, id="12 bits in 16"),
        pytest.param(lambda grey: grey > 140, id="bitonal"),
        pytest.param(lambda grey: np.uint8(grey * np.linspace(0.3, 1, grey.shape[1])), id="uneven exposure"),
        pytest.param(lambda grey: np.uint8(grey * (0.7 + 0.3 * grey[:, ::-1] / 255)), id="bleed-through"),
    ],
)
def test_tone_and_depth_do_not_matter(finder, page, spoil):
    assert_finds(finder, spoil(page[0]), page[1])


def test_two_pages_in_a_black_frame(finder, page):
    pixels, poems = page
    frame = np.pad(np.hstack([pixels, pixels]), 300)
    assert_finds(finder, frame, [Box(b.x + left, b.y + 300, b.w, b.h) for left in (300, 1700) for b in poems])


def test_a_clipping_of_one_poem(finder, page):
    pixels, (poem, _) = page
    clipping = pixels[poem.y - 40 : poem.bottom + 8, poem.x - 15 : poem.right + 15]
    assert_finds(finder, clipping, [Box(15, 40, poem.w, poem.h)])


def test_boxes_are_in_full_size_pixels_after_a_reduced_decode(finder, page):
    file = io.BytesIO()
    Image.fromarray(page[0]).resize((2800, 3400)).save(file, "JPEG")
    assert_finds(finder, open_picture(file.getvalue()), [Box(*(2 * value for value in b)) for b in page[1]])


def test_a_tiled_jpeg_2000_is_surveyed_smaller_than_a_jpeg_and_gives_the_same_poems(finder, page):
    tall, files = np.pad(page[0], ((0, 1600), (0, 0)), constant_values=226), (io.BytesIO(), io.BytesIO())
    Image.fromarray(tall).save(files[0], "JPEG2000", tile_size=(512, 512), quality_layers=[30])
    Image.fromarray(tall).save(files[1], "JPEG")
    tiled, plain = (read_print(open_picture(file.getvalue()), finder.networks.gauge) for file in files)
    assert tiled.scale < plain.scale
    assert_finds(finder, tiled.picture, page[1])


def test_a_coarse_raster_has_a_sharper_view_of_the_same_place(finder, page):
    file = io.BytesIO()
    Image.fromarray(np.pad(255 - page[0], ((0, 4400), (0, 0)), constant_values=29)).save(file, "JPEG")
    scan = read_print(open_picture(file.getvalue()), finder.networks.gauge, wanted_pitch=4)
    window, pitch = scan.raster.from_page(page[1][0]), scan.print.pitch
    coarse, sharp = scan.raster.pixels[window.slices], scan.sharper(window, pitch)
    assert scan.is_coarse(pitch) and len(sharp) == pytest.approx(2 * len(coarse), rel=0.05)
    shrunk = cv2.resize(sharp, coarse.shape[::-1], interpolation=cv2.INTER_AREA)
    assert np.corrcoef(shrunk.ravel(), coarse.ravel())[0, 1] > 0.8


@pytest.mark.parametrize("shape", [(1, 1), (16, 16), (3, 4000), (900, 700)])
@pytest.mark.parametrize("level", [0, 230])
def test_blank_images_give_nothing(finder, shape, level):
    assert_finds(finder, np.full(shape, level, np.uint8), [])


def test_a_resolution_target_gives_no_findings(finder):
    target = np.full((1600, 1200), 235, np.uint8)
    for step, bar in enumerate((14, 10, 7, 5, 4, 3, 2)):
        top = 100 + 200 * step
        for line in range(5):
            target[top + 2 * bar * line : top + 2 * bar * line + bar, 200 : 200 + 24 * bar] = 20
            target[top : top + 12 * bar, 700 + 2 * bar * line : 700 + 2 * bar * line + bar] = 20
        cv2.putText(target, f"{1.25**step:.1f}", (560, top + 40), cv2.FONT_HERSHEY_SIMPLEX, 1.4, 20, 3)
    assert not finder.analyse(ArrayPicture(target)).findings


@pytest.mark.parametrize("scale", [0.08, 0.15, 0.24])
def test_small_print_does_not_pass_for_no_verse(finder, page, scale):
    small = cv2.resize(page[0], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    assert "too small to judge" in finder.analyse(ArrayPicture(small)).warnings[0]


@pytest.mark.parametrize(("turns", "lie"), [(1, "on its side"), (2, "upside down"), (3, "on its side")])
def test_a_turned_page_gives_the_same_poems_where_they_lie(finder, page, turns, lie):
    upright = ArrayPicture(page[0])
    reading = finder.analyse(ArrayPicture(np.rot90(page[0], turns)))
    assert lie in reading.warnings[0]
    assert [(found.box, found.evidence.turn_degrees) for found in reading.findings] == [
        (turned_box(found.box, turns, upright), 360 - 90 * turns)
        for found in finder.analyse(upright).findings
    ]


def test_a_page_that_is_wrongly_taken_for_turned_keeps_its_poems(finder, page, monkeypatch):
    upright = finder.analyse(ArrayPicture(page[0])).findings
    monkeypatch.setattr("foliolens.verse.finder.legible_turns", lambda *_: None)
    monkeypatch.setattr("foliolens.verse.finder.quarter_turns", lambda ink, sideways: 2)
    assert finder.analyse(ArrayPicture(page[0])).findings == upright


@given(st.integers(0, 40), st.integers(0, 20), st.integers(1, 3))
def test_a_box_holds_the_same_pixels_through_any_quarter_turn(x, y, turns):
    stored, box = ArrayPicture(np.random.default_rng(0).integers(0, 255, (30, 50), np.uint8)), Box(x, y, 9, 6)
    view, moved_box = TurnedPicture(stored, turns), turned_box(box, turns, stored)
    assert np.array_equal(view.grey().pixels[moved_box.slices], np.rot90(stored.samples()[box.slices], turns))
    assert np.array_equal(view.crop(moved_box)[..., 0], view.samples()[moved_box.slices])


def test_the_threshold_decides_what_is_reported(finder, page):
    picture = ArrayPicture(page[0])
    low, high = sorted(found.score for found in finder.analyse(picture).findings)
    stricter = VerseFinder(shipped_model(SHIPPED), threshold=low + 1e-5, reads=False)
    assert [found.score for found in stricter.analyse(picture).findings] == [high] * (high > low)
    with pytest.raises(UsageError, match="from 0 to 1"):
        VerseFinder(shipped_model(SHIPPED), threshold=50)


def test_a_poem_that_runs_into_the_next_column_is_linked(finder, page):
    pixels, (poem, _) = page
    prose, _ = newspaper_page(2, with_poems=False)
    stanzas = pixels[poem.y - 2 : poem.bottom, 50:470]
    rows = len(stanzas)
    sheet = np.full((rows + 1240, 900), 226, np.uint8)
    sheet[20:1220, 20:440], sheet[1220:-20, 20:440] = prose[150:1350, 50:470], stanzas
    sheet[20 : 20 + rows, 460:880], sheet[20 + rows : -20, 460:880] = stanzas, prose[150:1350, 930:1350]
    start, rest = finder.analyse(ArrayPicture(sheet)).findings
    assert (start.evidence.continues_in, rest.evidence.continued_from) == (1, 0)
