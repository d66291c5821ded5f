"""Where on a capture each finding's ink lies."""

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Finding, PageResult
from foliolens.imaging.capture import Capture
from foliolens.ink.evidence import InkEvidence, InkMask
from foliolens.ink.inputs.captures import read_box
from foliolens.ink.measuring.masks import unpacked
from foliolens.ink.options import InkOptions


def ink_map(
    result: PageResult[InkEvidence], capture: Capture, options: InkOptions, longest_side: int = 2000
) -> NDArray[np.uint8]:
    """Over the first band's frame, at most `longest_side` pixels long: k on the k-th finding's ink, else 0.

    It is drawn from the masks that the result keeps. The capture is read only for a finding that has none.
    """
    scale = min(1.0, longest_side / max(capture.width, capture.height))
    numbers = np.zeros(
        (max(round(capture.height * scale), 1), max(round(capture.width * scale), 1)), np.uint8
    )
    for number, finding in enumerate(result.findings, 1):
        if mask := finding.evidence.mask or _measured_again(finding, capture, options):
            inside = finding.box.scaled(scale, scale).clipped(numbers.shape[1], numbers.shape[0]).slices
            numbers[inside][unpacked(mask, scale, numbers.shape)[inside]] = number
    return numbers


def _measured_again(finding: Finding[InkEvidence], capture: Capture, options: InkOptions) -> InkMask | None:
    """For a run of version 0.1, and for a box that a person drew in one."""
    evidence = read_box(capture, finding.box, options, finding.evidence)
    return evidence.mask if evidence else None
