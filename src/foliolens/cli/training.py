"""`foliolens train` and `foliolens evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Context, Option

from foliolens.cli import flags
from foliolens.cli.messages import say
from foliolens.cli.progress import track
from foliolens.registry import analysis_named, names

AnalysisArgument = Annotated[str, Argument(metavar="|".join(names()), hidden=True)]
LabelsArgument = Annotated[Path, Argument(metavar="LABELS", hidden=True)]
_NOT_OPTIONS = ("analysis", "labels", "output", "method", "model", "overwrite", "json", "plot")


def _options(context: Context) -> dict[str, Any]:
    """The analysis's own flags that were given; it refuses those that belong to another."""
    return {
        name: value
        for name, value in context.params.items()
        if value is not None and name not in _NOT_OPTIONS
    }


def train(
    context: Context,
    analysis: AnalysisArgument,
    labels: LabelsArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    method: flags.MethodFlag = None,
    overwrite: flags.OverwriteFlag = False,
    json: flags.JsonFlag = False,
    wavelengths: flags.WavelengthsFlag = None,
    blur: flags.BlurFlag = None,
    consolidation: flags.ConsolidationFlag = None,
    classifier: flags.ClassifierFlag = None,
    feature_vector: flags.FeatureVectorFlag = None,
    grid: flags.GridFlag = None,
    sample_size: flags.SampleSizeFlag = None,
    sample_count: flags.SampleCountFlag = None,
) -> None:
    """Learn a model from your own labels.

    LABELS is a CSV with `file` and `label`, a folder for each class, ALTO or PAGE files, or a reviewed run.

    Example: foliolens train material sides/ -o sides.npz
    """
    from foliolens import training
    from foliolens.cli.reports import print_report

    report = training.train(
        analysis, labels, output, method=method, overwrite=overwrite, progress=track, **_options(context)
    )
    say(f"Saved the model. Use it with: foliolens {analysis} --model {output} ...")
    print_report(report, json)


def evaluate(
    context: Context,
    analysis: AnalysisArgument,
    labels: LabelsArgument,
    method: flags.MethodFlag = None,
    model: flags.ModelFlag = None,
    json: flags.JsonFlag = False,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="Verse: draw precision and recall by threshold, as PNG, SVG or PDF."),
    ] = None,
    overwrite: flags.OverwriteFlag = False,
    threshold: flags.ThresholdFlag = None,
    wavelengths: flags.WavelengthsFlag = None,
    blur: flags.BlurFlag = None,
    consolidation: flags.ConsolidationFlag = None,
    classifier: flags.ClassifierFlag = None,
    feature_vector: flags.FeatureVectorFlag = None,
    grid: flags.GridFlag = None,
    sample_size: flags.SampleSizeFlag = None,
    sample_count: flags.SampleCountFlag = None,
) -> None:
    """Score a method or a model against labels.

    LABELS is as for `foliolens train`.
    """
    from foliolens import training
    from foliolens.cli.reports import plot_curve, print_report

    if plot:
        if not analysis_named(analysis).sought:
            raise BadParameter(f"--plot draws precision and recall by threshold, which {analysis} has not")
        flags.prepare_figure(plot, "--plot", overwrite)
    report = training.evaluate(
        analysis, labels, method=method, model=model, progress=track, **_options(context)
    )
    if plot:
        plot_curve(report, plot)
    print_report(report, json)
