"""Carbon, non-carbon or coloured, with no references.

One network gives the posterior over kinds of ink from an ink's curve. It was fitted to curves from the layer
model, with thickness, support, tone curve, black level, focus, mixture and swapped frames drawn at random.
A second corrects it for how well the strokes could be measured, as learnt from whole simulated captures.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from foliolens.findings import UNDETERMINED
from foliolens.imaging.picture import Mask
from foliolens.ink.channels import PARTS, Channel, Floats, spectral_parts
from foliolens.ink.evidence import InfraredRatio, InkCandidate
from foliolens.ink.judging.colours import colour_name
from foliolens.ink.judging.networks import log_shares, outputs, pooled, shipped_layers
from foliolens.ink.judging.observations import INFRARED, VISIBLE, Observations, observe, quality_cues
from foliolens.ink.measuring.strokes import Strokes
from foliolens.ink.measuring.writing import RoleClues

FAMILIES = CARBON, NON_CARBON, COLOURED = "carbon", "non-carbon", "coloured"
KINDS = {
    "carbon": CARBON,
    "mixed": CARBON,
    "iron-gall": NON_CARBON,
    "sepia": NON_CARBON,
    "coloured": COLOURED,
    "swapped": None,
}
"""The network's outputs, and their families. `swapped` is any ink whose frames are the wrong way round."""

SURE, _SURELY_COLOURED = 0.9, 0.8
"""The probability at which a family is named. Chosen on simulated captures, where a black ink is seldom
taken for a paint even at the lower figure."""
# Below this density in every band, a mark is no darker than the mottling of parchment.
_FAINTEST = 0.08
# Above this ratio an ink is darker in the infrared by more than the error of measuring it.
_DARKER_RATIO = 1.1
# Above this one the support itself is dark in the visible. The development Scrolls have 2.5 or more.
_ON_BLACKENED_RATIO = 2
# In the red, the development captures' red paints have under this share of their density; brown inks more.
_RED_SHARE = 0.25
# The ratios at which the answer is worked out again, to show where it would change.
_RATIOS = np.linspace(0, 1, 51)
_IN_FAMILY = np.array([[family == own for family in FAMILIES] for own in KINDS.values()], np.float32)

_NO_INFRARED = (
    "there is no infrared band, and inks that look alike part only there: photograph the same place "
    "at 900-1000 nm; or give a library of your own inks with --model"
)
_NO_VISIBLE = (
    "there is no visible band to hold the infrared against: photograph the same place in white light"
)
_NO_SUPPORT = "the support has been erased from the image, so there is nothing to measure the ink against"
_BETWEEN_COLOURS = (
    "its colour lies between a paint's and a black or brown ink's: more visible bands would tell"
)
_MAY_BE_PAINT = (
    "one grey visible band shows no colour, and blue and green paints can stay as dark in the infrared as "
    "carbon: photograph it in colour"
)
_SWAPPED_NAMES = (
    "nothing shows which frame is the infrared one, and swapped frames would explain what is seen: if they "
    "are the right way round, give their wavelengths in numbers, or the visible frame in colour"
)
_SWAPPED_NUMBERS = (
    "the support is darker and more uneven in the infrared than in the visible, as no support is: check "
    "that the bands' wavelengths are not swapped"
)


@dataclass(frozen=True)
class Verdict:
    label: str
    score: float
    """The probability of the label; for `undetermined`, of the likeliest answer."""
    reason: str | None = None
    families: tuple[InkCandidate, ...] = ()
    ratio: InfraredRatio | None = None
    colour: str | None = None
    swapped: bool = False
    """The frames may be the wrong way round."""


def kind_posteriors(seen: Observations, cues: Floats | None = None) -> Floats:
    """(inks, `KINDS`); each row sums to 1. `cues` are the `quality_cues` of strokes in a capture."""
    logs = pooled(outputs(shipped_layers("curves"), seen.features()))
    if cues is not None:
        shifts = outputs(shipped_layers("corrections"), correction_features(seen, logs, cues)).mean(axis=0)
        # The probability of swapped frames stays as it is.
        inks = logs[:, :-1]
        inks[:] = log_shares(inks + shifts) + np.logaddexp.reduce(inks, axis=1, keepdims=True)
    return np.asarray(np.exp(logs))


def correction_features(seen: Observations, logs: Floats, cues: Floats) -> Floats:
    """(inks, features), given the first network's log posteriors."""
    floored = np.log(np.exp(logs) + 1e-3)
    return np.column_stack([seen.features(), floored, np.broadcast_to(cues, (len(logs), len(cues)))])


def likely_family(strokes: Strokes, clues: RoleClues, least: float = SURE) -> str | None:
    """The family with at `least` that probability, if any; quicker than `judge_family`."""
    if _obstacle(strokes):
        return None
    seen = observe(strokes, clues)
    named = _named(kind_posteriors(seen), seen, least)[0]
    return FAMILIES[named.argmax()] if named.any() else None


def judge_family(strokes: Strokes, clues: RoleClues) -> Verdict:
    """The family of one ink, with its probability and the evidence, or the reason why none is named."""
    if reason := _obstacle(strokes):
        return Verdict(UNDETERMINED, 0.0, reason)
    seen = observe(strokes, clues)
    # A measured spectrum has no strokes, and so no width.
    cues = quality_cues(strokes, clues) if clues.width else None
    kinds = kind_posteriors(seen, cues)[0]
    families, named = _family_posteriors(kinds, seen), _named(kinds[None], seen).any()
    ranking = tuple(InkCandidate(FAMILIES[i], round(float(families[i]), 3)) for i in np.argsort(-families))
    ranking = tuple(one for one in ranking if seen.shows_colour or one.label != COLOURED)
    best = ranking[0]
    if best.label == COLOURED and named:
        return Verdict(COLOURED, best.posterior, families=ranking, colour=colour_name(strokes))
    if not seen.present[0, INFRARED]:
        return Verdict(UNDETERMINED, 0.0, _NO_INFRARED)
    ratio = _infrared_ratio(strokes, seen, cues)
    verdict = Verdict(best.label, best.posterior, None, ranking, ratio)
    if best.label == NON_CARBON and seen.clipped[0, INFRARED]:
        reason = "the infrared band is overexposed, which makes any ink seem to fade: lower the exposure"
    elif best.label == NON_CARBON and _may_be_red(seen):
        reason = "the red band is overexposed, so a brown ink looks like a red paint: lower the exposure"
    elif best.label == CARBON and ratio.value > _DARKER_RATIO and not clues.confirmed:
        # The other way round, this is an ink or a paint that fades.
        verdict, reason = replace(verdict, swapped=True), _SWAPPED_NAMES
    elif (
        best.label == CARBON
        and clues.close_up
        and not seen.shows_colour
        and ratio.value < _ON_BLACKENED_RATIO
    ):
        # From so close, no shape tells a letter from a field of paint.
        reason = _MAY_BE_PAINT
    elif named:
        return verdict
    elif 1 - families.sum() > ranking[1].posterior:
        verdict, reason = replace(verdict, swapped=True), _SWAPPED_NUMBERS if clues.stated else _SWAPPED_NAMES
    else:
        reason = _rivals(dict(zip(KINDS, kinds, strict=True)), seen, ratio)
    return replace(verdict, label=UNDETERMINED, reason=reason)


def _family_posteriors(kinds: Floats, seen: Observations) -> Floats:
    """`FAMILIES` in place of `KINDS`. Where no colour can be seen, paints count as non-carbon."""
    families = kinds @ _IN_FAMILY
    return np.asarray(families if seen.shows_colour else families @ [[1, 0, 0], [0, 1, 0], [0, 1, 0]])


def _named(kinds: Floats, seen: Observations, least: float = SURE) -> Mask:
    """(inks, `FAMILIES`). An ink that is likelier mixed than pure is not called carbon."""
    named = _family_posteriors(kinds, seen) >= (least, least, min(least, _SURELY_COLOURED))
    named[:, FAMILIES.index(CARBON)] &= (
        kinds[:, list(KINDS).index("carbon")] > kinds[:, list(KINDS).index("mixed")]
    )
    return np.asarray(named)


def _may_be_red(seen: Observations) -> bool:
    red, density = PARTS.index("red"), seen.density[0]
    return bool(seen.clipped[0, red] and density[red] < _RED_SHARE * density.max())


def _obstacle(strokes: Strokes) -> str | None:
    lights = {channel.light for channel in strokes.channels}
    if "visible" not in lights:
        return _NO_VISIBLE
    if "infrared" not in lights and len(spectral_parts(strokes.channels)) < 2:
        return _NO_INFRARED
    if not strokes.against_support:
        return _NO_SUPPORT
    return "the marks are too faint to measure" if strokes.typical().max() < _FAINTEST else None


def _rivals(kinds: dict[str, float], seen: Observations, ratio: InfraredRatio) -> str:
    lesser_ink = min(kinds["carbon"] + kinds["mixed"], kinds["iron-gall"] + kinds["sepia"])
    if kinds["coloured"] > max(lesser_ink, kinds["mixed"], (1 - SURE) / 2):
        return _BETWEEN_COLOURS if seen.shows_colour else _MAY_BE_PAINT
    names = {"mixed": "an ink mixed with carbon", "iron-gall": "thick iron-gall"}
    one, other = (
        max((kind for kind in KINDS if KINDS[kind] == family), key=kinds.__getitem__)
        for family in (CARBON, NON_CARBON)
    )
    if seen.clipped.any():
        advice = "lower the exposure"
    elif one == "carbon" and other == "iron-gall":
        advice = "a dark reference, or a band further into the infrared, would tell"
    else:
        advice = "more infrared bands, or X-ray fluorescence, would tell"
    rivals = f"{names.get(one, one)} and {names.get(other, other)}"
    how = "is no paler" if ratio.value >= 1 else f"keeps {max(ratio.value, 0):.0%} of its density"
    return f"it {how} at {ratio.infrared_band}, which fits {rivals}: {advice}"


def _infrared_ratio(strokes: Strokes, seen: Observations, cues: Floats | None) -> InfraredRatio:
    density = seen.density[0]
    sound = seen.present[0] & ~seen.clipped[0]
    choices = [PARTS.index(name) for name in ("green", "red", "blue", "far red")]
    visible = max(choices, key=lambda part: (sound[part], seen.present[0, part]))
    # The same visible curve with every other infrared; the near infrared keeps its place between the two.
    peak = max(density[visible], _FAINTEST)
    tried = np.tile(density, (len(_RATIOS), 1))
    tried[:, VISIBLE] += max(density[INFRARED] - peak, 0)
    start = max(peak, density[INFRARED])
    way = np.clip((density[INFRARED - 1] - peak) / ((density[INFRARED] - peak) or 1), 0, 1)
    tried[:, INFRARED], tried[:, INFRARED - 1] = start * _RATIOS, start * (1 + way * (_RATIOS - 1))
    carbon, other, _ = _named(kind_posteriors(seen.repeated(tried), cues), seen).T
    parts = spectral_parts(strokes.channels)
    (visible_nm, visible_band), (infrared_nm, infrared_band) = (
        _described([strokes.channels[index] for index in parts[PARTS[part]]]) for part in (visible, INFRARED)
    )
    return InfraredRatio(
        round(float(density[INFRARED] / peak), 3),
        round(float(_RATIOS[other].max(initial=0)), 2),
        round(float(_RATIOS[carbon].min(initial=1)), 2),
        visible_nm,
        infrared_nm,
        visible_band,
        infrared_band,
    )


def _described(channels: Sequence[Channel]) -> tuple[float | None, str]:
    """The mean wavelength of a part's channels, unless one is broad, and their name."""
    stated = [channel.nm for channel in channels if not channel.broad]
    if len(channels) == 1 or len(stated) < len(channels):
        return channels[0].stated_nm, channels[0].name
    return round(float(np.mean(stated)), 1), f"{min(stated):g}-{max(stated):g} nm"
