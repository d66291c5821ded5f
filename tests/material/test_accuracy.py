"""Floors on real photographs, read by models that never saw their collections."""

import pytest

from benchmarks.material import first_in_ranking, largest, reader_without
from datasets.held_out import material_model_without, whole_material_model_without
from datasets.material.photographs import core, is_left_out, picture_of
from foliolens.labelled import fingerprints
from foliolens.learning.licences import may_ship
from foliolens.material.evaluation import measure


def test_an_unseen_fold_keeps_its_accuracy(data):
    examples = [example for example in core() if is_left_out(example, "Scrolls")]
    model = whole_material_model_without("Scrolls")
    assert not set(fingerprints(examples)) & set(model.metadata["trained_on"])
    answers = [largest(picture_of(example), reader_without("Scrolls")) for example in examples]
    truth = [example.label for example in examples]
    figures, ranked = measure(truth, answers), measure(truth, list(map(first_in_ranking, answers)))
    # A little under the measured values. This is the hardest fold: the Scrolls and South Asian paper.
    assert figures["right among the answered"].value >= 0.88
    assert figures["parchment against papyrus"].value >= 0.94
    assert figures["share answered"].value >= 0.5
    assert ranked["balanced accuracy"].value >= 0.85


@pytest.mark.parametrize("fold", [None, 0, 1, 2, 3, 4])
def test_no_model_saw_its_own_fold_or_a_file_for_measuring_only(data, fold):
    barred = [one for one in core() if one.fold == fold or not may_ship(one.ref.record["licence"])]
    assert barred
    assert not set(fingerprints(barred)) & set(material_model_without(fold).metadata["trained_on"])
