"""The material analysis joined to its input: reading a page, training and evaluating."""

from collections.abc import Sequence
from typing import Any

from foliolens.findings import Method
from foliolens.learning.models import Model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.material.options import MaterialOptions
from foliolens.sources.examples import Example


def load(method: Method, model: Model | None, options: MaterialOptions) -> Any:
    from foliolens.workflows import material_published

    return material_published.load(model, options)


def train(
    examples: Sequence[Example], method: Method, options: MaterialOptions, progress: Progress = silent
) -> Training:
    from foliolens.workflows import material_published

    return material_published.train(examples, options, progress)


def evaluate(
    examples: Sequence[Example],
    method: Method,
    model: Model | None,
    options: MaterialOptions,
    progress: Progress = silent,
) -> Report:
    from foliolens.workflows import material_published

    return material_published.evaluate(examples, model, options, progress)
