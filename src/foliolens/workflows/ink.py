"""Loads, trains and evaluates the default ink method."""

from collections.abc import Sequence
from dataclasses import dataclass

from foliolens.evidence.ink import InkEvidence
from foliolens.findings import Reading
from foliolens.imaging.capture import Capture
from foliolens.ink.library import references_in
from foliolens.ink.limits import Limits
from foliolens.ink.options import InkOptions
from foliolens.ink.posteriors import Library
from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.sources.captures import open_capture
from foliolens.sources.examples import Example
from foliolens.sources.refs import PageRef
from foliolens.workflows.ink_input import read_inks


@dataclass(frozen=True)
class Worker:
    model_id: str
    limits: Limits
    library: Library | None
    options: InkOptions

    def open(self, ref: PageRef) -> Capture:
        return open_capture(ref, self.options.wavelengths)

    def analyse(self, subject: Capture, ref: PageRef | None = None) -> Reading[InkEvidence]:
        return read_inks(subject, self.options, self.limits, self.library).reading


def load(model: Model | None, options: InkOptions) -> Worker:
    library = Library(references_in(model)) if model else None
    return Worker((model or shipped_model("ink-default")).model_id, Limits.of(model), library, options)


def train(examples: Sequence[Example], options: InkOptions, progress: Progress = silent) -> Training:
    from foliolens.workflows import ink_teaching

    return ink_teaching.train(examples, options, progress)


def evaluate(
    examples: Sequence[Example], model: Model | None, options: InkOptions, progress: Progress = silent
) -> Report:
    from foliolens.workflows import ink_teaching

    return ink_teaching.evaluate(examples, model, options, progress)
