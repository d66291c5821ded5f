"""Rebuilds the published methods' weights: `python -m training.published`."""

import argparse

from datasets.published import VARIANTS, complete, describe_every_variant, labelled
from foliolens.learning.licences import may_ship
from foliolens.learning.models import SHIPPED_FOLDER, Model, save_model
from foliolens.material.evaluation import TWO_SUPPORTS
from foliolens.material.published.identifier import PAPER_VECTOR
from foliolens.material.published.method import training as material
from foliolens.material.published.surface import Sampling
from foliolens.sources.tables.examples import Example
from foliolens.verse.published.method import training as verse


def shippable(analysis: str) -> list[Example]:
    return [example for example in labelled(analysis) if may_ship(example.ref.record["licence"])]


def verse_model() -> Model:
    return verse.fit_model(describe_every_variant(shippable("verse")), VARIANTS, threshold=None)


def material_model() -> Model:
    examples = [example for example in shippable("material") if example.label in TWO_SUPPORTS]
    fragments = complete(*material.describe_photographs(examples, Sampling()))
    return material.fit_model(fragments, PAPER_VECTOR, Sampling())


def main() -> None:
    recipes = {"verse": verse_model, "material": material_model}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=recipes)
    only = parser.parse_args().only
    for name in [only] if only else recipes:
        model = recipes[name]()
        save_model(model, SHIPPED_FOLDER / f"{name}-published.npz")
        print(f"{model.model_id}, from {len(model.metadata['trained_on'])} files")


if __name__ == "__main__":
    main()
