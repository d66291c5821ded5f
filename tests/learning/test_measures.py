import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from foliolens.errors import UsageError
from foliolens.findings import Box
from foliolens.learning.folds import group_folds
from foliolens.learning.licences import may_ship
from foliolens.learning.metrics import balanced_accuracy, match_boxes, proportion
from foliolens.learning.models import Model, load_model, save_model


@pytest.mark.parametrize("hits, count", [(0, 5), (18, 20), (137, 137)])
def test_intervals_are_wilsons(hits, count):
    estimate = proportion(hits, count)
    assert (estimate.low, estimate.high) == pytest.approx(
        binomtest(hits, count).proportion_ci(method="wilson"), abs=1e-6
    )


def test_balanced_accuracy_weighs_a_rare_class_like_a_common_one():
    assert balanced_accuracy(["paper"] * 9 + ["papyrus"], ["paper"] * 9 + ["undetermined"]).value == 0.5


def test_a_poem_found_twice_is_matched_once_and_half_an_overlap_is_the_least():
    poem = Box(0, 0, 100, 100)
    assert match_boxes([Box(0, 0, 100, 60), Box(0, 0, 100, 90)], [poem]) == [(1, 0)]
    assert match_boxes([Box(0, 0, 100, 50)], [poem]) == [(0, 0)]
    assert match_boxes([Box(0, 0, 100, 49)], [poem]) == []


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.sampled_from("xy")), min_size=1))
def test_folds_never_split_a_group_and_none_is_empty(items):
    groups, labels = zip(*items, strict=True)
    folds = group_folds(groups, labels)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert len(set(folds)) == min(len(set(groups)), 5)


def test_given_folds_that_split_a_group_are_refused():
    with pytest.raises(UsageError, match="two folds"):
        group_folds(["a", "a"], ["x", "x"], [0, 1])


def test_non_commercial_files_stay_out_of_shipped_weights():
    assert [may_ship(terms) for terms in ("CC BY-NC-SA 4.0", "Educational use", "CC BY 4.0 licence")] == [
        False,
        False,
        True,
    ]


def test_a_model_keeps_its_identity_through_its_file(tmp_path):
    model = Model("ink", "default", {"labels": ["a"]}, {"means": np.arange(3.0)})
    save_model(model, tmp_path / "inks.model")
    assert load_model(tmp_path / "inks.model").model_id == model.model_id
    assert Model("ink", "default", model.metadata, {"means": np.ones(3)}).model_id != model.model_id


def test_a_cut_off_or_pickled_model_is_refused(tmp_path):
    path = tmp_path / "model.npz"
    save_model(Model("ink", "default", {}, {"code": np.array([print], dtype=object)}), path)
    with pytest.raises(UsageError, match="not a model"):
        load_model(path)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(UsageError, match="damaged"):
        load_model(path)
