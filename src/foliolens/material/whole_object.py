"""Two tests that weigh a fragment's texture together with its appearance as a whole."""

import math
from dataclasses import dataclass

import numpy as np

from foliolens.material.description import Description
from foliolens.material.measuring.laid import Ribbing
from foliolens.material.surface import Floats

PAPER = "paper"
SHEETS = PAPER, "parchment"
TELLING_STRENGTHS = (3.0, 9.0)
"""Of laid lines. Less is noise. More adds nothing, so that a paper repair cannot outweigh a whole skin."""


@dataclass(frozen=True)
class WholeObjectTests:
    """Linear weights, the first two on `features_of`."""

    no_support: Floats
    paper: Floats
    laid: Floats
    """On `laid_features`."""

    def is_no_support(self, description: Description) -> bool:
        """Whether it is stone, clay, a binding or anything else that is no writing support."""
        return bool(features_of(description) @ self.no_support > 0)

    def chance_of_paper(self, description: Description) -> float:
        """Given that it is paper or parchment."""
        log_odds = features_of(description) @ self.paper + laid_features(description.ribbing) @ self.laid
        return (1 + math.tanh(log_odds / 2)) / 2


def features_of(description: Description) -> Floats:
    """Texture, appearance, and a 1 for the bias."""
    if description.appearance is None:
        raise ValueError("the fragment has not been seen whole")
    return np.concatenate([description.look, description.appearance, [1]], dtype=np.float32)


def laid_features(ribbing: Ribbing | None) -> Floats:
    """The strength of the lines, within the telling range. Those that may be a scanner's count for none."""
    strength = ribbing.strength if ribbing and not ribbing.is_perfect else 0
    return np.array([np.clip(strength, *TELLING_STRENGTHS)], np.float32)
