import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from published.exhaustive import fill_exhaustively, hidden_strokes, spectrum_errors

from foliolens.imaging.reader import open_picture
from foliolens.material.published.inpainting import fill_by_exemplar


def stripes(side):
    colours = np.random.default_rng(0).integers(40, 220, (6, 3), np.uint8)
    return np.ascontiguousarray(np.broadcast_to(colours[np.arange(side) % 6][:, None], (side, side, 3)))


@pytest.mark.parametrize("fill", [fill_by_exemplar, fill_exhaustively])
def test_a_periodic_pattern_is_carried_across_strokes(fill):
    truth, gaps = stripes(64), hidden_strokes(64, seed=0)
    assert np.array_equal(fill(truth * ~gaps[..., None], gaps), truth)


def test_an_edge_is_carried_straight_across_a_wide_hole():
    truth, gaps = np.full((90, 90, 3), 200, np.uint8), np.zeros((90, 90), bool)
    truth[:, 45:], gaps[25:65, 25:65] = 60, True
    assert np.array_equal(fill_by_exemplar(truth * ~gaps[..., None], gaps), truth)


@given(arrays(np.uint8, (6, 6), elements=st.integers(0, 2)))
def test_every_gap_is_filled_from_the_surface_and_nothing_else_changes(cells):
    cells[:2, :2] = 0
    kind = np.kron(cells, np.ones((5, 5), np.uint8))
    surface, gaps = kind == 0, kind == 1
    pixels = np.random.default_rng(0).integers(100, 200, (30, 30, 3), np.uint8)
    pixels[gaps], pixels[kind == 2] = 0, 255
    given_pixels = pixels.copy()
    filled = fill_by_exemplar(pixels, gaps, surface)
    assert np.array_equal(pixels, given_pixels) and np.array_equal(filled[~gaps], pixels[~gaps])
    assert {tuple(colour) for colour in filled[gaps]} <= {tuple(colour) for colour in pixels[surface]}


def test_the_result_is_repeatable_whatever_the_memory_layout():
    pixels, gaps = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8), hidden_strokes(64, 1)
    assert np.array_equal(
        fill_by_exemplar(pixels, gaps), fill_by_exemplar(*map(np.asfortranarray, (pixels, gaps)))
    )


def test_a_picture_with_nothing_to_copy_is_refused():
    with pytest.raises(ValueError, match="no whole 9x9 patch"):
        fill_by_exemplar(stripes(8), np.eye(8, dtype=bool))


def test_on_hidden_real_surface_the_pruned_search_is_no_worse_than_the_exhaustive_one(data):
    files = [
        *sorted((data / "material/papyrus").iterdir())[::5],
        *sorted((data / "material/parchment").iterdir())[::7],
    ]
    errors = []
    for seed, file in enumerate(files):
        pixels = open_picture(file).colour().pixels
        top, left = pixels.shape[0] // 2 - 48, pixels.shape[1] // 2 - 48
        truth, gaps = pixels[top : top + 96, left : left + 96], hidden_strokes(96, seed)
        hidden = truth * ~gaps[..., None]
        errors.append(
            [spectrum_errors(fill(hidden, gaps), truth) for fill in (fill_by_exemplar, fill_exhaustively)]
        )
    pruned, exhaustive = np.mean(errors, axis=0)
    assert (pruned <= exhaustive).all()
