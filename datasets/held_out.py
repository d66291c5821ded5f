"""The models that each recipe trains without one fold of its data, so that the fold can test them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from foliolens.imaging.networks import Network
from foliolens.labelled import fingerprint
from foliolens.learning.models import Model, load_model, shipped_model
from foliolens.sources.tables.examples import Example
from foliolens.verse.finder import VerseFinder
from foliolens.verse.training import ExaminedPage, examine

FOLDER = Path(__file__).with_name("held-out")
VERSE_FOLDS = FOLDER / "verse-default-folds.npz"


def held_out_path(name: str, fold: int) -> Path:
    return FOLDER / f"{name}-without-{fold}.npz"


@cache
def held_out_network(name: str, fold: int) -> Network:
    return Network(load_model(held_out_path(name, fold)).arrays["graph"])


@cache
def material_model_without(fold: int | None) -> Model:
    """None for the shipped one."""
    name = "material-default"
    return shipped_model(name) if fold is None else load_model(held_out_path(name, fold))


@cache
def verse_model_without(fold: int | None) -> Model:
    """None for the shipped one."""
    shipped, suffix = shipped_model("verse-default"), f"-{fold}"
    arrays = load_model(VERSE_FOLDS).arrays
    own = {name.removesuffix(suffix): array for name, array in arrays.items() if name.endswith(suffix)}
    seen = {file: other for file, other in shipped.metadata["fold_of"].items() if other != fold}
    return replace(shipped, metadata={**shipped.metadata, "fold_of": seen}, arrays={**shipped.arrays, **own})


def examine_unseen(examples: Sequence[Example]) -> list[ExaminedPage]:
    """Each labelled page's candidates, from verse networks that were not trained on its title."""
    fold_of = shipped_model("verse-default").metadata["fold_of"]
    finder_without = cache(lambda fold: VerseFinder(verse_model_without(fold)))
    return [examine(finder_without(fold_of.get(fingerprint(one))), one) for one in examples if one.label]
