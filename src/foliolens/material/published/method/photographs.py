"""Labelled photographs as labelled fragments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foliolens.imaging.masks import open_mask
from foliolens.material.options import FeatureVector
from foliolens.material.published.dictionary import Dictionary
from foliolens.material.published.identifier import Description, describe_fragment, fragments_of
from foliolens.material.published.surface import Sampling
from foliolens.sources.opening import open_photograph
from foliolens.sources.tables.examples import Example


@dataclass(frozen=True)
class LabelledFragment:
    example: Example
    description: Description

    @property
    def label(self) -> str:
        return self.example.label


def describe_photograph(example: Example, sampling: Sampling) -> list[LabelledFragment]:
    """The label holds for each of the example's boxes, or else for the largest fragment."""
    picture = open_photograph(example.ref)
    ink = open_mask(example.mask, picture)
    fragments = fragments_of(picture, example.boxes or ())
    return [
        LabelledFragment(example, describe_fragment(picture, fragment, sampling, ink))
        for fragment in (fragments if example.boxes else fragments[:1])
    ]


def sampled(fragments: Sequence[LabelledFragment]) -> list[LabelledFragment]:
    return [fragment for fragment in fragments if fragment.description.reason is None]


def build_dictionary(fragments: Sequence[LabelledFragment], vector: FeatureVector) -> Dictionary:
    """From fragments that were all sampled."""
    vectors = [fragment.description.vectors[vector] for fragment in fragments]
    labels = np.repeat([fragment.label for fragment in fragments], [len(rows) for rows in vectors])
    return Dictionary(np.concatenate(vectors), labels)
