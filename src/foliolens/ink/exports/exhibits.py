"""What a report shows of each ink beside its pictures: false colour, where it lies, and its curve."""

from foliolens.descriptions import Curve, CurvePoint, Exhibit
from foliolens.findings import PageResult
from foliolens.imaging.capture import Capture
from foliolens.imaging.light import INFRARED_FROM_NM
from foliolens.ink.analysis import InkAnalysis
from foliolens.ink.channels import nominal_nm
from foliolens.ink.evidence import InkEvidence, alignments_of
from foliolens.ink.inputs.ink_map import ink_map
from foliolens.ink.options import InkOptions
from foliolens.ink.pictures import false_colour, painted, shown_bands

_LONGEST_SIDE = 600  # Pixels.
_FALSE_COLOUR = "False-colour infrared: carbon shows black, and ink that fades in the infrared red"
_OPACITY = "How much light the ink takes away in each band. The infrared is shaded"


def exhibits_of(
    result: PageResult[InkEvidence], capture: Capture, options: InkOptions
) -> list[list[Exhibit]]:
    """For each finding in turn. The pictures are of the whole capture."""
    bands = shown_bands(capture, alignments_of(result), _LONGEST_SIDE)
    numbers = ink_map(result, capture, options, _LONGEST_SIDE)
    exhibits = []
    for number, finding in enumerate(result.findings, 1):
        place = painted(bands, (numbers == number).view("u1"), InkAnalysis.map_colours)
        own = [Exhibit("Where this ink was measured", place)]
        if number == 1 and bands.has_both_lights:
            own.append(Exhibit(_FALSE_COLOUR, false_colour(bands)))
        if finding.evidence.opacity:
            own.append(Exhibit(_OPACITY, _opacity_curve(finding.evidence)))
        exhibits.append(own)
    return exhibits


def _opacity_curve(evidence: InkEvidence) -> Curve:
    points = (
        CurvePoint(
            one.wavelength_nm or nominal_nm(one.band),
            one.band.removeprefix("VIS "),
            one.opacity,
            one.low,
            one.high,
        )
        for one in evidence.opacity
    )
    return Curve(sorted(points), INFRARED_FROM_NM)
