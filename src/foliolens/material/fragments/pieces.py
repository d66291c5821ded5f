"""From a mask of surface to separate fragments, without furniture and crumbs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.kernels import square
from foliolens.imaging.picture import Mask, Pixels
from foliolens.material.fragments.fragment import Fragment, Plate, filled_in, outer_edges
from foliolens.material.fragments.objects import MAX_FURNITURE_SHARE, MIN_SHARE_OF_FRAME
from foliolens.material.fragments.parting import side_of_seam
from foliolens.material.fragments.survey import Survey, is_grey

DUST_SHARE = 0.0001
"""Of the frame: 7 by 7 pixels of the overview. Anything smaller is not seen, and so not counted."""
RIM = 15
"""In pixels of the overview: the surroundings of a piece, in which its crumbs lie."""
CRUMB_SHARE = 0.08
"""Of the piece beside it."""
SPECK_SHARE = 0.01
"""Of the largest piece."""
LEAST_BREADTH, COUNTED_BREADTH = 7, 4
"""In pixels of the overview: of a crumb or speck that is a fragment, and of one that is counted."""
CLEARANCE = 8
"""In pixels of the overview. What lies nearer to the frame is mostly part of a binding or a cradle."""
SURE_SPECK = 0.9
"""The typical answer over a crumb or speck that is a piece in its own right."""
MAX_FURNITURE_AROUND = 0.25
"""Share of a piece's rim; more makes it a patch on a chart or the blank part of a label."""
SURE_PIECE = 0.7
"""The typical answer over a piece."""
TOUCHING_FURNITURE = 0.03
SURE_BESIDE_FURNITURE = 0.9
"""What touches a ruler is more often its other end than a piece."""
EVEN_SHARE = 0.97
PAGE_SHARE = 0.6
"""Of the frame."""
CLEAN_CUT = 0.985
"""Of its rectangle. A surface that fills more has an edge, though it lie white on white."""
PAPER_PERCENTILE = 90
SAME_PAPER = 6
"""Grey levels."""
CLOSE_UP_SHARE = 0.7
"""Of each side of the frame. A surface that reaches them all so far is one, whatever gaps cross it."""


@dataclass(frozen=True, eq=False)
class Body:
    """A stretch of surface that may be a piece."""

    window: Box
    """Its box and its rim, in the overview. The masks span it."""
    surface: Mask
    silhouette: Pixels

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.silhouette))

    def fragment(self, survey: Survey) -> Fragment:
        tight = Box(*cv2.boundingRect(self.silhouette))
        box = Box(self.window.x + tight.x, self.window.y + tight.y, tight.w, tight.h)
        return Fragment(survey.on_page(box), self.surface[tight.slices] * np.uint8(255))


def separate_pieces(surface: Mask, survey: Survey) -> Plate:
    """Where no piece is sure, the likeliest is one; where nothing stands out, the whole frame."""
    if _is_all_page(surface, survey.pixels):
        return Plate([Fragment.filling(survey.page)])
    sides = surface[0], surface[-1], surface[:, 0], surface[:, -1]
    if min(side.mean() for side in sides) > CLOSE_UP_SHARE and surface.mean() > CLOSE_UP_SHARE:
        return Plate([Fragment(survey.page, surface * np.uint8(255))])
    crumb_limit, speck_limit = np.zeros(surface.shape, np.float32), 0.0
    pieces, left_out = list[Fragment](), [box for box in survey.doubted if _lies_apart(box, surface, survey)]
    doubted: list[tuple[float, Fragment]] = []
    bodies = bodies_in(surface, Box(0, 0, *surface.shape[::-1]), survey.pixels)
    for body in sorted(bodies, key=lambda body: -body.area):
        window, piece = body.window.slices, body.fragment(survey)
        if piece.box.area == 0:
            continue
        chance = float(np.median(survey.surface[window][body.surface]))
        is_tiny = body.area < MIN_SHARE_OF_FRAME * surface.size
        is_minor = is_tiny or body.area < max(speck_limit, crumb_limit[window][body.surface].max())
        if _is_furniture(body, chance, survey) or _is_even(survey.pixels[window], body.surface):
            if not is_tiny:
                doubted.append((chance, piece))
        elif not is_minor or (not is_tiny and chance > SURE_SPECK and _stands_alone(body, LEAST_BREADTH)):
            pieces.append(piece)
            near = cv2.dilate(body.silhouette, square(2 * RIM + 1)) > 0
            np.maximum(crumb_limit[window], CRUMB_SHARE * body.area * near, out=crumb_limit[window])
            speck_limit = max(speck_limit, SPECK_SHARE * body.area)
        elif _stands_alone(body, COUNTED_BREADTH) or (chance > SURE_SPECK and _is_broad(body, RIM)):
            left_out.append(piece.box)
    if not pieces:
        return Plate(
            [max(doubted, key=lambda pair: pair[0])[1] if doubted else Fragment.filling(survey.page)]
        )
    return Plate(sorted(pieces, key=lambda piece: -piece.area), tuple(left_out))


def bodies_in(surface: Mask, frame: Box, overview: Pixels) -> Iterator[Body]:
    """The separate stretches of a mask that spans `frame` of the overview, parted wherever pieces touch."""
    for contour in outer_edges(surface):
        share = cv2.contourArea(contour) / (overview.shape[0] * overview.shape[1])
        if share < DUST_SHARE:
            return
        box = Box(*cv2.boundingRect(contour)).widened(RIM).clipped(frame.w, frame.h)
        filled = filled_in(contour, box)
        own, window = surface[box.slices] & (filled > 0), Box(frame.x + box.x, frame.y + box.y, box.w, box.h)
        side = side_of_seam(overview[window.slices], own, filled > 0) if share > MIN_SHARE_OF_FRAME else None
        if side is None or not (own & side).any() or not (own & ~side).any():
            yield Body(window, own, filled)
        else:
            yield from bodies_in(own & side, window, overview)
            yield from bodies_in(own & ~side, window, overview)


def _is_all_page(surface: Mask, pixels: Pixels) -> bool:
    """Whether a grey scan is paper out to its frame. Its margins then look like ground, but no edge shows."""
    if surface.mean() < PAGE_SHARE or not is_grey(pixels):
        return False
    grey = pixels[..., 1]
    paper = np.percentile(grey[::4, ::4][surface[::4, ::4]], PAPER_PERCENTILE)
    sides = grey[:CLEARANCE], grey[-CLEARANCE:], grey[:, :CLEARANCE], grey[:, -CLEARANCE:]
    if any(abs(np.percentile(side, PAPER_PERCENTILE) - paper) > SAME_PAPER for side in sides):
        return False
    rectangle = cv2.minAreaRect(np.concatenate(outer_edges(surface)))[1]
    return bool(np.count_nonzero(surface) < CLEAN_CUT * np.prod(rectangle))


def _stands_alone(body: Body, breadth: int) -> bool:
    """Whether it is so broad, and clear of the frame."""
    x, y, w, h = cv2.boundingRect(body.silhouette)
    return min(x, y, body.window.w - x - w, body.window.h - y - h) >= CLEARANCE and _is_broad(body, breadth)


def _lies_apart(box: Box, surface: Mask, survey: Survey) -> bool:
    """Whether a box on the page is clear of the frame and of all surface, as no edge of a binding is."""
    rows, columns = surface.shape
    around = box.scaled(columns / survey.page.w, rows / survey.page.h).widened(CLEARANCE)
    return around.clipped(columns, rows) == around and not surface[around.slices].any()


def _is_broad(body: Body, breadth: int) -> bool:
    return bool(cv2.erode(np.pad(body.silhouette, 1), square(breadth)).any())


def _is_furniture(body: Body, chance: float, survey: Survey) -> bool:
    rim = cv2.dilate(body.silhouette, square(RIM)) > body.silhouette
    furnished = float(survey.furniture[body.window.slices][rim].mean()) if rim.any() else 0.0
    needed = SURE_BESIDE_FURNITURE if furnished > TOUCHING_FURNITURE else SURE_PIECE
    is_small = np.count_nonzero(body.surface) < MAX_FURNITURE_SHARE * survey.surface.size
    return bool(is_small and (furnished > MAX_FURNITURE_AROUND or chance < needed))


def _is_even(pixels: Pixels, own: Mask) -> bool:
    """No support has a single tone, but the corners that an editor fills in have."""
    counts = np.bincount(pixels[..., 1][own][::3])
    return bool(counts.max() > EVEN_SHARE * counts.sum())
