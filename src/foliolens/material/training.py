"""Trains the default material method on labelled photographs, and measures it on them."""

from collections.abc import Sequence
from dataclasses import replace

from foliolens.errors import UsageError
from foliolens.imaging.networks import Network
from foliolens.labelled import (
    describe_each,
    fingerprint,
    fingerprints,
    folds_of,
    left_out_note,
    not_seen,
    unseen_by,
)
from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.material.classifier import to_model
from foliolens.material.evaluation import Answer, score_answers
from foliolens.material.fitting import fit_classifier
from foliolens.material.identifier import SHIPPED, identify_support, reader_of
from foliolens.material.inputs.specimens import Studied, labelled_fragments, named, specimens_of, study
from foliolens.sources.tables.examples import Example

TITLE = "Material, default method"
_BY_FOLD = (
    "The classifier, its scores and its limits were fitted again for each fold, on the shipped network, so "
    "no fragment was judged by a model that had seen its group."
)
_TOO_FEW_GROUPS = "each fold needs two classes among the other groups, and files new to the shipped network"


def train(examples: Sequence[Example], progress: Progress = silent) -> Training:
    """The new model embeds the shipped network."""
    if len({example.label for example in named(examples)}) < 2:
        raise UsageError("training needs photographs of at least two classes")
    studied, failures = _study(examples, progress)
    model = _fit_model(studied)
    unmeasured = Report(TITLE, notes=[f"Not measured, and the scores are not calibrated: {_TOO_FEW_GROUPS}."])
    report = _cross_validate(studied) or unmeasured
    unused = [f"Not trained on {one.example.ref.source}: {one.reason}." for one in studied if one.reason]
    return Training(model, replace(report, notes=[*report.notes, *unused], failures=failures))


def evaluate(examples: Sequence[Example], model: Model, progress: Progress = silent) -> Report:
    if "fold_of" in model.metadata:
        seen = {*model.metadata["fold_of"], *model.metadata["trained_on"]}
        return _judge(examples, not_seen(seen, named(examples)), model, progress)
    if (unseen := unseen_by(model, examples)) is not None:
        return _judge(examples, unseen, model, progress)
    studied, failures = _study(examples, progress)
    if (report := _cross_validate(studied)) is None:
        raise UsageError(f"the model was trained on these files and must be refitted, and {_TOO_FEW_GROUPS}")
    return replace(report, failures=failures)


def _judge(
    examples: Sequence[Example], unseen: Sequence[Example], model: Model, progress: Progress
) -> Report:
    reader = reader_of(model)

    def answers(example: Example) -> list[tuple[str, Answer]]:
        return [
            (example.label, identify_support(picture, fragment, reader, ink))
            for picture, fragment, ink in labelled_fragments(example)
        ]

    photographs, failures = describe_each(named(unseen), answers, progress)
    truth, findings = zip(*(pair for photograph in photographs for pair in photograph), strict=True)
    return score_answers(TITLE, truth, findings, [left_out_note(named(examples), unseen)], failures)


def _study(examples: Sequence[Example], progress: Progress) -> tuple[list[Studied], list[str]]:
    return study(examples, Network(shipped_model(SHIPPED).arrays["network"]), progress)


def _fit_model(studied: Sequence[Studied]) -> Model:
    specimens = specimens_of(studied)
    labels = {specimen.label for specimen in specimens}
    if lost := [one for one in studied if one.example.label not in labels]:
        example = lost[0].example
        raise UsageError(
            f"no photograph of {example.label} shows its surface; {example.ref.source}: {lost[0].reason}"
        )
    if len(labels) < 2:
        raise UsageError("training needs readable photographs of at least two classes")
    trained_on = fingerprints([one.example for one in studied])
    return to_model(
        fit_classifier(specimens), shipped_model(SHIPPED).arrays["network"], trained_on=trained_on
    )


def _cross_validate(studied: Sequence[Studied]) -> Report | None:
    """None where the groups are too few. Photographs that the shipped network learnt from are not judged."""
    examples, seen = [one.example for one in studied], shipped_model(SHIPPED).metadata["fold_of"]
    folds = folds_of(examples).tolist()
    judged = [at for at, example in enumerate(examples) if fingerprint(example) not in seen]
    truth, findings = [], []
    for fold in {folds[at] for at in judged}:
        others = specimens_of([one for one, own in zip(studied, folds, strict=True) if own != fold])
        if len({specimen.label for specimen in others}) < 2:
            return None
        classifier = fit_classifier(others)
        held_out = [studied[at] for at in judged if folds[at] == fold]
        truth += [one.example.label for one in held_out]
        findings += [one.judged_by(classifier) for one in held_out]
    return score_answers(TITLE, truth, findings, [_BY_FOLD]) if judged else None
