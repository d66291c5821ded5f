"""From aligned bands to their measured strokes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Mask
from foliolens.ink.channels import by_part
from foliolens.ink.checking.aligned import AlignedBands
from foliolens.ink.checking.focus import evening_blurs
from foliolens.ink.measuring.blanks import hiding_cause
from foliolens.ink.measuring.finder import Marks
from foliolens.ink.measuring.masks import SPARSE_INK_SHARE
from foliolens.ink.measuring.script import shows_script
from foliolens.ink.measuring.search import (
    FAINT,
    PLAINLY_DARKER,
    SPECKS_EXTENT,
    extent,
    find_ink,
    frames_disagree,
)
from foliolens.ink.measuring.strokes import Strokes, measure_strokes
from foliolens.ink.planes import (
    EDGE_PIXELS,
    LEAST_BRIGHTNESS,
    NEGLIGIBLE_SHARE,
    TILE_PIXELS,
    Infill,
    Labels,
    Plane,
    blurred,
    densest_window,
    enclosed,
    grown,
    shrunk,
    stroke_width,
    survey,
)

# A piece shows in one light alone if the other has less than this share of its density. If this share of the
# writing is so in each light, the frames do not match. The development captures reach 0.01.
_ALONE_DENSITY, _ALONE_SHARE = 0.2, 0.05
# The share of marks that the finder must be sure of, by their `extent`. Chosen on the development
# captures, their unwritten parts, and simulated captures.
_EXTENTS, _SURE_SHARES = (SPECKS_EXTENT, 0.025, 0.05), (0.6, 0.3, 0.2)
_NOT_ALIGNED = (
    "the visible and the infrared both show marks, but they could not be aligned: check that they are in "
    "focus and show the same place, the same way up and at much the same magnification"
)


@dataclass(frozen=True)
class RoleClues:
    """What tells which frame is the infrared one. A support is lighter and more even there."""

    stated: bool = True
    """The wavelengths were given in numbers."""
    shown: bool = False
    """The visible frame has the colours of white light."""
    mottle: float = 0.0
    """The logarithm of the bare support's unevenness in the infrared over that in the visible."""
    lightening: float | None = None
    """The logarithm of how much lighter the sheet gets in the infrared, against any surround."""
    blackened: bool = False
    """The sheet is dark in the visible and light in the infrared, against the ground around it."""
    width: float = 0.0
    """Of the strokes, in pixels."""
    blur: float = 0.0
    """How much softer the infrared was than the visible, in stroke widths; negative if sharper."""
    close_up: bool = False
    """The marks cover more of the frame than writing does on a page."""

    @property
    def confirmed(self) -> bool:
        """Whether the roles rest on more than the names `VIS` and `IR`. Evenness alone can mislead."""
        return self.stated or self.shown or self.blackened


@dataclass(frozen=True)
class Writing:
    bands: AlignedBands
    """On the grid that the strokes were measured on."""
    sheet: Mask
    strokes: Strokes | None
    """None where no writing was found."""
    pieces: Labels
    """Each pixel's row in `strokes`, or -1."""
    warnings: tuple[str, ...]
    fault: str | None = None
    """Why nothing may be concluded from the strokes, or from their absence."""
    clues: RoleClues = RoleClues()
    unsure: Mask | None = None
    """As in `Marks`."""
    unblurred: Strokes | None = None
    """The same pieces as photographed, where the visible was blurred so much that thin strokes read pale."""

    @property
    def may_be_holes(self) -> bool:
        """Whether the only marks are ones that were taken for gaps in the sheet."""
        return not (self.sheet & (self.pieces >= 0)).any()

    def looks_written(self, mask: Mask) -> bool:
        """Whether the finder was sure of these marks, or fairly sure and they are shaped like script."""
        if self.unsure is None:  # Blots, which it took for gaps in the sheet.
            return extent(mask) > SPECKS_EXTENT
        sure = np.mean(~self.unsure[mask])
        if sure < np.interp(extent(mask), _EXTENTS, _SURE_SHARES):
            return False
        return bool(sure >= max(_SURE_SHARES)) or shows_script(self.bands, mask)

    def is_as_dark_as_ground(self, mask: Mask) -> bool:
        """Whether marks are as dark in the infrared as what lies around the sheet, as a hole would be."""
        infrared, ground = self.bands.pictures["infrared"], ~self.sheet & self.bands.valid
        if ground.mean() < NEGLIGIBLE_SHARE:
            return False
        # The ground's darkest part, since the rest may be a mount.
        darkest = np.quantile(survey(infrared, ground), NEGLIGIBLE_SHARE)
        # A hole lies in the sheet's shadow, so it may well be darker.
        return bool(PLAINLY_DARKER**-2 < np.median(infrared[mask]) / darkest < PLAINLY_DARKER**0.5)

    def mask_of(self, pieces: NDArray[np.intp]) -> Mask:
        # The spare last entry is the one that -1, outside the ink, picks.
        chosen = np.zeros(int(self.pieces.max()) + 2, np.bool_)
        chosen[pieces] = True
        return np.asarray(chosen[self.pieces])


def measure_writing(bands: AlignedBands, region: Box | None = None, mask: Mask | None = None) -> Writing:
    """`region` and `mask` are in the capture's pixels; the mask may draw the ink in either colour."""
    given, found = bands, find_ink(bands, region, mask)
    bands, marks, ink = found.bands, found.marks, found.ink
    if not ink.any():
        pieces = np.full(bands.shape, -1, np.int32)
        fault = bands.fault or hiding_cause(bands, marks.sheet)
        has_edges = bands.has_both_lights and marks.sheet.mean() < 1 - NEGLIGIBLE_SHARE
        fault = fault or (_NOT_ALIGNED if has_edges and frames_disagree(bands) else None)
        fault = fault or (FAINT if shows_script(given, given.within(region)) else None)
        return Writing(bands, marks.sheet, None, pieces, _blank_warnings(bands, marks.sheet), fault)
    width = stroke_width(ink)
    bare = _bare_support(marks.sheet & bands.valid, marks.ink | ink, width)
    visible, infrared = bands.pictures["green"], bands.pictures["infrared"]
    comparable = bare.any() and bands.has_both_lights
    everything = (marks.ink | ink) & bands.valid
    blurs = evening_blurs(visible, infrared, ink, bare, width) if comparable else (0, 0)
    strokes, pieces = measure_strokes(bands, ink, bare, width, blurs)
    # What a user marked may leave out the place where the other frame has its strokes.
    whole = (
        measure_strokes(bands, everything, bare, width, blurs)[0] if (everything & ~ink).any() else strokes
    )
    misaligned = comparable and (_is_misaligned(whole) or frames_disagree(bands))
    fault = bands.fault or (_NOT_ALIGNED if misaligned else found.doubt)
    clues = _role_clues(bands, marks, bare, width, blurs) if comparable else RoleClues()
    warnings = _warnings(bands, strokes, blurs, width)
    unblurred = measure_strokes(bands, ink, bare, width, (0, 0))[0] if blurs[0] > width / 2 else None
    return Writing(bands, marks.sheet, strokes, pieces, warnings, fault, clues, marks.unsure, unblurred)


def _bare_support(sheet: Mask, ink: Mask, width: float) -> Mask:
    """Clear of the blurred edges of the ink and of the sheet, as far as that leaves enough."""
    for clearance in (EDGE_PIXELS + width / 4, 1, 0):
        bare = ~grown(ink | ~sheet, clearance)
        if bare.sum() > NEGLIGIBLE_SHARE * sheet.sum():
            break
    return bare


def _is_misaligned(strokes: Strokes) -> bool:
    """Whether much of the writing shows only in the visible and much only in the infrared.

    That is one text in two places. A band that would not align is harmless where it shows no writing.
    """
    density = by_part(strokes.core, strokes.channels)
    infrared = density["infrared"]
    visible = np.max([values for part, values in density.items() if "infrared" not in part], axis=0)
    pairs = (visible, infrared), (infrared, visible)
    alone = [strokes.pixels @ (own * (other < _ALONE_DENSITY * own)) for own, other in pairs]
    return bool(min(alone) > _ALONE_SHARE * strokes.pixels @ np.maximum(visible, infrared))


def _role_clues(
    bands: AlignedBands, marks: Marks, bare: Mask, width: float, blurs: tuple[float, float]
) -> RoleClues:
    sheet, close_up = marks.sheet, bool(marks.ink.mean() > SPARSE_INK_SHARE)
    pictures = bands.pictures["green"], bands.pictures["infrared"]
    window = densest_window(bare, 4 * TILE_PIXELS)
    part = np.ascontiguousarray(bare[window])
    # Between the sensor's noise, which is finer, and the lighting, which is broader.
    fine, broad = Infill(part, width / 2), Infill(part, 4 * width)

    def unevenness(picture: Plane, blur: float) -> float:
        picture = blurred(picture[window], blur)
        near, far = (np.maximum(survey(level(picture), part), LEAST_BRIGHTNESS) for level in (fine, broad))
        return float(np.median(np.abs(np.log(near / far)))) + 1e-3

    visible, infrared = map(unevenness, pictures, blurs)
    surround, lightening = shrunk(~sheet, EDGE_PIXELS) & bands.valid, None
    if surround.mean() > NEGLIGIBLE_SHARE:
        gain = pictures[1] / pictures[0]
        lightening = float(np.log(np.median(survey(gain, bare)) / np.median(survey(gain, surround))))
    stated = not all(channel.broad for channel in bands.channels)
    blackened = _is_blackened(bands, sheet, bare)
    mottle, blur = float(np.log(infrared / visible)), (blurs[0] - blurs[1]) / width
    return RoleClues(stated, bands.roles_shown, mottle, lightening, blackened, width, blur, close_up)


def _is_blackened(bands: AlignedBands, sheet: Mask, bare: Mask) -> bool:
    """Whether the sheet is far lighter in the infrared, against both the frames' white and the ground."""
    # What the sheet encloses may be paint, which changes between the lights as no ground does.
    ground = ~sheet & bands.valid
    if ground.mean() > NEGLIGIBLE_SHARE:
        ground &= ~enclosed(ground, bands.valid)
    if ground.mean() < NEGLIGIBLE_SHARE:
        return False
    gain = bands.pictures["infrared"] / bands.pictures["green"]
    own, around = (float(np.median(survey(gain, where))) for where in (bare, ground))
    # The Scrolls gain 1.8 or more even when gamma-encoded, and light supports at most 1.15 either way round.
    return own > PLAINLY_DARKER * max(around, 1)


def _warnings(
    bands: AlignedBands, strokes: Strokes, blurs: tuple[float, float], width: float
) -> tuple[str, ...]:
    warnings = []
    if unaligned := [alignment.band for alignment in bands.alignments if not alignment.aligned]:
        warnings.append(f"found nothing to align on in {_listed(unaligned)}, so left as photographed")
    if clipped := [channel.name for channel, bad in zip(bands.channels, strokes.clipped, strict=True) if bad]:
        warnings.append(f"the support is overexposed in {_listed(clipped)}, where opacity reads too low")
    if max(blurs) > width / 2:
        soft, sharp = ("infrared", "visible") if blurs[0] else ("visible", "infrared")
        warnings.append(f"the {soft} is out of focus, so the {sharp} was blurred to match; opacity reads low")
    return tuple(warnings)


def _blank_warnings(bands: AlignedBands, sheet: Mask) -> tuple[str, ...]:
    warnings = []
    if not sheet.all() and shrunk(enclosed(~sheet, np.ones_like(sheet)), EDGE_PIXELS).any():
        warnings.append(
            "spots that look like the ground around the sheet were left out as holes; "
            "if they are ink, mark them with --region or --mask"
        )
    pairs = zip(bands.channels, bands.clipped, strict=True)
    if glaring := [channel.name for channel, clipped in pairs if clipped.mean() > 1 - NEGLIGIBLE_SHARE]:
        warnings.append(f"nearly all of {_listed(glaring)} is overexposed, which can hide writing")
    return tuple(warnings)


def _listed(names: list[str]) -> str:
    return f"{len(names)} bands from {names[0]} to {names[-1]}" if len(names) > 2 else " and ".join(names)
