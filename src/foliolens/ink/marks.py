"""Finds the ink in whichever part of the spectrum shows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from foliolens.imaging.picture import Mask
from foliolens.ink.envelope import rough_marks
from foliolens.ink.planes import (
    Infill,
    Plane,
    blurred,
    components,
    depth,
    fitted_shape,
    grown,
    otsu_split,
    resized,
    resized_mask,
    square,
    survey,
)
from foliolens.ink.shapes import is_written, keep_writing
from foliolens.ink.sheet import Sheet

# A mark is ink if its opacity passes all three: a least value, a multiple of the support's own grain, and a
# share of the page's strongest ink, which show-through and offset do not reach.
_LEAST_OPACITY = 0.1
_GRAIN_MULTIPLE, _LEAST_GRAIN = 5.0, 0.008
_SHARE_OF_STRONGEST = 0.4
# Mottled parchment reaches a density of 0.4, or 12 times its grain. Such marks must be shaped like writing.
_DENSE, _DENSE_GRAIN_MULTIPLE, _PALE_GRAIN_MULTIPLE = 0.55, 12.0, 25.0
_LEAST_PIXELS = 12
_THUMBNAIL_PIXELS = 20_000
_PAINT_GAP = 0.2
"""In the logarithm of one colour over another."""


@dataclass(frozen=True)
class Marks:
    ink: Mask
    bare: Mask
    """Support clear of ink and of its blurred edge."""
    thickness: Plane
    """Opacity in the part of the spectrum where each pixel has most."""
    stroke_width: float
    left_out: Mask
    """Dark spots and holes, which are not shaped like writing."""


def find_marks(pictures: Mapping[str, Plane], sheet: Sheet, within: Mask | None = None) -> Marks:
    """`pictures` run from short waves to long. Inside `within`, which a user marked, a blot counts as ink."""
    surface = sheet.surface
    wanted = surface if within is None else surface & within
    nothing = np.zeros_like(surface)
    if wanted.sum() < _LEAST_PIXELS:
        return Marks(nothing, surface, np.zeros(surface.shape, np.float32), 1, nothing)
    rough, envelopes = rough_marks(list(pictures.values()), surface)
    width = stroke_width(rough)
    bare = bare_support(surface, rough, width)
    opacities = _opacities(pictures, envelopes, bare, width)
    ink = nothing.copy()
    for opacity in opacities:
        ink |= _standing_out(opacity, wanted, bare, width)
    thickness = np.max(opacities, axis=0)
    writing = keep_writing(ink, sheet, thickness, opacities[-1], trusted=within is not None)
    width = stroke_width(writing) if writing.any() else width
    elsewhere = rough if within is None else rough & ~within
    bare = bare_support(surface, ink | elsewhere, width)
    return Marks(writing, bare, thickness, width, ink & ~writing)


def given_marks(pictures: Mapping[str, Plane], sheet: Sheet, ink: Mask) -> Marks:
    """The marks of a user's mask. Other writing, which it may leave out, is still not taken for support."""
    width = stroke_width(ink)
    surface = sheet.surface if (sheet.surface & ink).sum() > 0.3 * ink.sum() else np.ones_like(ink)
    rough, _ = rough_marks(list(pictures.values()), surface)
    bare = bare_support(surface, ink | rough, width)
    opacities = _opacities(pictures, [np.inf] * len(pictures), bare, width)
    return Marks(ink, bare, np.max(opacities, axis=0), width, np.zeros_like(ink))


def painted_field(pictures: Mapping[str, Plane], surface: Mask) -> Marks | None:
    """The darker of two colours that share the frame: paint too broad to have support on both sides."""
    shape = fitted_shape(surface.shape, _THUMBNAIL_PIXELS)
    inside = resized_mask(surface, shape)
    colours = [
        np.log(resized(pictures[part], shape)) for part in ("blue", "green", "red") if part in pictures
    ]
    if len(colours) < 2 or inside.sum() < 100:
        return None
    hue = max(
        (one - other for one, other in combinations(colours, 2)), key=lambda hue: float(hue[inside].std())
    )
    threshold, gap = otsu_split(hue[inside])
    if gap < _PAINT_GAP:
        return None
    side = resized(blurred(hue, 1), surface.shape) > threshold
    brightness = np.mean(colours, axis=0)
    lighter = brightness[inside & (hue > threshold)].mean() > brightness[inside & (hue <= threshold)].mean()
    paint = surface & (side != lighter)
    width = stroke_width(paint)
    bare = bare_support(surface, paint, width)
    if paint.mean() < 0.1 or bare.mean() < 0.03:
        return None
    return Marks(paint, bare, paint.astype(np.float32), width, np.zeros_like(paint))


def stroke_width(ink: Mask) -> float:
    """In pixels. Across a strip, the mean distance from the edge is a quarter of the width."""
    return max(2.0, 4 * float(depth(ink)[ink].mean()) - 1.5) if ink.any() else 2.0


def bare_support(surface: Mask, ink: Mask, width: float) -> Mask:
    for clearance in (min(2 + width / 4, 12), 1, 0):
        bare = surface & ~grown(ink, clearance)
        if bare.sum() > 0.1 * surface.sum():
            break
    return bare


def support_level(bare: Mask, width: float) -> Infill:
    """Gives, for any plane, how bright the support would be under each pixel."""
    return Infill(bare, float(np.clip(2 * width, 8, 60)))


def _opacities(
    pictures: Mapping[str, Plane], envelopes: Sequence[Plane | float], bare: Mask, width: float
) -> list[Plane]:
    """The envelopes keep the dark side of a step, such as a fold, from passing for a stroke."""
    level = support_level(bare, width)
    sigma = float(np.clip(width / 10, 0.6, 4))
    return [
        1 - blurred(picture, sigma) / np.maximum(np.minimum(level(picture), envelope), 1e-3)
        for picture, envelope in zip(pictures.values(), envelopes, strict=True)
    ]


def _standing_out(opacity: Plane, wanted: Mask, bare: Mask, width: float) -> Mask:
    """Marks that stand out in one picture, each out to half its own opacity, so that pale ink counts too."""
    nothing = np.zeros_like(wanted)
    if not bare.any():
        return nothing
    # Measured on the light side, where no ink can widen it.
    light, middle = np.percentile(survey(opacity, bare), (16, 50))
    grain = max(middle - light, _LEAST_GRAIN)
    least = max(_LEAST_OPACITY, middle + _GRAIN_MULTIPLE * grain)
    clear = survey(opacity, wanted & (opacity > least))
    if len(clear) < _LEAST_PIXELS:
        return nothing
    strongest = np.percentile(clear, 95)
    least = max(least, _SHARE_OF_STRONGEST * strongest)
    peak = np.asarray(cv2.dilate(opacity * wanted, square(width + 3)))
    candidates = wanted & (peak > least) & (opacity > np.maximum(0.5 * peak, 0.7 * least))
    labels, count = components(candidates)
    seeded = np.bincount(labels[candidates & (opacity > least)], minlength=count) >= max(4, width**2 / 8)
    marks = np.asarray(seeded[labels])
    if not marks.any():
        return nothing
    density = -np.log(max(1 - float(np.percentile(survey(opacity, marks), 80)), 0.01))
    unmistakable = density > min(max(_DENSE_GRAIN_MULTIPLE * grain, _DENSE), _PALE_GRAIN_MULTIPLE * grain)
    broad = width > 16 and density > _DENSE / 2 and marks.sum() > 0.2 * wanted.sum()
    words = 1 if density > 1.25 * _DENSE_GRAIN_MULTIPLE * grain else 5
    return marks if unmistakable or broad or is_written(labels, seeded, words=words) else nothing
