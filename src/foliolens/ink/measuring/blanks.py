"""Whether a capture in which no marks were found shows that its surface is blank."""

import numpy as np

from foliolens.imaging.light import Light
from foliolens.imaging.picture import Mask
from foliolens.ink.checking.aligned import AlignedBands
from foliolens.ink.measuring.finder import darkness
from foliolens.ink.planes import survey

# A sheet is blackened if it has under this share of the frame's white. The Scrolls have 0.1-0.25 at 445 nm.
_BLACKENED_SHARE = 0.3

_NO_VISIBLE = (
    "no marks show, but many inks vanish outside the visible: photograph the same place in white light"
)
_OVEREXPOSED = "no marks show, but the visible is overexposed, which hides pale writing: lower the exposure"
_UNLIT = "the frames are black, or show only noise: light the place, or raise the exposure"
_TOO_DARK = (
    "no marks show, but on so dark a support they may not: photograph it in the infrared at 900-1000 nm, "
    "exposed so that its grain shows"
)


def hiding_cause(bands: AlignedBands, sheet: Mask) -> str | None:
    """Why writing might not have shown, or None where it would have."""
    if not bands.valid.any():
        return _UNLIT
    surface = sheet & bands.valid if (sheet & bands.valid).any() else bands.valid

    def is_well_exposed(light: Light) -> bool:
        pairs = zip(bands.channels, bands.clipped, strict=True)
        return any(channel.light == light and clipped[surface].mean() < 0.5 for channel, clipped in pairs)

    if all(channel.light != "visible" for channel in bands.channels):
        return _NO_VISIBLE
    if not is_well_exposed("visible"):
        return _OVEREXPOSED
    if is_well_exposed("infrared"):
        return None
    eight_bit = bands.channels[bands.members["red"][0]].eight_bit
    dark = np.median(darkness(survey(bands.pictures["red"], surface), eight_bit))
    return _TOO_DARK if dark > darkness(np.array(_BLACKENED_SHARE), eight_bit=False) else None
