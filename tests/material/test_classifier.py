from dataclasses import replace

import numpy as np
import pytest

from foliolens.findings import UNDETERMINED, Box, Finding
from foliolens.learning.models import load_model, save_model
from foliolens.material.classifier import NO_WRITING_SUPPORT, PERHAPS_NO_SUPPORT, UNFAMILIAR, Head
from foliolens.material.description import Description
from foliolens.material.evaluation import measure
from foliolens.material.evidence import Candidate, MaterialEvidence
from foliolens.material.fibres import Fibres
from foliolens.material.fitting import Specimen, fit_classifier
from foliolens.material.fragments import Fragment
from foliolens.material.measuring.laid import Ribbing
from foliolens.material.repertoire import OTHER_THINGS, repertoire_of
from foliolens.material.storing import classifier_of, to_model
from foliolens.material.whole_object import WholeObjectTests

BOX = Box(0, 0, 400, 400)
FRAGMENT = Fragment.filling(BOX)
FEATURES = 40


def described(rng, side):
    """`side` runs from -1 (hair) to 1 (flesh)."""
    own = rng.normal(size=FEATURES) + side * (np.arange(FEATURES) < 8)
    rows = (own + 0.3 * rng.normal(size=(4, FEATURES))).astype(np.float32)
    return Description([BOX] * 4, rows)


def specimens(rng, count, apart=1.0):
    sides = [("hair", -apart), ("flesh", apart)] * (count // 2)
    return [Specimen(label, str(n), described(rng, side)) for n, (label, side) in enumerate(sides)]


@pytest.fixture(scope="module")
def classifier():
    return fit_classifier(specimens(np.random.default_rng(0), 120))


def test_a_look_far_from_all_training_is_undetermined(classifier):
    finding = classifier.classify(FRAGMENT, described(np.random.default_rng(2), 12))
    assert (finding.label, finding.reason, finding.score) == (UNDETERMINED, UNFAMILIAR, 0)


def test_a_vote_for_no_support_withholds_the_answer_and_stays_out_of_the_ranking(classifier):
    head, description = classifier.head, described(np.random.default_rng(1), -1)
    for vote, label in ((-9, "hair"), (9, UNDETERMINED)):
        wider = Head(np.pad(head.weights, ((0, 0), (0, 1))), np.append(head.bias, vote))
        finding = replace(classifier, head=wider).classify(FRAGMENT, description)
        assert (finding.label, [one.label for one in finding.evidence.ranking]) == (label, ["hair", "flesh"])


def test_fibres_settle_papyrus_against_parchment_and_leave_paper_alone(classifier):
    head = Head(np.zeros((FEATURES, 3), np.float32), np.float32([-0.5, 0.3, 0]))
    fibre_test = Head(np.float32([[10], [0]]), np.float32([-2]))
    three = replace(classifier, labels=("paper", "papyrus", "parchment"), head=head, fibre_test=fibre_test)
    plain = described(np.random.default_rng(1), 1)
    streaked, even = (replace(plain, fibres=Fibres(0, np.float32([share, 0]))) for share in (0.4, 0))
    assert three.vote(streaked) == pytest.approx([-0.5, 0.3, -2])
    assert three.vote(even) == pytest.approx([-0.5, -1.4, 0.3])


def sheet_tests(classifier, *, likeness=-1, otherness=-1, mount=-1):
    """Whole-object tests that say the same of any texture."""
    bias = np.float32(np.arange(2 * FEATURES + 5) == 2 * FEATURES + 4)
    log_odds = np.float32([4, -1.8, 0, 1, -3])
    tests = WholeObjectTests(otherness * bias, mount * bias, likeness * bias, log_odds)
    return replace(classifier, labels=("paper", "parchment"), whole=tests)


VIEWS = dict.fromkeys(("appearance", "grain"), np.zeros(2, np.float32))
SHEET = replace(described(np.random.default_rng(1), 1), side=3000, **VIEWS)
LAID = Ribbing(12, 0, 9, BOX, is_perfect=False)


@pytest.mark.parametrize(
    ("likeness", "differences", "label"),
    [
        (-1, {}, "parchment"),
        (-1, {"ribbing": LAID}, "paper"),
        pytest.param(-1, {"side": 600}, UNDETERMINED, id="a small picture"),
        pytest.param(-1, {"ribbing": replace(LAID, is_local=True)}, UNDETERMINED, id="a repair"),
        pytest.param(0.6, {}, UNDETERMINED, id="fine vellum"),
        pytest.param(-0.1, {"ribbing": replace(LAID, strength=6)}, "paper", id="the same score with lines"),
        pytest.param(0.9, {"ribbing": replace(LAID, is_local=True)}, "paper", id="lines in one margin"),
    ],
)
def test_laid_lines_and_size_weigh_on_paper_against_parchment(classifier, likeness, differences, label):
    sheets = sheet_tests(classifier, likeness=likeness)
    assert sheets.classify(FRAGMENT, replace(SHEET, **differences)).label == label


def test_a_sheet_on_a_mount_is_undetermined_and_the_reason_says_what_to_do(classifier):
    finding = sheet_tests(classifier, likeness=1, mount=0.5).classify(FRAGMENT, SHEET)
    assert finding.label == UNDETERMINED and "--region" in finding.reason


def test_only_what_is_clearly_no_support_is_called_so_and_a_neighbour_speaks_for_it(classifier):
    stone, leather = (sheet_tests(classifier, otherness=otherness) for otherness in (0.9, 0.3))
    assert stone.classify(FRAGMENT, SHEET).reason == NO_WRITING_SUPPORT
    assert leather.classify(FRAGMENT, SHEET).reason == PERHAPS_NO_SUPPORT
    assert leather.classify(FRAGMENT, replace(SHEET, beside_document=True)).label == "parchment"


def test_a_support_is_taught_by_a_share_of_a_class_or_by_its_name(classifier):
    shipped, paper = sheet_tests(classifier), replace(SHEET, ribbing=LAID)
    skins = [("hair", SHEET)] * 9 + [("hair", paper), ("flesh", SHEET)]
    assert [repertoire_of(shipped, skins).untaught(one) for one in (SHEET, paper)] == [None, "paper"]
    assert repertoire_of(shipped, [*skins, ("rag", paper)]).untaught(paper) is None
    assert repertoire_of(shipped, [*skins, ("paper", SHEET)]).untaught(paper) is None


def test_papers_that_only_may_be_parchment_do_not_teach_it(classifier):
    shipped = sheet_tests(classifier, likeness=-1)
    paper, doubtful = (replace(SHEET, ribbing=replace(LAID, strength=strength)) for strength in (9, 6.5))
    assert 0.3 < shipped.chances(doubtful)[0] < 0.5
    pieces = [("rag", paper)] * 3 + [("rag", doubtful)] * 2
    assert repertoire_of(shipped, pieces).untaught(SHEET) == "parchment"


def test_other_things_are_refused_unless_they_were_taught(classifier):
    shipped = sheet_tests(classifier, otherness=0.9)
    of_skins = repertoire_of(shipped, [("hair", replace(SHEET, beside_document=True))])
    assert of_skins.untaught(SHEET) == OTHER_THINGS
    assert repertoire_of(shipped, [("granite", SHEET)]).untaught(SHEET) is None


def test_overlapping_classes_cost_answers_and_not_precision():
    rng = np.random.default_rng(3)
    fitted, tests = fit_classifier(specimens(rng, 200, 0.55)), specimens(rng, 600, 0.55)
    figures = measure(
        [one.label for one in tests], [fitted.classify(FRAGMENT, one.description) for one in tests]
    )
    assert figures["right among the answered"].value > 0.95
    assert 0.4 < figures["share answered"].value < 0.9


def test_a_few_fragments_get_the_strictest_limit_only_where_their_classes_overlap():
    close, apart = (fit_classifier(specimens(np.random.default_rng(3), 40, gap)) for gap in (0.5, 3))
    assert (close.calibration.least_score, apart.calibration.least_score) == (0.9, 0.65)


def test_labels_that_mean_nothing_get_almost_no_answers():
    rng = np.random.default_rng(4)
    fitted = fit_classifier(specimens(rng, 80, 0))
    assert (
        sum(
            fitted.classify(FRAGMENT, one.description).label != UNDETERMINED for one in specimens(rng, 100, 0)
        )
        < 10
    )


def test_one_object_of_each_class_is_enough_to_fit():
    rng = np.random.default_rng(5)
    pair = specimens(rng, 2)
    assert [fit_classifier(pair).classify(FRAGMENT, one.description).label for one in pair] == [
        "hair",
        "flesh",
    ]


def test_a_saved_classifier_gives_the_same_answer(classifier, tmp_path):
    save_model(to_model(classifier, np.zeros(1, np.uint8)), tmp_path / "model.npz")
    description = described(np.random.default_rng(6), 1)
    reopened = classifier_of(load_model(tmp_path / "model.npz"))
    assert reopened.classify(FRAGMENT, description) == classifier.classify(FRAGMENT, description)


def test_undetermined_is_wrong_except_among_the_answered_and_between_two_supports():
    ranking = (Candidate("paper", 0.5), Candidate("parchment", 0.4), Candidate("papyrus", 0.1))
    unsure = Finding(UNDETERMINED, 0.5, BOX, MaterialEvidence(ranking), reason="unsure")
    sure = replace(unsure, label="papyrus", evidence=MaterialEvidence(ranking[::-1]))
    figures = measure(["parchment", "parchment", "papyrus"], [unsure, None, sure])
    assert {name: figure.value for name, figure in figures.items()} == {
        "balanced accuracy": 0.5,
        "parchment against papyrus": 0.75,
        "right among the answered": 1.0,
        "right at a score of 0.9 or more": None,
        "share answered": 1 / 3,
    }


def test_any_answer_on_something_that_is_no_support_is_wrong():
    paper = Finding("paper", 0.95, BOX, MaterialEvidence())
    refusal = Finding(UNDETERMINED, 0, BOX, MaterialEvidence(), reason="stone")
    figures = measure(["paper", "none", "None", "none"], [paper, paper, refusal, None])
    assert {name: figure.value for name, figure in figures.items()} == {
        "balanced accuracy": 1.0,
        "right among the answered": 0.5,
        "right at a score of 0.9 or more": 0.5,
        "share answered": 1.0,
        "refused among things that are no support": 2 / 3,
    }
