"""Bands as users and file headers state them.

A band is kept as text: a wavelength in nanometres (`924`, `405.37`), or `VIS`, `IR` or `UV`.
"""

import re
from collections.abc import Iterable, Sequence

from foliolens.errors import UnreadableError, UsageError
from foliolens.imaging.light import BROAD_BANDS

# From the ultraviolet that air passes to the end of short-wave infrared cameras.
SHORTEST_NM, LONGEST_NM = 200, 3000
MAX_BANDS = 2048

Wavelengths = str | Iterable[str | float]

_NUMBER = r"\d+(?:\.\d+)?"
_RANGE = re.compile(rf"({_NUMBER}):({_NUMBER}):({_NUMBER})(?:nm)?")
_NANOMETRES_PER_UNIT = {
    **dict.fromkeys(("nm", "nanometer", "nanometre"), 1.0),
    **dict.fromkeys(("um", "µm", "μm", "micron", "micrometer", "micrometre"), 1000.0),
}


def is_wavelength(nanometres: float) -> bool:
    return SHORTEST_NM <= nanometres <= LONGEST_NM


def checked_band(band: str | float) -> str:
    text = str(band).strip()
    if text.upper() in BROAD_BANDS:
        return text.upper()
    number = re.fullmatch(rf"({_NUMBER})\s*(?:nm)?", text, re.IGNORECASE)
    if not number or not is_wavelength(float(number[1])):
        raise UsageError(
            f"{text!r} is not a band: give nanometres from {SHORTEST_NM} to {LONGEST_NM}, or VIS, IR or UV"
        )
    return f"{float(number[1]):g}"


def parse_wavelengths(wavelengths: Wavelengths) -> tuple[str, ...]:
    """Bands from `445,924`, `VIS,IR` or `400:720:10` (first, last, step), or from a sequence of such."""
    text = wavelengths if isinstance(wavelengths, str) else ",".join(map(str, wavelengths))
    bands: list[str] = []
    for item in re.findall(r"[^,;\s]+(?:\s+nm)?", text):
        span = _RANGE.fullmatch(item)
        bands += map(checked_band, _expand(*map(float, span.groups())) if span else [item])
        if len(bands) > MAX_BANDS:
            raise UsageError(f"the wavelengths number more than the limit of {MAX_BANDS}")
    return tuple(bands)


def _expand(first: float, last: float, step: float) -> list[float]:
    steps = (last - first) / step if step else -1
    if not 1 <= steps < MAX_BANDS or abs(steps - round(steps)) > 0.01:
        raise UsageError(
            f"{first:g}:{last:g}:{step:g} is not a range of wavelengths: give first:last:step, such as "
            f"400:720:10, in whole steps and under {MAX_BANDS} bands"
        )
    return [first + step * index for index in range(round(steps) + 1)]


def stated_wavelengths(values: Iterable[str | float], unit: str = "") -> tuple[str, ...]:
    """The bands that a header lists; none where its numbers are not wavelengths, such as 1, 2, 3."""
    try:
        numbers = [float(value) for value in values if value != ""]
    except (TypeError, ValueError):
        return ()
    unit = unit.strip().lower().removesuffix("s")
    if unit in ("", "unknown"):
        # The two ranges do not overlap, so the numbers themselves give the unit.
        fractions = any(not number.is_integer() for number in numbers)
        unit = "um" if fractions and max(numbers) < SHORTEST_NM else "nm"
    nanometres = [number * _NANOMETRES_PER_UNIT.get(unit, 0.0) for number in numbers]
    return tuple(f"{number:g}" for number in nanometres) if all(map(is_wavelength, nanometres)) else ()


def settle_bands(
    count: int, stated: Sequence[str], given: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The bands of a file that holds `count`, and warnings. What the file states comes first."""
    if len(stated) == count:
        unused = bool(given) and set(given) != set(stated)
        return tuple(stated), ("the capture states its own bands, so --wavelengths was not used",) * unused
    if len(given) == count:
        return tuple(given), ()
    raise UnreadableError(ask_for_wavelengths(count, given))


def ask_for_wavelengths(count: int, given: Sequence[str] = ()) -> str:
    if given:
        return f"--wavelengths gives {len(given)} bands, but there are {count}: give one for each, in order"
    if count == 1:
        return (
            "this is one picture, and its name does not say which band. Photograph the same spot in visible "
            "light and in the infrared (900 nm or more), then use --band VIS=FILE --band IR=FILE"
        )
    return (
        f"the wavelengths of the {count} bands are not stated: give them in order, as in "
        "--wavelengths 445,924 or --wavelengths 400:720:10 (first:last:step), or use --band 445=FILE"
    )
