import cv2
import numpy as np
import pytest
from ink.pages import PAIR, disc, labels, lines, page, photograph, reflectance

from foliolens import identify_ink
from foliolens.findings import Box

SPOT = disc((120, 110), (13, 10))
FRAGMENT = disc((160, 100), (150, 92))


@pytest.mark.parametrize(("band", "ink_over_support"), [("365", 0.6), ("365", 1.6), ("720", 0.6)])
def test_writing_that_only_another_band_shows_is_not_called_blank(band, ink_over_support):
    written = reflectance(500, []) * (1 + lines() * (ink_over_support - 1))
    (finding,) = identify_ink(page(bands=("VIS", "IR")) | {band: photograph(written, seed=9)}).findings
    assert finding.label == "undetermined" and f"shows at {band} nm" in finding.reason
    assert finding.evidence.mask is not None


def test_a_surface_that_is_blank_in_every_band_gives_no_finding():
    assert labels(identify_ink(page(bands=("365", "450", "550", "720", "800", "940")))) == []


@pytest.mark.parametrize("opacity", [0.06, 0.1])
def test_faint_writing_is_not_called_blank(opacity):
    assert identify_ink(page(bands=PAIR, change=lambda plane, nm: plane * (1 - opacity * lines()))).findings


def test_the_infrared_alone_does_not_show_that_a_surface_is_blank():
    (finding,) = identify_ink(page(("vanishing", lines()), bands=("940",))).findings
    assert finding.label == "undetermined" and "many inks vanish" in finding.reason


def test_one_small_word_on_a_large_page_is_found():
    covered = cv2.putText(np.zeros((900, 1200), np.uint8), "nota", (930, 610), 0, 0.7, 255, 1, cv2.LINE_AA)
    bands = {nm: photograph(0.7 - 0.5 * covered / 255, seed=int(nm)) for nm in PAIR}
    (finding,) = identify_ink(bands).findings
    assert finding.box.iou(Box(*cv2.boundingRect(covered))) > 0.6


def test_a_black_spot_may_be_a_blot_where_no_ground_shows_what_a_hole_looks_like():
    bands = page(("carbon", SPOT), bands=PAIR)
    (finding,) = identify_ink(bands).findings
    assert finding.label == "undetermined" and "holes" in finding.reason
    assert labels(identify_ink(bands, region=(90, 85, 60, 50))) == ["carbon"]


def test_a_blot_that_fades_is_ink():
    assert labels(identify_ink(page(("iron-gall", SPOT), bands=PAIR))) == ["non-carbon"]


def test_a_black_blot_is_no_hole_on_a_white_ground():
    bands = page(("carbon", SPOT), bands=PAIR, change=lambda plane, nm: np.where(FRAGMENT, plane, 1.1))
    assert labels(identify_ink(bands)) in (["carbon"], ["undetermined"])


def test_the_mask_ends_at_the_edge_of_the_strokes():
    (finding,) = identify_ink(page(("carbon", lines()), bands=PAIR)).findings
    assert finding.evidence.pixels == pytest.approx(lines().sum(), rel=0.1)


def test_pale_writing_on_a_grainy_support_is_not_called_blank_and_the_grain_alone_is():
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(size=lines().shape), (0, 0), 1.2)
    grain = np.exp(0.05 * grain / grain.std())
    assert not identify_ink(page(bands=PAIR, change=lambda plane, nm: plane * grain)).findings
    written = page(bands=PAIR, change=lambda plane, nm: plane * grain * (1 - 0.12 * lines()))
    assert identify_ink(written).findings
