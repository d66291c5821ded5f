import colorsys
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from foliolens.findings import Box
from foliolens.imaging.capture import array_capture
from foliolens.imaging.composite import FALSE_COLOUR, colour_composite
from foliolens.imaging.picture import ArrayPicture
from foliolens.material.fragments import Fragment
from foliolens.material.published import spectra
from foliolens.material.published.dictionary import Dictionary, majority_vote
from foliolens.material.published.sampling import largest_inscribed_rectangle, sample_grid
from foliolens.material.published.surface import Sampling, dilate_ink, sample_surface


@given(
    arrays(bool, (6, 7), elements=st.sampled_from([True, True, True, False]), fill=st.nothing()),
    st.integers(1, 3),
)
def test_the_inscribed_rectangle_is_the_largest_that_fits(inside, min_side):
    spans = product(combinations(range(8), 2), combinations(range(7), 2))
    boxes = [Box.from_edges(left, top, right, bottom) for (left, right), (top, bottom) in spans]
    fitting = [box.area for box in boxes if inside[box.slices].all() and min(box.w, box.h) >= min_side]
    found = largest_inscribed_rectangle(inside, min_side)
    assert inside[found.slices].all() and found.area == max(fitting, default=0)


def test_samples_are_evenly_spaced_from_corner_to_corner():
    boxes = sample_grid(area := Box(10, 20, 656, 296), 256, 25)
    assert Box.around(boxes) == area
    assert {(box.x, box.y) for box in boxes} == set(product(range(10, 411, 100), range(20, 61, 10)))
    assert sample_grid(area, 256, 1) == [Box(210, 40, 256, 256)]


def test_a_pixel_of_ink_is_dilated_to_three_by_three():
    assert dilate_ink(np.pad([[True]], 2)).tolist() == np.pad(np.ones((3, 3), bool), 1).tolist()


def test_samples_hold_neither_ink_nor_holes_nor_ground():
    page = np.random.default_rng(0).integers(0, 20, (200, 260, 3), np.uint8) + np.uint8([190, 160, 110])
    coverage, ink = np.full((160, 200), 255, np.uint8), np.zeros((200, 260), bool)
    coverage[:40, :50] = coverage[80:95, 100:120] = 0
    ink[60:64, 90:220] = True
    page[20:180, 30:230][coverage == 0] = 0
    page[59:65, 89:221] = 30
    samples = sample_surface(
        ArrayPicture(page), Fragment(Box(30, 20, 200, 160), coverage), Sampling(64, 9), ink
    )
    assert samples.pixels.shape == (9, 64, 64, 3) and samples.pixels[..., 0].min() >= 190
    assert Box.around(samples.boxes).area == pytest.approx(24_000, rel=0.02)


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_saturation_is_that_of_hsv(colour):
    assert spectra.saturation(np.uint8([[colour]]))[0, 0] == pytest.approx(
        colorsys.rgb_to_hsv(*colour)[1], abs=1e-6
    )


def test_level_fibres_show_in_the_cells_and_ring_of_their_frequency():
    fibres = np.tile(np.cos(np.arange(256) * 2 * np.pi * 74 / 256)[:, None], 256).astype(np.float32)
    log_magnitude = spectra.log_spectrum(spectra.centred_spectrum(fibres))
    assert log_magnitude[128 + 74, 128] == pytest.approx(np.log(256 * 256 / 2), abs=1e-3)
    for statistic in (spectra.grid_means, spectra.grid_deviations):
        assert set(np.argsort(statistic(log_magnitude, 7))[-2:]) == {1 * 7 + 3, 5 * 7 + 3}
    for statistic in (spectra.ring_means, spectra.ring_deviations):
        assert statistic(log_magnitude).argmax() == 3


def test_phase_bins_are_weighted_by_log_magnitude_and_sum_to_one():
    spectrum = np.zeros((4, 4), np.complex64)
    spectrum[0, :2] = np.expm1([1, 3]) * np.exp(2j * np.pi * np.array([2.5, 17.5]) / 19)
    expected = np.zeros(19)
    expected[[2, 17]] = 0.25, 0.75
    assert spectra.phase_bins(spectrum) == pytest.approx(expected)


def test_the_five_vectors_have_the_papers_lengths_for_a_stack_or_one_sample():
    samples = np.random.default_rng(0).integers(0, 256, (2, 256, 256, 3), np.uint8)
    stacked, single = spectra.feature_vectors(samples, 7), spectra.feature_vectors(samples[1], 7)
    assert [vectors.shape for vectors in stacked.values()] == [(2, 49), (2, 49), (2, 6), (2, 6), (2, 19)]
    assert all(np.allclose(stacked[name][1], single[name], atol=1e-4) for name in single)


def vote(*positions):
    dictionary = Dictionary(np.float32([[0], [10], [11]]), np.array(["parchment", "papyrus", "parchment"]))
    box = Box(0, 0, 9, 9)
    return majority_vote(
        Fragment.filling(box), [box] * len(positions), np.float32(positions)[:, None], dictionary
    )


def test_each_sample_takes_its_nearest_neighbour_and_the_majority_decides():
    finding = vote(6, 9, 10.4, 1, 10.6)
    assert [sample.label for sample in finding.evidence.samples] == ["papyrus"] * 3 + ["parchment"] * 2
    assert (finding.label, finding.score) == ("papyrus", 0.6)
    assert [(one.label, one.score) for one in finding.evidence.ranking] == [
        ("papyrus", 0.6),
        ("parchment", 0.4),
    ]


def test_a_tied_vote_is_undetermined():
    assert (vote(0, 10).label, vote(0, 10).reason) == (
        "undetermined",
        "as many samples match parchment as papyrus",
    )


def bands(dtype, levels):
    return array_capture({name: np.full((6, 8), level, dtype) for name, level in levels.items()})


def test_the_composite_takes_each_channel_from_its_own_light():
    picture = colour_composite(bands(np.uint8, {"924": 255, "638": 200, "445": 50, "540": 120, "475": 70}))
    assert picture.colour().pixels[0, 0].tolist() == [200, 120, 60]
    assert (picture.width, picture.height, picture.warnings) == (8, 6, ())


@pytest.mark.parametrize(("dtype", "white"), [(np.uint16, 4000), (np.uint16, 60000), (np.float32, 0.5)])
def test_deep_bands_give_the_same_colour_at_any_exposure(dtype, white):
    picture = colour_composite(bands(dtype, {"630": white, "540": white / 2, "450": white / 4}))
    assert picture.colour().pixels[0, 0].tolist() == [255, 186, 136]


def test_bands_that_cannot_give_true_colour_say_so():
    picture = colour_composite(bands(np.uint8, {"445": 40, "924": 200}))
    assert picture.colour().pixels[0, 0].tolist() == [200, 120, 40] and picture.warnings == (FALSE_COLOUR,)


def test_a_colour_photograph_among_the_bands_is_used_as_it_is():
    photograph = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
    picture = colour_composite(array_capture({"IR": np.zeros((6, 8), np.uint8), "VIS": photograph}))
    assert np.array_equal(picture.colour().pixels, photograph) and picture.warnings == ()
