"""Verse joined to its input: reading a page, training and evaluating."""

from collections.abc import Sequence
from typing import Protocol

from foliolens.errors import UsageError
from foliolens.evidence.verse import VerseEvidence
from foliolens.findings import Method, Reading
from foliolens.imaging.picture import Picture
from foliolens.learning.models import Model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.sources.examples import Example
from foliolens.sources.refs import PageRef
from foliolens.verse.options import VerseOptions


class Worker(Protocol):
    @property
    def model_id(self) -> str: ...

    def open(self, ref: PageRef) -> Picture: ...

    def analyse(self, subject: Picture, ref: PageRef | None = None) -> Reading[VerseEvidence]: ...


def load(method: Method, model: Model | None, options: VerseOptions) -> Worker:
    if method == "published":
        from foliolens.workflows import verse_published

        return verse_published.load(model, options)
    raise UsageError("the default verse model is not built yet; use --method published")


def train(
    examples: Sequence[Example], method: Method, options: VerseOptions, progress: Progress = silent
) -> Training:
    if method == "published":
        from foliolens.workflows import verse_published

        return verse_published.train(examples, options, progress)
    raise UsageError("the default verse model is not built yet; use --method published")


def evaluate(
    examples: Sequence[Example],
    method: Method,
    model: Model | None,
    options: VerseOptions,
    progress: Progress = silent,
) -> Report:
    if method == "published":
        from foliolens.workflows import verse_published

        return verse_published.evaluate(examples, model, options, progress)
    raise UsageError("the default verse model is not built yet; use --method published")
