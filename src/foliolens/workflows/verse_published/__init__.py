"""The published verse method joined to its input: reading a page, training and evaluating."""

from foliolens.workflows.verse_published.reading import load, tree_rules
from foliolens.workflows.verse_published.training import evaluate, train

__all__ = ["evaluate", "load", "train", "tree_rules"]
