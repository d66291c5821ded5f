"""The material analysis joined to its input: reading a page, training and evaluating."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from foliolens.errors import UsageError
from foliolens.evidence.material import MaterialEvidence
from foliolens.findings import Method, Reading
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Picture
from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.material.classifier import classifier_of
from foliolens.material.identifier import fragments_in, identify_support, with_size
from foliolens.material.options import MaterialOptions
from foliolens.sources.examples import Example
from foliolens.sources.refs import PageRef
from foliolens.workflows.material_input import open_subject, read_ink_mask

if TYPE_CHECKING:
    from foliolens.workflows.material_published.reading import Worker as PublishedWorker

SHIPPED = "material-default"
_PUBLISHED_OPTIONS = ("feature_vector", "grid", "sample_size", "sample_count")


class Worker:
    def __init__(self, model: Model, options: MaterialOptions) -> None:
        self.model_id = model.model_id
        self._graph, self._classifier, self._options = model.arrays["network"], classifier_of(model), options

    @cached_property
    def _network(self) -> Network:
        return Network(self._graph)

    def open(self, ref: PageRef) -> Picture:
        return open_subject(ref)

    def analyse(self, subject: Picture, ref: PageRef | None = None) -> Reading[MaterialEvidence]:
        options = self._options
        ink = read_ink_mask(options.mask, subject) if options.mask else None
        findings = (
            identify_support(subject, fragment, self._network, self._classifier, ink)
            for fragment in fragments_in(subject, options.regions)
        )
        return Reading(tuple(with_size(finding, options.pixels_per_mm) for finding in findings))


def load(method: Method, model: Model | None, options: MaterialOptions) -> "Worker | PublishedWorker":
    _check(method, options)
    if method == "published":
        from foliolens.workflows import material_published

        return material_published.load(model, options)
    return Worker(model or shipped_model(SHIPPED), options)


def train(
    examples: Sequence[Example], method: Method, options: MaterialOptions, progress: Progress = silent
) -> Training:
    from foliolens.workflows import material_published, material_teaching

    _check(method, options)
    if method == "published":
        return material_published.train(examples, options, progress)
    return material_teaching.train(examples, shipped_model(SHIPPED), progress)


def evaluate(
    examples: Sequence[Example],
    method: Method,
    model: Model | None,
    options: MaterialOptions,
    progress: Progress = silent,
) -> Report:
    from foliolens.workflows import material_published, material_teaching

    _check(method, options)
    if method == "published":
        return material_published.evaluate(examples, model, options, progress)
    return material_teaching.evaluate(examples, model or shipped_model(SHIPPED), progress)


def _check(method: Method, options: MaterialOptions) -> None:
    if options.pixels_per_mm is not None and not 0 < options.pixels_per_mm < math.inf:
        raise UsageError(f"--pixels-per-mm is a number above 0, not {options.pixels_per_mm}")
    given = [name for name in _PUBLISHED_OPTIONS if getattr(options, name) is not None]
    if given and method != "published":
        raise UsageError(f"--{given[0].replace('_', '-')} needs --method published")
