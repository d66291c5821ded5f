"""`foliolens material`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from foliolens.cli import flags
from foliolens.runs import PAGE_SECONDS


def material(
    sources: flags.SourcesArgument,
    method: flags.MethodFlag = None,
    model: flags.ModelFlag = None,
    region: Annotated[
        list[str] | None, Option(metavar="X,Y,W,H", help="A fragment marked by hand; may be repeated.")
    ] = None,
    mask: flags.MaskFlag = None,
    pixels_per_mm: Annotated[
        float | None, Option(metavar="N", help="The scale, to give sizes, areas and line spacings in mm.")
    ] = None,
    cutouts: Annotated[
        Path | None, Option(metavar="DIR", help="Save each fragment's mask and transparent cut-out here.")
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
    feature_vector: flags.FeatureVectorFlag = None,
    grid: flags.GridFlag = None,
    sample_size: flags.SampleSizeFlag = None,
    sample_count: flags.SampleCountFlag = None,
) -> None:
    """Name the writing support of each fragment or page.

    A SOURCE is a photograph, a PDF, a folder, a list or a IIIF address.

    Example: foliolens material photographs/ --run survey
    """
    from foliolens.cli.scanning import scan_and_print
    from foliolens.runs.jobs import AnalysisJob
    from foliolens.runs.runner import RunOptions
    from foliolens.settings import Settings

    settings = Settings.of(
        "material",
        method,
        model,
        regions=[flags.parse_box(text) for text in region or ()],
        mask=mask,
        pixels_per_mm=pixels_per_mm,
        feature_vector=feature_vector,
        grid=grid,
        sample_size=sample_size,
        sample_count=sample_count,
    )
    how = RunOptions(run, jobs, cluster, timeout, redo, keep_going, pace)
    scan_and_print(sources, AnalysisJob(settings, figures, cutouts), how, json, list_skipped)
