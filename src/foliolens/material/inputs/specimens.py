"""Labelled photographs as the default material method reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from foliolens.findings import UNDETERMINED, Finding
from foliolens.imaging.masks import open_mask
from foliolens.imaging.picture import Mask, Picture
from foliolens.labelled import describe_each
from foliolens.learning.reports import Progress, silent
from foliolens.material.appearance import overview_of
from foliolens.material.description import working_sampler
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.fitting import Specimen
from foliolens.material.fragments import Fragment
from foliolens.material.identifier import SurfaceReader, plate_of, without_texture
from foliolens.material.repertoire import repertoire_of
from foliolens.material.screening import NoTextureError
from foliolens.sources.opening import open_photograph
from foliolens.sources.tables.examples import Example


@dataclass(frozen=True)
class Studied:
    """A fragment of a labelled photograph: a specimen, or the reason why it is none."""

    example: Example
    fragment: Fragment
    is_labelled: bool
    """It is one of the table's boxes, or the largest. Any other piece only borrows the label."""
    specimen: Specimen | None
    reason: str = ""

    def judged_by(self, reader: SurfaceReader) -> Finding[MaterialEvidence]:
        if self.specimen is None:
            return without_texture(self.fragment, self.reason)
        return reader.classify(self.fragment, self.specimen.description)


def pieces_of(example: Example) -> tuple[Picture, list[Fragment], Mask | None]:
    """The table's boxes, or else every fragment, largest first; and the table's ink mask, if it has one."""
    picture = open_photograph(example.ref)
    return picture, plate_of(picture, example.boxes or ()).fragments, open_mask(example.mask, picture)


def labelled_count(example: Example) -> int:
    """How many of its pieces, from the first, the label is known to hold for."""
    return len(example.boxes or ()) or 1


def named(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.label not in ("", UNDETERMINED)]


def study(
    examples: Sequence[Example], shipped: SurfaceReader, progress: Progress = silent
) -> tuple[list[Studied], list[str]]:
    """Every fragment, and a line for each file that could not be read.

    A smaller piece is no specimen if it is of a support that no labelled piece of its class is.
    """
    photographs, failures = describe_each(named(examples), lambda one: list(_studied(one, shipped)), progress)
    studied = [one for photograph in photographs for one in photograph]
    labelled = specimens_of([one for one in studied if one.is_labelled])
    repertoires = {
        label: repertoire_of(
            shipped.classifier, ((label, one.description) for one in labelled if one.label == label)
        )
        for label in {one.example.label for one in studied}
    }

    def checked(one: Studied) -> Studied:
        repertoire = repertoires[one.example.label]
        if one.specimen and not one.is_labelled and (other := repertoire.untaught(one.specimen.description)):
            return replace(one, specimen=None, reason=f"it looks like {other}, unlike the rest of its class")
        return one

    return list(map(checked, studied)), failures


def specimens_of(studied: Sequence[Studied]) -> list[Specimen]:
    return [one.specimen for one in studied if one.specimen]


def _studied(example: Example, shipped: SurfaceReader) -> Iterator[Studied]:
    picture, fragments, ink = pieces_of(example)
    overview, whole_area = overview_of(picture), sum(one.area for one in fragments)
    for number, fragment in enumerate(fragments):
        is_labelled, sampler = number < labelled_count(example), working_sampler(picture, fragment, ink)
        try:
            description = shipped.describe(overview, sampler, beside_document=not is_labelled)
        except NoTextureError as error:
            yield Studied(example, fragment, is_labelled, None, str(error))
        else:
            weight = 1.0 if example.boxes else fragment.area / whole_area
            specimen = Specimen(example.label, example.group, description, weight)
            yield Studied(example, fragment, is_labelled, specimen)
