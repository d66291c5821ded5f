"""Decides whether a seam lies between two pieces, or is only a neck or a crack of one."""

from typing import NamedTuple

import cv2
import numpy as np

from foliolens.imaging.kernels import square
from foliolens.imaging.picture import Mask, Pixels
from foliolens.imaging.resizing import resized
from foliolens.material.fragments.clump import Clump, clump_of
from foliolens.material.fragments.seams import Seam, seams_of

BESIDE_SEAM = 11
"""Cells: the width of the band along a seam in which its two sides are compared."""
CRACK_SPAN, CRACK_CONTRAST = 0.33, 0.6
"""Just wide enough for the most deeply cracked of the labelled single pieces."""
_TONE_NOISE = 0.02  # Log brightness by which even a plain surface varies.
_LEAST_COLOUR = 0.01  # Mean redness and yellowness; JPEG leaves a grey photograph less.


class Signs(NamedTuple):
    """What speaks for two pieces. Lengths are in sides of a square as large as the smaller part."""

    contact: float
    """Log length of the seam where surface meets surface."""
    span: float
    """Log length of the seam with its cracks and holes, along which a broken piece still fits together."""
    share: float
    """Log share of the smaller part."""
    thickness: float
    """Log radius of the largest circle in the smaller part. A hinge or a book's edge is thin."""
    hollowness: float
    """Log of the room that the clump's convex hull has beyond those of its parts."""
    notches: float
    edge: float
    """Log change of tone along most of the seam, over that on the surface at large."""
    contrast: float
    """Log difference between the tones of the parts, over their own variation."""
    step: float
    """The same, just beside the seam."""
    is_grey: float
    """Without colour, the same contrast means more."""
    contact_by_contrast: float
    """Their product: contrast decides where the contact is long, and matters little at a single point."""

    @property
    def is_crack(self) -> bool:
        """Two parts of one tone that fit together for a long way are one piece, however deep the notches."""
        return bool(self.span > np.log(CRACK_SPAN) and self.contrast < np.log(CRACK_CONTRAST))


WEIGHTS = Signs(
    contact=-0.69,
    span=-0.89,
    share=1.72,
    thickness=2.7,
    hollowness=1.81,
    notches=2.73,
    edge=1.49,
    contrast=1.69,
    step=0.98,
    is_grey=1.48,
    contact_by_contrast=1.08,
)
"""Log odds for each unit. They and the bias come from `python -m training.seams`."""
BIAS = 2.34
LEAST_ODDS = 0.9
"""Above even, since to break up one piece is worse than to leave two that look alike together."""


def side_of_seam(pixels: Pixels, surface: Mask, silhouette: Mask) -> Mask | None:
    """True on one side of the surest seam between two pieces; None if the surface is one piece.

    The arguments are those of `clump_of`, and the answer has their size.
    """
    clump = clump_of(pixels, surface, silhouette)
    measured = ((signs_of(clump, seam), seam) for seam in seams_of(clump))
    judged = [(BIAS + float(np.dot(WEIGHTS, signs)), seam) for signs, seam in measured if not signs.is_crack]
    odds, seam = max(judged, key=lambda pair: pair[0], default=(0.0, None))
    if seam is None or odds < LEAST_ODDS:
        return None
    return resized(seam.side.astype(np.float32), *surface.shape[::-1]) > 0.5


def signs_of(clump: Clump, seam: Seam) -> Signs:
    """The small terms inside the logarithms are the least values that can be measured."""
    surface, (x, y) = clump.cover > 0.5, seam.path.T
    one, other = surface & seam.side, surface & ~seam.side
    smaller = min(np.count_nonzero(one), np.count_nonzero(other))
    strides = np.linalg.norm(np.diff(seam.path, axis=0, prepend=seam.path[:1]), axis=1) / np.sqrt(smaller)
    radius = cv2.distanceTransform(np.pad(clump.silhouette * seam.side, 1), cv2.DIST_L2, 3).max()
    hulls = _hull_area(one), _hull_area(other)
    along = clump.change[y, x][clump.silhouette[y, x] > 0]
    beside = cv2.polylines(np.zeros_like(clump.silhouette), [seam.path], False, (1,), BESIDE_SEAM) > 0
    contact = np.log(strides @ cv2.erode(clump.cover, square(2))[y, x] + 0.1)
    contrast = np.log(_contrast(clump, one, other) + 0.3)
    return Signs(
        contact=contact,
        span=np.log(strides @ clump.silhouette[y, x] + 0.1),
        share=np.log(smaller / np.count_nonzero(surface)),
        thickness=np.log(radius / np.sqrt(smaller) + 0.02),
        hollowness=np.log(max((_hull_area(surface) - sum(hulls)) / min(hulls) + 0.25, 0.1)),
        notches=seam.notches,
        edge=np.log(
            (np.sort(along)[len(along) // 4] + 0.03) / (np.median(clump.change[surface][::5]) + 0.03)
        ),
        contrast=contrast,
        step=np.log(_contrast(clump, one & beside, other & beside) + 0.3),
        is_grey=float(np.abs(clump.tones[surface][::16, 1:]).mean() < _LEAST_COLOUR),
        contact_by_contrast=contact * contrast,
    )


def _hull_area(part: Mask) -> float:
    edges, _ = cv2.findContours(part.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.contourArea(cv2.convexHull(np.concatenate(edges))) + 1


def _contrast(clump: Clump, one: Mask, other: Mask) -> float:
    if not one.any() or not other.any():
        return 0.0
    (mean, spread), (other_mean, other_spread) = (
        cv2.meanStdDev(clump.tones, mask=part.astype(np.uint8)) for part in (one, other)
    )
    return float(np.linalg.norm((mean - other_mean) / (np.hypot(spread, other_spread) + _TONE_NOISE)))
