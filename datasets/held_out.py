"""The models that each recipe trains without one fold of its data, so that the fold can test them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from datasets.material.photographs import SCROLLS_FOLD
from foliolens.imaging.networks import Network
from foliolens.learning.licences import may_ship
from foliolens.learning.models import Model, load_model, shipped_model
from foliolens.sources.tables.examples import Example
from foliolens.verse.finder import VerseFinder
from foliolens.verse.training import ExaminedPage, examine

FOLDER = Path(__file__).with_name("held-out")
WHOLE_OBJECT_TESTS = FOLDER / "material-whole-object.npz"
VERSE_FOLDS = FOLDER / "verse-default-folds.npz"


def held_out_path(name: str, fold: int) -> Path:
    return FOLDER / f"{name}-without-{fold}.npz"


@cache
def held_out_network(name: str, fold: int) -> Network:
    return Network(load_model(held_out_path(name, fold)).arrays["graph"])


@cache
def material_model_without(fold: int | None) -> Model:
    """The tile network that never saw a fold of the core photographs. None for the whole shipped model."""
    name = "material-default"
    return shipped_model(name) if fold is None else load_model(held_out_path(name, fold))


def tile_fold(left_out: str | None) -> int | None:
    """The fold that the tile network must not have seen either."""
    return SCROLLS_FOLD if left_out == "Scrolls" else None


@cache
def whole_material_model_without(left_out: str) -> Model:
    """A complete model that never saw one of the sets that `datasets.material.photographs.LEFT_OUT` names."""
    tiles, tests = material_model_without(tile_fold(left_out)), load_model(WHOLE_OBJECT_TESTS)
    prefix = f"{left_out}/"
    own = {
        name.removeprefix(prefix): array for name, array in tests.arrays.items() if name.startswith(prefix)
    }
    own["whole_network"] = material_model_without(None).arrays["whole_network"]
    return replace(
        tiles, metadata={**tiles.metadata, **tests.metadata[left_out]}, arrays={**tiles.arrays, **own}
    )


@cache
def verse_model_without(fold: int | None) -> Model:
    """None for the shipped one."""
    shipped, suffix = shipped_model("verse-default"), f"-{fold}"
    arrays = load_model(VERSE_FOLDS).arrays
    own = {name.removesuffix(suffix): array for name, array in arrays.items() if name.endswith(suffix)}
    seen = {file: other for file, other in shipped.metadata["fold_of"].items() if other != fold}
    return replace(shipped, metadata={**shipped.metadata, "fold_of": seen}, arrays={**shipped.arrays, **own})


def examine_unseen(examples: Sequence[Example]) -> list[ExaminedPage]:
    """Each labelled page's candidates, from verse networks that were not trained on its title.

    It goes by the table's folds, not by the files' bytes, which differ where the data folder was rebuilt.
    """
    finder_without = cache(lambda fold: VerseFinder(verse_model_without(fold)))
    folds = (one.fold if may_ship(one.ref.record["licence"]) else None for one in examples)
    return [
        examine(finder_without(fold), one) for one, fold in zip(examples, folds, strict=True) if one.label
    ]
