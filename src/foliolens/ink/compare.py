"""Compares the ink of two passages, in one capture or in two."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from foliolens.errors import UsageError
from foliolens.findings import Box
from foliolens.imaging.capture import Capture
from foliolens.imaging.masks import open_mask
from foliolens.ink.analysis import InkAnalysis
from foliolens.ink.checking.aligned import AlignedBands, window_around
from foliolens.ink.evidence import Comparison
from foliolens.ink.identify import identify_inks
from foliolens.ink.inputs.captures import open_aligned
from foliolens.ink.judging.comparison import compare_inks
from foliolens.ink.options import InkOptions
from foliolens.sources.captures import as_capture


def compare_ink(
    capture: Any,
    first: Sequence[int] | None = None,
    second: Sequence[int] | None = None,
    *,
    other: Any = None,
    **options: Any,
) -> Comparison:
    """Whether two passages are in one ink: `same`, `alike`, `different` or `cannot tell`, with the evidence.

    `first` and `second` are regions of `capture`, each as (x, y, w, h). With `other`, the second passage is
    in that capture, and a region that is left out is the whole capture. Captures are as for `identify_ink`;
    `options` are `wavelengths`, `mask`, `white` and `dark`.
    """
    shared, second_options = (InkAnalysis().options(region=region, **options) for region in (first, second))
    captures = [as_capture(one, shared.wavelengths) for one in (capture, other) if one is not None]
    return compare_captures(captures, (shared.region, second_options.region), shared)


def compare_captures(
    captures: Sequence[Capture], regions: Sequence[Box | None], options: InkOptions
) -> Comparison:
    """One capture or two, and two regions; None is a whole capture."""
    if len(captures) == 1 and None in regions:
        raise UsageError("give two regions of one capture, each as x,y,w,h; or give two captures")
    if len(captures) == 2 and options.mask:
        raise UsageError("a mask belongs to one capture; with two, mark the passages by their regions")
    passages = []
    bands: AlignedBands | None = None
    for capture, region in zip((captures[0], captures[-1]), regions, strict=True):
        whole = Box(0, 0, capture.width, capture.height)
        if region is not None and (min(region.w, region.h) < 1 or not region.intersection(whole).area):
            raise UsageError(
                f"the region {','.join(map(str, region))} holds none of the capture's "
                f"{capture.width} x {capture.height} pixels"
            )
        if bands is None or len(captures) == 2 or window_around(region, capture) != bands.window:
            bands = open_aligned(capture, options, region)
        reading = identify_inks(bands, None, region, open_mask(options.mask, capture)).reading
        passages.append((region or whole, reading))
    comparison = compare_inks(passages[0], passages[1], len(captures) == 1)
    warnings = (*(warning for capture in captures for warning in capture.warnings), *comparison.warnings)
    return replace(comparison, warnings=tuple(dict.fromkeys(warnings)))
