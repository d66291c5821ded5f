"""`foliolens verse`."""

from typing import Annotated

from typer import Option

from foliolens.cli import flags
from foliolens.runs import PAGE_SECONDS
from foliolens.verse.options import TextChoice


def verse(
    sources: flags.SourcesArgument,
    method: flags.MethodFlag = None,
    model: flags.ModelFlag = None,
    threshold: flags.ThresholdFlag = None,
    text: Annotated[
        TextChoice,
        Option(
            help="Where a poem's text comes from. auto: the best that can be had, read from the image; "
            "source: only the page's ALTO or PDF text; none: no text."
        ),
    ] = "auto",
    since: Annotated[
        str | None, Option("--from", metavar="DATE", help="No issues before this year or day.")
    ] = None,
    until: Annotated[
        str | None, Option("--to", metavar="DATE", help="No issues after this year or day.")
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
    blur: flags.BlurFlag = None,
    consolidation: flags.ConsolidationFlag = None,
    classifier: flags.ClassifierFlag = None,
) -> None:
    """Find the poems on pages.

    A SOURCE is an image, a PDF, a folder, an NDNP batch, a list, a IIIF address or loc:LCCN.

    Example: foliolens verse scans/ --run poems
    """
    from foliolens.cli.scanning import scan_and_print
    from foliolens.runs.jobs import AnalysisJob
    from foliolens.runs.runner import RunOptions
    from foliolens.settings import Settings

    settings = Settings.of(
        "verse",
        method,
        model,
        threshold=threshold,
        text=text,
        blur=blur,
        consolidation=consolidation,
        classifier=classifier,
    )
    how = RunOptions(run, jobs, cluster, timeout, redo, keep_going, pace)
    scan_and_print(sources, AnalysisJob(settings, figures), how, json, list_skipped, (since, until))
