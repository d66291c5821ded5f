"""`foliolens compare`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from foliolens.cli import flags
from foliolens.cli.messages import as_text, say

if TYPE_CHECKING:
    from foliolens.ink.evidence import Comparison

_MOST_ROWS = 16


def compare(
    capture: flags.CapturesArgument = None,
    region: Annotated[
        list[str] | None,
        Option(metavar="X,Y,W,H", help="A passage; give two. With two captures, the first is in the first."),
    ] = None,
    band: flags.BandFlag = None,
    wavelengths: flags.WavelengthsFlag = None,
    mask: flags.MaskFlag = None,
    white: flags.WhiteFlag = None,
    dark: flags.DarkFlag = None,
    json: flags.JsonFlag = False,
    figure: Annotated[
        Path | None, Option(metavar="FILE", help="Save the evidence as a picture: PNG, SVG or PDF.")
    ] = None,
    overwrite: flags.OverwriteFlag = False,
) -> None:
    """Say whether two passages are in the same ink.

    CAPTURE is a folder of bands or its files, a cube, or a multi-page TIFF.
    Give one capture and two regions, or two captures; their regions are optional.

    Example: foliolens compare text/ correction/

    Example: foliolens compare leaf/ --region 60,140,780,390 --region 260,550,580,140
    """
    from dataclasses import asdict

    from foliolens.ink.compare import compare_captures
    from foliolens.ink.options import InkOptions
    from foliolens.jsonlines import to_json
    from foliolens.settings import Settings
    from foliolens.sources.captures import capture_from_bands, list_captures, open_capture

    regions = list(map(flags.parse_box, region or ()))
    if len(regions) > 2:
        raise BadParameter("give --region twice at most, once for each passage")
    if bool(capture) == bool(band):
        raise BadParameter("give either a capture, or --band for each of its bands")
    if figure:
        flags.prepare_figure(figure, "--figure", overwrite)
    options = Settings.of("ink", wavelengths=wavelengths, mask=mask, white=white, dark=dark).options
    assert isinstance(options, InkOptions)
    refs = [capture_from_bands(band)] if band else list(list_captures(capture or [], options.wavelengths))
    if len(refs) not in (1, 2):
        raise BadParameter(f"that is {len(refs)} captures; give one or two")
    if len(refs) == 1 and len(regions) < 2:
        raise BadParameter("give --region twice, once for each passage; or give a second capture")
    opened = [open_capture(ref, options.wavelengths) for ref in refs]
    comparison = compare_captures(opened, [*regions, None, None][:2], options)
    if json:
        sources = {"source": refs[0].source, "other_source": refs[1].source if len(refs) == 2 else None}
        sys.stdout.buffer.write(to_json(sources | asdict(comparison)) + b"\n")
    else:
        _print(comparison)
    if figure:
        from foliolens.figures.ink import draw_comparison

        draw_comparison(comparison, opened[0], options, *opened[1:]).savefig(figure)


def _print(comparison: "Comparison") -> None:
    print(as_text(f"{comparison.verdict}: {comparison.reason}"))
    passages = comparison.first, comparison.second
    print(f"\n{'':<14}{'first':>14}{'second':>14}")
    print(f"{'ink':<14}" + "".join(f"{passage.label or 'none':>14}" for passage in passages))
    print(f"{'pixels':<14}" + "".join(f"{passage.evidence.pixels:>14,}" for passage in passages))
    seconds = {point.band: point for point in comparison.second.evidence.opacity}
    pairs = [(one, seconds[one.band]) for one in comparison.first.evidence.opacity if one.band in seconds]
    if pairs:
        print("opacity")
    for one, other in pairs[:: 1 + len(pairs) // (_MOST_ROWS + 1)]:
        print(f"  {one.band:<12}{one.opacity:>14.2f}{other.opacity:>14.2f}")
    for warning in comparison.warnings:
        say(f"warning: {warning}")
