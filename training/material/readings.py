"""What one trained network makes of the photographs, and of things that are no writing support."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from datasets.material.other_things import FOR_LIMITS
from datasets.material.photographs import core, picture_of, shippable, written_areas
from datasets.material.scripts import write_over
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Picture
from foliolens.material.description import Description, describe, sampler_for
from foliolens.material.fibres import measure_fibres
from foliolens.material.fitting import Specimen
from foliolens.material.fragments import find_fragments
from foliolens.material.sampling import Sampler
from foliolens.material.screening import NoTextureError
from foliolens.material.surface import Floats

_OVERWRITTEN_SHARE = 0.5


@dataclass
class Readings:
    seen: list[Specimen] = field(default_factory=list)
    unseen: list[Specimen] = field(default_factory=list)
    """Of the fold that the network left out; with their fibres."""
    moves: list[Floats] = field(default_factory=list)
    """How the look of a seen photograph moves when another's script is written over it."""
    textures: list[Description] = field(default_factory=list)


def read_all(left_out: int | None, graph: NDArray[np.uint8]) -> Readings:
    network, rng, readings = Network(graph), np.random.default_rng(0), Readings()
    examples = shippable(core())
    donors = [area for area in written_areas() if area.example.fold != left_out]
    for example in examples:
        for sampler in _textured([picture_of(example)]):
            description = describe(sampler, network)
            if example.fold == left_out:
                description = replace(description, fibres=measure_fibres(sampler))
            elif rng.random() < _OVERWRITTEN_SHARE:
                pixels = write_over(sampler.page.pixels, donors[rng.integers(len(donors))].script)
                overwritten = replace(sampler, page=replace(sampler.page, pixels=pixels))
                readings.moves.append(describe(overwritten, network).look - description.look)
            kept = readings.unseen if example.fold == left_out else readings.seen
            kept.append(Specimen(example.label, example.group, description))
    readings.textures = [describe(sampler, network) for sampler in _textured(FOR_LIMITS.pictures())]
    return readings


def _textured(pictures: Iterable[Picture]) -> Iterator[Sampler]:
    for picture in pictures:
        with suppress(NoTextureError):
            yield sampler_for(picture, find_fragments(picture)[0])
