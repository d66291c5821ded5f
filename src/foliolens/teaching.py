"""`train` and `evaluate`, for any analysis and any form of labels."""

from pathlib import Path
from typing import Any

from foliolens.api import AnyPath
from foliolens.errors import UsageError
from foliolens.findings import AnalysisName, Method
from foliolens.learning.models import save_model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.runs.store import Run, is_run
from foliolens.sources.examples import Example
from foliolens.sources.labels import read_examples
from foliolens.workflows.settings import Settings


def train(
    analysis: AnalysisName,
    labels: AnyPath,
    output: AnyPath,
    *,
    method: Method | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> Report:
    """Learns from a CSV, a folder per class or a reviewed run, and saves the model as `output`."""
    settings, destination = Settings.of(analysis, method, **options), Path(output)
    if destination.is_dir():
        raise UsageError(f"{destination} is a folder; give the model a file name")
    if destination.exists() and not overwrite:
        raise UsageError(f"{destination} exists; choose another name, or add --overwrite")
    destination.parent.mkdir(parents=True, exist_ok=True)  # Fails now rather than after the training.
    workflow, _ = settings.workflow_and_model()
    training: Training = workflow.train(_examples(Path(labels), analysis), settings.options, progress)
    save_model(training.model, destination)
    return training.report


def evaluate(
    analysis: AnalysisName,
    labels: AnyPath,
    *,
    method: Method | None = None,
    model: AnyPath | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Report:
    """Scores a method or a model against a CSV, a folder per class or a reviewed run."""
    settings = Settings.of(analysis, method, model, **options)
    workflow, chosen = settings.workflow_and_model()
    report: Report = workflow.evaluate(_examples(Path(labels), analysis), chosen, settings.options, progress)
    return report


def _examples(labels: Path, analysis: AnalysisName) -> list[Example]:
    if not is_run(labels):
        return read_examples(labels, analysis)
    from foliolens.runs.reviewed import reviewed_examples

    with Run(labels) as run:
        if run.settings.analysis != analysis:
            raise UsageError(f"{labels} is a run of {run.settings.analysis}, not of {analysis}")
        examples = reviewed_examples(run)
    if not examples:
        raise UsageError(f"{labels} holds no decisions yet; make some with `foliolens review {labels}`")
    return examples
