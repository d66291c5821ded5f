"""Trains the default material method on labelled photographs, and measures it on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from foliolens.errors import UsageError
from foliolens.evidence.material import MaterialEvidence
from foliolens.findings import UNDETERMINED, Finding
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Picture
from foliolens.learning.models import Model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.material.classifier import Classifier, classifier_of, to_model
from foliolens.material.description import describe, sampler_for
from foliolens.material.disguises import Disguiser
from foliolens.material.fitting import Specimen, fit_classifier
from foliolens.material.fragments import Fragment
from foliolens.material.identifier import fragments_in, without_texture
from foliolens.material.screening import NoTextureError
from foliolens.sources.examples import Example
from foliolens.workflows.labelled_pages import (
    describe_each,
    fingerprints,
    folds_of,
    left_out_note,
    unseen_by,
)
from foliolens.workflows.material_input import open_subject, read_ink_mask
from foliolens.workflows.material_scoring import score_answers

TITLE = "Material, default method"
_BY_FOLD = (
    "The classifier, its scores and its limits were fitted again for each fold, so no fragment was judged by "
    "a model that had seen its group."
)
_TOO_FEW_GROUPS = "each fold needs two classes among the other groups"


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
        return classifier.classify(self.fragment, self.specimen.plain)


def train(examples: Sequence[Example], base: Model, progress: Progress = silent) -> Training:
    """`base` lends its network, which the new model embeds."""
    if len({example.label for example in examples} - {"", UNDETERMINED}) < 2:
        raise UsageError("training needs photographs of at least two classes")
    studied, failures = study(examples, Network(base.arrays["network"]), Disguiser(), progress)
    model = fit_model(studied, base.arrays["network"])
    unmeasured = Report(TITLE, notes=[f"Not measured, and the scores are not calibrated: {_TOO_FEW_GROUPS}."])
    report = report_by_fold(studied) or unmeasured
    unused = [f"Not trained on {one.example.ref.source}: {one.reason}." for one in studied if one.reason]
    return Training(model, replace(report, notes=[*report.notes, *unused], failures=failures))


def evaluate(examples: Sequence[Example], model: Model, progress: Progress = silent) -> Report:
    network, unseen = Network(model.arrays["network"]), unseen_by(model, examples)
    if unseen is not None:
        studied, failures = study(unseen, network, None, progress)
        classifier = classifier_of(model)
        findings = [one.judged_by(classifier) for one in studied]
        return score_answers(TITLE, _truth(studied), findings, [left_out_note(examples, unseen)], failures)
    studied, failures = study(examples, network, Disguiser(), progress)
    if (report := report_by_fold(studied)) is None:
        raise UsageError(f"the model was trained on these files and must be refitted, and {_TOO_FEW_GROUPS}")
    return replace(report, failures=failures)


def study(
    examples: Sequence[Example], network: Network, disguiser: Disguiser | None, progress: Progress = silent
) -> tuple[list[Studied], list[str]]:
    """The labelled fragments, and a line for each file that could not be read."""

    def study_example(example: Example) -> list[Studied]:
        picture = open_subject(example.ref)
        ink = read_ink_mask(example.mask, picture) if example.mask else None
        fragments = fragments_in(picture, example.boxes or ())
        return [
            study_fragment(example, picture, fragment, network, disguiser, ink)
            for fragment in (fragments if example.boxes else fragments[:1])
        ]

    named = [example for example in examples if example.label != UNDETERMINED]
    # Mixed, so that the disguiser has met every class's script early on.
    mixed = [named[index] for index in np.random.default_rng(0).permutation(len(named))]
    photographs, failures = describe_each(mixed, study_example, progress)
    return [one for photograph in photographs for one in photograph], failures


def study_fragment(
    example: Example,
    picture: Picture,
    fragment: Fragment,
    network: Network,
    disguiser: Disguiser | None = None,
    ink: Mask | None = None,
) -> Studied:
    try:
        sampler = sampler_for(picture, fragment, ink)
        samples = sampler.samples()
        plain = describe(sampler, samples, network)
    except NoTextureError as error:
        return Studied(example, fragment, None, str(error))
    disguised = disguiser.describe(example.label, sampler, samples, network) if disguiser else None
    return Studied(example, fragment, Specimen(example.label, example.group, plain, disguised))


def fit_model(studied: Sequence[Studied], network: NDArray[np.uint8]) -> Model:
    specimens = _specimens(studied)
    labels = {specimen.label for specimen in specimens}
    if lost := [one for one in studied if one.example.label not in labels]:
        example = lost[0].example
        raise UsageError(
            f"no photograph of {example.label} shows its surface; {example.ref.source}: {lost[0].reason}"
        )
    if len(labels) < 2:
        raise UsageError("training needs readable photographs of at least two classes")
    trained_on = fingerprints([one.example for one in studied])
    return to_model(fit_classifier(specimens), network, trained_on=trained_on)


def classifiers_by_fold(studied: Sequence[Studied]) -> list[Classifier] | None:
    """For each fragment, one fitted without its fold; None where the groups are too few."""
    folds = folds_of([one.example for one in studied]).tolist()
    fitted = {}
    for fold in set(folds):
        others = _specimens([one for one, own in zip(studied, folds, strict=True) if own != fold])
        if len({specimen.label for specimen in others}) < 2:
            return None
        fitted[fold] = fit_classifier(others)
    return [fitted[fold] for fold in folds]


def report_by_fold(studied: Sequence[Studied]) -> Report | None:
    if (classifiers := classifiers_by_fold(studied)) is None:
        return None
    findings = [one.judged_by(classifier) for one, classifier in zip(studied, classifiers, strict=True)]
    return score_answers(TITLE, _truth(studied), findings, [_BY_FOLD])


def _specimens(studied: Sequence[Studied]) -> list[Specimen]:
    return [one.specimen for one in studied if one.specimen]


def _truth(studied: Sequence[Studied]) -> list[str]:
    return [one.example.label for one in studied]
