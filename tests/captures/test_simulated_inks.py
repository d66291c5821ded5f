from itertools import islice

import numpy as np
import pytest

from foliolens.synthetic import inks
from foliolens.synthetic.ink_optics import layered

GROUND = np.array([0.8], np.float32)


def test_two_layers_are_one_layer_laid_twice():
    recipe, one = inks.INKS["mixed"], np.ones(1, np.float32)
    twice = layered(recipe, one, layered(recipe, one, GROUND, 550), 550)
    assert layered(recipe, 2 * one, GROUND, 550) == pytest.approx(twice, rel=1e-4)
    assert layered(recipe, 0 * one, GROUND, 550) == pytest.approx(GROUND)


def test_thick_ink_hides_its_support_at_the_closed_form_reflectance():
    recipe = inks.INKS["carbon"]
    ratio = recipe.absorption(550) / recipe.scattering
    hidden = layered(recipe, np.full(2, 500, np.float32), np.array([0.1, 0.9], np.float32), 550)
    assert hidden == pytest.approx(1 + ratio - np.sqrt(ratio**2 + 2 * ratio), rel=1e-3)


@pytest.mark.parametrize(("ink", "low", "high"), [("carbon", 0.77, 0.94), ("iron-gall", 0.09, 0.55)])
def test_infrared_over_visible_density_lies_in_the_range_of_measured_pigments(ink, low, high):
    sample = inks.write_sample(ink, 8, "calamus", bands=("550", "940"))
    visible, infrared = (
        np.log(np.median(b[sample.mask]) / np.median(b[~sample.mask])) for b in sample.bands.values()
    )
    assert low < infrared / visible < high


def test_the_set_has_the_papers_shape(monkeypatch):
    monkeypatch.setattr(inks, "write_sample", lambda *key, **_: key)
    assert (len(set(inks.model_images())), len(set(inks.other_hands()))) == (480, 192)


def test_unseen_scripts_repeat_exactly_and_lie_on_other_supports():
    first, again = (list(islice(inks.other_hands(unseen=True), 6)) for _ in range(2))
    np.testing.assert_array_equal(first[5].bands["IR"], again[5].bands["IR"])
    assert inks.RAG_PAPER.name not in {sample.support for sample in first}


def test_only_the_carbon_of_the_demo_page_stays_dark_in_the_infrared():
    page = inks.demo_capture(0)
    infrared = page.bands["940"] / np.median(page.bands["940"])
    dark = {label: np.median(infrared[mask]) < 0.6 for label, mask in page.truth.items()}
    assert dark == {"carbon": True, "non-carbon": False, "coloured": False}
