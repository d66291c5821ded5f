"""`foliolens ink`."""

from typing import Annotated

from typer import BadParameter, Option

from foliolens.cli import flags
from foliolens.runs import PAGE_SECONDS


def ink(
    captures: flags.CapturesArgument = None,
    band: flags.BandFlag = None,
    wavelengths: flags.WavelengthsFlag = None,
    method: flags.MethodFlag = None,
    model: flags.ModelFlag = None,
    region: Annotated[str | None, Option(metavar="X,Y,W,H", help="Read only this part.")] = None,
    mask: flags.MaskFlag = None,
    white: flags.WhiteFlag = None,
    dark: flags.DarkFlag = None,
    prior: Annotated[
        list[str] | None,
        Option(metavar="INK=WEIGHT", help="Published method: an ink's prior weight; the others have 1."),
    ] = None,
    json: flags.JsonFlag = False,
    figures: flags.FiguresFlag = None,
    run: flags.RunFlag = None,
    jobs: flags.JobsFlag = None,
    cluster: flags.ClusterFlag = None,
    timeout: flags.TimeoutFlag = PAGE_SECONDS,
    redo: flags.RedoFlag = False,
    keep_going: flags.KeepGoingFlag = False,
    pace: flags.PaceFlag = 0,
    list_skipped: flags.ListSkippedFlag = False,
) -> None:
    """Identify the inks in visible and infrared bands.

    A CAPTURE is a folder of bands or of captures, a cube, or a multi-page TIFF.

    Example: foliolens ink --band VIS=spot.jpg --band IR=spot2.jpg
    """
    from foliolens.cli.scanning import scan_and_print
    from foliolens.runs.jobs import AnalysisJob
    from foliolens.runs.runner import RunOptions
    from foliolens.settings import Settings

    if bool(captures) == bool(band):
        raise BadParameter("give either captures, or --band for each band of one capture")
    settings = Settings.of(
        "ink",
        method,
        model,
        wavelengths=wavelengths,
        region=flags.parse_box(region) if region else None,
        mask=mask,
        white=white,
        dark=dark,
        priors=dict(pair.rpartition("=")[::2] for pair in prior) if prior else None,
    )
    how = RunOptions(run, jobs, cluster, timeout, redo, keep_going, pace)
    refs = None
    if band:
        from foliolens.sources.captures import capture_from_bands

        refs = [capture_from_bands(band)]
    scan_and_print(captures or band or [], AnalysisJob(settings, figures), how, json, list_skipped, refs=refs)
