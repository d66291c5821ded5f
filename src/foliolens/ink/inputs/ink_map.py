"""Where on a capture each finding's ink lies. Results keep curves and boxes only, so this measures again."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Finding, PageResult
from foliolens.imaging.capture import Capture
from foliolens.imaging.masks import open_mask
from foliolens.ink.evidence import InkEvidence
from foliolens.ink.identify import identify_inks
from foliolens.ink.inputs.captures import open_scene
from foliolens.ink.limits import Limits
from foliolens.ink.options import InkOptions
from foliolens.ink.scene import Scene
from foliolens.ink.strokes import Strokes
from foliolens.ink.writing import measure_writing

_LONGEST_SIDE = 2000


def ink_map(result: PageResult[InkEvidence], capture: Capture, options: InkOptions) -> NDArray[np.uint8]:
    """Over the first band's frame, at most 2000 pixels long: k on the ink of the k-th finding, else 0."""
    scene = open_scene(capture, options, options.region)
    numbers = map_inks(result.findings, scene, capture, options)
    scale = min(1.0, _LONGEST_SIDE / max(capture.width, capture.height))
    x, y = (scale * side / count for side, count in zip(scene.window[2:], scene.shape[::-1], strict=True))
    placing = np.array(
        [[x, 0, scene.window.x * scale + (x - 1) / 2], [0, y, scene.window.y * scale + (y - 1) / 2]]
    )
    size = max(round(capture.width * scale), 1), max(round(capture.height * scale), 1)
    return np.asarray(cv2.warpAffine(numbers, placing, size, flags=cv2.INTER_NEAREST), np.uint8)


def map_inks(
    findings: Sequence[Finding[InkEvidence]], scene: Scene, capture: Capture, options: InkOptions
) -> NDArray[np.uint8]:
    """The same on the scene's grid."""
    numbers = np.zeros(scene.shape, np.uint8)
    mask = open_mask(options.mask, capture)
    masks = {
        ink.finding.evidence.opacity: ink.mask
        for ink in identify_inks(scene, Limits.of(), None, options.region, mask).inks
    }
    if all(finding.evidence.opacity in masks for finding in findings):
        for number, finding in enumerate(findings, 1):
            numbers[masks[finding.evidence.opacity]] = number
        return numbers
    # A library parted the inks further, or a person drew one: each piece goes to the likest finding.
    writing = measure_writing(scene, options.region, mask)
    if writing.strokes is None:
        return numbers
    inked, nearest = writing.pieces >= 0, np.full(scene.shape, np.inf)
    for number, finding in enumerate(findings, 1):
        distance = _unlikeness(writing.strokes, finding.evidence)[writing.pieces]
        nearer = inked & scene.within(finding.box) & (distance < nearest)
        numbers[nearer], nearest[nearer] = number, distance[nearer]
    return numbers


def _unlikeness(strokes: Strokes, evidence: InkEvidence) -> NDArray[np.floating]:
    """One minus the cosine between each piece's density curve and the ink's; 0 where it has no curve."""
    opacity = {point.band: point.opacity for point in evidence.opacity}
    curve = -np.log1p(-np.array([opacity.get(channel.name, 0) for channel in strokes.channels]))
    if not curve.any():
        return np.zeros(len(strokes))
    lengths = np.linalg.norm(strokes.core, axis=1) * np.linalg.norm(curve)
    return np.asarray(1 - strokes.core @ curve / np.maximum(lengths, 1e-9))
