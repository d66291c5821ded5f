"""The default verse method joined to its input: reading a page, training and evaluating."""

from collections.abc import Sequence

from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.sources.examples import Example
from foliolens.verse.finder import SHIPPED, VerseFinder
from foliolens.verse.options import VerseOptions
from foliolens.workflows.verse_input import Worker


def load(model: Model | None, options: VerseOptions) -> Worker:
    finder = VerseFinder(model or shipped_model(SHIPPED), options.threshold)
    return Worker(finder.model_id, finder.analyse)


def train(examples: Sequence[Example], options: VerseOptions, progress: Progress = silent) -> Training:
    from foliolens.workflows.verse_teaching import adapt

    return adapt(shipped_model(SHIPPED), examples, options.threshold, progress)


def evaluate(
    examples: Sequence[Example], model: Model | None, options: VerseOptions, progress: Progress = silent
) -> Report:
    from foliolens.workflows.verse_teaching import measure

    return measure(model or shipped_model(SHIPPED), examples, options.threshold, progress)
