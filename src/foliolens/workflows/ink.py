"""Loads, trains and evaluates the ink analysis."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from foliolens.errors import UsageError
from foliolens.evidence.ink import InkEvidence
from foliolens.findings import Method, Reading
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

if TYPE_CHECKING:
    from foliolens.workflows import ink_published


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


def load(method: Method, model: Model | None, options: InkOptions) -> Worker | ink_published.Worker:
    if method == "published":
        from foliolens.workflows import ink_published

        return ink_published.load(model, options)
    _check(options)
    library = Library(references_in(model)) if model else None
    return Worker((model or shipped_model("ink-default")).model_id, Limits.of(model), library, options)


def train(
    examples: Sequence[Example], method: Method, options: InkOptions, progress: Progress = silent
) -> Training:
    from foliolens.workflows import ink_published, ink_teaching

    if method == "published":
        return ink_published.train(examples, options, progress)
    _check(options)
    return ink_teaching.train(examples, options, progress)


def evaluate(
    examples: Sequence[Example],
    method: Method,
    model: Model | None,
    options: InkOptions,
    progress: Progress = silent,
) -> Report:
    from foliolens.workflows import ink_published, ink_teaching

    if method == "published":
        return ink_published.evaluate(examples, model, options, progress)
    _check(options)
    return ink_teaching.evaluate(examples, model, options, progress)


def _check(options: InkOptions) -> None:
    if options.priors:
        raise UsageError("--prior needs --method published")
