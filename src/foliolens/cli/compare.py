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
    region: Annotated[list[str], Option(metavar="X,Y,W,H", help="A passage; give two.")],
    capture: flags.CapturesArgument = None,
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

    Example: foliolens compare leaf/ --region 60,140,780,390 --region 260,550,580,140
    """
    from dataclasses import asdict

    from foliolens.ink.compare import compare_passages
    from foliolens.ink.options import InkOptions
    from foliolens.jsonlines import to_json
    from foliolens.settings import Settings
    from foliolens.sources.captures import capture_from_bands, list_captures, open_capture

    if len(region) != 2:
        raise BadParameter("give --region twice, once for each passage")
    if bool(capture) == bool(band):
        raise BadParameter("give either a capture, or --band for each of its bands")
    if figure:
        flags.prepare_figure(figure, "--figure", overwrite)
    first, second = map(flags.parse_box, region)
    options = Settings.of("ink", wavelengths=wavelengths, mask=mask, white=white, dark=dark).options
    assert isinstance(options, InkOptions)
    refs = [capture_from_bands(band)] if band else list(list_captures(capture or [], options.wavelengths))
    if len(refs) != 1:
        raise BadParameter(f"that is {len(refs)} captures; both passages must be in one")
    opened = open_capture(refs[0], options.wavelengths)
    comparison = compare_passages(opened, first, second, options)
    if json:
        sys.stdout.buffer.write(to_json({"source": refs[0].source, **asdict(comparison)}) + b"\n")
    else:
        _print(comparison)
    if figure:
        from foliolens.figures.ink import draw_comparison

        draw_comparison(comparison, opened, options).savefig(figure)


def _print(comparison: "Comparison") -> None:
    print(as_text(f"{comparison.verdict}: {comparison.reason}"))
    passages = comparison.first, comparison.second
    print(f"\n{'':<14}{'first':>14}{'second':>14}")
    print(f"{'ink':<14}" + "".join(f"{passage.label or 'none':>14}" for passage in passages))
    print(f"{'pixels':<14}" + "".join(f"{passage.evidence.pixels:>14,}" for passage in passages))
    pairs = list(zip(*(passage.evidence.opacity for passage in passages), strict=False))
    if pairs:
        print("opacity")
    for one, other in pairs[:: 1 + len(pairs) // (_MOST_ROWS + 1)]:
        print(f"  {one.band:<12}{one.opacity:>14.2f}{other.opacity:>14.2f}")
    for warning in comparison.warnings:
        say(f"warning: {warning}")
