"""Reads pages with a fitted model."""

from dataclasses import dataclass, replace

from foliolens.evidence.verse import VerseEvidence
from foliolens.findings import Reading
from foliolens.imaging.picture import Picture
from foliolens.learning.models import Model, shipped_model
from foliolens.sources.opening import open_page
from foliolens.sources.refs import PageRef
from foliolens.verse.options import VerseOptions
from foliolens.verse.published.classifiers import DecisionTree
from foliolens.verse.published.detector import Detector, from_model

SHIPPED = "verse-published"


@dataclass(frozen=True)
class Worker:
    model_id: str
    detector: Detector

    def open(self, ref: PageRef) -> Picture:
        return open_page(ref)

    def analyse(self, subject: Picture, ref: PageRef | None = None) -> Reading[VerseEvidence]:
        return self.detector.analyse(subject)


def load(model: Model | None, options: VerseOptions) -> Worker:
    model = model or shipped_model(SHIPPED)
    return Worker(model.model_id, from_model(model, options))


def tree_rules(model: Model | None, options: VerseOptions) -> str:
    """The model's decision tree as indented text."""
    detector = load(model, replace(options, classifier="tree")).detector
    assert isinstance(detector.classifier, DecisionTree)
    return detector.classifier.rules(detector.threshold)
