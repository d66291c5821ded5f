import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import ArrayPicture
from foliolens.material import screening
from foliolens.material.description import sampler_for
from foliolens.material.fibres import measure_fibres
from foliolens.material.fragments import Fragment
from foliolens.material.sampling import CLOSE, TILE, Sample, place_windows
from foliolens.material.spectrum import power_spectrum, strength_by_direction
from foliolens.material.surface import bare_surface
from foliolens.material.tiles import tile_of, tilt_of
from foliolens.synthetic.supports import papyrus, parchment


def texture(make, side):
    return to_grey(make(np.random.default_rng(0), (side, side)).astype(np.uint8))


def sample_of(grey, ink=None, span=CLOSE):
    everywhere = np.ones(grey.shape, bool)
    return Sample(Box(0, 0, *grey.shape[::-1]), span, grey, everywhere, ~everywhere if ink is None else ink)


def screened(grey):
    return sampler_for(ArrayPicture(grey), Fragment.filling(Box(0, 0, *grey.shape[::-1])))


def test_nothing_under_the_ink_reaches_the_bare_surface():
    grey, ink = texture(parchment, TILE), np.zeros((TILE, TILE), bool)
    ink[40:60, 20:150] = True
    black, white = (bare_surface(sample_of(np.where(ink, np.uint8(tone), grey), ink)) for tone in (0, 255))
    np.testing.assert_allclose(black.relief, white.relief, atol=2e-3)
    assert black.relief[ink].std() > 0.5 * black.relief[~ink].std()


def test_exposure_hardly_changes_the_bare_surface():
    grey = texture(papyrus, TILE)
    bright, dim = (bare_surface(sample_of((grey * gain).astype(np.uint8))).relief for gain in (1.0, 0.6))
    assert np.abs(bright - dim).mean() < 0.1 * np.abs(bright).mean()


def test_a_sample_that_is_all_ink_has_no_bare_surface():
    assert bare_surface(sample_of(texture(parchment, TILE), np.ones((TILE, TILE), bool))) is None


@pytest.mark.parametrize("degrees", [0, 25, 90, 140])
def test_fibre_direction_is_anticlockwise_from_horizontal(degrees):
    turn = cv2.getRotationMatrix2D((200, 200), degrees, 1.0)
    grey = cv2.warpAffine(texture(papyrus, 400), turn, (400, 400))[116:284, 116:284]
    found = strength_by_direction(power_spectrum(bare_surface(sample_of(grey)).relief)).argmax()
    assert abs((found - degrees + 90) % 180 - 90) <= 3


@pytest.mark.parametrize(("degrees", "tilt"), [(3, 0), (25, 25), (70, -20)])
def test_tiles_of_a_tilted_surface_are_level(degrees, tilt):
    turn = cv2.getRotationMatrix2D((550, 550), degrees, 1.0)
    sampler = screened(cv2.warpAffine(texture(papyrus, 1100), turn, (1100, 1100))[200:900, 200:900].copy())
    assert tilt_of(sampler) == pytest.approx(tilt, abs=3)
    grey = tile_of(sampler, Box(266, 266, TILE, TILE), CLOSE, tilt)[0].astype(np.uint8)
    assert (
        abs(
            (strength_by_direction(power_spectrum(bare_surface(sample_of(grey)).relief)).argmax() + 45) % 90
            - 45
        )
        <= 6
    )


def test_papyrus_is_more_directed_than_parchment():
    fibrous, skin = (measure_fibres(screened(texture(make, 500))) for make in (papyrus, parchment))
    assert (fibrous.directedness > 2 * skin.directedness).all()


@given(st.integers(1, 3000), st.integers(1, 3000), st.sampled_from([168, 336, 1344]))
def test_windows_lie_inside_the_fragment(width, height, side):
    box = Box(17, 29, width, height)
    windows = place_windows(Fragment.filling(box), side, 5)
    assert windows
    assert all(window.area and window.intersection(box) == window for window in windows)


def test_windows_keep_off_a_large_hole():
    coverage = np.full((60, 60), 255, np.uint8)
    coverage[10:50, 20:] = 0
    fragment = Fragment(Box(0, 0, 2400, 2400), coverage)
    assert all(fragment.mask(window).mean() > 0.9 for window in place_windows(fragment, 336, 5))


def test_an_enlarged_photograph_is_read_at_the_scale_of_its_detail():
    grey = texture(papyrus, 500)
    assert screened(grey).scale == 1
    assert screened(cv2.resize(grey, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)).scale < 1


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (
            lambda grey: cv2.imdecode(
                cv2.imencode(".jpg", grey // 3 + 90, (cv2.IMWRITE_JPEG_QUALITY, 8))[1], 0
            )[3:, 5:],
            screening.COMPRESSED,
        ),
        (lambda grey: grey[:100, :100], screening.TOO_SMALL),
        (lambda grey: cv2.GaussianBlur(grey, (0, 0), 4), screening.BLURRED),
        (lambda grey: np.where(grey < np.percentile(grey, 3), 40, 230).astype(np.uint8), screening.TWO_TONE),
        (lambda grey: (grey > np.median(grey)) * np.uint8(255), screening.TWO_TONE),
    ],
)
def test_a_surface_without_texture_is_refused_with_the_reason(spoil, reason):
    with pytest.raises(screening.NoTextureError, match=reason):
        screened(spoil(texture(papyrus, 600)))
