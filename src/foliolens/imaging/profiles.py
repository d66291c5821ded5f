"""Brings colours from a file's ICC profile into sRGB, which the models learnt on and screens assume."""

from functools import lru_cache
from typing import Any

import cv2
import imagecodecs
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.depth import survey_of, to_8_bit

_SPACES = {b"GRAY": "gray", b"RGB ": "rgb", b"CMYK": "cmyk"}
_SPACE_FIELD = slice(16, 20)  # ICC.1, section 7.2.6.
# As Photoshop converts by default: relative colorimetric, with black point compensation.
_INTENT, _BLACK_POINT_FLAG = 1, 0x2000
_EXACT_FLAG = 0x0100  # Little CMS otherwise interpolates, which is coarse in the shadows of a linear picture.
_SAME_WITHIN_LEVELS = 2  # Of 255. The many files that call themselves sRGB differ by rounding.
_TWELVE_BITS = 1 << 12


def to_srgb(samples: NDArray[Any], profile: bytes) -> NDArray[np.uint8]:
    """As `to_8_bit`, with the colours that an ICC profile gives them. An empty or broken one means sRGB."""
    if not _changes_colours(profile):
        return to_8_bit(samples)
    is_opaque = samples.shape[2:] in ((), (3,))
    # 8 bits would lose the shadows of a linear picture, but 12-bit data must get its levels first.
    if samples.dtype == np.uint16 and is_opaque and survey_of(samples).max() >= _TWELVE_BITS:
        return to_8_bit(_converted(samples, profile))
    return _converted(to_8_bit(samples), profile)


def cmyk_to_rgb(inks: NDArray[Any], profile: bytes) -> NDArray[Any] | None:
    """(rows, columns, CMYK) of 8 or 16 bits, 0 for no ink, to sRGB; None without a usable CMYK profile."""
    try:
        return _transformed(inks, profile) if _space_of(profile) == "cmyk" else None
    except imagecodecs.CmsError:
        return None


def _space_of(profile: bytes) -> str | None:
    return _SPACES.get(profile[_SPACE_FIELD])


def _converted(samples: NDArray[Any], profile: bytes) -> NDArray[Any]:
    if samples.ndim == 3:
        return _transformed(samples, profile) if _space_of(profile) == "rgb" else samples
    tones = _tones(profile, samples.dtype.name)
    return np.asarray(cv2.LUT(samples, tones)) if samples.dtype == np.uint8 else tones[samples]


def _transformed(samples: NDArray[Any], profile: bytes, flags: int = 0) -> NDArray[Any]:
    rgb = imagecodecs.cms_transform(
        np.ascontiguousarray(samples),
        profile,
        imagecodecs.cms_profile("srgb"),
        colorspace=_space_of(profile),
        outcolorspace="rgb",
        intent=_INTENT,
        flags=_BLACK_POINT_FLAG | flags,
    )
    return np.asarray(rgb)


@lru_cache(maxsize=8)
def _tones(profile: bytes, dtype: str) -> NDArray[Any]:
    """The sRGB level for each grey level. A colour JPEG is often decoded as grey, so any profile has them."""
    greys = np.arange(np.iinfo(dtype).max + 1).astype(dtype)[None]
    samples = np.dstack([greys] * 3) if _space_of(profile) == "rgb" else greys
    return _transformed(samples, profile, _EXACT_FLAG)[0, :, 1].copy()


@lru_cache(maxsize=8)
def _changes_colours(profile: bytes) -> bool:
    if (space := _space_of(profile)) not in ("gray", "rgb"):
        return False
    levels = np.arange(0, 256, 17, dtype=np.uint8)
    chart = np.stack(np.meshgrid(levels, levels, levels), -1).reshape(1, -1, 3)
    try:
        converted = _converted(chart, profile) if space == "rgb" else _tones(profile, "uint8")[chart]
    except imagecodecs.CmsError:
        return False
    return bool(cv2.absdiff(converted, chart).max() > _SAME_WITHIN_LEVELS)
