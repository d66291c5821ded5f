import numpy as np

from foliolens.material.fragments.objects import judged

PAGE, BAR = np.s_[5:50, 5:50], np.s_[70:76, 10:90]


def answers(on_bar, *, page=True):
    """The network's two planes for a bar whose chance of being surface changes along it."""
    surface, furniture = np.zeros((2, 100, 100), np.float32)
    surface[PAGE] = page
    surface[BAR] = np.repeat(on_bar, 80 // len(on_bar))
    furniture[BAR] = 1 - surface[BAR]
    return surface, furniture


def test_the_end_of_a_ruler_goes_with_the_rest():
    surface, furniture = judged(*answers([0.8, 0.2, 0.0, 0.0]))
    assert not surface[BAR].any()
    assert furniture[BAR].all()
    assert surface[PAGE].all()


def test_a_doubted_end_of_a_strip_goes_with_the_rest():
    surface, furniture = judged(*answers([0.3, 0.9, 1.0, 1.0]))
    assert surface[BAR].min() > 0.99
    assert not furniture[BAR].any()


def test_a_piece_that_touches_a_ruler_stays_apart_from_it():
    surface, _ = judged(*answers([1.0, 0.0, 0.0, 0.0]))
    assert surface[BAR].mean() == 0.25


def test_a_doubtful_strip_is_a_piece_only_where_there_is_no_other():
    assert not judged(*answers([0.4]))[0][BAR].any()
    assert judged(*answers([0.4], page=False))[0][BAR].min() > 0.99
