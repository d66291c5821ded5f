"""The default material method joined to its input: reading a page, training and evaluating."""

from collections.abc import Sequence

from foliolens.findings import Reading
from foliolens.imaging.masks import open_mask
from foliolens.imaging.picture import Picture
from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.material.description import working_sampler
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.identifier import SHIPPED, identify_supports, plate_of, reader_of
from foliolens.material.measuring.record import measured
from foliolens.material.options import MaterialOptions
from foliolens.material.wording import left_out_warnings
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.examples import Example


class SupportReader:
    def __init__(self, model: Model, options: MaterialOptions) -> None:
        self.model_id = model.model_id
        self._reader, self._options = reader_of(model), options

    def analyse(self, subject: Picture, ref: PageRef | None = None) -> Reading[MaterialEvidence]:
        options = self._options
        ink = open_mask(options.mask, subject)
        plate = plate_of(subject, options.regions)
        fragments = plate.fragments
        findings = (
            measured(finding, working_sampler(subject, fragment), options.pixels_per_mm)
            for fragment, finding in zip(
                fragments, identify_supports(subject, fragments, self._reader, ink), strict=True
            )
        )
        return Reading(tuple(findings), left_out_warnings(plate.left_out))


def load(model: Model | None, options: MaterialOptions) -> SupportReader:
    return SupportReader(model or shipped_model(SHIPPED), options)


def train(examples: Sequence[Example], options: MaterialOptions, progress: Progress = silent) -> Training:
    from foliolens.material import training

    return training.train(examples, progress)


def evaluate(
    examples: Sequence[Example], model: Model | None, options: MaterialOptions, progress: Progress = silent
) -> Report:
    from foliolens.material import training

    return training.evaluate(examples, model or shipped_model(SHIPPED), progress)
