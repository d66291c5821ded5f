"""Papyrus is two crossed layers of fibres, which its bare surface shows and parchment's does not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foliolens.material.sampling import Sampler
from foliolens.material.spectrum import power_spectrum, spectral_features, strength_by_direction
from foliolens.material.surface import Floats, bare_surfaces

FIBROUS, FIBRELESS = "papyrus", "parchment"
_WINDOWS = 4
_RINGS = slice(2, 6)  # 8 to 64 cycles to a tile.


@dataclass(frozen=True)
class Fibres:
    degrees: float
    """The strongest direction, anticlockwise from horizontal."""
    directedness: Floats
    """How far the texture favours one direction, and two crossed ones; each from 0 to 1."""


def measure_fibres(sampler: Sampler) -> Fibres | None:
    """None where no bare surface shows."""
    spectra = [power_spectrum(surface.relief) for surface in bare_surfaces(sampler, _WINDOWS)]
    return fibres_in(spectra) if spectra else None


def fibres_in(spectra: Sequence[Floats]) -> Fibres:
    _, *moments = np.mean([spectral_features(power) for power in spectra], axis=0).reshape(3, -1)
    degrees = float(strength_by_direction(np.mean(spectra, axis=0)).argmax())
    return Fibres(degrees, np.array([moment[_RINGS].mean() for moment in moments], np.float32))
