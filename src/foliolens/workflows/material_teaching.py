"""Trains the default material method on labelled photographs, and measures it on them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from foliolens.errors import UsageError
from foliolens.imaging.networks import Network
from foliolens.learning.models import Model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.material.classifier import to_model
from foliolens.material.fitting import fit_classifier
from foliolens.material.identifier import Reader, identify_support, reader_of
from foliolens.sources.examples import Example
from foliolens.workflows.labelled_pages import describe_each, fingerprints, folds_of, left_out_note, unseen_by
from foliolens.workflows.material_scoring import Answer, score_answers
from foliolens.workflows.material_shipped import model_without, shipped_fold
from foliolens.workflows.material_specimens import Studied, labelled_fragments, named, specimens_of, study

TITLE = "Material, default method"
_BY_FOLD = (
    "The classifier, its scores and its limits were fitted again for each fold, on the shipped network, so "
    "no fragment was judged by a model that had seen its group."
)
_TOO_FEW_GROUPS = "each fold needs two classes among the other groups"


def train(examples: Sequence[Example], progress: Progress = silent) -> Training:
    """The new model embeds the shipped network."""
    if len({example.label for example in named(examples)}) < 2:
        raise UsageError("training needs photographs of at least two classes")
    studied, failures = _study_without(None, examples, progress)
    model = _fit_model(studied)
    unmeasured = Report(TITLE, notes=[f"Not measured, and the scores are not calibrated: {_TOO_FEW_GROUPS}."])
    report = _cross_validate(studied, progress) or unmeasured
    unused = [f"Not trained on {one.example.ref.source}: {one.reason}." for one in studied if one.reason]
    return Training(model, replace(report, notes=[*report.notes, *unused], failures=failures))


def evaluate(examples: Sequence[Example], model: Model, progress: Progress = silent) -> Report:
    if "fold_of" in model.metadata:
        return _evaluate_shipped(examples, progress)
    if (unseen := unseen_by(model, examples)) is not None:
        reader = reader_of(model)
        return _judge(unseen, lambda _: reader, left_out_note(examples, unseen), progress)
    studied, failures = _study_without(None, examples, progress)
    if (report := _cross_validate(studied, progress)) is None:
        raise UsageError(f"the model was trained on these files and must be refitted, and {_TOO_FEW_GROUPS}")
    return replace(report, failures=failures)


def _evaluate_shipped(examples: Sequence[Example], progress: Progress) -> Report:
    reader_without = cache(lambda fold: reader_of(model_without(fold)))
    folds = [shipped_fold(example) for example in named(examples)]
    fold_of = dict(zip((example.ref.key for example in named(examples)), folds, strict=True))
    seen = len(folds) - folds.count(None)
    note = (
        f"{seen} of these files are from the shipped model's own table. Each was judged by the model that "
        "the same recipe trains without its fold."
        if seen
        else left_out_note(examples, named(examples))
    )
    return _judge(examples, lambda example: reader_without(fold_of[example.ref.key]), note, progress)


def _judge(
    examples: Sequence[Example], reader_for: Callable[[Example], Reader], note: str, progress: Progress
) -> Report:
    def answers(example: Example) -> list[tuple[str, Answer]]:
        reader = reader_for(example)
        return [
            (example.label, identify_support(picture, fragment, reader, ink))
            for picture, fragment, ink in labelled_fragments(example)
        ]

    photographs, failures = describe_each(named(examples), answers, progress)
    truth, findings = zip(*(pair for photograph in photographs for pair in photograph), strict=True)
    return score_answers(TITLE, truth, findings, [note], failures)


def _study_without(
    fold: int | None, examples: Sequence[Example], progress: Progress
) -> tuple[list[Studied], list[str]]:
    return study(examples, Network(model_without(fold).arrays["network"]), progress)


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
    return to_model(fit_classifier(specimens), model_without(None).arrays["network"], trained_on=trained_on)


def _cross_validate(studied: Sequence[Studied], progress: Progress) -> Report | None:
    """None where the groups are too few.

    A photograph that the shipped network learnt from is judged with the network that left its fold out.
    """
    examples = [one.example for one in studied]
    folds, network_folds = folds_of(examples).tolist(), [shipped_fold(example) for example in examples]
    distinct = list({id(example): example for example in examples}.values())
    truth, findings = [], []
    for left_out in dict.fromkeys(network_folds):
        read = studied if left_out is None else _study_without(left_out, distinct, progress)[0]
        judged = [at for at, own in enumerate(network_folds) if own == left_out]
        for fold in {folds[at] for at in judged}:
            others = specimens_of([one for one, own in zip(read, folds, strict=True) if own != fold])
            if len({specimen.label for specimen in others}) < 2:
                return None
            classifier = fit_classifier(others)
            held_out = [read[at] for at in judged if folds[at] == fold]
            truth += [one.example.label for one in held_out]
            findings += [one.judged_by(classifier) for one in held_out]
    return score_answers(TITLE, truth, findings, [_BY_FOLD])
