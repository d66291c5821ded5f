"""What all analyses share in training and evaluating: reading examples, folds, and what a model has seen."""

from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from foliolens.errors import UnreadableError, UsageError
from foliolens.learning.folds import group_folds
from foliolens.learning.licences import content_digest
from foliolens.learning.models import Model
from foliolens.learning.reports import Progress
from foliolens.sources.tables.examples import Example

Described = TypeVar("Described")


def describe_each(
    examples: Sequence[Example], describe: Callable[[Example], Described], progress: Progress
) -> tuple[list[Described], list[str]]:
    """What `describe` makes of each labelled example, and a line for each that could not be read."""
    described, failures = [], []
    for example in progress([example for example in examples if example.label], "Reading"):
        try:
            described.append(describe(example))
        except UnreadableError as error:
            failures.append(f"{example.ref.source}: {error}")
    if not described:
        raise UsageError(
            f"no labelled file could be read; {failures[0]}" if failures else "no row has a label"
        )
    return described, failures


def fingerprints(examples: Sequence[Example]) -> list[str]:
    """For a model's `trained_on`."""
    return sorted({fingerprint(example) for example in examples})


def unseen_by(model: Model, examples: Sequence[Example]) -> list[Example] | None:
    """The examples that can test the model; None where it was trained on most, so that folds must do."""
    labelled = [example for example in examples if example.label]
    unseen = _without(set(model.metadata["trained_on"]), labelled)
    return unseen if 2 * len(unseen) >= len(labelled) else None


def not_seen(seen: Container[str], examples: Sequence[Example]) -> list[Example]:
    """The examples whose fingerprints are not among those that a model was trained on; at least one."""
    if unseen := _without(seen, examples):
        return unseen
    raise UsageError(
        "the model was trained on all these files, so a score on them would mislead; its model card, or for "
        "your own model `foliolens train`, gives figures from files that were left out"
    )


def _without(seen: Container[str], examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if fingerprint(example) not in seen]


def left_out_note(examples: Sequence[Example], unseen: Sequence[Example]) -> str:
    count = sum(bool(example.label) for example in examples) - len(unseen)
    if count:
        return f"{count} rows were left out, because the model was trained on their files."
    return "The model was trained on none of these files."


def folds_of(examples: Sequence[Example]) -> NDArray[np.int64]:
    return group_folds(
        [example.group for example in examples],
        [example.label for example in examples],
        [example.fold for example in examples],
    )


def fingerprint(example: Example) -> str:
    file = Path(example.ref.location)
    return f"{content_digest(file) if file.is_file() else example.ref.location}#{example.ref.page}"
