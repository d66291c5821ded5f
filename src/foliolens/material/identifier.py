"""The default method: a photograph in, the support of each fragment out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from foliolens.findings import UNDETERMINED, Box, Finding
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Picture
from foliolens.learning.models import Model
from foliolens.material.classifier import Classifier, classifier_of
from foliolens.material.description import describe, sampler_for
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.fibres import measure_fibres
from foliolens.material.fragments import Fragment, find_fragments, fragment_from_region
from foliolens.material.sampling import Sampler
from foliolens.material.screening import NoTextureError

SHIPPED = "material-default"


@dataclass(frozen=True)
class SurfaceReader:
    network: Network
    classifier: Classifier

    def read(self, sampler: Sampler) -> Finding[MaterialEvidence]:
        description = describe(sampler, self.network)
        if self.classifier.may_be_papyrus(description):
            description = replace(description, fibres=measure_fibres(sampler))
        return self.classifier.classify(sampler.fragment, description)


def reader_of(model: Model) -> SurfaceReader:
    return SurfaceReader(Network(model.arrays["network"]), classifier_of(model))


def fragments_in(picture: Picture, regions: Sequence[Box] = ()) -> list[Fragment]:
    """Those marked by hand where there are any, else those found, largest first."""
    return [fragment_from_region(picture, region) for region in regions] or find_fragments(picture)


def identify_support(
    picture: Picture, fragment: Fragment, reader: SurfaceReader, ink: Mask | None = None
) -> Finding[MaterialEvidence]:
    """`ink` is a mask of the whole page; without it, ink is found where fibres are measured."""
    try:
        return reader.read(sampler_for(picture, fragment, ink))
    except NoTextureError as error:
        return without_texture(fragment, str(error))


def without_texture(fragment: Fragment, reason: str) -> Finding[MaterialEvidence]:
    return Finding(UNDETERMINED, 0.0, fragment.box, MaterialEvidence(), fragment.outline, reason)


def with_size(finding: Finding[MaterialEvidence], pixels_per_mm: float | None) -> Finding[MaterialEvidence]:
    if pixels_per_mm is None:
        return finding
    size_mm = (finding.box.w / pixels_per_mm, finding.box.h / pixels_per_mm)
    return replace(finding, evidence=replace(finding.evidence, size_mm=size_mm))
