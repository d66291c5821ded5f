"""The paper's second step: a Gaussian mixture of grey levels for each reference ink and layer."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.errors import UsageError
from foliolens.imaging.light import Light
from foliolens.ink.published.thickest import LIGHTS, Levels

COMPONENTS = 3
# A clipped or flat reference would otherwise have no width: half a step of a 16-bit sensor.
_LEAST_DEVIATION = 0.5 * 255 / 65535
_MOST_FITTED_LEVELS = 4000


@dataclass(frozen=True)
class Reference:
    """One image of a known ink."""

    ink: str
    layer: str
    levels: Mapping[Light, Levels]


@dataclass(frozen=True)
class Mixtures:
    """The models of one light; each array has a row for each model and a column for each component."""

    inks: tuple[str, ...]
    layers: tuple[str, ...]
    weights: NDArray[np.float64]
    means: NDArray[np.float64]
    deviations: NDArray[np.float64]

    def log_likelihood(self, levels: Levels) -> NDArray[np.float64]:
        """log p(level | model), as (levels, models)."""
        distance = (levels[:, None, None] - self.means) / self.deviations
        peak = np.log(np.maximum(self.weights, 1e-300) / (self.deviations * np.sqrt(2 * np.pi)))
        terms = peak - distance**2 / 2
        top = terms.max(axis=2)
        return np.asarray(top + np.log(np.exp(terms - top[..., None]).sum(axis=2)))


Library = dict[Light, Mixtures]


def fit_library(references: Iterable[Reference], components: int = COMPONENTS) -> Library:
    """A light is kept only if every ink was seen in it: an ink without a model could never be the answer."""
    pooled: dict[Light, dict[tuple[str, str], list[Levels]]] = {light: {} for light in LIGHTS}
    inks = set()
    for reference in references:
        inks.add(reference.ink)
        for light, levels in reference.levels.items():
            pooled[light].setdefault((reference.ink, reference.layer), []).append(levels)
    if len(inks) < 2:
        raise UsageError(f"a library needs readable captures of two or more inks; there are {len(inks)}")
    library = {}
    for light, models in pooled.items():
        if {ink for ink, _ in models} == inks:
            keys = sorted(models, key=lambda key: (key[0], len(key[1]), key[1]))
            fits = np.array([fit_mixture(np.concatenate(models[key]), components) for key in keys])
            names, layers = zip(*keys, strict=True)
            library[light] = Mixtures(names, layers, fits[:, 0], fits[:, 1], fits[:, 2])
    if not library:
        raise UsageError("the inks share no light: give each a visible capture, or each an infrared one")
    return library


def fit_mixture(levels: Levels, components: int = COMPONENTS) -> NDArray[np.float64]:
    """Rows of weights, means and deviations, by expectation-maximisation."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    steps = np.diff(np.unique(levels))
    # A component narrower than the sensor's step would sit on one whole level.
    floor = max(min(float(steps.min(initial=1.0)), 1.0) / 2, _LEAST_DEVIATION)
    ranks = np.linspace(0, len(levels) - 1, np.clip(len(levels), components + 1, _MOST_FITTED_LEVELS))
    spread = np.sort(levels)[ranks.astype(int), None]
    starts = np.quantile(spread, (np.arange(components) + 0.5) / components, axis=0)
    mixture = GaussianMixture(
        components,
        covariance_type="diag",
        reg_covar=floor**2,
        init_params="random",
        means_init=starts,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(spread)
    return np.array([mixture.weights_, mixture.means_[:, 0], np.sqrt(mixture.covariances_[:, 0])])
