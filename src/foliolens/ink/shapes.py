"""Tells writing from holes, stains, specks and shadows, by shape."""

import cv2
import numpy as np

from foliolens.imaging.picture import Mask
from foliolens.ink.channels import Floats
from foliolens.ink.planes import Labels, Plane, components, depth, grown, square
from foliolens.ink.sheet import Sheet

# Elongation is area over squared width: 0.8 for a disc, and for a stroke its length in widths.
_STROKE_ELONGATION = 2.0
_LETTER_ELONGATION = 5.0
_WORD_ELONGATION = 25
_PASSAGE_ELONGATION = 60
_LEAST_PIXELS = 12
_CLOSE_UP_SHARE = 0.1
_SHADOW_OPACITY = 0.58
_BLOT_OPACITY = 0.5
_BLOT_WIDTH_PIXELS = 8


def is_written(labels: Labels, chosen: Mask, words: float = 1) -> bool:
    """Whether the chosen marks are mostly as long as letters, which blotches and specks are not."""
    area, widest = _sizes(labels, len(chosen))
    long = chosen & (area > _LETTER_ELONGATION * widest**2)
    enough = (area[long] / widest[long] ** 2).sum() > words * _WORD_ELONGATION
    return bool(enough and area[long].sum() > 0.55 * area[chosen].sum())


def is_stroked(ink: Mask) -> bool:
    """Whether marks are mostly strokes, as opposed to spots."""
    area, widest = _sizes(*components(ink))
    return bool(area[1:][(area > 1.25 * _STROKE_ELONGATION * widest**2)[1:]].sum() > 0.5 * area[1:].sum())


def keep_writing(ink: Mask, sheet: Sheet, thickness: Plane, infrared: Plane, trusted: bool) -> Mask:
    """`thickness` and `infrared` are opacities. In a `trusted` place, marked by a user, a blot is ink."""
    ink = ink & ~_holes(ink, sheet)
    labels, count = components(ink)
    if count == 1:
        return ink
    area, widest = _sizes(labels, count)
    elongation = area / widest**2
    # Under a microscope the frame cuts a stroke short.
    frame = np.ones_like(ink)
    frame[2:-2, 2:-2] = False
    framed = np.isin(np.arange(count), labels[frame])
    close_up = framed & (area > _CLOSE_UP_SHARE * ink.size)
    stroke = (elongation > _STROKE_ELONGATION) | close_up
    outline = ink & (grown(~ink, 1) | frame)

    def mean(plane: Plane | Mask, where: Mask = ink) -> Floats:
        own = labels[where]
        return np.bincount(own, plane[where], count) / np.maximum(np.bincount(own, minlength=count), 1)

    # A shadow or a curled rim is narrow or pale, and has the sheet's edge along half its outline.
    on_edge = mean(grown(~sheet.surface, 2) | frame, outline) * ~close_up
    rim = on_edge > np.where((widest > _BLOT_WIDTH_PIXELS) & (mean(thickness) > _SHADOW_OPACITY), 0.6, 0.3)
    rise = np.asarray(cv2.morphologyEx(thickness, cv2.MORPH_GRADIENT, square(5))) / 4
    slope = mean(rise, outline & ~frame)
    # A stain is pale, and fades out over much of its own width.
    soft = mean(thickness, outline & ~frame) > slope * np.maximum(0.25 * widest, 9)
    stain = soft & (widest > 16) & (mean(thickness) < _BLOT_OPACITY)
    keep = (area >= _LEAST_PIXELS) & ~rim & ~stain
    keep[0] = False
    if trusted:
        return np.asarray(keep[labels])
    # A mark that stays dark in the infrared may be a hole, unless holes are known to look otherwise.
    lasting = mean(infrared) > 0.6 * mean(thickness)
    blot = (mean(thickness) > _BLOT_OPACITY) & (widest >= _BLOT_WIDTH_PIXELS) & (~lasting | sheet.surrounded)
    blot &= area < _CLOSE_UP_SHARE * ink.size
    for kind in (lasting, ~lasting):
        # Dots and short strokes are writing only in the company of longer ones of their kind and width.
        sure = keep & kind & (stroke | blot)
        if kind is lasting and not sheet.surrounded and not (sure & close_up).any():
            # A few oval holes pass for short strokes.
            sure &= elongation[sure].max(initial=0) > 3.5 or elongation[sure].sum() > _WORD_ELONGATION / 2
        typical = np.average(widest[sure], weights=elongation[sure]) if sure.any() else 0
        alike = keep & kind & (sure | (widest < 2 * typical))
        keep &= ~kind | (alike & (area[sure].sum() > 0.15 * area[alike].sum()))
    # A few faint scratches or cracks are not a text.
    few = area[keep].sum() < 0.01 * sheet.surface.sum() and elongation[keep & stroke].sum() < _WORD_ELONGATION
    blotted = (keep & blot & ~lasting).any() or area[keep & blot].sum() > 0.005 * sheet.surface.sum()
    if few and not blotted and not (keep & stroke & (mean(thickness) > 0.6)).any():
        return np.zeros_like(ink)
    return np.asarray(keep[labels])


def _holes(ink: Mask, sheet: Sheet) -> Mask:
    """Where the background shows through, with its blurred rim; unless that is a passage of black ink."""
    through = ink & sheet.like_background
    if not through.any():
        return through
    labels, count = components(ink)
    area, widest = _sizes(labels, count)
    elongation = area / widest**2
    alike = np.bincount(labels[through], minlength=count) > 0.1 * area
    if (
        through.sum() > 0.1 * ink.sum()
        and elongation[alike & (elongation > _STROKE_ELONGATION)].sum() > _PASSAGE_ELONGATION
    ):
        return np.asarray((alike & (elongation <= _STROKE_ELONGATION))[labels])
    compact = (np.bincount(labels[through], minlength=count) > 0) & (elongation <= _STROKE_ELONGATION)
    return np.asarray(grown(through, 5) | compact[labels])


def _sizes(labels: Labels, count: int) -> tuple[Floats, Floats]:
    """Each mark's area and greatest width."""
    ink = labels > 0
    widest = np.ones(count, np.float32)
    np.maximum.at(widest, labels[ink], 2 * depth(ink)[ink])
    return np.bincount(labels[ink], minlength=count).astype(float), widest
