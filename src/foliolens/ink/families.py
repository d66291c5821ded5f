"""Carbon, non-carbon or coloured, with no references: by how much density an ink keeps in the infrared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foliolens.findings import UNDETERMINED
from foliolens.imaging.capture import INFRARED_FROM_NM
from foliolens.imaging.picture import Mask
from foliolens.ink.channels import Floats, by_part, spectral_parts
from foliolens.ink.colours import is_coloured
from foliolens.ink.evidence import InfraredRatio
from foliolens.ink.limits import Limits
from foliolens.ink.strokes import Strokes
from foliolens.ink.thickness import weighted_quantile

CARBON, NON_CARBON, COLOURED = "carbon", "non-carbon", "coloured"
FAMILIES = (CARBON, NON_CARBON, COLOURED)

# Densities. Near 900 nm, carbon on real pages reflects 0.20-0.33 of its support and other inks 0.73-1.02.
_PLAINLY_DARK = -np.log(0.49)
"""The geometric mean of 0.33 and 0.73."""
_SURELY_DARK = -np.log(0.33)
_FAINTEST, _SATURATED = 0.12, 2.7
# No ink gains density towards the infrared; one that seems to has a support as dark as itself to the eye.
_DARK_SUPPORT_RATIO = 1.5
_DARK_SUPPORT_REFLECTANCE = 0.15
_CLEAR_OF_OVERLAP = 0.1
_PENCIL_DENSITY = 0.5
_PALER_TIMES = 1.5
_MOST_CONTRAST = 2.2
"""From a gamma-encoded visible frame to a linear infrared one."""
# Share of its density that an ink keeps across 100 nm of the infrared. Carbon blacks: 0.94-0.98; iron-gall
# pigment: 0.45-0.89.
_LEVEL_IN_INFRARED = 0.92
_FALLING_IN_INFRARED = 0.85
_FALLING_FAST = 0.72
_LAST_INFRARED_NM = 1150


@dataclass(frozen=True)
class Verdict:
    label: str
    score: float
    """The share of the ink whose own pieces agree, drawn towards a half where they are few."""
    reason: str | None = None
    ratio: InfraredRatio | None = None


@dataclass(frozen=True)
class PageClues:
    """What the other inks of a page tell about the support and the camera."""

    darkest_visible: float = 0.0
    """The support is light enough to show this density."""
    infrared_contrast: float = 1.0
    """How much steeper the infrared frame's tone curve is than the visible one's."""


def page_clues(inks: Sequence[Strokes], limits: Limits) -> PageClues:
    """Pencil on the page is a standard: it is no denser in the infrared, whatever a camera shows."""
    if not inks or _cannot_judge(inks[0]):
        return PageClues()
    fadings = [(_Fading.of(ink, limits, PageClues()), ink.pixels) for ink in inks]
    darkest = max(_median(fading.visible, weights) for fading, weights in fadings)
    if not any(channel.broad for channel in inks[0].channels):
        return PageClues(darkest)
    ratios = [
        _median(fading.ratio, weights)
        for fading, weights in fadings
        if _FAINTEST < _median(fading.visible, weights) < darkest / _PALER_TIMES
    ]
    return PageClues(darkest, max([1.0, *(min(r, _MOST_CONTRAST) for r in ratios if r < _MOST_CONTRAST + 1)]))


def is_pencil(strokes: Strokes, limits: Limits, clues: PageClues) -> bool:
    """Whether carbon marks are a pale grey beside a darker ink."""
    fading = _Fading.of(strokes, limits, clues)
    visible, infrared = (_median(density, strokes.pixels) for density in (fading.visible, fading.infrared))
    return visible < min(_PENCIL_DENSITY, clues.darkest_visible / _PALER_TIMES) and infrared < _PLAINLY_DARK


def plain_family(strokes: Strokes, limits: Limits) -> str | None:
    """For parting inks, not for naming them: the overlap's upper half, past all iron-gall, is carbon."""
    if _cannot_judge(strokes):
        return None
    if is_coloured(strokes.typical()[None], strokes)[0]:
        return COLOURED
    position = _median(_Fading.of(strokes, limits, PageClues()).position, strokes.pixels)
    return NON_CARBON if position < -_CLEAR_OF_OVERLAP else CARBON if position > 0.5 else None


def judge_family(strokes: Strokes, limits: Limits, clues: PageClues | None = None) -> Verdict:
    clues = clues or PageClues()
    if reason := _cannot_judge(strokes):
        return Verdict(UNDETERMINED, 0.5, reason)
    fading = _Fading.of(strokes, limits, clues)
    weights = strokes.pixels
    coloured = is_coloured(strokes.core, strokes)
    if is_coloured(strokes.typical()[None], strokes)[0]:
        return Verdict(COLOURED, _agreement(coloured, weights))
    label, reason = _decide(strokes, fading)
    ratio = InfraredRatio(
        round(_median(fading.ratio, weights), 3),
        round(_median(fading.lower, weights), 3),
        round(fading.upper, 3),
        fading.visible_nm,
        fading.infrared_nm,
    )
    if reason:
        return Verdict(UNDETERMINED, 0.5, reason, ratio)
    agreeing = fading.position > 1 if label == CARBON else fading.position < 0
    return Verdict(label, max(_agreement(agreeing, weights), 0.5), None, ratio)


def _cannot_judge(strokes: Strokes) -> str | None:
    lights = {channel.light for channel in strokes.channels}
    if "infrared" not in lights:
        return (
            "there is no infrared band, and inks that look alike part only there: photograph the same place "
            "at 900-1000 nm, or give a library of your own inks with --model"
        )
    if "visible" not in lights:
        return (
            "there is no visible band to hold the infrared against: photograph the same place in white light"
        )
    if strokes.support is None:
        return "the support has been erased from the image, so there is nothing to measure the ink against"
    return None


@dataclass(frozen=True)
class _Fading:
    """Each piece's density in the visible and the infrared, and where their ratio lies between the limits."""

    visible: Floats
    infrared: Floats
    visible_nm: float
    infrared_nm: float
    visible_clipped: bool
    infrared_clipped: bool
    lower: Floats
    upper: float
    clues: PageClues

    @staticmethod
    def of(strokes: Strokes, limits: Limits, clues: PageClues) -> "_Fading":
        parts, density = spectral_parts(strokes.channels), by_part(strokes.core, strokes.channels)
        clipped = strokes.clipped_parts()
        seen = [name for name in ("green", "red", "blue", "far red") if name in parts]
        sound = [name for name in seen if name not in clipped] or seen
        # Green, unless a brown support hides the ink there and shows it in the red.
        rivals = ["green", "red"] if sound[:2] == ["green", "red"] else sound[:1]
        visible = max(rivals, key=lambda name: _median(density[name], strokes.pixels))
        nm = [float(np.mean([strokes.channels[i].nm for i in parts[name]])) for name in (visible, "infrared")]
        return _Fading(
            density[visible],
            density["infrared"],
            nm[0],
            nm[1],
            visible in clipped,
            "infrared" in clipped,
            limits.non_carbon_below(nm[0], nm[1], density[visible]),
            limits.carbon_above(nm[0], nm[1]),
            clues,
        )

    @property
    def ratio(self) -> Floats:
        return np.asarray(self.infrared / np.maximum(self.visible, 0.02) / self.clues.infrared_contrast)

    @property
    def position(self) -> Floats:
        """Below 0 for non-carbon and above 1 for carbon."""
        return np.asarray((self.ratio - self.lower) / np.maximum(self.upper - self.lower, 0.02))


def _decide(strokes: Strokes, fading: _Fading) -> tuple[str, str | None]:
    """A family, and the reason to withhold it if there is one."""
    weights = strokes.pixels
    visible, infrared = _median(fading.visible, weights), _median(fading.infrared, weights)
    position = _median(fading.position, weights)
    if fading.clues.infrared_contrast > 1 and position < 1:
        # Pencil under a stroke can only add to its density in the infrared.
        position = float(weighted_quantile(fading.position, weights, 0.35))
    if max(visible, infrared) < _FAINTEST:
        return UNDETERMINED, "the marks are too faint to measure"
    if position > 1:
        return CARBON, _doubt_of_carbon(strokes, fading)
    # Thick iron-gall saturates the visible and lies in the overlap; its thinner strokes give it away.
    thinner = fading.infrared + fading.visible <= weighted_quantile(
        fading.infrared + fading.visible, weights, 0.4
    )
    if position < 0 or (position < 0.25 and _median(fading.position[thinner], weights[thinner]) < -0.25):
        return NON_CARBON, _doubt_of_non_carbon(strokes, fading)
    advice = "" if fading.infrared_nm > 880 else "; a band at 900-1000 nm would part them better"
    return UNDETERMINED, (
        f"it keeps {_median(fading.ratio, weights):.0%} of its density at {fading.infrared_nm:.0f} nm, where "
        f"sepia, very thick iron-gall, brown carbon and mixed inks overlap{advice}"
    )


def _doubt_of_carbon(strokes: Strokes, fading: _Fading) -> str | None:
    weights = strokes.pixels
    infrared = _median(fading.infrared, weights)
    if fading.visible_clipped and infrared < _SURELY_DARK:
        return (
            "the support is overexposed in the visible, which hides how dark the ink is: lower the exposure"
        )
    if _on_dark_support(strokes, fading) and infrared < _PLAINLY_DARK:
        return (
            "the marks hardly show against the support in the visible, and in the infrared are paler than "
            "carbon ink usually is"
        )
    kept = _kept_across_infrared(strokes)
    borderline = _median(fading.position, weights) < 1 + _CLEAR_OF_OVERLAP * 3
    if kept is not None and kept < (_LEVEL_IN_INFRARED if borderline else _FALLING_IN_INFRARED):
        return "it is dark in the infrared but still fading there, as very thick iron-gall or sepia does"
    return None


def _on_dark_support(strokes: Strokes, fading: _Fading) -> bool:
    assert strokes.support is not None
    if strokes.calibrated:
        nearest = np.argmin([abs(channel.nm - fading.visible_nm) for channel in strokes.channels])
        if strokes.support[nearest] < _DARK_SUPPORT_REFLECTANCE:
            return True
    visible, ratio = (_median(values, strokes.pixels) for values in (fading.visible, fading.ratio))
    if visible > _FAINTEST and fading.clues.darkest_visible > _PALER_TIMES * visible:
        return False
    return ratio > _DARK_SUPPORT_RATIO


def _doubt_of_non_carbon(strokes: Strokes, fading: _Fading) -> str | None:
    infrared = _median(fading.infrared, strokes.pixels)
    if fading.infrared_clipped:
        return "the infrared band is overexposed, which makes any ink seem to fade: lower the exposure"
    if infrared > _PLAINLY_DARK and any(channel.broad for channel in strokes.channels):
        return (
            "it fades in the infrared yet stays dark there; under an ordinary camera's tone curves that "
            "fits thick iron-gall, a mixed ink and carbon alike"
        )
    kept = _kept_across_infrared(strokes)
    ratio, saturated = (
        _median(fading.ratio, strokes.pixels),
        _median(fading.visible, strokes.pixels) > _SATURATED,
    )
    levels_off = kept is not None and kept > _LEVEL_IN_INFRARED and ratio > 0.25
    # Iron-gall that keeps a third of its density is thick enough to saturate the visible, or fading fast.
    if levels_off or (kept is not None and kept > _FALLING_FAST and ratio > 1 / 3 and not saturated):
        return "it fades but then levels off in the infrared: it may be mixed with carbon, or lie on it"
    return None


def _kept_across_infrared(strokes: Strokes) -> float | None:
    """The share of density kept over the last 100 nm of the infrared, where the bands span that much."""
    nm = np.array([channel.nm for channel in strokes.channels])
    usable = (nm >= INFRARED_FROM_NM) & (nm <= _LAST_INFRARED_NM) & ~np.array(strokes.clipped)
    if not usable.any() or np.ptp(nm[usable]) < 75:
        return None
    far = usable & (nm >= nm[usable].max() - 20)
    near = usable & (nm <= nm[usable].max() - 75)
    near &= nm >= nm[near].max() - 40
    first, last = (float(strokes.typical()[part].mean()) for part in (near, far))
    if min(first, last) < _FAINTEST / 2:
        return None
    return float((last / first) ** (100 / (nm[far].mean() - nm[near].mean())))


def _median(values: Floats, weights: Floats) -> float:
    return float(weighted_quantile(values, weights, 0.5))


def _agreement(agreeing: Mask, weights: Floats) -> float:
    count = min(len(weights), 50)
    return round((count * float(np.average(agreeing, weights=weights)) + 1) / (count + 2), 3)
