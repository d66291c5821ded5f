"""Simulated inks on simulated supports, by the two-flux theory of Kubelka and Munk.

The colourants have the shapes of measured ones. The amounts in each recipe are invented.
"""

from dataclasses import dataclass

import numpy as np

from foliolens.synthetic.noise import Field

# What the surface mirrors before light enters; the darkest measured pigments reflect 0.04.
SURFACE_REFLECTANCE = 0.035
# A broad band is the mean over these wavelengths, in nm.
_BROAD_NM = {"VIS": (450, 500, 550, 600, 650), "IR": (900, 940, 980)}


@dataclass(frozen=True)
class Recipe:
    """How much light each colourant absorbs at 550 nm, in one layer."""

    soot: float = 0.0
    iron_tannate: float = 0.0
    copper_tannate: float = 0.0
    tannin: float = 0.0
    vermilion: float = 0.0

    def absorption(self, nm: float) -> float:
        # Iron tannate has one wide band near 570 nm, Gaussian in wavenumber (per cm).
        iron_band = np.exp(-0.5 * ((1e7 / nm - 17_500) / 3_300) ** 2)
        copper_band = np.exp((550 - nm) / 150) + 0.25 * np.exp(-0.5 * ((nm - 760) / 150) ** 2)
        return float(
            self.soot * (550 / nm) ** 0.6
            + self.iron_tannate * iron_band
            + self.copper_tannate * copper_band
            + self.tannin * np.exp((550 - nm) / 100)
            + self.vermilion / (1 + np.exp((nm - 590) / 9))
        )

    @property
    def scattering(self) -> float:
        """Particles scatter; dyes hardly do."""
        tannates = self.iron_tannate + self.copper_tannate
        return 0.002 + 0.03 * self.soot + 0.015 * tannates + 0.08 * self.vermilion


@dataclass(frozen=True)
class Support:
    """Reflectance rises from `blue` to `infrared` around `edge_nm`, as in all yellowed fibre and skin."""

    name: str
    blue: float
    infrared: float
    edge_nm: float
    mottle: float
    """Relative deviation of the surface's brightness."""

    def reflectance(self, nm: float) -> float:
        return float(self.blue + (self.infrared - self.blue) / (1 + np.exp((self.edge_nm - nm) / 70)))


def wavelengths_of(band: str) -> tuple[float, ...]:
    return _BROAD_NM.get(band) or (float(band),)


def layered(recipe: Recipe, layers: Field, beneath: Field, nm: float) -> Field:
    """Reflectance of `layers` of an ink over a ground that reflects `beneath`."""
    a = 1 + recipe.absorption(nm) / recipe.scattering
    b = max(a * a - 1, 1e-8) ** 0.5
    depth = np.tanh(b * recipe.scattering * layers)
    return np.asarray((depth * (1 - a * beneath) + b * beneath) / (depth * (a - beneath) + b), np.float32)
