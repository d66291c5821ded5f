"""What a user can set for the material analysis. Runs store this, so it holds plain values only."""

from dataclasses import dataclass

from foliolens.findings import Box


@dataclass(frozen=True)
class MaterialOptions:
    regions: tuple[Box, ...] = ()
    """Fragments marked by hand, in place of those found."""
    mask: str | None = None
    """Absolute path of an ink mask; black is ink."""
    pixels_per_mm: float | None = None
