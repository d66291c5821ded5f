import numpy as np

from foliolens.synthetic.fragments import plate


def test_the_seed_decides_the_plate():
    first, again, other = (plate(seed, ("papyrus",))[0] for seed in (3, 3, 4))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_truth_agrees_with_the_pixels(black_plate):
    pixels, pieces = black_plate
    assert [piece.label for piece in pieces] == ["papyrus", "parchment", "paper"]
    for piece in pieces:
        red = pixels[piece.box.slices][..., 0]
        assert red[piece.surface & ~piece.ink].mean() > 1.5 * red[piece.ink].mean()
        assert np.median(red[~piece.surface]) < 50
