import cv2
import numpy as np
import pytest

from benchmarks.inkmask import f_measure, ours
from datasets.material.contests import contest_sources
from datasets.material.pixels import TARGET
from foliolens.imaging.depth import to_grey
from foliolens.learning import inkmask
from foliolens.learning.inkmask import find_ink, ink_probability
from foliolens.synthetic.supports import SUPPORTS


@pytest.fixture(params=range(3), ids=SUPPORTS)
def written(request, black_plate):
    pixels, pieces = black_plate
    piece = pieces[request.param]
    window = np.s_[130:386, 130:386]
    pixels, surface = pixels[piece.box.slices][window], piece.surface[window]
    without_holes = np.where(surface[..., None], pixels, np.median(pixels, axis=(0, 1)).astype(np.uint8))
    return without_holes, piece.ink[window]


def test_the_ink_is_found_in_colour_and_in_grey(written):
    pixels, ink = written
    assert f_measure(find_ink(pixels), ink) > 80
    assert f_measure(find_ink(to_grey(pixels)), ink) > 80


def test_exposure_hardly_changes_the_mask(written):
    pixels, _ = written
    assert f_measure(find_ink(pixels // 3), find_ink(pixels)) > 92


@pytest.mark.parametrize("zoom", [2, 5, 10])
def test_strokes_are_found_whole_under_a_microscope(written, zoom):
    pixels, ink = written
    side = min(1000 // zoom, 256)
    enlarged = cv2.resize(pixels[:side, :side], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    assert f_measure(find_ink(enlarged)[zoom // 2 :: zoom, zoom // 2 :: zoom], ink[:side, :side]) > 78


@pytest.mark.parametrize("support", SUPPORTS)
def test_a_bare_surface_has_no_ink(support):
    assert find_ink(SUPPORTS[support](np.random.default_rng(5), (256, 256)).astype(np.uint8)).mean() < 0.002


@pytest.mark.parametrize("shape", [(1, 1), (16, 16, 3), (3, 900), (201, 199, 3)])
@pytest.mark.parametrize("level", [0, 255])
def test_a_flat_image_of_any_size_has_no_ink(shape, level):
    chances = ink_probability(np.full(shape, level, np.uint8))
    assert chances.shape == shape[:2]
    assert 0 <= chances.min() <= chances.max() < 0.5


def test_tiles_leave_no_seam(written, monkeypatch):
    pixels, _ = written
    whole = find_ink(pixels)
    monkeypatch.setattr(inkmask, "TILE", 96)
    assert f_measure(find_ink(pixels), whole) > 99


def test_unseen_contest_images_score_above_the_best_classical_method(data):
    assert (
        np.mean([f_measure(ours(source), source.labels == TARGET) for source in contest_sources(data)]) > 84
    )


def test_a_small_dark_piece_on_white_is_not_one_great_stroke(black_plate):
    pixels, pieces = black_plate
    strip = np.s_[100:700, 130:230]
    page = np.full((900, 700), 255, np.uint8)
    page[150:750, 300:400] = to_grey(pixels[pieces[0].box.slices][strip].copy())
    assert find_ink(page)[150:750, 300:400][~pieces[0].ink[strip]].mean() < 0.15


def test_light_ink_on_a_dark_support_is_found(written):
    pixels, ink = written
    assert f_measure(find_ink(~pixels), ink) > 80


def test_light_holes_do_not_hide_dark_writing(written):
    pixels, ink = written
    holed = pixels // 2
    holed[40:200, 60:72] = holed[150:180, 150:210] = 255
    assert f_measure(find_ink(holed), ink & (holed[..., 0] < 255)) > 75


def test_a_lone_initial_is_ink_but_a_dark_ground_is_not(written):
    pixels, ink = written
    page = np.pad(pixels, ((0, 512), (0, 512), (0, 0)), "symmetric")
    initial = cv2.circle(np.zeros(page.shape[:2], np.uint8), (350, 400), 100, 1, 40) > 0
    page[initial] = page[:60] = np.percentile(pixels[ink], 10, axis=0)
    found = find_ink(page)
    assert found[initial].mean() > 0.9
    assert found[:45].mean() < 0.05


def test_a_stroke_300_pixels_wide_is_found():
    page = np.full((1800, 1200), 200, np.uint8)
    stroke = (
        cv2.polylines(np.zeros_like(page), [np.array([(350, 300), (400, 1400), (900, 1450)])], False, 1, 300)
        > 0
    )
    page[stroke] = 60
    assert f_measure(find_ink(page), stroke) > 90


def test_light_writing_among_dark_is_found(written):
    pixels, ink = written
    mixed = pixels // 2
    half = mixed[:, 128:]
    half[:] = np.clip(2 * np.median(half, axis=(0, 1)) - half, 0, 255)
    assert f_measure(find_ink(mixed), ink) > 70


def test_a_distant_papyrus_on_a_light_ground_is_not_taken_for_strokes(data):
    papyri = [source for source in contest_sources(data) if source.kind == "papyrus"]
    assert min(f_measure(ours(source, scale=0.5), source.labels == TARGET) for source in papyri) > 60
