import struct

import numpy as np
import pytest

from foliolens.grouping import Judgements, Points, Verdict
from foliolens.groups import candidates
from foliolens.groups.engine import ALONE, find_groups


class OnALine:
    """Signatures are numbers: the same within 1 of each other, and different where their labels are."""

    def __init__(self, between_labels=Verdict.DIFFERENT):
        self.between_labels = between_labels

    def judge(self, signatures, labels, progress):
        self.places = np.frombuffer(b"".join(signatures), np.float32)
        self.labels = np.array(labels)
        self.space = Points(self.places[:, None])
        self.judged = 0
        return self

    def __call__(self, first, second):
        self.judged += len(first)
        apart = np.abs(self.places[first] - self.places[second])
        verdicts = np.where(apart <= 1, Verdict.SAME, Verdict.UNKNOWN)
        labels = self.labels[first], self.labels[second]
        differ = (labels[0] != labels[1]) & (labels[0] != "") & (labels[1] != "")
        verdicts[differ] = self.between_labels
        return Judgements((1 / (1 + apart)).astype(np.float32), verdicts.astype(np.int8), 1.0 - 3 * differ)


def grouped(places, labels=None, known=None, grouping=None):
    signatures = [b"" if place is None else struct.pack("f", place) for place in places]
    names = {struct.pack("f", place): name for place, name in (known or {}).items()}
    return find_groups(grouping or OnALine(), signatures, labels or [""] * len(places), names)


def test_a_chain_of_close_pairs_does_not_become_one_group():
    places = np.arange(30) * 0.9
    firsts = grouped(places).firsts
    assert (firsts != ALONE).sum() > 20
    assert all(np.ptp(places[firsts == first]) < 2 for first in set(firsts) - {ALONE})


def test_one_different_pair_keeps_two_groups_apart():
    firsts = grouped([0, 0.1, 0.2, 0.3, 0.9], ["a", "", "", "", "b"]).firsts
    assert firsts.tolist() == [0, 0, 0, 0, ALONE]


@pytest.mark.parametrize(("doubters", "first"), [("a", 0), ("aa", ALONE)])
def test_groups_do_not_merge_against_the_sum_of_their_pairs_support(doubters, first):
    labels = [*doubters, *[""] * (5 - len(doubters)), "b"]
    firsts = grouped([0, 0.1, 0.2, 0.3, 0.4, 0.9], labels, grouping=OnALine(Verdict.ALIKE)).firsts
    assert firsts.tolist() == [0, 0, 0, 0, 0, first]


def test_similar_ranks_the_others_whether_or_not_they_are_grouped():
    outcome = grouped([0, None, 9, 0.5, 3])
    assert outcome.firsts.tolist() == [0, ALONE, ALONE, 0, ALONE]
    assert outcome.similar(0)["index"].tolist() == [3, 4, 2]
    assert not len(outcome.similar(1))


@pytest.mark.parametrize("places", [[], [None], [1]])
def test_too_few_to_compare_stand_alone(places):
    assert grouped(places).firsts.tolist() == [ALONE] * len(places)


def test_known_signatures_name_groups_but_are_no_members():
    outcome = grouped([0, 0.2, 5, 9], known={0.1: "near", 5.1: "middle", 20: "absent"})
    assert outcome.firsts.tolist() == [0, 0, ALONE, ALONE]
    assert [outcome.name(index) for index in range(4)] == ["near", "near", "middle", None]
    assert outcome.similar(0)["index"].tolist() == [1, 2, 3]


def test_two_known_names_never_share_a_group():
    outcome = grouped([0, 0.6], known={0.1: "one", 0.5: "other"})
    assert [outcome.name(0), outcome.name(1)] == ["one", "other"]


def test_a_large_collection_is_grouped_from_few_pairs(chance):
    truth = chance.integers(1500, size=3000)
    grouping = OnALine()
    firsts = grouped(3 * truth + chance.uniform(0, 0.5, len(truth)), grouping=grouping).firsts
    _, lowest, group, sizes = np.unique(truth, return_index=True, return_inverse=True, return_counts=True)
    assert firsts.tolist() == np.where(sizes[group] > 1, lowest[group], ALONE).tolist()
    assert grouping.judged < 20 * len(truth)


def test_close_copies_do_not_hide_the_rest_of_their_group(monkeypatch):
    monkeypatch.setattr(candidates, "ALL_PAIRS_UP_TO", 5)
    places = np.concatenate([np.linspace(0, 0.01, 25), np.linspace(0.5, 0.51, 25)])
    assert set(grouped(places).firsts) == {0}


def test_points_of_different_kinds_are_never_paired():
    space = Points(np.zeros((5, 1), np.float32), np.array([1, 0, 1, 2, 0]))
    first, second = candidates.candidate_pairs(space, np.arange(5), lambda items, _: items)
    assert list(zip(first, second, strict=True)) == [(0, 2), (1, 4)]
