"""Are two passages in the same ink?"""

from collections.abc import Set
from dataclasses import replace
from typing import Literal

import numpy as np

from foliolens.findings import UNDETERMINED, Box, Reading
from foliolens.imaging.light import light_at
from foliolens.imaging.picture import Mask
from foliolens.ink.evidence import CLEAR_MAJORITY, Comparison, InkEvidence, Passage
from foliolens.ink.judging.families import CARBON
from foliolens.ink.judging.likeness import DIFFERENT_ABOVE, SAME_BELOW, Curve, misfits
from foliolens.ink.optics import MOST_TIMES

Answer = tuple[Literal["same", "alike", "different", "cannot tell"], str]

# In fewer bands, inks of one family often agree within the errors; with no infrared, black inks mostly do.
_MANY_BANDS = 8
# There the misfit must be under this. Chosen on simulated campaigns, where half of those above are two inks.
_CLOSE_MISFIT = 1.2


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
        leanings = {passage.evidence.likeliest_family for passage in (first, second)}
        verdict, reason = _by_curves(one, other, leanings, float(errors), one.bands[band])
        comparison = Comparison(verdict, reason, first, second, round(float(errors), 2), one.bands[band])
    names = [" ".join(filter(None, (p.label, p.evidence.colour))) for p in (first, second)]
    if UNDETERMINED not in names and first.label != second.label:
        return replace(
            comparison, verdict="different", reason=f"the first is {names[0]} and the second {names[1]}"
        )
    return comparison


def can_agree(one: Curve, other: Curve) -> bool:
    """Whether both have enough well-exposed bands for their agreement to count."""
    lights = [light_at(nm) for nm in one.nm[_well_exposed(one, other)]]
    return len(set(lights)) > 1 or len(lights) >= _MANY_BANDS


def close_misfit(one: Curve, other: Curve) -> float:
    """The greatest misfit at which two curves agree closely."""
    return SAME_BELOW if _well_exposed(one, other).sum() >= _MANY_BANDS else _CLOSE_MISFIT


def _well_exposed(one: Curve, other: Curve) -> Mask:
    return np.isfinite(one.error + other.error)


def _by_curves(one: Curve, other: Curve, leanings: Set[str | None], errors: float, band: str) -> Answer:
    """`leanings` are the passages' likeliest families."""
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
    if len(leanings - {None}) > 1:
        return "cannot tell", "their curves agree, but they lean to different families: more bands would tell"
    return _agreement(one, other, CARBON in leanings, errors)


def _agreement(one: Curve, other: Curve, carbon: bool, errors: float) -> Answer:
    """Curves that agree are `same` only where those of two inks seldom would."""
    if carbon:
        return "alike", "no difference shows, but nearly all carbon inks look alike in these bands"
    bands = _well_exposed(one, other).sum()
    if bands == 2:
        return "cannot tell", "they agree, as many inks do in two bands: more visible bands would tell"
    if errors > close_misfit(one, other):
        return "alike", f"they agree, but no better than many inks of one family do in {bands} bands"
    return (
        "same",
        f"these {bands} bands agree closely once thickness is allowed for; that does not prove one "
        "ink, since two made to like recipes can agree as well",
    )
