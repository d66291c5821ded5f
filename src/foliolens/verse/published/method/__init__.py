"""The published verse method joined to its input: reading a page, training and evaluating."""

from foliolens.verse.published.method.reading import load
from foliolens.verse.published.method.training import evaluate, train

__all__ = ["evaluate", "load", "train"]
