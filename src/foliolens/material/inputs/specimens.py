"""Labelled photographs as the default material method reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from foliolens.findings import UNDETERMINED, Finding
from foliolens.imaging.masks import open_mask
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Picture
from foliolens.labelled import describe_each
from foliolens.learning.reports import Progress, silent
from foliolens.material.classifier import Classifier
from foliolens.material.description import describe, sampler_for
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.fitting import Specimen
from foliolens.material.fragments import Fragment
from foliolens.material.identifier import plate_of, without_texture
from foliolens.material.screening import NoTextureError
from foliolens.sources.opening import open_photograph
from foliolens.sources.tables.examples import Example


@dataclass(frozen=True)
class Studied:
    """A labelled fragment: a specimen, or the reason why it shows no texture."""

    example: Example
    fragment: Fragment
    specimen: Specimen | None
    reason: str = ""

    def judged_by(self, classifier: Classifier) -> Finding[MaterialEvidence]:
        if self.specimen is None:
            return without_texture(self.fragment, self.reason)
        return classifier.classify(self.fragment, self.specimen.description)


def labelled_fragments(example: Example) -> Iterator[tuple[Picture, Fragment, Mask | None]]:
    """The table's boxes, or else the largest fragment; each with the table's ink mask, if it has one."""
    picture = open_photograph(example.ref)
    ink = open_mask(example.mask, picture)
    fragments = plate_of(picture, example.boxes or ()).fragments
    return ((picture, fragment, ink) for fragment in (fragments if example.boxes else fragments[:1]))


def named(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.label not in ("", UNDETERMINED)]


def study(
    examples: Sequence[Example], network: Network, progress: Progress = silent
) -> tuple[list[Studied], list[str]]:
    """The labelled fragments, and a line for each file that could not be read."""

    def study_example(example: Example) -> list[Studied]:
        return [_studied(example, network, *piece) for piece in labelled_fragments(example)]

    photographs, failures = describe_each(named(examples), study_example, progress)
    return [one for photograph in photographs for one in photograph], failures


def specimens_of(studied: Sequence[Studied]) -> list[Specimen]:
    return [one.specimen for one in studied if one.specimen]


def _studied(
    example: Example, network: Network, picture: Picture, fragment: Fragment, ink: Mask | None
) -> Studied:
    try:
        description = describe(sampler_for(picture, fragment, ink), network)
    except NoTextureError as error:
        return Studied(example, fragment, None, str(error))
    return Studied(example, fragment, Specimen(example.label, example.group, description))
