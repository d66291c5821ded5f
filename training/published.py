"""Rebuilds the published methods' weights: `python -m training.published`."""

import argparse
from functools import partial
from itertools import product

from datasets import DATA
from foliolens.labelled import describe_each
from foliolens.learning.licences import may_ship
from foliolens.learning.models import SHIPPED_FOLDER, Model, save_model
from foliolens.learning.reports import Item, silent
from foliolens.material.evaluation import TWO_SUPPORTS
from foliolens.material.published.identifier import PAPER_VECTOR
from foliolens.material.published.method import training as material
from foliolens.material.published.surface import Sampling
from foliolens.sources.tables.examples import Example
from foliolens.training import read_examples
from foliolens.verse.published.classifiers import CLASSIFIERS
from foliolens.verse.published.detector import Variant
from foliolens.verse.published.features import BLURS
from foliolens.verse.published.method import training as verse
from foliolens.verse.published.method.pages import DescribedPage, describe_page

# The paper's own comes first, and so is the model's default.
VARIANTS = list(
    dict.fromkeys([Variant(), *(Variant(*one) for one in product(BLURS, (True, False), CLASSIFIERS))])
)


def labelled(analysis: str) -> list[Example]:
    return read_examples(DATA / analysis / "labels.csv", analysis)


def shippable(analysis: str) -> list[Example]:
    return [example for example in labelled(analysis) if may_ship(example.ref.record["licence"])]


def describe_every_variant(examples: list[Example]) -> list[DescribedPage]:
    preparations = list({variant.preparation for variant in VARIANTS})
    return _complete(*describe_each(examples, partial(describe_page, preparations=preparations), silent))


def verse_model() -> Model:
    return verse.fit_model(describe_every_variant(shippable("verse")), VARIANTS, threshold=None)


def material_model() -> Model:
    examples = [example for example in shippable("material") if example.label in TWO_SUPPORTS]
    fragments = _complete(*material.describe_photographs(examples, Sampling()))
    return material.fit_model(fragments, PAPER_VECTOR, Sampling())


def _complete(described: list[Item], failures: list[str]) -> list[Item]:
    if failures:
        raise SystemExit("\n".join(failures))
    return described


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
