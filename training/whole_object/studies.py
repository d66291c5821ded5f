"""What the networks make of each labelled photograph, and of its altered copies."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from datasets.material.copies import Copy, detail, on_mount, overwritten, torn_out, web_copy
from datasets.material.photographs import SCROLLS_FOLD, is_left_out, picture_of, written_areas
from foliolens.imaging.depth import to_grey, to_rgb
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import ArrayPicture, Picture
from foliolens.material.appearance import appearance_of, overview_of
from foliolens.material.description import Description, describe_by_each, sampler_for, working_sampler
from foliolens.material.evaluation import NO_SUPPORT
from foliolens.material.fragments import Fragment, find_fragments
from foliolens.material.grain import grain_of
from foliolens.material.measuring.laid import find_ribbing
from foliolens.material.screening import NoTextureError
from foliolens.material.whole_object import PAPER, SHEETS
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.examples import Example
from foliolens.synthetic.fragments import plate

AS_IT_IS, GREY, OVERWRITTEN, TORN_OUT = "as it is", "grey", "overwritten", "torn out"
WEB_COPY, DETAIL, MOUNTED, SYNTHETIC = "web copy", "detail", "mounted", "synthetic"
AS_USERS_GIVE = (AS_IT_IS, WEB_COPY, DETAIL, TORN_OUT)
"""These set the scores."""
_LEAST_SIDE_TO_REDUCE = 1300  # Pixels.
_SYNTHETIC_SEEDS = range(1000, 1008)
_OVERWRITTEN_SHARE, _MOUNTED_SHARE = 0.6, 0.35  # Of the documents that are copied.

Fold = int | None


@dataclass(frozen=True)
class Study:
    example: Example
    copy: str
    descriptions: Mapping[Fold, Description]
    """By the fold that the tile network never saw; None for the shipped one."""


@dataclass(frozen=True)
class Networks:
    tiles: Mapping[Fold, Network]
    whole: Network

    def study(self, example: Example, copy: str, picture: Picture, fragment: Fragment) -> Study:
        appearance = appearance_of(overview_of(picture), fragment, self.whole)
        # The model without the Scrolls has no use for the collections that it leaves out.
        folds = [None] if is_left_out(example, "Scrolls") else list(self.tiles)
        sharp = sampler_for(picture, fragment)
        by_tiles = describe_by_each(sharp, [self.tiles[fold] for fold in folds])
        grain = grain_of(sharp, self.whole)
        ribbing = find_ribbing(working_sampler(picture, fragment)) if example.label in SHEETS else None
        described = (replace(one, appearance=appearance, grain=grain, ribbing=ribbing) for one in by_tiles)
        return Study(example, copy, dict(zip(folds, described, strict=True)))


def studies_of(example: Example, seed: int, copied_share: float, networks: Networks) -> Iterator[Study]:
    """None of a photograph or a copy that shows no texture. `copied_share` is its chance of being copied."""
    picture = picture_of(example)
    fragment = find_fragments(picture)[0]
    with suppress(NoTextureError):
        yield (plain := networks.study(example, AS_IT_IS, picture, fragment))
        yield in_grey(plain, picture, fragment, networks.whole)
    rng = np.random.default_rng(seed)
    for name, copy in copies_of(rng, example, picture, fragment) if rng.random() < copied_share else ():
        with suppress(NoTextureError):
            yield networks.study(example, name, *copy)


def synthetic_studies(networks: Networks) -> Iterator[Study]:
    """Of generated pieces, like those of the demo, which should be told apart too."""
    for seed in _SYNTHETIC_SEEDS:
        pixels, pieces = plate(seed)
        picture = ArrayPicture(pixels)
        for piece in pieces:
            name = f"synthetic {piece.label} {seed}"
            example = Example(PageRef(name, name, record={"kind": "synthetic"}), piece.label, "synthetic")
            fragment = Fragment(piece.box, piece.surface * np.uint8(255))
            yield (study := networks.study(example, SYNTHETIC, picture, fragment))
            yield in_grey(study, picture, fragment, networks.whole)


def in_grey(plain: Study, picture: Picture, fragment: Fragment, network: Network) -> Study:
    """Only the appearance differs, since tiles and swatches are grey in any case."""
    overview = overview_of(picture)
    appearance = appearance_of(replace(overview, pixels=to_rgb(to_grey(overview.pixels))), fragment, network)
    described = {fold: replace(one, appearance=appearance) for fold, one in plain.descriptions.items()}
    return Study(plain.example, GREY, described)


def copies_of(
    rng: Generator, example: Example, picture: Picture, fragment: Fragment
) -> Iterator[tuple[str, Copy]]:
    # The Scrolls' fold lends nothing, so that a model without it has seen none of its writing or paper.
    lenders = [area for area in written_areas() if area.example.fold != SCROLLS_FOLD]
    is_document = example.label != NO_SUPPORT
    if not is_document or rng.random() < _OVERWRITTEN_SHARE:
        others = [area for area in lenders if area.example.label != example.label]
        yield OVERWRITTEN, overwritten(picture, fragment, others[rng.integers(len(others))].script)
    yield TORN_OUT, torn_out(rng, picture, fragment)
    if example.label in SHEETS and fragment.box.area >= _LEAST_SIDE_TO_REDUCE**2:
        yield DETAIL, detail(rng, picture, fragment)
        yield WEB_COPY, web_copy(rng, picture, fragment)
    if is_document and rng.random() < _MOUNTED_SHARE:
        papers = [area for area in lenders if area.example.label == PAPER]
        yield MOUNTED, on_mount(rng, picture, fragment, papers[rng.integers(len(papers))].blank)
