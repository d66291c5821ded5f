"""Loads, trains and evaluates the default ink method."""

from collections.abc import Sequence
from dataclasses import dataclass

from foliolens.findings import Reading
from foliolens.imaging.capture import Capture
from foliolens.ink.evidence import InkEvidence
from foliolens.ink.inputs.captures import read_inks
from foliolens.ink.judging.library import references_in
from foliolens.ink.judging.posteriors import Library
from foliolens.ink.options import InkOptions
from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.examples import Example


@dataclass(frozen=True)
class InkReader:
    model_id: str
    library: Library | None
    options: InkOptions

    def analyse(self, subject: Capture, ref: PageRef | None = None) -> Reading[InkEvidence]:
        return read_inks(subject, self.options, self.library).reading


def load(model: Model | None, options: InkOptions) -> InkReader:
    library = Library(references_in(model)) if model else None
    return InkReader((model or shipped_model("ink-default")).model_id, library, options)


def train(examples: Sequence[Example], options: InkOptions, progress: Progress = silent) -> Training:
    from foliolens.ink import training

    return training.train(examples, options, progress)


def evaluate(
    examples: Sequence[Example], model: Model | None, options: InkOptions, progress: Progress = silent
) -> Report:
    from foliolens.ink import training

    return training.evaluate(examples, model, options, progress)
