"""The default method: a photograph in, the support of each fragment out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from imagecodecs import zstd_decode

from foliolens.findings import UNDETERMINED, Box, Finding
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Picture, Raster
from foliolens.learning.models import Model
from foliolens.material.appearance import appearance_of, overview_of
from foliolens.material.classifier import Classifier
from foliolens.material.description import Description, describe, working_sampler
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.fibres import measure_fibres
from foliolens.material.fragments import Fragment, Plate, fragment_from_region, search_plate
from foliolens.material.grain import grain_of
from foliolens.material.measuring.laid import find_ribbing
from foliolens.material.measuring.record import laid_lines_of
from foliolens.material.repertoire import Repertoire
from foliolens.material.sampling import Sampler
from foliolens.material.screening import NoTextureError, screen
from foliolens.material.storing import TILE_NETWORK, WHOLE_NETWORK, classifier_of, repertoire_in

SHIPPED = "material-default"


@dataclass(frozen=True)
class SurfaceReader:
    network: Network
    """For tiles of the surface."""
    classifier: Classifier
    whole_network: Network | None = None
    """For the fragment seen whole."""
    repertoire: Repertoire | None = None
    """Of a user's model."""

    def describe(self, overview: Raster, sampler: Sampler, *, beside_document: bool) -> Description:
        """All that the classifier needs. Raises `NoTextureError` where the photograph shows no surface."""
        sharp = screen(sampler)
        description = replace(describe(sharp, self.network), beside_document=beside_document)
        if self.whole_network:
            appearance = appearance_of(overview, sampler.fragment, self.whole_network)
            description = replace(
                description, appearance=appearance, grain=grain_of(sharp, self.whole_network)
            )
        shipped = self.repertoire.shipped if self.repertoire else self.classifier
        if self.classifier.may_be_papyrus(description) or shipped.may_be_papyrus(description):
            description = replace(description, fibres=measure_fibres(sharp))
        if self.classifier.may_be_paper(description):
            description = replace(description, ribbing=find_ribbing(sampler))
        return description

    def classify(self, fragment: Fragment, description: Description) -> Finding[MaterialEvidence]:
        finding = self.classifier.classify(fragment, description)
        if self.repertoire and (support := self.repertoire.untaught(description)):
            reason = f"it looks like {support}, and none of the model's classes does"
            return replace(finding, label=UNDETERMINED, score=0.0, reason=reason)
        return finding


def reader_of(model: Model) -> SurfaceReader:
    packed = model.arrays.get(WHOLE_NETWORK)
    whole = None if packed is None else Network(np.frombuffer(zstd_decode(packed.tobytes()), np.uint8))
    tiles = Network(model.arrays[TILE_NETWORK])
    return SurfaceReader(tiles, classifier_of(model), whole, repertoire_in(model))


def plate_of(picture: Picture, regions: Sequence[Box] = ()) -> Plate:
    """The fragments marked by hand where there are any, else those found, largest first."""
    if regions:
        return Plate([fragment_from_region(picture, region) for region in regions])
    return search_plate(picture)


def identify_support(
    picture: Picture, fragment: Fragment, reader: SurfaceReader, ink: Mask | None = None
) -> Finding[MaterialEvidence]:
    """The support of one fragment, with its laid lines if it has any.

    `ink` is a mask of the whole page; without it, ink is found where fibres are measured.
    """
    return next(identify_supports(picture, [fragment], reader, ink))


def identify_supports(
    picture: Picture, fragments: Sequence[Fragment], reader: SurfaceReader, ink: Mask | None = None
) -> Iterator[Finding[MaterialEvidence]]:
    """As `identify_support`, for each in turn."""
    overview = overview_of(picture)  # Before the grey decode replaces the one that found the fragments.
    beside_document = False
    for fragment in fragments:
        finding = _identify(overview, working_sampler(picture, fragment, ink), reader, beside_document)
        beside_document |= finding.label != UNDETERMINED
        yield finding


def _identify(
    overview: Raster, sampler: Sampler, reader: SurfaceReader, beside_document: bool
) -> Finding[MaterialEvidence]:
    fragment = sampler.fragment
    try:
        description = reader.describe(overview, sampler, beside_document=beside_document)
    except NoTextureError as error:
        return without_texture(fragment, str(error))
    finding = reader.classify(fragment, description)
    if description.ribbing and description.ribbing.shows_a_mould(finding.label):
        laid_lines = laid_lines_of(sampler, description.ribbing)
        return replace(finding, evidence=replace(finding.evidence, laid_lines=laid_lines))
    return finding


def without_texture(fragment: Fragment, reason: str) -> Finding[MaterialEvidence]:
    return Finding(UNDETERMINED, 0.0, fragment.box, MaterialEvidence(), fragment.outline, reason)
