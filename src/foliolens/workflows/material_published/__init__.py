"""The published material method joined to its input: reading a photograph, training and evaluating."""

from foliolens.workflows.material_published.reading import load
from foliolens.workflows.material_published.training import evaluate, train

__all__ = ["evaluate", "load", "train"]
