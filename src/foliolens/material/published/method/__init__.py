"""The published material method joined to its input: reading a photograph, training and evaluating."""

from foliolens.material.published.method.reading import load
from foliolens.material.published.method.training import evaluate, train

__all__ = ["evaluate", "load", "train"]
