"""The default verse method joined to its input: reading a page, training and evaluating."""

from collections.abc import Sequence

from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.sources.tables.examples import Example
from foliolens.verse.finder import SHIPPED, VerseFinder
from foliolens.verse.inputs.reader import PoemReader
from foliolens.verse.options import VerseOptions


def load(model: Model | None, options: VerseOptions) -> PoemReader:
    finder = VerseFinder(model or shipped_model(SHIPPED), options.threshold, options.text == "auto")
    return PoemReader(finder.model_id, finder.analyse, options.text)


def train(examples: Sequence[Example], options: VerseOptions, progress: Progress = silent) -> Training:
    from foliolens.verse.training import adapt

    return adapt(shipped_model(SHIPPED), examples, options, progress)


def evaluate(
    examples: Sequence[Example], model: Model | None, options: VerseOptions, progress: Progress = silent
) -> Report:
    from foliolens.verse.training import measure

    return measure(model or shipped_model(SHIPPED), examples, options, progress)
