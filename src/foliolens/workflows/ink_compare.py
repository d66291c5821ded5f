"""Compares the ink of two passages."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from foliolens.errors import UsageError
from foliolens.evidence.ink import Comparison
from foliolens.findings import Box
from foliolens.imaging.capture import Capture
from foliolens.ink.comparison import compare_inks
from foliolens.ink.identify import identify_inks
from foliolens.ink.limits import Limits
from foliolens.ink.options import InkOptions
from foliolens.ink.scene import window_around
from foliolens.sources.captures import as_capture
from foliolens.workflows.ink_input import open_mask, open_scene
from foliolens.workflows.settings import Settings


def compare_ink(capture: Any, first: Sequence[int], second: Sequence[int], **options: Any) -> Comparison:
    """Whether two passages of one capture, each given as (x, y, w, h), are in the same ink.

    `capture` is as for `identify_ink`; `options` are `wavelengths`, `mask`, `white` and `dark`.
    """
    checked = [Settings.of("ink", region=region, **options).options for region in (first, second)]
    regions = [own.region for own in checked if isinstance(own, InkOptions) and own.region]
    if len(regions) < 2 or not isinstance(shared := checked[0], InkOptions):
        raise UsageError("give two regions, each as x, y, w, h")
    return compare_passages(as_capture(capture, shared.wavelengths), regions[0], regions[1], shared)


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
