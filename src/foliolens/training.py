"""`train` and `evaluate`, for any analysis and any form of labels."""

from pathlib import Path
from typing import Any

from foliolens.api import AnyPath
from foliolens.errors import UsageError
from foliolens.findings import MethodName
from foliolens.learning.models import save_model
from foliolens.learning.reports import Progress, Report, silent
from foliolens.registry import analysis_named
from foliolens.runs.store import Run, is_run
from foliolens.settings import Settings
from foliolens.sources.tables.examples import Example


def train(
    analysis: str,
    labels: AnyPath,
    output: AnyPath,
    *,
    method: MethodName | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> Report:
    """Learns from a CSV, a folder per class or a reviewed run, and saves the model as `output`."""
    settings, destination = Settings.of(analysis, method, **options), Path(output).expanduser()
    if destination.is_dir():
        raise UsageError(f"{destination} is a folder; give the model a file name")
    if destination.exists() and not overwrite:
        raise UsageError(f"{destination} exists; choose another name, or add --overwrite")
    destination.parent.mkdir(parents=True, exist_ok=True)  # Fails now rather than after the training.
    chosen, _ = settings.method_and_model()
    training = chosen.train(read_examples(Path(labels).expanduser(), analysis), settings.options, progress)
    save_model(training.model, destination)
    return training.report


def evaluate(
    analysis: str,
    labels: AnyPath,
    *,
    method: MethodName | None = None,
    model: AnyPath | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Report:
    """Scores a method or a model against a CSV, a folder per class or a reviewed run."""
    settings = Settings.of(analysis, method, model, **options)
    chosen, loaded = settings.method_and_model()
    return chosen.evaluate(
        read_examples(Path(labels).expanduser(), analysis), loaded, settings.options, progress
    )


def read_examples(labels: Path, analysis: str) -> list[Example]:
    """From a table, a folder for each class, or a reviewed run."""
    if not is_run(labels):
        return analysis_named(analysis).read_examples(labels)
    from foliolens.runs.reviewed import reviewed_examples

    with Run(labels) as run:
        if run.settings.analysis.name != analysis:
            raise UsageError(f"{labels} is a run of {run.settings.analysis.name}, not of {analysis}")
        examples = reviewed_examples(run)
    if not examples:
        raise UsageError(f"{labels} holds no decisions yet; make some with `foliolens review {labels}`")
    return examples
