"""A fragment seen whole, with its surroundings. Texture cannot tell limestone from skin, but this can."""

import math

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Picture, Pixels, Raster
from foliolens.imaging.resizing import resized
from foliolens.material.fragments import Fragment
from foliolens.material.fragments.survey import OVERVIEW_SIDE
from foliolens.material.surface import Floats

VIEW = 224
"""Side in pixels of what the network sees."""
MARGINS = (0.05, 1.0)
"""Of the two views, as shares of the fragment's longer side: the object, and where it lies."""
_NEUTRAL = 170  # The grey level to which the surface's own colour is brought.
_DARKEST = 30  # Grey levels. A darker channel is amplified no further.


def overview_of(picture: Picture) -> Raster:
    """In colour, from the decode in which the fragments were found."""
    return picture.colour(min(OVERVIEW_SIDE / math.sqrt(picture.width * picture.height), 1.0))


def appearance_of(overview: Raster, fragment: Fragment, network: Network) -> Floats:
    """The network's features, averaged over the views.

    The surface is made neutral first, so that neither the camera's white balance nor a browned sheet counts.
    """
    rows, columns = overview.pixels.shape[:2]
    margins = (share * max(fragment.box.w, fragment.box.h) for share in MARGINS)
    page = overview.to_page(Box(0, 0, columns, rows))
    boxes = dict.fromkeys(fragment.box.widened(margin).intersection(page) for margin in margins)
    views = [_view(overview, box) for box in boxes]
    own = views[0][::4, ::4]
    surface = fragment.mask(next(iter(boxes)), own.shape)
    colour = np.median(own[surface] if surface.any() else own.reshape(-1, 3), axis=0)
    gains = (_NEUTRAL / np.maximum(colour, _DARKEST)).astype(np.float32)
    batches = (np.minimum(view * gains, 255).transpose(2, 0, 1)[None] for view in views)
    return np.asarray(np.mean([network(np.ascontiguousarray(batch))[0][0] for batch in batches], axis=0))


def _view(overview: Raster, box: Box) -> Pixels:
    rows, columns = overview.pixels.shape[:2]
    return resized(
        overview.pixels[overview.from_page(box).widened(1).clipped(columns, rows).slices], VIEW, VIEW
    )
