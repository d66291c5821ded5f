"""What a user can set for the material analysis. Runs store this, so it holds plain values only."""

from dataclasses import dataclass
from typing import Literal

from foliolens.findings import Box

FeatureVector = Literal["grid-mean", "grid-deviation", "ring-mean", "ring-deviation", "phase-bins"]


@dataclass(frozen=True)
class MaterialOptions:
    regions: tuple[Box, ...] = ()
    """Fragments marked by hand, in place of those found."""
    mask: str | None = None
    """Absolute path of an ink mask; black is ink."""
    pixels_per_mm: float | None = None
    feature_vector: FeatureVector | None = None
    """Published method. Here and below, None is the model's own value, and in training the paper's."""
    grid: int | None = None
    """Published method: cells along each side of the spectrum's grid; 7 in the paper."""
    sample_size: int | None = None
    """Published method: side of a sample in pixels; 256 in the paper."""
    sample_count: int | None = None
    """Published method: samples to a fragment, a square number; 25 in the paper."""
