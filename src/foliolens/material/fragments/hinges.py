"""Takes the tissue hinges off a surface: straight, thin strips through which the ground shows."""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.kernels import square
from foliolens.imaging.picture import Mask, Pixels
from foliolens.material.fragments.fragment import filled_in

BROADEST = 41
"""Pixels of the overview."""
LEAST_AREA = 150
"""Pixels."""
LEAST_FILL = 0.6
"""Of a hinge's rectangle."""
MOST_OPACITY = 0.6
"""A lighter strip is paper or parchment."""
MOST_TINT = 0.45
"""Of the piece's. Both are distances from the colours that white tissue can give over this ground."""
LEAST_PIECE_TINT = 8
"""Grey levels. Without colour, a hinge cannot be told from a dim strip of the piece."""
_WHITE = 235.0


def without_hinges(surface: Mask, pixels: Pixels, ground: Mask) -> Mask:
    """`pixels` is the RGB overview, and both masks have its size. Hinges show only on a darker ground."""
    solid = cv2.morphologyEx(surface.astype(np.uint8), cv2.MORPH_CLOSE, square(5))
    body = cv2.morphologyEx(solid, cv2.MORPH_OPEN, square(BROADEST))
    edges, _ = cv2.findContours(solid - body, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    strips = [edge for edge in edges if _is_strip(edge)]
    if not strips or not body.any():
        return surface
    under, piece = (np.array(cv2.mean(pixels, where)[:3]) for where in (ground.astype(np.uint8), body))
    piece_tint = _as_veil(piece, under)[1]
    if piece_tint <= LEAST_PIECE_TINT or under[1] >= piece[1]:
        return surface
    kept = surface.copy()
    for edge in strips:
        box = Box(*cv2.boundingRect(edge))
        strip = filled_in(edge, box) > 0
        opacity, tint = _as_veil(np.median(pixels[box.slices][strip], axis=0), under)
        is_attached = body[box.widened(1).clipped(*body.shape[::-1]).slices].any()
        if is_attached and 0 < opacity < MOST_OPACITY and tint < MOST_TINT * piece_tint:
            kept[box.slices] &= ~strip
    return kept


def _is_strip(edge: cv2.typing.MatLike) -> bool:
    return cv2.contourArea(edge) > max(LEAST_AREA, LEAST_FILL * float(np.prod(cv2.minAreaRect(edge)[1])))


def _as_veil(colour: NDArray[np.float64], under: NDArray[np.float64]) -> tuple[float, float]:
    """The opacity of the white veil over `under` that is nearest to a colour, and by how much it misses."""
    to_white = _WHITE - under
    opacity = float((colour - under) @ to_white / (to_white @ to_white + 1))
    return opacity, float(np.linalg.norm(colour - under - opacity * to_white))
