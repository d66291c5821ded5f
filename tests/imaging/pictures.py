"""Small pictures, and files made of them."""

import io

import numpy as np
import tifffile
from PIL import Image

ROWS, COLUMNS = np.mgrid[:96, :128]
GREY = (30 + ROWS + COLUMNS // 2 + 60 * ((ROWS < 32) & (COLUMNS < 48))).astype(np.uint8)
RGB = np.dstack([GREY, GREY[::-1], GREY[:, ::-1]])


def printed(height=400, width=320):
    """Lines of dark marks on grainy paper."""
    rng = np.random.default_rng(0)
    marks = rng.random((height // 2, width // 2)).repeat(2, axis=0).repeat(2, axis=1) < 0.4
    marks &= (np.arange(height) % 16 >= 4)[:, None]
    return (np.where(marks, 40, 220) + rng.integers(-8, 9, marks.shape)).astype(np.uint8)


def saved(pixels, kind, mode=None, **options):
    image, file = Image.fromarray(pixels), io.BytesIO()
    (image.convert(mode) if mode else image).save(file, kind, **options)
    return file.getvalue()


def tiff(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def error_of(pixels, expected):
    assert pixels.shape == expected.shape
    return np.abs(pixels.astype(int) - expected).mean()
