"""A TIFF page's samples as grey or RGB, with any alpha (TIFF 6.0, sections 3-7, 16, 18 and 23)."""

from typing import Any

import numpy as np
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from foliolens.imaging.picture import Samples
from foliolens.imaging.pillow import samples_of
from foliolens.imaging.profiles import cmyk_to_rgb

_LAB = (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB)
_CHANNELS = {
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.CIELAB: 3,
    PHOTOMETRIC.ICCLAB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}


def is_readable(page: Any) -> bool:
    """By `read_samples`. tifffile converts YCbCr only inside JPEG, and cannot decode old-style JPEG."""
    if page.photometric == PHOTOMETRIC.YCBCR:
        return bool(page.compression == COMPRESSION.JPEG)
    return page.photometric in _CHANNELS and page.compression != COMPRESSION.OJPEG


def read_samples(page: Any) -> Samples:
    """(rows, columns) or (rows, columns, channels) of a `tifffile.TiffPage`, at its own depth."""
    samples: Samples = page.asarray(maxworkers=1, squeeze=False)
    planes, _, rows, columns, interleaved = samples.shape
    samples = np.moveaxis(samples[:, 0], 0, 2).reshape(rows, columns, planes * interleaved)
    channels = _CHANNELS[page.photometric]
    if page.photometric in _LAB and samples.shape[2] - len(page.extrasamples) == 1:
        channels = 1  # Lightness alone.
    elif page.photometric == PHOTOMETRIC.MINISBLACK and samples.shape[2] == 3 and not page.extrasamples:
        channels = 3  # Colour that its writer did not declare.
    colours = _as_light(page, samples[..., :channels])
    # Other extra samples, such as a saved selection or an infrared channel, are no part of the picture.
    for channel, kind in zip(range(channels, samples.shape[2]), page.extrasamples, strict=False):
        if kind != EXTRASAMPLE.UNSPECIFIED:
            return _with_alpha(colours, samples[..., channel : channel + 1], kind == EXTRASAMPLE.ASSOCALPHA)
    return colours[..., 0] if colours.shape[2] == 1 else colours


def _as_light(page: Any, samples: Samples) -> Samples:
    if page.photometric == PHOTOMETRIC.PALETTE:
        palette = page.colormap >> 8 if page.colormap.max() > 255 else page.colormap
        return np.take(palette.T.astype(np.uint8), samples[..., 0], axis=0)
    bits = np.max(page.bitspersample)
    if bits < 8:
        samples = samples.view(np.uint8) * np.uint8(255 // (2**bits - 1))
    if page.photometric in _LAB and samples.shape[2] == 3:
        return _from_lab(samples, is_signed=page.photometric == PHOTOMETRIC.CIELAB)
    if page.photometric not in (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.SEPARATED):
        return samples
    if page.photometric == PHOTOMETRIC.SEPARATED and bits in (8, 16):
        rgb = cmyk_to_rgb(samples, page.iccprofile or b"")
        if rgb is not None:
            return rgb
    white = (
        np.nanmax(samples)
        if samples.dtype.kind == "f"
        else min(2 ** max(int(bits), 8) - 1, np.iinfo(samples.dtype).max)
    )
    light: Samples = np.subtract(white, samples, out=samples)
    if page.photometric == PHOTOMETRIC.SEPARATED:
        light = (light[..., :3] * (light[..., 3:] / np.float32(white))).astype(samples.dtype)
    return light


def _from_lab(samples: Samples, is_signed: bool) -> Samples:
    lab = (samples >> 8 * (samples.itemsize - 1)).astype(np.uint8)
    if not is_signed:
        lab[..., 1:] ^= 0x80
    return samples_of(Image.frombytes("LAB", lab.shape[1::-1], lab.tobytes()))


def _with_alpha(colours: Samples, alpha: Samples, is_premultiplied: bool) -> Samples:
    opacity = alpha / np.float32(alpha.max() or 1)
    white = np.iinfo(colours.dtype).max if colours.dtype.kind in "iu" else None
    if is_premultiplied:
        colours = np.minimum(colours / np.where(opacity > 0, opacity, 1), white or np.inf).astype(
            colours.dtype
        )
    return np.concatenate([colours, (opacity * (white or 1)).astype(colours.dtype)], axis=2)
