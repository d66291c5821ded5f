"""`foliolens verse`."""

from typing import Annotated

from typer import Argument, Option

from foliolens.cli import flags
from foliolens.runs import PAGE_SECONDS


def verse(
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE...",
            help="Images, PDFs, folders, NDNP batches, lists, IIIF addresses or loc:LCCN.",
        ),
    ],
    method: flags.MethodFlag = None,
    model: flags.ModelFlag = None,
    threshold: flags.ThresholdFlag = None,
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
    blur: flags.BlurFlag = None,
    consolidation: flags.ConsolidationFlag = None,
    classifier: flags.ClassifierFlag = None,
) -> None:
    """Find the poems on pages."""
    from foliolens.cli.scanning import scan_and_print
    from foliolens.runs.jobs import AnalysisJob
    from foliolens.runs.runner import RunOptions
    from foliolens.workflows.settings import Settings

    settings = Settings.of(
        "verse",
        method,
        model,
        threshold=threshold,
        blur=blur,
        consolidation=consolidation,
        classifier=classifier,
    )
    how = RunOptions(run, jobs, cluster, timeout, redo, keep_going)
    scan_and_print(sources, AnalysisJob(settings, figures), how, json, (since, until))
