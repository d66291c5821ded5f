"""The labelled documents as the published methods take them, for their recipes and benchmarks."""

from functools import partial
from itertools import product

from datasets import DATA
from foliolens.labelled import describe_each
from foliolens.learning.reports import Item, silent
from foliolens.sources.tables.examples import Example
from foliolens.training import read_examples
from foliolens.verse.published.classifiers import CLASSIFIERS
from foliolens.verse.published.detector import Variant
from foliolens.verse.published.features import BLURS
from foliolens.verse.published.method.pages import DescribedPage, describe_page

# The paper's own comes first, and so is the model's default.
VARIANTS = list(
    dict.fromkeys([Variant(), *(Variant(*one) for one in product(BLURS, (True, False), CLASSIFIERS))])
)


def labelled(analysis: str) -> list[Example]:
    return read_examples(DATA / analysis / "labels.csv", analysis)


def describe_every_variant(examples: list[Example]) -> list[DescribedPage]:
    preparations = list({variant.preparation for variant in VARIANTS})
    return complete(*describe_each(examples, partial(describe_page, preparations=preparations), silent))


def complete(described: list[Item], failures: list[str]) -> list[Item]:
    if failures:
        raise SystemExit("\n".join(failures))
    return described
