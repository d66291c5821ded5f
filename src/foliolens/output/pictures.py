"""Pixels as image files."""

from io import BytesIO

import numpy as np
from PIL import Image

from foliolens.imaging.picture import Pixels

_JPEG_QUALITY = 85


def encoded(pixels: Pixels, kind: str) -> bytes:
    """The file of these pixels. `kind` is `PNG` or `JPEG`; it has one channel where the three are equal."""
    if pixels.ndim == 3 and all(np.array_equal(pixels[..., 0], pixels[..., channel]) for channel in (1, 2)):
        pixels = pixels[..., 0]
    file = BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=_JPEG_QUALITY, compress_level=2)
    return file.getvalue()
