"""Chain lines: the widely spaced marks of the wires that were sewn across the laid ones."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.resizing import resized
from foliolens.material.measuring.relief import bare_part, bare_relief, levelled
from foliolens.material.sampling import Sampler
from foliolens.material.surface import Floats

LAID_LINES_APART = (10, 50)
"""The range of a chain spacing, in laid spacings: about 15 to 60 mm."""
LEAST_CHAINS = 5
"""Fewer could be the ruled bounds of columns."""
LEAST_CLEARNESS = 1.1
"""Standard deviations by which the chain lines must stand out from what lies between them."""
_VIEW_LAID_SPACING = 4.0  # Pixels.
_LARGEST_VIEW = 1400  # Pixels, of a square as large.
_STROKE_REACH = 5  # Pixels of the view.
_BANDS = 12
_SLANTS = np.radians(np.linspace(-2, 2, 9))  # Chain lines are seldom exactly square to the laid lines.
_UNEVENNESS = 0.06  # Of their spacing: how far one may lie from its place.
_CLEAREST = 5.0  # Standard deviations. A fold or a ruled line counts no more.
_NOISE = 1.0  # Standard deviations: the least that a gap is taken to hold.
_RIM = 0.04  # Of the sheet. Its edges and the gutter are stronger than any chain line.
_SPACINGS_TRIED = 60


def chain_spacing(sampler: Sampler, degrees: float, laid_spacing: float) -> float | None:
    """Page pixels between the chain lines of laid lines with this direction and spacing; None if unclear."""
    box = sampler.fragment.box
    scale = min(_VIEW_LAID_SPACING / laid_spacing, _LARGEST_VIEW / math.sqrt(box.area), sampler.scale)
    grey, laid = sampler.grey(box, scale), laid_spacing * scale
    bare = bare_part(grey, sampler.fragment.mask(box, grey.shape), _STROKE_REACH)
    relief = bare_relief(grey, bare, round(3 * laid))
    profile = _across_chains(levelled(relief, degrees), levelled(bare.astype(np.float32), degrees), laid)
    spacings = laid * np.geomspace(*LAID_LINES_APART, _SPACINGS_TRIED)
    # They show light or dark, as the light fell.
    combs = [_comb(ridges, spacing) for ridges in (profile, -profile) for spacing in spacings.tolist()]
    clearness, spacing = max(combs)
    return round(spacing / scale, 1) if clearness >= LEAST_CLEARNESS else None


def _across_chains(relief: Floats, bare: Floats, laid: float) -> Floats:
    """In standard deviations, for each column of a levelled sheet: how much lighter it is than the next."""
    rows, columns = relief.shape
    bands, shares = (resized(one, columns, min(_BANDS, rows)) for one in (relief, bare))
    sheet = np.flatnonzero(shares.any(axis=0)).tolist() or [0]
    shares[:, : sheet[0] + round(_RIM * columns)] = shares[:, sheet[-1] - round(_RIM * columns) :] = 0
    narrow, broad = (cv2.GaussianBlur(bands, (0, 1), width * laid) for width in (0.35, 1.2))
    ridges, heights = narrow - broad, np.linspace(-rows / 2, rows / 2, len(bands))

    def summed(slant: float) -> Floats:
        shifts = np.rint(heights * slant).astype(int)
        total, seen = (sum(map(np.roll, one, shifts)) for one in (ridges, shares))
        return np.where(seen > 1, total / np.sqrt(np.maximum(seen, 1)), np.nan).astype(np.float32)

    profile = max(map(summed, _SLANTS), key=lambda one: float(np.nansum(np.square(one))))
    deviation = 1.4826 * np.median(np.abs(profile[~np.isnan(profile)]).tolist() or 1)
    return np.asarray((profile / max(deviation, 1e-9)).clip(-_CLEAREST, _CLEAREST), np.float32)


def _comb(ridges: Floats, spacing: float) -> tuple[float, float]:
    """The clearness and the exact spacing of the best row of lines about `spacing` apart.

    Clearness is how far a typical line rises above the highest ridge of a typical gap, so the lines of
    writing, or every second chain line, make no comb. `ridges` is NaN where too little is bare.
    """
    reach, known = round(_UNEVENNESS * spacing), np.nan_to_num(ridges)
    places: NDArray[np.intp] = (np.arange(spacing)[:, None] + np.arange(0, len(known), spacing)).astype(int)
    seen = np.append(~np.isnan(ridges), False)[places.clip(max=len(known))]
    counts = seen.sum(axis=1)
    heights = _highest_within(known, reach).take(places, mode="clip")
    best = np.where(counts >= LEAST_CHAINS, (heights * seen).sum(axis=1) / counts.clip(1), -np.inf).argmax()
    tall_enough = np.count_nonzero(heights[best, seen[best]] >= LEAST_CLEARNESS + _NOISE)
    if counts[best] < LEAST_CHAINS or tall_enough < counts[best] // 2:
        return 0.0, spacing
    teeth = places[best, seen[best]]
    gaps = _highest_within(known, int(spacing / 2) - 2 * reach - 1)[teeth[:-1] + int(spacing / 2)]
    around = (teeth[:, None] + np.arange(-reach, reach + 1)).clip(0, len(known) - 1)
    lines = around[np.arange(len(around)), known[around].argmax(axis=1)]
    clearness = np.percentile(known[lines], 25) - max(np.median(gaps), _NOISE)
    return float(clearness), float(np.polyfit(np.flatnonzero(seen[best]), lines, 1)[0])


def _highest_within(values: Floats, reach: int) -> Floats:
    return np.asarray(cv2.dilate(values[None], np.ones((1, 2 * reach + 1), np.uint8))[0], np.float32)
