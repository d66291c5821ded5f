"""Are two passages in the same ink?"""

from typing import Literal

from foliolens.findings import UNDETERMINED, Box
from foliolens.ink.channels import reflectance_channels
from foliolens.ink.evidence import Comparison, InkEvidence, Passage
from foliolens.ink.identify import Ink, Inks
from foliolens.ink.likeness import DIFFERENT_ABOVE, SAME_BELOW, Misfit, misfit

Answer = tuple[Literal["same", "different", "cannot tell"], str]

_MAIN_SHARE = 0.65
_LEAST_PIECES = 3
_MOST_TIMES = 8
# With no infrared, black inks agree too often for a photograph's three colours to say that they are one.
_LEAST_VISIBLE_BANDS = 8


def compare_inks(regions: tuple[Box, Box], found: tuple[Inks, Inks]) -> Comparison:
    """`found` is what `identify_inks` makes of each region."""
    first, second = (_passage(region, inks) for region, inks in zip(regions, found, strict=True))
    warnings = tuple(dict.fromkeys((*found[0].warnings, *found[1].warnings)))
    for name, inks in zip(("first", "second"), found, strict=True):
        if obstacle := _obstacle(name, inks):
            return Comparison("cannot tell", obstacle, first, second, warnings=warnings)
    one, other = _main(found[0]), _main(found[1])
    gap = misfit(one.strokes, other.strokes)
    verdict, reason = _answer(one, other, gap)
    return Comparison(verdict, reason, first, second, round(gap.errors, 2), gap.band, warnings)


def _main(inks: Inks) -> Ink:
    return max(inks.inks, key=lambda ink: ink.finding.evidence.pixels)


def _passage(region: Box, inks: Inks) -> Passage:
    if not inks.inks:
        return Passage(region, None, InkEvidence())
    return Passage(region, _main(inks).finding.label, _main(inks).finding.evidence)


def _obstacle(name: str, inks: Inks) -> str | None:
    if not inks.inks:
        return f"no ink was found in the {name} region"
    if inks.doubt:
        return inks.doubt
    if _main(inks).finding.evidence.pixels < _MAIN_SHARE * sum(i.finding.evidence.pixels for i in inks.inks):
        return f"the {name} region holds more than one ink: draw it around one"
    if len(_main(inks).strokes) < _LEAST_PIECES:
        return f"the {name} region holds too little ink: draw it around a whole word"
    return None


def _answer(one: Ink, other: Ink, gap: Misfit) -> Answer:
    labels = [ink.finding.label for ink in (one, other)]
    if UNDETERMINED not in labels and labels[0] != labels[1]:
        return "different", f"the first is {labels[0]} and the second {labels[1]}"
    if gap.errors > DIFFERENT_ABOVE:
        return "different", f"at {gap.band} they differ by more than thickness can explain"
    channels = one.strokes.channels
    sound = [
        channels[i]
        for i in reflectance_channels(channels)
        if not (one.strokes.clipped[i] or other.strokes.clipped[i])
    ]
    if {channel.light for channel in sound} != {"visible", "infrared"} and len(sound) < _LEAST_VISIBLE_BANDS:
        return (
            "cannot tell",
            "they look alike, but it takes a well-exposed visible and infrared band to part most inks",
        )
    if gap.times > _MOST_TIMES:
        return "cannot tell", "one is so much paler than the other that their curves cannot be held together"
    if gap.errors > SAME_BELOW or gap.usual_errors > 1.25 * SAME_BELOW:
        return (
            "cannot tell",
            f"at {gap.band} they differ a little, as two inks or one ink on an uneven support may",
        )
    return (
        "same",
        "their curves agree in every band once thickness is allowed for; two inks of one recipe would too",
    )
