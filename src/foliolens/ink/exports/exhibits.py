"""What a report shows of each ink beside its pictures: false colour, where it lies, and its curve."""

import cv2
import numpy as np

from foliolens.analysis import Curve, CurvePoint, Exhibit
from foliolens.findings import PageResult
from foliolens.imaging.capture import INFRARED_FROM_NM, Capture
from foliolens.ink.channels import nominal_nm
from foliolens.ink.evidence import InkEvidence, alignments_of
from foliolens.ink.inputs.ink_map import ink_map
from foliolens.ink.options import InkOptions
from foliolens.ink.pictures import false_colour, shown_bands

_LONGEST_SIDE = 600  # Pixels.
_MARKED = np.array([213, 94, 0], np.uint8)
_FALSE_COLOUR = "False-colour infrared: carbon shows black, and ink that fades in the infrared red"
_OPACITY = "How much light the ink takes away in each band. The infrared is shaded"


def exhibits_of(
    result: PageResult[InkEvidence], capture: Capture, options: InkOptions
) -> list[list[Exhibit]]:
    """For each finding in turn. The pictures are of the whole capture."""
    bands = shown_bands(capture, alignments_of(result), _LONGEST_SIDE)
    colours, numbers = false_colour(bands), ink_map(result, capture, options, _LONGEST_SIDE)
    pale = 175 + cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)[..., None] // 4
    exhibits = []
    for number, finding in enumerate(result.findings, 1):
        own = [Exhibit("Where this ink was measured", np.where(numbers[..., None] == number, _MARKED, pale))]
        if number == 1 and {channel.light for channel in bands.channels} >= {"visible", "infrared"}:
            own.append(Exhibit(_FALSE_COLOUR, colours))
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
