"""Are two passages in the same ink?"""

from dataclasses import replace
from typing import Literal

import numpy as np

from foliolens.findings import UNDETERMINED, Box, Reading
from foliolens.imaging.light import light_at
from foliolens.ink.evidence import CLEAR_MAJORITY, Comparison, InkEvidence, Passage
from foliolens.ink.judging.likeness import DIFFERENT_ABOVE, SAME_BELOW, Curve, misfits
from foliolens.ink.measuring.strokes import ERROR_FLOOR
from foliolens.ink.optics import MOST_TIMES, layered

Answer = tuple[Literal["same", "different", "cannot tell"], str]

# With no infrared, black inks agree too often for a photograph's three colours to say that they are one.
_LEAST_VISIBLE_BANDS = 8
# Two bands leave one figure to compare, the infrared's density over the visible's. It counts only above this,
# since all metal-gall and plant inks fade below it, and must agree within half of it.
# From the simulated eight inks.
_LASTING_RATIO = 0.25


def compare_inks(
    first: tuple[Box, Reading[InkEvidence]], second: tuple[Box, Reading[InkEvidence]], one_capture: bool
) -> Comparison:
    """Each passage is a region and its findings. Two captures are compared in the bands that both have."""
    one, other = _passage(*first), _passage(*second)
    warnings = tuple(dict.fromkeys((*first[1].warnings, *second[1].warnings)))
    for name, passage, (_, reading) in (("first", one, first), ("second", other, second)):
        if obstacle := _obstacle(name, passage, reading):
            return Comparison("cannot tell", obstacle, one, other, warnings=warnings)
    return replace(_compared(one, other, one_capture), warnings=warnings)


def _passage(region: Box, reading: Reading[InkEvidence]) -> Passage:
    main = max(reading.findings, key=lambda finding: finding.evidence.pixels, default=None)
    return Passage(region, main.label, main.evidence) if main else Passage(region, None, InkEvidence())


def _obstacle(name: str, passage: Passage, reading: Reading[InkEvidence]) -> str | None:
    if passage.label is None:
        return f"no ink was found in the {name} passage"
    if passage.evidence.pixels < CLEAR_MAJORITY * sum(
        finding.evidence.pixels for finding in reading.findings
    ):
        return f"the {name} passage holds more than one ink: draw a region around one"
    return passage.evidence.fault


def _compared(first: Passage, second: Passage, one_capture: bool) -> Comparison:
    shared = set.intersection(*({point.band for point in p.evidence.opacity} for p in (first, second)))
    one, other = (Curve.of([pt for pt in p.evidence.opacity if pt.band in shared]) for p in (first, second))
    comparison = Comparison("cannot tell", "they have no visible or infrared band in common", first, second)
    if one and other:
        errors, band = (values[0] for values in misfits([one], [other], one_capture))
        verdict, reason = _by_curves(one, other, float(errors), one.bands[band])
        comparison = Comparison(verdict, reason, first, second, round(float(errors), 2), one.bands[band])
    names = [" ".join(filter(None, (p.label, p.evidence.colour))) for p in (first, second)]
    if UNDETERMINED not in names and first.label != second.label:
        return replace(
            comparison, verdict="different", reason=f"the first is {names[0]} and the second {names[1]}"
        )
    return comparison


def can_agree(one: Curve, other: Curve) -> bool:
    """Whether both have enough well-exposed bands for their agreement to count."""
    lights = [light_at(nm) for nm in one.nm[np.isfinite(one.error + other.error)]]
    return len(set(lights)) > 1 or len(lights) >= _LEAST_VISIBLE_BANDS


def _by_curves(one: Curve, other: Curve, errors: float, band: str) -> Answer:
    if errors > DIFFERENT_ABOVE:
        return "different", f"at {band} they differ by more than thickness can explain"
    if not can_agree(one, other):
        return "cannot tell", "they look alike, but it takes a well-exposed visible and infrared band to tell"
    pale, dark = sorted(curve.density.mean() for curve in (one, other))
    if dark > MOST_TIMES * pale:
        return "cannot tell", "one is so much paler than the other that their curves cannot be held together"
    if errors > SAME_BELOW:
        return (
            "cannot tell",
            f"at {band} they differ a little, as two inks or one ink on an uneven support may",
        )
    if (sound := np.isfinite(one.error + other.error)).sum() == 2:
        # A thin layer is not saturated, so its ratio does not depend on the thickness that it came from.
        thinned = (layered(curve.density[sound], 1 / MOST_TIMES) for curve in (one, other))
        low, high = sorted(thin[1] / max(thin.max(), ERROR_FLOOR) for thin in thinned)
        if low < max(_LASTING_RATIO, high - _LASTING_RATIO / 2):
            return "cannot tell", "they agree, as many inks do in two bands: more visible bands would tell"
    return (
        "same",
        f"these {sound.sum()} bands do not tell them apart once thickness is allowed for; that does not "
        "prove one ink, since many inks of one family agree as closely",
    )
