"""The channels of a capture, and the parts of the spectrum that they fall into."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.capture import Capture
from foliolens.imaging.light import BROAD_BANDS, Light, light_at

Floats = NDArray[np.floating]

# Where broad channels are taken to lie, in nm: the peaks of a usual colour filter array, the middle of the
# visible, and the usual infrared LED. They order channels and pair them with a library's; none is reported.
COLOUR_NM = {"red": 605.0, "green": 540.0, "blue": 460.0}
BROAD_NM: dict[Light, float] = {"ultraviolet": 375.0, "visible": 550.0, "infrared": 940.0}

# The usual names of the visible's parts.
_PARTS_NM = {"blue": (400, 490), "green": (490, 590), "red": (590, 690), "far red": (690, 750)}
PARTS = (*_PARTS_NM, "near infrared", "infrared")
# Ink spectra are smooth over this many nm (NTNU spectra), so bands within it are averaged.
POOLED_NM = 30


@dataclass(frozen=True)
class Channel:
    """One grey plane: a narrow band, or one colour of a photograph."""

    name: str
    nm: float
    broad: bool = False
    """No wavelength was given, so `nm` is nominal."""
    eight_bit: bool = False
    """Such a file has usually been through a camera's tone curve."""

    @property
    def light(self) -> Light:
        return light_at(self.nm)

    @property
    def stated_nm(self) -> float | None:
        return None if self.broad else self.nm


def spectral_parts(channels: Sequence[Channel]) -> dict[str, list[int]]:
    """Channel indexes under each of `PARTS` that is present.

    `infrared` is the bands nearest 940 nm, and `near infrared` any shorter ones. Ultraviolet is in no part,
    because such frames often show fluorescence and not reflectance.
    """
    parts = {
        name: [index for index, channel in enumerate(channels) if low <= channel.nm < high]
        for name, (low, high) in _PARTS_NM.items()
    }
    infrared = {index: channel.nm for index, channel in enumerate(channels) if channel.light == "infrared"}
    if infrared:
        best = min(infrared.values(), key=lambda nm: (abs(nm - BROAD_NM["infrared"]), -nm))
        parts["near infrared"] = [i for i, nm in infrared.items() if nm < best - POOLED_NM]
        parts["infrared"] = [i for i, nm in infrared.items() if abs(nm - best) <= POOLED_NM]
    return {name: members for name, members in parts.items() if members}


def by_part(values: Floats, channels: Sequence[Channel]) -> dict[str, Floats]:
    """The mean over each part's channels, which are the last axis of `values`."""
    return {name: values[..., members].mean(axis=-1) for name, members in spectral_parts(channels).items()}


def reflectance_channels(channels: Sequence[Channel]) -> list[int]:
    """The indexes of all but the ultraviolet."""
    return [index for index, channel in enumerate(channels) if channel.light != "ultraviolet"]


def pooling(wavelengths_nm: Floats) -> Floats:
    """(channels, pools): averages close neighbours, as in a cube, whose single bands are noisy."""
    _, pool = np.unique(wavelengths_nm // POOLED_NM, return_inverse=True)
    members = pool[:, None] == np.arange(pool.max() + 1)
    return np.asarray(members / members.sum(axis=0))


def band_for(capture: Capture, light: Light, nm: float | None = None) -> int:
    """The index of the band that best stands for that light, or is nearest `nm`; of another light if none."""
    wanted = nm or BROAD_NM[light]
    gaps = [(band.light != light, abs((band.wavelength_nm or wanted) - wanted)) for band in capture.bands]
    return gaps.index(min(gaps))


def nominal_nm(name: str) -> float:
    """Where a broad channel, such as `IR` or `VIS red`, is taken to lie."""
    band, _, colour = name.partition(" ")
    return COLOUR_NM[colour] if colour else BROAD_NM[BROAD_BANDS[band]]
