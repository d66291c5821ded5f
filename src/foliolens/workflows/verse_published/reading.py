"""Reads pages with a fitted model."""

from dataclasses import replace

from foliolens.learning.models import Model, shipped_model
from foliolens.verse.options import VerseOptions
from foliolens.verse.published.classifiers import DecisionTree
from foliolens.verse.published.detector import from_model
from foliolens.workflows.verse_input import Worker

SHIPPED = "verse-published"


def load(model: Model | None, options: VerseOptions) -> Worker:
    model = model or shipped_model(SHIPPED)
    return Worker(model.model_id, from_model(model, options).analyse)


def tree_rules(model: Model | None, options: VerseOptions) -> str:
    """The model's decision tree as indented text."""
    detector = from_model(model or shipped_model(SHIPPED), replace(options, classifier="tree"))
    assert isinstance(detector.classifier, DecisionTree)
    return detector.classifier.rules(detector.threshold)
