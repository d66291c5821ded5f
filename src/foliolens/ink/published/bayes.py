"""The paper's last step: posteriors by Bayes' theorem, the ranking, and its strength."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.light import Light
from foliolens.ink.evidence import BandVerdict, InkCandidate, LayerPosterior, ReferenceMixture
from foliolens.ink.published.mixtures import Mixtures
from foliolens.ink.published.thickest import Levels

STRONG_BELOW = 0.05
"""The paper's threshold: a result is strong where every other ink's probability is under it."""
# Gives the least log loss on the simulated model images, in the infrared.
INDEPENDENT_PIXELS = 8
_REACH_DEVIATIONS = 4


def model_posteriors(
    mixtures: Mixtures, levels: Levels, priors: Mapping[str, float] | None = None
) -> NDArray[np.float64]:
    """P(ink and layer | pixels). `priors` are weights by ink; an ink without one has 1.

    Neighbouring pixels are far from independent, and the product of all their likelihoods would make every
    result strong. So a sample counts as `INDEPENDENT_PIXELS` pixels of its geometric mean likelihood.
    """
    weights = np.array([(priors or {}).get(ink, 1.0) for ink in mixtures.inks])
    joint = INDEPENDENT_PIXELS * mixtures.log_likelihood(levels).mean(axis=0) + np.log(weights)
    posteriors = np.exp(joint - joint.max())
    return np.asarray(posteriors / posteriors.sum())


def rank_inks(
    mixtures: Mixtures, band: str, levels: Levels, priors: Mapping[str, float] | None = None
) -> BandVerdict:
    """Each ink stands for itself with its most probable layer."""
    posteriors = model_posteriors(mixtures, levels, priors)
    best: dict[str, int] = {}
    for model in np.argsort(-posteriors, kind="stable").tolist():
        best.setdefault(mixtures.inks[model], model)
    total = posteriors[list(best.values())].sum()
    ranking = tuple(InkCandidate(ink, float(posteriors[model] / total)) for ink, model in best.items())
    return BandVerdict(
        band,
        ranking,
        is_strong(ranking),
        tuple(map(LayerPosterior, mixtures.inks, mixtures.layers, posteriors.round(4).tolist())),
        tuple(describe_mixture(mixtures, model) for model in best.values()),
    )


def is_strong(ranking: tuple[InkCandidate, ...]) -> bool:
    return all(candidate.posterior < STRONG_BELOW for candidate in ranking[1:])


def deciding_light(verdicts: Mapping[Light, object]) -> Light:
    """The paper finds that the infrared shows composition, and the visible mostly thickness."""
    return "infrared" if "infrared" in verdicts else "visible"


def is_within_reach(mixtures: Mixtures, levels: Levels) -> bool:
    """Whether any reference is about as bright. Posteriors sum to 1 even where none is."""
    near = np.abs(np.median(levels) - mixtures.means) < _REACH_DEVIATIONS * mixtures.deviations
    return bool(near.any())


def describe_mixture(mixtures: Mixtures, model: int) -> ReferenceMixture:
    parts = (mixtures.weights, mixtures.means, mixtures.deviations)
    weights, means, deviations = (tuple(part[model].round(4).tolist()) for part in parts)
    return ReferenceMixture(mixtures.inks[model], mixtures.layers[model], weights, means, deviations)
