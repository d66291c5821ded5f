"""What a user can set for the ink analysis. Runs store this, so it holds plain values only."""

from dataclasses import dataclass

from foliolens.findings import Box


@dataclass(frozen=True)
class InkOptions:
    wavelengths: tuple[str, ...] = ()
    """One for each band, in order, where the files do not say: nanometres, `VIS`, `IR` or `UV`."""
    region: Box | None = None
    mask: str | None = None
    """Absolute path of an ink mask, in black on white or white on black."""
    white: str | None = None
    """Absolute path of a capture of a white reference."""
    dark: str | None = None
    priors: dict[str, float] | None = None
    """Published method: a weight for each ink that is more or less likely than the others, which have 1."""
