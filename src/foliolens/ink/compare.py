"""Compares the ink of two passages."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from foliolens.errors import UsageError
from foliolens.findings import Box
from foliolens.imaging.capture import Capture
from foliolens.imaging.masks import open_mask
from foliolens.ink.analysis import InkAnalysis
from foliolens.ink.comparison import compare_inks
from foliolens.ink.evidence import Comparison
from foliolens.ink.identify import identify_inks
from foliolens.ink.inputs.captures import open_scene
from foliolens.ink.limits import Limits
from foliolens.ink.options import InkOptions
from foliolens.ink.scene import window_around
from foliolens.sources.captures import as_capture


def compare_ink(capture: Any, first: Sequence[int], second: Sequence[int], **options: Any) -> Comparison:
    """Whether two passages of one capture, each given as (x, y, w, h), are in the same ink.

    `capture` is as for `identify_ink`; `options` are `wavelengths`, `mask`, `white` and `dark`.
    """
    shared, other = (InkAnalysis().options(region=region, **options) for region in (first, second))
    if shared.region is None or other.region is None:
        raise UsageError("give two regions, each as x, y, w, h")
    return compare_passages(as_capture(capture, shared.wavelengths), shared.region, other.region, shared)


def compare_passages(capture: Capture, first: Box, second: Box, options: InkOptions) -> Comparison:
    for region in (first, second):
        if min(region.w, region.h) < 1 or not region.clipped(capture.width, capture.height).area:
            raise UsageError(
                f"the region {','.join(map(str, region))} holds none of the capture's "
                f"{capture.width} x {capture.height} pixels"
            )
    scene, mask = open_scene(capture, options, first), open_mask(options.mask, capture)
    one = identify_inks(scene, Limits.of(), None, first, mask)
    if window_around(second, capture) != scene.window:
        scene = open_scene(capture, options, second)
    other = identify_inks(scene, Limits.of(), None, second, mask)
    comparison = compare_inks((first, second), (one, other))
    return replace(comparison, warnings=(*capture.warnings, *comparison.warnings))
