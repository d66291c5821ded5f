"""Random inks and supports, as spectra."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from datasets import DATA
from foliolens.sources.captures.spectra import read_spectra

Floats = NDArray[np.floating]

NM = np.arange(400.0, 1101, 20)
KIND_SHARES = {"carbon": 0.35, "mixed": 0.04, "iron-gall": 0.4, "sepia": 0.015, "coloured": 0.195}
"""`iron-gall` stands for plant inks too."""
PIGMENTS = DATA / "ink" / "spectra" / "ntnu_pigments.csv"
PAINTS = DATA / "ink" / "formats" / "envi_library" / "__speclib_averages.hdr"

_SURFACE = 0.033
_GREEN = int(np.searchsorted(NM, 550))
_BLACKS = ("grape_black", "ivory_black", "cherry_black", "bistre")


@dataclass(frozen=True)
class Inks:
    """A row for each ink."""

    kinds: NDArray[np.str_]
    absorption: Floats
    """Optical thickness of a typical stroke at each of `NM`."""
    hiding: Floats
    """From 0 for a dye to 1 for a paint that hides its support."""


def log_uniform(rng: Generator, low: float, high: float, size: int | tuple[int, ...] = ()) -> Floats:
    return np.asarray(np.exp(rng.uniform(np.log(low), np.log(high), size)))


def draw_kinds(rng: Generator, supports: Floats) -> NDArray[np.str_]:
    """One for each support. Those that have blackened are mostly ancient, and so written with carbon."""
    kinds = rng.choice(list(KIND_SHARES), len(supports), p=list(KIND_SHARES.values()))
    return np.where(is_blackened(supports) & (rng.random(len(supports)) < 0.85), "carbon", kinds)


def is_blackened(supports: Floats) -> NDArray[np.bool_]:
    return np.asarray(supports[..., _GREEN] < 0.2 * supports[..., -1])


def draw_inks(rng: Generator, kinds: NDArray[np.str_]) -> Inks:
    count = len(kinds)
    makers = {"carbon": _carbon, "mixed": _mixed, "iron-gall": _gall, "sepia": _sepia, "coloured": _paint}
    absorption = np.empty((count, len(NM)), np.float32)
    for kind, make in makers.items():
        if kind in kinds:
            absorption[kinds == kind] = make(rng, int(np.sum(kinds == kind)))
    hiding = rng.random(count) ** 2 * np.where(kinds == "coloured", 0.6, 0.1)
    return Inks(kinds, absorption, hiding.astype(np.float32))


def draw_supports(rng: Generator, count: int, dark_share: float = 0.12) -> Floats:
    """Reflectance under the surface's sheen, (count, wavelengths): white paper to blackened parchment."""
    shares = (0.75 * (1 - dark_share), 0.25 * (1 - dark_share), dark_share)
    tone = rng.choice(3, (count, 1), p=shares)

    def between(lows: tuple[float, ...], highs: tuple[float, ...]) -> Floats:
        return np.asarray(rng.uniform(np.take(lows, tone), np.take(highs, tone)))

    infrared = between((0.7, 0.5, 0.15), (0.9, 0.8, 0.65))
    blue = infrared * between((0.35, 0.06, 0), (1, 0.35, 0.05))
    edge_nm = between((400, 460, 650), (500, 590, 820))
    rise = 1 / (1 + np.exp((edge_nm - NM) / rng.uniform(45, 90, (count, 1))))
    return np.asarray(blue + (infrared - blue) * rise, np.float32)


def inked(support: Floats, absorption: Floats, hiding: Floats | float) -> Floats:
    """The reflectance of a layer on a support; the arguments broadcast."""
    return np.asarray(np.exp(-absorption) * (support + hiding * (0.85 - support)))


@cache
def _measured(*pigments: str) -> Floats:
    """Absorption of each pigment's four shades, darkest first."""
    spectra = read_spectra(PIGMENTS)
    rows = [spectra.names.index(f"{pigment}_shade{shade}") for pigment in pigments for shade in (1, 2, 3, 4)]
    return _absorption(spectra.wavelengths_nm, spectra.reflectance[rows])


@cache
def _measured_paints() -> Floats:
    """Those of the pigment charts that nobody would call black, grey or brown."""
    spectra = read_spectra(PAINTS)
    absorption = _absorption(spectra.wavelengths_nm, spectra.reflectance)
    blue, green, red = (np.exp(-absorption[:, np.abs(NM - nm) <= 20]).mean(axis=1) for nm in (460, 540, 620))
    blue, green, red = blue + _SURFACE, green + _SURFACE, red + _SURFACE
    reds = (red > 3.3 * green) & (green < 1.6 * blue) & (red > 0.3)
    yellows = (red > 0.6) & (blue < 0.15)
    blues, greens = blue > 1.6 * np.minimum(red, green), green > 1.4 * np.maximum(red, blue)
    lasting = absorption[:, NM == 900][:, 0] > 0.4
    # The charts hold far more yellows and red earths than manuscripts do.
    coppers = lasting & (blue > 1.25 * red) & (green > 1.1 * red)  # Azurite and malachite, which are common.
    copies = np.select([coppers, blues, reds & ~lasting, greens, reds | yellows], [9, 4, 3, 2, 1])
    return np.repeat(absorption, copies, axis=0)


def _absorption(nm: Floats, reflectance: Floats) -> Floats:
    """Past the last measured wavelength, each curve goes on falling at the same rate."""
    near = np.exp(-0.5 * ((np.minimum(NM, 980)[:, None] - nm) / 8) ** 2)
    smooth = reflectance @ (near / near.sum(axis=1, keepdims=True)).T
    absorption = np.maximum(-np.log(np.maximum(smooth - _SURFACE, 0.003) / 0.9), 0.01)
    fall = np.minimum(absorption[:, NM == 980] / absorption[:, NM == 880], 1)
    return np.asarray(absorption * fall ** (np.maximum(NM - 980, 0) / 100))


def _shades(rng: Generator, count: int, measured: Floats) -> Floats:
    """Only the palest shade is thinned, since the darker ones are flattened by saturation."""
    rows = rng.integers(len(measured), size=count)
    thinned = rng.random(count) < 0.55
    rows = np.where(thinned, rows // 4 * 4 + 3, rows)
    times = np.where(thinned, log_uniform(rng, 0.2, 1, count), rng.uniform(0.8, 1.1, count))
    return np.asarray(measured[rows] * times[:, None])


def _soot(rng: Generator, count: int) -> Floats:
    """1 in the green. The finer the particles, the browner."""
    return np.asarray((550 / NM) ** rng.uniform(-0.05, 0.7, (count, 1)))


def _carbon(rng: Generator, count: int) -> Floats:
    soot = _soot(rng, count) * log_uniform(rng, 0.7, 7, (count, 1))
    pencil = _soot(rng, count) ** 0.3 * log_uniform(rng, 0.15, 1, (count, 1))
    which = rng.random((count, 1))
    return np.select([which < 0.5, which < 0.7], [soot, pencil], _shades(rng, count, _measured(*_BLACKS)))


def _tannates(rng: Generator, count: int) -> Floats:
    """1 in the green: from fresh blue-black iron tannate to the brown that it ages to."""
    centre, width = rng.normal(17_400, 500, (count, 1)), rng.uniform(2_600, 4_200, (count, 1))
    band = np.exp(-0.5 * ((1e7 / NM - centre) / width) ** 2)
    measured = _measured("atramentum")[rng.choice((1, 2, 3), count, p=(0.15, 0.3, 0.55))]
    iron = np.where(rng.random((count, 1)) < 0.4, band, measured / measured[:, _GREEN, None])
    # A brown falls fast through the visible, and may leave a tail in the infrared.
    tail = 0.55 * rng.random((count, 1)) ** 2
    brown = (1 - tail) * np.exp((550 - NM) / log_uniform(rng, 80, 250, (count, 1))) + tail * (550 / NM) ** 2
    aged = rng.beta(0.9, 0.8, (count, 1))
    return np.asarray((1 - aged) * iron + aged * brown)


def _gall(rng: Generator, count: int) -> Floats:
    made = _tannates(rng, count) * log_uniform(rng, 0.3, 6, (count, 1))
    return np.where(rng.random((count, 1)) < 0.85, made, _shades(rng, count, _measured("atramentum")))


def _mixed(rng: Generator, count: int) -> Floats:
    soot = rng.triangular(0.22, 0.55, 0.85, (count, 1))
    mixture = soot * _soot(rng, count) + (1 - soot) * _tannates(rng, count)
    return np.asarray(mixture * log_uniform(rng, 1, 6, (count, 1)))


def _sepia(rng: Generator, count: int) -> Floats:
    return _shades(rng, count, _measured("sepia"))


def _paint(rng: Generator, count: int) -> Floats:
    paints = _measured_paints()
    return np.asarray(paints[rng.integers(len(paints), size=count)] * log_uniform(rng, 0.4, 1.2, (count, 1)))
