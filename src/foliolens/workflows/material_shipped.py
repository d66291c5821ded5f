"""The shipped material model, and the five that its recipe trains without one fold of its photographs."""

from foliolens.learning.models import Model, shipped_model
from foliolens.sources.examples import Example
from foliolens.workflows.labelled_pages import fingerprint

SHIPPED = "material-default"


def name_without(fold: int | None) -> str:
    return SHIPPED if fold is None else f"{SHIPPED}-without-{fold}"


def model_without(fold: int | None) -> Model:
    return shipped_model(name_without(fold))


def shipped_fold(example: Example) -> int | None:
    """The fold of a photograph whose collection the shipped network learnt from."""
    fold: int | None = shipped_model(SHIPPED).metadata["fold_of"].get(fingerprint(example))
    return fold
