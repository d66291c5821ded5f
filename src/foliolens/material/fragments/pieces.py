"""From a mask of surface to separate fragments, without furniture and crumbs."""

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.kernels import square
from foliolens.imaging.picture import Mask, Pixels
from foliolens.material.fragments.fragment import Fragment, outer_edges
from foliolens.material.fragments.objects import MAX_FURNITURE_SHARE, MIN_SHARE_OF_FRAME
from foliolens.material.fragments.survey import Survey

CRUMB_REACH = 15
"""In pixels of the overview: how near a large piece its crumbs lie."""
CRUMB_SHARE = 0.08
"""Of the piece beside it."""
MIN_SHARE_OF_LARGEST = 0.01
MAX_FURNITURE_AROUND = 0.25
"""Share of a piece's rim; more makes it a patch on a chart or the blank part of a label."""
SURE_PIECE = 0.7
"""The typical answer over a piece."""
TOUCHING_FURNITURE = 0.03
SURE_BESIDE_FURNITURE = 0.9
"""What touches a ruler is more often its other end than a piece."""
EVEN_SHARE = 0.97
CLOSE_UP_SHARE = 0.7
"""Of each side of the frame. A surface that reaches them all so far is one, whatever gaps cross it."""


def separate_pieces(surface: Mask, survey: Survey) -> list[Fragment]:
    """Largest first. Where no piece is sure, the likeliest; where nothing stands out, the whole frame."""
    solid = surface.astype(np.uint8)
    sides = solid[0], solid[-1], solid[:, 0], solid[:, -1]
    if min(side.mean() for side in sides) > CLOSE_UP_SHARE and solid.mean() > CLOSE_UP_SHARE:
        return [Fragment(survey.page, solid * np.uint8(255))]
    crumb_limit = np.zeros(solid.shape, np.float32)
    pieces: list[Fragment] = []
    doubted: list[tuple[float, Fragment]] = []
    least = MIN_SHARE_OF_FRAME * solid.size
    for contour in outer_edges(surface):
        area = cv2.contourArea(contour)
        if area < least:
            break
        box = Box(*cv2.boundingRect(contour))
        window = box.widened(CRUMB_REACH).clipped(*solid.shape[::-1])
        filled = np.zeros((window.h, window.w), np.uint8)
        cv2.drawContours(filled, [contour], 0, (255,), cv2.FILLED, offset=(-window.x, -window.y))
        own = (filled > 0) & surface[window.slices]
        is_crumb = area < crumb_limit[window.slices][own].max()
        tight = Box(box.x - window.x, box.y - window.y, box.w, box.h).slices
        piece = Fragment(_on_page(box, survey), own[tight] * np.uint8(255))
        if is_crumb or piece.box.area == 0:
            continue
        if _is_furniture(filled, own, window, survey) or _is_even(survey.pixels[window.slices], own):
            doubted.append((float(survey.surface[window.slices][own].mean()), piece))
            continue
        limits = crumb_limit[window.slices]
        np.maximum(
            limits, CRUMB_SHARE * area * (cv2.dilate(filled, square(2 * CRUMB_REACH + 1)) > 0), out=limits
        )
        least = max(least, MIN_SHARE_OF_LARGEST * area)
        pieces.append(piece)
    if not pieces and doubted:
        return [max(doubted, key=lambda candidate: candidate[0])[1]]
    return sorted(pieces, key=lambda piece: -piece.area) or [Fragment.filling(survey.page)]


def _is_furniture(filled: Pixels, own: Mask, window: Box, survey: Survey) -> bool:
    rim = cv2.dilate(filled, square(CRUMB_REACH)) > filled
    furnished = float(survey.furniture[window.slices][rim].mean()) if rim.any() else 0.0
    needed = SURE_BESIDE_FURNITURE if furnished > TOUCHING_FURNITURE else SURE_PIECE
    is_small = np.count_nonzero(own) < MAX_FURNITURE_SHARE * survey.surface.size
    is_doubtful = np.median(survey.surface[window.slices][own]) < needed
    return bool(is_small and (furnished > MAX_FURNITURE_AROUND or is_doubtful))


def _is_even(pixels: Pixels, own: Mask) -> bool:
    """No support has a single tone, but the corners that an editor fills in have."""
    counts = np.bincount(pixels[..., 1][own])
    return bool(counts.max() > EVEN_SHARE * counts.sum())


def _on_page(box: Box, survey: Survey) -> Box:
    page, (rows, columns) = survey.page, survey.surface.shape
    x, y = page.w / columns, page.h / rows
    return Box.from_edges(
        page.x + box.x * x, page.y + box.y * y, page.x + box.right * x, page.y + box.bottom * y
    )
