"""A first guess at the ink, at any magnification: what is darker than an envelope drawn over the strokes."""

from collections.abc import Sequence

import cv2
import numpy as np

from foliolens.imaging.picture import Mask
from foliolens.ink.planes import (
    Plane,
    blurred,
    fitted_shape,
    otsu_split,
    resized,
    resized_mask,
    shrunk,
    square,
    survey,
)

_PIXELS = 400_000
_THUMBNAIL_PIXELS = 20_000
# Widths to try for the gaps that strokes make in the support, as shares of the frame's mean side.
_SPANS = (1 / 48, 1 / 24, 1 / 12, 1 / 6, 1 / 3)
_EDGES_LEFT_OVER = 0.15
_CLOSE_UP_SHARE = 0.8
"""A sheet that fills less of the frame is not under a microscope."""
_BROAD_CONTRAST = 0.2
# The share of variance that lies between two classes: 0.64 for a bell curve, 0.75 for an even spread.
_TWO_CLASSES = 0.78
_LEAST_OPACITY = 0.05


def rough_marks(pictures: Sequence[Plane], surface: Mask) -> tuple[Mask, list[Plane]]:
    """The marks, and each picture's envelope."""
    shape = fitted_shape(surface.shape, _PIXELS)
    inside = resized_mask(surface, shape)
    small = [np.asarray(cv2.medianBlur(resized(picture, shape), 3), np.float32) for picture in pictures]
    span = _stroke_span(small[:2] + small[2:][-1:], inside)
    # Under a microscope the fibres are resolved, and an envelope over their highlights would be too high.
    small = [blurred(picture, span / 60 if span > 60 else 0) for picture in small]
    closed = (_closed(reduced, inside, span) for reduced in small)
    # Carried past the sheet's edge, or enlarging would draw the darkness outside into it.
    envelopes = [resized(np.where(inside, c, cv2.dilate(c, square(7))), surface.shape) for c in closed]
    sigma = max(0.8, span / 100)
    guesses = []
    for picture, envelope in zip(pictures, envelopes, strict=True):
        opacity = 1 - blurred(picture, sigma) / np.maximum(envelope, 1e-3)
        clarity, threshold = _threshold(survey(opacity, surface))
        guesses.append((clarity, opacity > threshold))
    # A picture that is mostly grain would add only specks.
    clearest = max(clarity for clarity, _ in guesses)
    rough = np.any([marks for clarity, marks in guesses if clarity >= min(10, 0.7 * clearest)], axis=0)
    return rough & surface, envelopes


def _threshold(opacities: Plane) -> tuple[float, float]:
    """How far the marks stand out of the grain, and the opacity at which they begin."""
    lowest, base, top = np.percentile(opacities, (5, 25, 99.7))
    grain = max(base - lowest, 0.004)
    clarity, threshold = (top - base) / grain, base + max(4 * grain, 0.35 * (top - base), _LEAST_OPACITY)
    # Where ink covers half the frame, the quantiles above are partly of the ink.
    split, gap = otsu_split(opacities)
    inked = float(np.mean(opacities > split))
    if (
        0.25 < inked < 0.85
        and gap > _BROAD_CONTRAST
        and inked * (1 - inked) * gap**2 > _TWO_CLASSES * opacities.var()
    ):
        return max(clarity, 10), min(threshold, split)
    return clarity, threshold


def _closed(picture: Plane, inside: Mask, span: float) -> Plane:
    """The picture with every dark gap narrower than `span` filled."""
    return np.asarray(cv2.morphologyEx(picture * inside, cv2.MORPH_CLOSE, square(span)), np.float32)


def _stroke_span(pictures: Sequence[Plane], inside: Mask) -> float:
    """A width in pixels that spans the strokes with room to spare."""
    share, contrast = _span_of_most_edges(pictures, inside)
    if inside.mean() < _CLOSE_UP_SHARE:
        return _with_room(share, inside)
    # Broad paint with soft edges is lost among the fibres at full size, and plain in a thumbnail.
    shape = fitted_shape(inside.shape, _THUMBNAIL_PIXELS)
    thumbnails, small_inside = [resized(picture, shape) for picture in pictures], resized_mask(inside, shape)
    left = [
        max(float(np.percentile(edges, 97)) for edges in _edges_left(thumbnails, small_inside, wider))
        for wider in _SPANS
    ]
    enough = max(0.6 * contrast, 1.25 * left[-1], _BROAD_CONTRAST)
    broad = next(wider for wider, edges in zip(_SPANS, left, strict=True) if edges <= enough)
    return _with_room(max(share, broad), inside)


def _with_room(share: float, inside: Mask) -> float:
    return float(2 * max(share * np.sqrt(inside.size), 7))


def _span_of_most_edges(pictures: Sequence[Plane], inside: Mask) -> tuple[float, float]:
    """The first of `_SPANS` whose filling takes away nearly all strong edges, and those edges' contrast."""
    start = _edges_left(pictures, inside, None)
    grains = [2 * np.percentile(contrast, 30) for contrast in start]

    def strength(contrasts: list[Plane]) -> float:
        return sum(float(np.sum(np.maximum(c - g, 0) ** 3)) for c, g in zip(contrasts, grains, strict=True))

    strongest = max(float(np.percentile(c, 99) - g) for c, g in zip(start, grains, strict=True))
    for share in _SPANS[:-1]:
        if strength(_edges_left(pictures, inside, share)) <= _EDGES_LEFT_OVER * strength(start):
            return share, strongest
    return _SPANS[-1], strongest


def _edges_left(pictures: Sequence[Plane], inside: Mask, share: float | None) -> list[Plane]:
    """The contrast across five pixels in each picture, once gaps up to that share of the frame are filled."""
    interior = shrunk(inside, 3)
    if not interior.any():
        return [np.zeros(1, np.float32)] * len(pictures)
    span = 1 if share is None else max(share * np.sqrt(inside.size), 5)
    closed = (_closed(picture, inside, span) for picture in pictures)
    ranges = ((cv2.erode(plane, square(5)), cv2.dilate(plane, square(5))) for plane in closed)
    return [survey(1 - low / np.maximum(high, 1e-3), interior) for low, high in ranges]
