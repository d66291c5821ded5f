"""Tells the written sheet from what it lies on.

Parchment, papyrus and paper are all light in the infrared, however dark they are to the eye. What surrounds
them is either a dark background, or a mount such as tissue, which is the lighter of the two to the eye but
the darker in the infrared. No ink behaves like that.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Mask
from foliolens.ink.planes import (
    Plane,
    blurred,
    components,
    depth,
    fitted_shape,
    grown,
    otsu_split,
    resized,
    resized_mask,
    shrunk,
    square,
)
from foliolens.ink.scene import Scene

_PIXELS = 300_000
# Differences of natural logarithms of brightness: 0.7 is a factor of two.
_DARK_GAP = 0.6
_MOUNT_COLOUR_GAP = 0.7
_MOUNT_INFRARED_GAP = 0.2
_BACKING_GAP = 0.12
_LIKE_BACKGROUND = 0.3
_LEAST_FRAGMENT_SHARE = 0.08
# Shares of the frame's shorter side.
_WIDEST_EDGE_STROKE = 0.15
_WIDEST_STROKE = 0.6


@dataclass(frozen=True)
class Sheet:
    surface: Mask
    """Support and the ink on it."""
    like_background: Mask
    """Places on the surface that look like the background in every band: holes, or very black ink."""
    surrounded: bool = False
    """What lies under the sheet can be seen, so its holes can be told by their colour."""


def find_sheet(scene: Scene, backing: bool = True) -> Sheet:
    """Without `backing`, a dark patch on a light ground is ink, and not a fragment on white paper."""
    shape = fitted_shape(scene.shape, _PIXELS)
    pictures = list(scene.parts.values())
    visible, infrared = (np.log(blurred(resized(pictures[end], shape), 1)) for end in (0, -1))
    valid = resized_mask(scene.valid, shape)
    nothing = np.zeros(scene.shape, np.bool_)
    if min(shape) < 16 or not valid.any():
        return Sheet(scene.valid, nothing)
    threshold, gap = otsu_split(infrared[valid])
    dark = valid & (infrared < threshold) & (gap > _DARK_GAP)
    mount = _mount(visible, infrared, valid & ~dark)
    support = valid & ~dark & ~mount
    surround = _surround(dark, mount, support, valid)
    if not surround.any():
        island = _on_light_backing(visible, valid) if backing else None
        return Sheet(
            scene.valid if island is None else scene.valid & resized_mask(island, scene.shape), nothing
        )
    reach = min(shape) * _WIDEST_EDGE_STROKE / 2
    # Writing that runs to the edge is joined to the surround; closing the gaps in the support wins it back.
    surface = ~surround | _closed(grown(shrunk(support, 2), 2), reach)
    rim, background = grown(_rim(valid), 4), dark & ~surface & ~grown(mount, 3)
    # A black background may or may not follow the lighting; a hole is like it either way.
    like = _like_background(visible, infrared, background, rim)
    like &= _like_background(visible, infrared - _lighting(infrared, support), background, rim)
    seen = bool(like.any() or mount.any())
    outside = ~surface | mount | (like & surround)
    surface = ~grown(outside, max(2, min(shape) / 150))
    return Sheet(resized_mask(surface, scene.shape) & scene.valid, resized_mask(like, scene.shape), seen)


def _on_light_backing(visible: Plane, valid: Mask) -> Mask | None:
    """Broad, sharp-edged dark patches with nothing written around them."""
    side = min(visible.shape)
    visible = visible - _lighting(visible, _rim(valid))
    unwritten = np.asarray(cv2.morphologyEx(visible, cv2.MORPH_CLOSE, square(side / 20)), np.float32)
    threshold, gap = otsu_split(unwritten[valid])
    labels, count = components(shrunk(grown(valid & (unwritten < threshold), side / 40), side / 40))
    area = np.bincount(labels.ravel())
    touches = np.bincount(labels[_rim(valid)], minlength=count)
    broad = (area > _LEAST_FRAGMENT_SHARE * visible.size) & (touches < 0.3 * side)
    broad[0] = False
    patches = broad[labels]
    if gap < _BACKING_GAP or not patches.any() or depth(patches).max() ** 2 < area[broad].max() / 10:
        return None
    inside, outside = shrunk(patches, 3), valid & ~grown(patches, 3)
    inner, outer = inside & ~shrunk(inside, 2), outside & grown(patches, 5)
    if not inner.any() or not outer.any():
        return None
    sharp = np.median(unwritten[outer]) - np.median(unwritten[inner]) > 0.6 * gap
    return shrunk(inside, 2) if sharp and np.mean((unwritten - visible)[outside] > 0.35) < 0.01 else None


def _rim(valid: Mask) -> Mask:
    """The outermost measured pixels."""
    rim = np.zeros_like(valid)
    rows, columns = (
        np.flatnonzero(valid.mean(axis=axis) > 0.5 * valid.mean(axis=axis).max()) for axis in (1, 0)
    )
    rim[rows[[0, -1]]] = rim[:, columns[[0, -1]]] = True
    return rim & valid


def _mount(visible: Plane, infrared: Plane, light: Mask) -> Mask:
    nothing = np.zeros_like(light)
    # Tissue is a web of fibres and gaps, so it is judged on its mean.
    sigma = max(1.5, min(light.shape) / 200)
    visible, infrared = blurred(visible, sigma), blurred(infrared, sigma)
    if light.sum() < 100:
        return nothing
    lightest = light & (infrared >= np.percentile(infrared[light], 60))
    colour = infrared - visible
    # A hinge of several layers of tissue may be as light as the support; the support is the browner.
    own = lightest & (colour >= np.median(colour[lightest]))
    own_colour, own_visible = np.median(colour[own]), np.median(visible[own])
    mount = (colour < own_colour - _MOUNT_COLOUR_GAP) & (visible > own_visible + 0.2)
    # A glint on the ink has the same colour, but is small.
    labels, _ = components(mount)
    mount &= (np.bincount(labels.ravel()) > (8 * sigma) ** 2)[labels]
    support = light & (colour > own_colour - _MOUNT_COLOUR_GAP / 2)
    # Compared across their common edge, where the lighting is the same.
    mount_side = mount & light & grown(support, 6 * sigma)
    support_side = support & grown(mount, 6 * sigma)
    if not mount_side.any() or not support_side.any():
        return nothing
    darker = np.median(infrared[support_side]) - np.percentile(infrared[mount_side], 35)
    return np.asarray(mount) if darker > _MOUNT_INFRARED_GAP else nothing


def _surround(dark: Mask, mount: Mask, support: Mask, valid: Mask) -> Mask:
    """Dark parts that hold a mount, hem in the frame, or have support on one side only, as no stroke has."""
    labels, count = components(dark | mount)
    rim = grown(_rim(valid), 1) & valid
    spanned = _closed(support, min(dark.shape) * _WIDEST_STROKE / 2)

    def tally(where: Mask) -> NDArray[np.intp]:
        return np.bincount(labels[where], minlength=count)

    area, on_rim = tally(labels > 0), tally(rim)
    outer = (tally(mount) > 0.05 * area) | (on_rim > 0.6 * rim.sum()) | (tally(~spanned) > 0.5 * area)
    outer &= on_rim > 0
    outer[0] = False
    return np.asarray(outer[labels] | mount)


def _closed(mask: Mask, reach: float) -> Mask:
    """Fills gaps that have the mask on both sides; the frame's edge does not count as a side."""
    pad = int(reach) + 1
    padded = np.asarray(cv2.copyMakeBorder(mask.view(np.uint8), pad, pad, pad, pad, cv2.BORDER_REPLICATE))
    return np.ascontiguousarray(shrunk(grown(padded.view(np.bool_), reach), reach)[pad:-pad, pad:-pad])


def _lighting(brightness: Plane, support: Mask) -> Plane:
    """The tilted plane that best fits the support."""
    rows, columns = (axis[::7] for axis in np.nonzero(support))
    terms = np.stack([rows, columns, np.ones(len(rows))], axis=1)
    down, across, _ = np.linalg.lstsq(terms, brightness[rows, columns])[0]
    ramps = down * np.arange(len(support)), across * np.arange(support.shape[1])
    return np.asarray(np.add.outer(*ramps, dtype=np.float32))


def _like_background(visible: Plane, infrared: Plane, background: Mask, rim: Mask) -> Mask:
    # Ink along the edge is dark too, but only the background reaches the frame.
    labels, _ = components(shrunk(background, 2))
    background = (labels > 0) & np.isin(labels, labels[rim])
    if background.mean() < 0.03:
        return np.zeros_like(background)
    # The darker part of it: the rest may be the shadowed rim of a mount.
    darker = background & (infrared <= np.percentile(infrared[background], 35))
    like = np.abs(infrared - np.median(infrared[darker])) < _LIKE_BACKGROUND
    return np.asarray(like & (np.abs(visible - np.median(visible[darker])) < 2 * _LIKE_BACKGROUND))
