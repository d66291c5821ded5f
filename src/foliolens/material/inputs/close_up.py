"""One sample of a material result, with its ink filled in, and its spectrum."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.errors import UsageError
from foliolens.findings import Box, PageResult
from foliolens.imaging.depth import to_rgb
from foliolens.imaging.masks import open_mask
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.material.description import working_sampler
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.exports.cutouts import surfaces_of
from foliolens.material.fragments import Fragment
from foliolens.material.measuring.display import enhanced_patch
from foliolens.material.options import MaterialOptions
from foliolens.material.sampling import CLOSE, TILE, WIDE, Sampler
from foliolens.material.spectrum import power_spectrum
from foliolens.material.surface import bare_surface

_SPECTRUM_PERCENTILES = 2, 99.8
_INK_TINT = np.array([230, 0, 90], np.uint8)


@dataclass(frozen=True)
class CloseUp:
    photograph: Pixels
    surface: NDArray[np.floating]
    """With the ink filled in."""
    spectrum: NDArray[np.floating]
    """Logarithmic, with zero frequency in the middle."""


def close_up(
    result: PageResult[MaterialEvidence],
    picture: Picture,
    fragment: Fragment,
    box: Box,
    options: MaterialOptions,
) -> CloseUp | None:
    """`box` is a sample's. None where it shows no bare surface."""
    ink = open_mask(options.mask, picture)
    read = _published if "-published@" in result.model else _default
    return read(picture, fragment, box, ink)


def close_up_pictures(
    result: PageResult[MaterialEvidence], picture: Picture, options: MaterialOptions
) -> Callable[[int, Box], Pixels]:
    """From a finding's index and a box in its evidence to an RGB picture.

    That is the log spectrum of a sample, or the patch of laid lines with its contrast raised.
    """
    fragments = cache(lambda: surfaces_of(result, picture))

    def picture_of(position: int, sample: Box) -> Pixels:
        evidence = (
            result.findings[position].evidence if position < len(result.findings) else MaterialEvidence()
        )
        if evidence.laid_lines and sample == evidence.laid_lines.patch:
            return enhanced_patch(working_sampler(picture, fragments()[position]), evidence.laid_lines)
        if sample not in [vote.box for vote in evidence.samples]:
            raise UsageError("there is no such sample")
        if (read := close_up(result, picture, fragments()[position], sample, options)) is None:
            raise UsageError("this sample has too little bare surface for a spectrum")
        low, high = np.percentile(read.spectrum, _SPECTRUM_PERCENTILES)
        levels = np.clip((read.spectrum - low) / max(high - low, 1e-6) * 255, 0, 255).astype(np.uint8)
        return np.asarray(cv2.applyColorMap(levels, cv2.COLORMAP_MAGMA), np.uint8)[..., ::-1]

    return picture_of


def _default(picture: Picture, fragment: Fragment, box: Box, ink: Mask | None) -> CloseUp | None:
    scale = min(WIDE * TILE / max(box.w, box.h), 1.0)
    sample = Sampler(picture.grey(scale), fragment, scale, ink).cut(
        box, WIDE if max(box.w, box.h) > TILE else CLOSE
    )
    if (surface := bare_surface(sample)) is None:
        return None
    photograph = np.where(sample.ink[..., None], _INK_TINT, to_rgb(sample.grey))
    return CloseUp(photograph, surface.relief, np.log(power_spectrum(surface.relief)))


def _published(picture: Picture, fragment: Fragment, box: Box, ink: Mask | None) -> CloseUp | None:
    from foliolens.material.published.spectra import centred_spectrum, log_spectrum, saturation
    from foliolens.material.published.surface import Sampling, UnsampledError, sample_surface

    part = Fragment(box, fragment.mask(box) * np.uint8(255))
    try:
        filled = sample_surface(picture, part, Sampling(min(box.w, box.h), 1, 1), ink).pixels[0]
    except UnsampledError:
        return None
    surface = saturation(filled)
    return CloseUp(picture.crop(box), surface, log_spectrum(centred_spectrum(surface)))
