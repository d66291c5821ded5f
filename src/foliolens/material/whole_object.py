"""Tests that weigh a fragment's texture together with its appearance as a whole."""

import math
from dataclasses import dataclass, replace

import numpy as np

from foliolens.material.description import Description
from foliolens.material.measuring.laid import Ribbing
from foliolens.material.surface import Floats

PAPER, PARCHMENT = SHEETS = "paper", "parchment"
TELLING_STRENGTHS = (3.0, 9.0)
"""Of laid lines. Less is noise, and more adds nothing."""
CLEAR_STRENGTH = 6.0
"""Of laid lines. Weaker ones show on a few parchments."""
TELLING_SIDES = (600, 2400)
"""Pixels. The smaller the picture of a sheet, the less shows of the grain that tells paper from skin."""


@dataclass(frozen=True)
class WholeObjectTests:
    """Linear weights, the first three on `features_of`."""

    no_support: Floats
    mount: Floats
    paper: Floats
    log_odds: Floats
    """Of paper against parchment, on `clues_of`."""

    def otherness(self, description: Description) -> float:
        """About 1 for stone, clay, a binding or anything else that is no writing support, and -1 for one."""
        return float(features_of(description) @ self.no_support)

    def is_mounted(self, description: Description) -> bool:
        """Whether the outline seems to be that of a sheet on which the piece lies."""
        return bool(features_of(description) @ self.mount > 0)

    def chance_of_paper(self, description: Description) -> float:
        """Given that it is paper or parchment.

        Local laid lines may be those of a repair or a mount. They raise the chance to a half at most.
        """
        likeness = float(features_of(description) @ self.paper)
        log_odds = float(clues_of(description, likeness) @ self.log_odds)
        if description.ribbing and description.ribbing.is_local:
            without_lines = clues_of(replace(description, ribbing=None), likeness) @ self.log_odds
            log_odds = min(log_odds, max(float(without_lines), 0))
        return (1 + math.tanh(log_odds / 2)) / 2


def features_of(description: Description) -> Floats:
    """The tiles' mean and variety, the appearance, the grain, and a 1 for the bias."""
    if description.appearance is None or description.grain is None:
        raise ValueError("the fragment has not been seen whole")
    variety = description.textures.std(axis=0)
    parts = description.look, variety, description.appearance, description.grain, [1]
    return np.concatenate(parts, dtype=np.float32)


def clues_of(description: Description, likeness: float) -> Floats:
    """What settles paper against parchment, and a 1 for the bias.

    `likeness` is from the weights on `features_of`: about 1 for paper and -1 for parchment. It counts for
    less in a small picture, where paper also looks more like skin.
    """
    smallness = math.log2(TELLING_SIDES[1] / np.clip(description.side, *TELLING_SIDES))
    return np.array(
        [likeness, likeness * smallness, smallness, laid_strength(description.ribbing), 1], np.float32
    )


def laid_strength(ribbing: Ribbing | None) -> float:
    """Within the telling range. Lines that may be a scanner's count for none."""
    return float(np.clip(ribbing.strength if ribbing and not ribbing.is_perfect else 0, *TELLING_STRENGTHS))


def has_clear_lines(ribbing: Ribbing | None) -> bool:
    """Whether laid lines speak for paper by themselves."""
    return ribbing is not None and not ribbing.is_local and laid_strength(ribbing) >= CLEAR_STRENGTH
