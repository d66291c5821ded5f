"""Verse joined to its input: reading a page, training and evaluating."""

from collections.abc import Sequence
from dataclasses import replace

from foliolens.errors import UnreadableError, UsageError
from foliolens.evidence.verse import VerseEvidence
from foliolens.findings import Analysis, Method, Reading
from foliolens.imaging.picture import Picture
from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.sources.examples import Example
from foliolens.sources.opening import open_page, read_lines
from foliolens.sources.refs import PageRef
from foliolens.verse.finder import SHIPPED, VerseFinder
from foliolens.verse.options import VerseOptions
from foliolens.verse.transcription import with_text

_PUBLISHED_OPTIONS = ("blur", "consolidation", "classifier")


class Worker:
    """Either method, with the text of any ALTO that lies beside the page."""

    def __init__(self, method: Analysis[Picture, VerseEvidence]) -> None:
        self._method = method
        self.model_id = method.model_id

    def open(self, ref: PageRef) -> Picture:
        return open_page(ref)

    def analyse(self, subject: Picture, ref: PageRef | None = None) -> Reading[VerseEvidence]:
        reading = self._method.analyse(subject)
        if ref is None or not reading.findings:
            return reading
        try:
            lines = read_lines(ref, subject.width, subject.height)
        except UnreadableError as error:
            return replace(reading, warnings=(*reading.warnings, str(error)))
        findings = (
            replace(found, evidence=with_text(found.evidence, found.box, lines)) for found in reading.findings
        )
        return replace(reading, findings=tuple(findings))


def load(method: Method, model: Model | None, options: VerseOptions) -> Worker:
    if method == "published":
        from foliolens.workflows import verse_published

        return Worker(verse_published.load(model, options))
    _refuse_published_options(options)
    return Worker(VerseFinder(model or shipped_model(SHIPPED), options.threshold))


def train(
    examples: Sequence[Example], method: Method, options: VerseOptions, progress: Progress = silent
) -> Training:
    if method == "published":
        from foliolens.workflows import verse_published

        return verse_published.train(examples, options, progress)
    from foliolens.workflows.verse_teaching import adapt

    _refuse_published_options(options)
    return adapt(shipped_model(SHIPPED), examples, options.threshold, progress)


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
    from foliolens.workflows.verse_teaching import measure

    _refuse_published_options(options)
    return measure(model or shipped_model(SHIPPED), examples, options.threshold, progress)


def _refuse_published_options(options: VerseOptions) -> None:
    for name in _PUBLISHED_OPTIONS:
        if getattr(options, name) is not None:
            raise UsageError(f"--{name} needs --method published")
