"""A fragment seen whole, with its surroundings. Texture cannot tell limestone from skin, but this can."""

import math

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Picture, Raster
from foliolens.imaging.resizing import resized
from foliolens.material.fragments import Fragment
from foliolens.material.fragments.survey import OVERVIEW_SIDE
from foliolens.material.surface import Floats

VIEW = 224
"""Side in pixels of what the network sees."""
MARGIN = 0.1
"""Around the fragment, as a share of its longer side."""
_NEUTRAL = 170  # The grey level to which the surface's own colour is brought.
_DARKEST = 30  # Grey levels. A darker channel is amplified no further.


def overview_of(picture: Picture) -> Raster:
    """In colour, from the decode in which the fragments were found."""
    return picture.colour(min(OVERVIEW_SIDE / math.sqrt(picture.width * picture.height), 1.0))


def appearance_of(overview: Raster, fragment: Fragment, network: Network) -> Floats:
    """(features,): what the network makes of `view_of`."""
    return network(view_of(overview, fragment)[None])[0].ravel()


def view_of(overview: Raster, fragment: Fragment) -> Floats:
    """(4, VIEW, VIEW): RGB levels of 0 to 255, and 1 on the surface.

    The surface is made neutral, so that neither the camera's white balance nor a browned sheet counts.
    """
    rows, columns = overview.pixels.shape[:2]
    box = fragment.box.widened(MARGIN * max(fragment.box.w, fragment.box.h))
    box = box.intersection(overview.to_page(Box(0, 0, columns, rows)))
    seen = overview.pixels[overview.from_page(box).widened(1).clipped(columns, rows).slices]
    view = resized(seen, VIEW, VIEW)
    surface = fragment.mask(box, view.shape)
    some, own = view[::4, ::4], surface[::4, ::4]
    colour = np.median(some[own] if own.any() else some.reshape(-1, 3), axis=0)
    gains = (_NEUTRAL / np.maximum(colour, _DARKEST)).astype(np.float32)
    return np.array([*np.minimum(view * gains, 255).transpose(2, 0, 1), surface], np.float32)
