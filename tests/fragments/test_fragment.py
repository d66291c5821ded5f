import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foliolens.findings import Box
from foliolens.material.fragments import Fragment


def ring():
    """On the page: centre (300, 250), outer radius 200, inner radius 60."""
    y, x = np.mgrid[:100, :100] - 49.5
    radius = np.hypot(x, y)
    return Fragment(Box(100, 50, 400, 400), ((radius < 50) & (radius > 15)).astype(np.uint8) * np.uint8(255))


@given(
    window=st.builds(
        Box, st.integers(-100, 600), st.integers(-100, 600), st.integers(1, 500), st.integers(1, 500)
    ),
    shape=st.tuples(st.integers(1, 120), st.integers(1, 120)),
)
def test_any_window_at_any_scale_shows_the_same_surface(window, shape):
    y = window.y + (np.arange(shape[0])[:, None] + 0.5) * window.h / shape[0]
    x = window.x + (np.arange(shape[1]) + 0.5) * window.w / shape[1]
    radius = np.hypot(x - 300, y - 250)
    mask = ring().mask(window, shape)
    assert mask[(radius > 65) & (radius < 195)].all()
    assert not mask[(radius < 55) | (radius > 205)].any()


def test_the_outline_follows_the_outer_edge_in_page_pixels():
    outline = np.array(ring().outline)
    assert np.abs(np.hypot(*(outline - (300, 250)).T) - 200).max() < 6
    assert cv2.contourArea(outline.astype(np.int32)) > 0.96 * np.pi * 200**2


def test_the_area_leaves_out_holes():
    assert abs(ring().area / (np.pi * (200**2 - 60**2)) - 1) < 0.01


def test_the_outline_spans_a_crack():
    coverage = np.full((50, 100), 255, np.uint8)
    coverage[:, 30:33] = 0
    assert Box(*cv2.boundingRect(np.array(Fragment(Box(0, 0, 100, 50), coverage).outline))).w >= 100
