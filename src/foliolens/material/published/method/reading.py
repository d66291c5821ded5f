"""Reads photographs with a dictionary."""

from dataclasses import dataclass

from foliolens.findings import Reading
from foliolens.imaging.masks import open_mask
from foliolens.imaging.picture import Picture
from foliolens.learning.models import Model, shipped_model
from foliolens.material.description import working_sampler
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.measuring.record import measured
from foliolens.material.options import FeatureVector, MaterialOptions
from foliolens.material.published.dictionary import Dictionary
from foliolens.material.published.identifier import (
    choose_sampling,
    choose_vector,
    describe_fragment,
    dictionary_of,
    fragments_of,
    sampling_of,
)
from foliolens.material.published.surface import Sampling
from foliolens.sources.refs import PageRef

SHIPPED = "material-published"
_TWO_MATERIALS = "the published dictionary calls any surface parchment or papyrus, even paper"


@dataclass(frozen=True)
class DictionaryReader:
    model_id: str
    dictionary: Dictionary
    vector: FeatureVector
    sampling: Sampling
    options: MaterialOptions
    warnings: tuple[str, ...]

    def analyse(self, subject: Picture, ref: PageRef | None = None) -> Reading[MaterialEvidence]:
        ink = open_mask(self.options.mask, subject)
        findings = []
        for fragment in fragments_of(subject, self.options.regions):
            described = describe_fragment(subject, fragment, self.sampling, ink, [self.vector])
            finding = described.classify(self.vector, self.dictionary)
            findings.append(measured(finding, working_sampler(subject, fragment), self.options.pixels_per_mm))
        return Reading(tuple(findings), self.warnings)


def load(model: Model | None, options: MaterialOptions) -> DictionaryReader:
    warnings = () if model else (_TWO_MATERIALS,)
    model = model or shipped_model(SHIPPED)
    vector = choose_vector(options, model.metadata["feature_vector"])
    sampling = choose_sampling(options, sampling_of(model))
    return DictionaryReader(
        model.model_id, dictionary_of(model, vector, sampling), vector, sampling, options, warnings
    )
