import cv2
import numpy as np
import pytest

from foliolens.findings import Box
from foliolens.imaging.picture import ArrayPicture
from foliolens.material.description import working_sampler
from foliolens.material.fragments import Fragment
from foliolens.material.measuring.display import enhanced_patch
from foliolens.material.measuring.laid import LEAST_STRENGTH, find_ribbing
from foliolens.material.measuring.record import laid_lines_of
from foliolens.material.measuring.writing import line_spacing
from foliolens.material.whole_object import laid_strength
from foliolens.synthetic.moulds import mould_marks
from foliolens.synthetic.noise import smooth_noise
from foliolens.synthetic.script import handwriting

SHAPE = (900, 900)
DOWN, ACROSS = np.indices(SHAPE)


def sheet(marks=0.0, box=None):
    """`marks` are in log brightness, beside a grain of 0.012."""
    tones = 0.012 * smooth_noise(np.random.default_rng(0), SHAPE, 1.6) + marks
    return sampler_of((200 * np.exp(tones)).astype(np.uint8), box)


def sampler_of(grey, box=None):
    return working_sampler(ArrayPicture(grey), Fragment.filling(box or Box(0, 0, *grey.shape[::-1])))


def moulded(degrees, spacing, chains=None):
    return 0.006 * mould_marks(np.random.default_rng(1), SHAPE, degrees, spacing, chains)


def wave(places, spacing):
    return 0.006 * np.sin(2 * np.pi * places / spacing)


def written(degrees=0, spacing=37):
    line = handwriting(np.random.default_rng(2), (60, 30_000), 12, 2.5, cursive=True, margin=10)[:spacing]
    ink = np.vstack(np.hsplit(line, 25))[: SHAPE[0], : SHAPE[1]]
    return -1.2 * cv2.warpAffine(ink, cv2.getRotationMatrix2D((450, 450), degrees, 1.0), SHAPE)


@pytest.mark.parametrize(("degrees", "spacing"), [(0, 6.3), (90, 11), (33, 4.4), (118, 19), (0, 44)])
def test_laid_lines_are_measured_at_any_angle_and_scale_under_writing(degrees, spacing):
    ribbing = find_ribbing(sheet(moulded(degrees, spacing) + written() * (ACROSS > 450)))
    assert ribbing.shows_a_mould("undetermined")
    assert ribbing.spacing == pytest.approx(spacing, rel=0.02)
    assert abs((ribbing.degrees - degrees + 90) % 180 - 90) < 3


@pytest.mark.parametrize(("degrees", "chains"), [(0, 150), (70, 132), (0, None)])
def test_chain_lines_are_measured_only_where_they_show(degrees, chains):
    sampler = sheet(moulded(degrees, 6.3, chains))
    found = laid_lines_of(sampler, find_ribbing(sampler)).chain_spacing_px
    assert found == (chains and pytest.approx(chains, rel=0.02))


def test_lines_that_slant_across_the_writing_are_a_machines_and_not_a_moulds():
    level, turned = (sheet(moulded(31, 7) + written(degrees)) for degrees in (0, 31))
    assert laid_lines_of(level, find_ribbing(level)) is None
    assert laid_lines_of(turned, find_ribbing(turned)).degrees == pytest.approx(31, abs=1)


def as_jpeg(sampler, quality):
    jpeg = cv2.imencode(".jpg", sampler.page.pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
    return sampler_of(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))


@pytest.mark.parametrize(
    "impostor",
    [
        pytest.param(sheet, id="grain"),
        pytest.param(lambda: sheet(written(3, 27)), id="writing"),
        pytest.param(lambda: sheet(-0.5 * ((DOWN + 0.02 * ACROSS) % 24 < 2)), id="ruling in ink"),
        pytest.param(lambda: sheet(-0.04 * ((DOWN + 0.02 * ACROSS) % 24 < 2)), id="blind ruling"),
        pytest.param(lambda: sheet(wave(DOWN + ACROSS, 9) + wave(DOWN - ACROSS, 9)), id="halftone"),
        pytest.param(lambda: sheet(moulded(4, 7) + moulded(94, 7.2)), id="weave"),
        pytest.param(lambda: as_jpeg(sheet(), 40), id="JPEG"),
        pytest.param(
            lambda: sheet(0.3 * wave(DOWN, 8) * np.sign(ACROSS - 450)), id="a pattern in its blocks"
        ),
    ],
)
def test_other_even_patterns_are_no_laid_lines(impostor):
    assert find_ribbing(impostor()).strength < LEAST_STRENGTH


def test_jpegs_grid_across_laid_lines_is_no_weave():
    assert find_ribbing(sheet(moulded(0, 7.2) + wave(ACROSS, 8))).shows_a_mould("undetermined")


@pytest.mark.parametrize(("degrees", "spacing"), [(0, 7.8), (90, 4.06)])
def test_faint_laid_lines_are_found_at_the_spacing_of_jpegs_grid(degrees, spacing):
    ribbing = find_ribbing(as_jpeg(sheet(0.15 * moulded(degrees, spacing)), 90))
    assert ribbing.shows_a_mould("undetermined")
    assert ribbing.spacing == pytest.approx(spacing, rel=0.02)


def test_a_scanners_banding_is_no_evidence_of_paper():
    banded = find_ribbing(sheet(wave(DOWN, 6.3)))
    assert laid_strength(banded) == laid_strength(None) < laid_strength(find_ribbing(sheet(moulded(0, 6.3))))
    assert not banded.shows_a_mould("undetermined")


def test_the_lines_of_a_repair_are_local_and_those_of_a_sheet_are_not():
    corner = (DOWN > 560) & (ACROSS > 560)
    repaired, whole = (find_ribbing(sheet(2 * moulded(3, 6.3) * where)) for where in (corner, 1))
    assert repaired.strength > LEAST_STRENGTH and repaired.is_local and not whole.is_local
    assert not repaired.shows_a_mould("undetermined")


def test_the_lines_of_a_mount_are_local():
    rim = np.maximum(abs(DOWN - 450), abs(ACROSS - 450)) > 260
    mounted = find_ribbing(sheet(2 * moulded(3, 6.3) * rim + written() * ~rim))
    assert mounted.strength > LEAST_STRENGTH and mounted.is_local


def test_lines_that_run_on_over_the_ground_are_not_the_sheets():
    box = Box(300, 0, 600, 900)
    assert find_ribbing(sheet(wave(DOWN, 6.3) * (ACROSS >= 300), box)).shows_a_mould("paper")
    assert not find_ribbing(sheet(wave(DOWN, 6.3), box)).shows_a_mould("paper")


def test_the_enhanced_patch_shows_lines_that_the_photograph_hides():
    sampler = sheet(moulded(0, 10))
    laid = laid_lines_of(sampler, find_ribbing(sampler))
    before, after = sampler.grey(laid.patch, 1), enhanced_patch(sampler, laid)[..., 0]
    assert np.ptp(before.mean(axis=1)) < 5
    assert np.ptp(after.mean(axis=1)) > 100


@pytest.mark.parametrize(("degrees", "spacing"), [(0, 37), (90, 39), (25, 37), (4, 38)])
def test_lines_of_writing_are_measured_in_any_direction(degrees, spacing):
    assert line_spacing(sheet(written(degrees, spacing))) == pytest.approx(spacing, rel=0.02)


def test_a_blank_laid_sheet_has_no_lines_of_writing():
    assert line_spacing(sheet(moulded(0, 12))) is None
