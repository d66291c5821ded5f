"""The limits between carbon and other inks, from measured spectra."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foliolens.ink.channels import Floats
from foliolens.ink.thickness import layered
from foliolens.learning.models import Model, shipped_model

LIMIT_FAMILIES = ("carbon", "iron-gall", "sepia")
LIMIT_WAVELENGTHS_NM = np.arange(400.0, 1001, 10)
_MARGIN = 0.01
"""Keeps the two bounding spectra themselves inside the overlap."""


@dataclass(frozen=True)
class Limits:
    """The spectra that bound carbon's overlap with other inks, as densities at `LIMIT_WAVELENGTHS_NM`."""

    lower: Floats
    upper: Floats

    @staticmethod
    def of(model: Model | None = None) -> "Limits":
        """Those that a library was made with, or the shipped ones."""
        arrays = (model or shipped_model("ink-default")).arrays
        return Limits(arrays["lower"], arrays["upper"])

    def non_carbon_below(self, visible_nm: float, infrared_nm: float, visible_density: Floats) -> Floats:
        """Thinner ink must fade more, as the bounding pigment itself does when it is thinned."""
        pair = np.interp((visible_nm, infrared_nm), LIMIT_WAVELENGTHS_NM, self.lower)
        visible, infrared = layered(pair[:, None], np.geomspace(0.01, 1, 40))
        return np.asarray(np.interp(visible_density, visible, infrared / visible) - _MARGIN)

    def carbon_above(self, visible_nm: float, infrared_nm: float) -> float:
        """Not lowered for thin ink: a dense hairline that half fills its pixels looks thin, too."""
        visible, infrared = np.interp((visible_nm, infrared_nm), LIMIT_WAVELENGTHS_NM, self.upper)
        return float(infrared / visible + _MARGIN)


def derive_limits(wavelengths_nm: Floats, spectra: Floats, families: Sequence[str]) -> Limits:
    """From reflectance spectra, a row each, of the families `carbon`, `iron-gall` and `sepia`.

    The overlap runs from the most transparent sepia or carbon to the most opaque sepia or iron-gall.
    """
    near = np.exp(-0.5 * ((LIMIT_WAVELENGTHS_NM[:, None] - wavelengths_nm) / 8) ** 2)
    density = -np.log(spectra @ (near / near.sum(axis=1, keepdims=True)).T)
    ratio = density[:, LIMIT_WAVELENGTHS_NM == 940][:, 0] / density[:, LIMIT_WAVELENGTHS_NM == 550][:, 0]
    family = np.asarray(families)
    ends = (
        np.where(family == "iron-gall", np.inf, ratio).argmin(),
        np.where(family == "carbon", -np.inf, ratio).argmax(),
    )
    lower, upper = sorted(ends, key=lambda index: ratio[index])
    return Limits(density[lower], density[upper])
