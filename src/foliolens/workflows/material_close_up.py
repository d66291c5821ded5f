"""One sample of a material result, with its ink filled in, and its spectrum."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.evidence.material import MaterialEvidence
from foliolens.findings import Box, PageResult
from foliolens.imaging.depth import to_rgb
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.material.fragments import Fragment
from foliolens.material.options import MaterialOptions
from foliolens.material.sampling import CLOSE, TILE, WIDE, Sampler
from foliolens.material.spectrum import power_spectrum
from foliolens.material.surface import bare_surface
from foliolens.workflows.material_input import read_ink_mask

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
    ink = read_ink_mask(options.mask, picture) if options.mask else None
    read = _published if "-published@" in result.model else _default
    return read(picture, fragment, box, ink)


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
