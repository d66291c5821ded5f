"""Loads, trains and evaluates the ink analysis."""

from collections.abc import Sequence
from typing import Any

from foliolens.findings import Method
from foliolens.ink.options import InkOptions
from foliolens.learning.models import Model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.sources.examples import Example


def load(method: Method, model: Model | None, options: InkOptions) -> Any:
    from foliolens.workflows import ink_published

    return ink_published.load(model, options)


def train(
    examples: Sequence[Example], method: Method, options: InkOptions, progress: Progress = silent
) -> Training:
    from foliolens.workflows import ink_published

    return ink_published.train(examples, options, progress)


def evaluate(
    examples: Sequence[Example],
    method: Method,
    model: Model | None,
    options: InkOptions,
    progress: Progress = silent,
) -> Report:
    from foliolens.workflows import ink_published

    return ink_published.evaluate(examples, model, options, progress)
