"""What the verse paper's decision tree has learnt."""

from foliolens.learning.models import Model, shipped_model
from foliolens.verse.options import VerseOptions
from foliolens.verse.published.detector import rules_of
from foliolens.verse.published.method.reading import SHIPPED


def tree_rules(model: Model | None, options: VerseOptions) -> str:
    """The model's decision tree as indented text; with no model, the shipped one's."""
    return rules_of(model or shipped_model(SHIPPED), options)
