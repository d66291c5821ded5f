"""The parts of the spectrum. Listing captures needs these, so this imports nothing heavy."""

from typing import Literal

Light = Literal["ultraviolet", "visible", "infrared"]

BROAD_BANDS: dict[str, Light] = {"UV": "ultraviolet", "VIS": "visible", "IR": "infrared"}
VISIBLE_FROM_NM = 400
INFRARED_FROM_NM = 750


def light_at(wavelength_nm: float) -> Light:
    """The part of the spectrum that a wavelength lies in."""
    if wavelength_nm < VISIBLE_FROM_NM:
        return "ultraviolet"
    return "visible" if wavelength_nm < INFRARED_FROM_NM else "infrared"
