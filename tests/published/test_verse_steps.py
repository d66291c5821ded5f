import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from foliolens.findings import Box
from foliolens.imaging.picture import ArrayPicture
from foliolens.verse.published.binarization import binarize, fit_two_gaussians
from foliolens.verse.published.classifiers import DecisionTree, Perceptron, best_threshold
from foliolens.verse.published.detector import merge_snippets
from foliolens.verse.published.features import (
    FEATURE_NAMES,
    Preparation,
    blur,
    column_widths,
    consolidate,
    describe_snippet,
    row_depths,
)
from foliolens.verse.published.page import clean, enhance_contrast, is_too_bright
from foliolens.verse.published.snippets import Place, segment_page, snippet_boxes

COLUMNS = [(40 + 235 * number, 265 + 235 * number) for number in range(4)]


def printed_page(ruled):
    """Four columns of letter-sized marks, with gutters ten pixels wide."""
    random, page = np.random.default_rng(0), np.full((1300, 1010), 225, np.uint8)
    for left, right in COLUMNS:
        for top in range(60, 1240, 11):
            page[top : top + 6, left:right] = np.where(random.random(right - left) < 0.6, 50, 225)
        if ruled:
            page[60:1240, right + 4 : right + 6] = 20
    return page


def column_boxes(page):
    places = [snippet.place for snippet in segment_page(ArrayPicture(page))]
    return [Box.around([p.box for p in places if p.column == n]) for n in sorted({p.column for p in places})]


def test_the_fitted_mixture_recovers_two_overlapping_curves():
    random = np.random.default_rng(0)
    grey = np.r_[random.normal(90, 25, 20_000), random.normal(180, 12, 80_000)].round().astype(np.uint8)
    dark, light = fit_two_gaussians(grey.reshape(250, 400))
    assert (dark.mean, dark.deviation, light.mean, light.deviation) == pytest.approx((90, 25, 180, 12), abs=1)
    assert dark.weight == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(("ink", "paper"), [(0, 255), (150, 190), (10, 60)])
def test_binarization_finds_the_print_at_any_exposure(ink, paper):
    printed = np.random.default_rng(0).random((50, 50)) < 0.2
    assert np.array_equal(binarize(np.where(printed, ink, paper).astype(np.uint8)), printed)


def test_the_grain_of_blank_paper_is_not_print():
    assert not binarize(np.random.default_rng(0).normal(200, 3, (99, 99)).astype(np.uint8)).any()


def test_enhancing_a_bright_page_evens_out_its_lighting():
    page = (printed_page(ruled=False) * np.linspace(0.6, 1.1, 1010)).astype(np.uint8)
    assert is_too_bright(page) and not is_too_bright(page // 3)
    assert enhance_contrast(page)[:40].min() > 245


def test_cleaning_removes_specks_and_keeps_strokes():
    binary = np.zeros((50, 50), bool)
    binary[10:30, 20] = True
    stroke = binary.copy()
    binary[40, 40] = True
    assert np.array_equal(clean(binary), stroke)


@pytest.mark.parametrize("scale", [0.6, 1, 4])
@pytest.mark.parametrize("ruled", [False, True])
def test_gutters_and_rules_give_the_same_columns_at_any_page_size(ruled, scale):
    page = cv2.resize(printed_page(ruled), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    edges = np.array([(box.x, box.right) for box in column_boxes(page)]) / scale
    assert edges == pytest.approx(np.array(COLUMNS), abs=4)


@pytest.mark.parametrize("degrees", [-1.2, 1.2])
def test_on_a_leaning_page_snippets_follow_their_column(degrees):
    turn = cv2.getRotationMatrix2D((505, 650), degrees, 1)
    page = cv2.warpAffine(printed_page(ruled=False), turn, (1010, 1300), borderValue=225)
    for snippet in segment_page(ArrayPicture(page)):
        box = snippet.place.box
        upright_x = cv2.invertAffineTransform(turn)[0] @ (box.x + box.w / 2, box.y + box.h / 2, 1)
        assert upright_x == pytest.approx(np.mean(COLUMNS[snippet.place.column]), abs=4)
    assert len(column_boxes(page)) == 4


def test_snippets_have_the_papers_size_and_no_rule():
    for snippet in segment_page(ArrayPicture(printed_page(ruled=True))):
        assert snippet.pixels.shape == (288, 180)
        assert snippet.pixels.mean(axis=0).min() > 120


@given(st.integers(40, 500), st.integers(40, 4000))
def test_snippets_cover_their_column_and_overlap_by_half(width, height):
    boxes = snippet_boxes(column := Box(7, 9, width, height))
    assert Box.around(boxes) == column
    assert {box.h for box in boxes} == {min(round(width * 14 / 9), height)}
    assert all(0 < step <= boxes[0].h / 2 + 1 for step in np.diff([box.y for box in boxes]))


@pytest.mark.parametrize("side", [3, 5, 7])
def test_blur_averages_only_the_pixels_that_exist(side):
    grey, reach = np.random.default_rng(0).integers(0, 256, (20, 20), np.uint8), side // 2
    blurred = blur(grey, side)
    assert blurred[0, 0] == pytest.approx(grey[: reach + 1, : reach + 1].mean(), abs=0.5)
    assert blurred[reach, reach] == pytest.approx(grey[:side, :side].mean(), abs=0.5)


def test_consolidation_fills_lines_and_clears_stray_spots():
    binary, solid = np.zeros((2, 100, 60), bool)
    binary[10:30, 5:40:2], solid[10:30, 5:40] = True, True
    binary[15, 55] = True
    assert np.array_equal(consolidate(binary), solid)


@given(arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 9))))
def test_widths_and_depths_count_runs_of_background(solid):
    rows, columns = (
        ["".join("#" if cell else "." for cell in line) for line in lines] for lines in (solid, solid.T)
    )
    left, right = column_widths(solid)
    assert left.tolist() == [len(row) - len(row.lstrip(".")) for row in rows]
    assert right.tolist() == [len(row) - len(row.rstrip(".")) for row in rows]
    assert row_depths(solid).tolist() == [len(run) for column in columns for run in column.split("#") if run]


def test_the_twenty_attributes_measure_what_they_are_named_for():
    snippet = np.full((288, 180), 255, np.uint8)
    snippet[:144, 30:150] = snippet[144:, 30:110] = 0
    values = dict(zip(FEATURE_NAMES, describe_snippet(snippet, Preparation(3, True)), strict=True))
    expected = {"margin mean": 30, "margin range": 0, "jaggedness minimum": 30, "jaggedness deviation": 20}
    expected |= {"length maximum": 120, "length mean": 100, "stanza minimum": 144, "stanza maximum": 288}
    assert len(values) == 20
    assert {name: values[name] for name in expected} == pytest.approx(expected, abs=1)


def separable(count, seed):
    features = np.random.default_rng(seed).uniform(0, 100, (count, 20)).astype(np.float32)
    return features, (features[:, 0] > 40) & (features[:, 6] > 30)


@pytest.mark.parametrize("kind", [Perceptron, DecisionTree])
def test_both_classifiers_learn_a_rule_of_two_attributes(kind):
    features, is_verse = separable(300, seed=1)
    assert np.mean((kind.fit(*separable(600, seed=0)).score(features) > 0.5) == is_verse) > 0.9


def test_the_tree_prints_the_rule_that_it_learnt():
    lines = DecisionTree.fit(*separable(600, seed=0)).rules(0.5).splitlines()
    above = [line.split(" > ") for line in lines if " > " in line]
    assert [name for name, _ in above] == ["if margin mean", "    if jaggedness deviation"]
    assert [float(limit[:-1]) for _, limit in above] == pytest.approx([40, 30], abs=1)
    assert lines[-1].startswith("        verse (100%")


def test_the_threshold_is_the_one_of_best_f1():
    scores, is_verse = np.array([0.9, 0.7, 0.6, 0.4, 0.2, 0.1]), np.array([1, 0, 1, 1, 0, 0], bool)
    assert best_threshold(scores, is_verse) == pytest.approx(0.3)


def test_positive_snippets_merge_within_a_column_only():
    places = [Place(Box(100 * column, 50 * row, 90, 100), column) for column in (0, 1) for row in range(4)]
    found = merge_snippets(places, np.array([0.6, 0.1, 0.7, 0.9, 0.8, 0.1, 0.1, 0.1]), 0.5)
    assert [(one.box, one.score, one.evidence.snippets) for one in found] == [
        ((0, 0, 90, 100), 0.6, 1),
        ((0, 100, 90, 150), 0.9, 2),
        ((100, 0, 90, 100), 0.8, 1),
    ]


def test_word_spaces_that_line_up_in_a_short_clipping_are_no_gutter():
    clipping = np.full((300, 900), 255, np.uint8)
    for line in range(6):
        cv2.putText(clipping, "so many words in one line of type " * 2, (5, 40 + 48 * line), 0, 0.8, 0, 2)
    assert len(column_boxes(clipping)) == 1
