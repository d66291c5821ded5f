"""Trains the default material method on labelled photographs, and measures it on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from foliolens.errors import UsageError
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
from foliolens.material.evaluation import Answer, score_answers
from foliolens.material.fitting import Specimen, fit_classifier
from foliolens.material.identifier import SHIPPED, SurfaceReader, identify_support, reader_of
from foliolens.material.inputs.specimens import Studied, labelled_count, named, pieces_of, specimens_of, study
from foliolens.material.repertoire import repertoire_of
from foliolens.material.storing import TILE_NETWORK, WHOLE_NETWORK, to_model, with_repertoire
from foliolens.sources.tables.examples import Example

TITLE = "Material, default method"
_BY_FOLD = (
    "The classifier, its scores and its limits were fitted again for each fold, on the shipped network, so "
    "no fragment was judged by a model that had seen its group."
)
_SCORED = "Each photograph is scored by its largest piece, or by its `boxes`."
_TOO_FEW_GROUPS = "each fold needs two classes among the other groups, and files new to the shipped network"


def train(examples: Sequence[Example], progress: Progress = silent) -> Training:
    """The new model embeds the shipped one."""
    if len({example.label for example in named(examples)}) < 2:
        raise UsageError("training needs photographs of at least two classes")
    shipped = reader_of(shipped_model(SHIPPED))
    studied, failures = study(examples, shipped, progress)
    model = _fit_model(studied, shipped)
    unmeasured = Report(TITLE, notes=[f"Not measured, and the scores are not calibrated: {_TOO_FEW_GROUPS}."])
    report = _cross_validate(studied, shipped) or unmeasured
    return Training(model, replace(report, notes=[*report.notes, *_piece_notes(studied)], failures=failures))


def evaluate(examples: Sequence[Example], model: Model, progress: Progress = silent) -> Report:
    if "fold_of" in model.metadata:
        seen = {*model.metadata["fold_of"], *model.metadata["trained_on"]}
        return _judge(examples, not_seen(seen, named(examples)), model, progress)
    if (unseen := unseen_by(model, examples)) is not None:
        return _judge(examples, unseen, model, progress)
    shipped = reader_of(shipped_model(SHIPPED))
    studied, failures = study(examples, shipped, progress)
    if (report := _cross_validate(studied, shipped)) is None:
        raise UsageError(f"the model was trained on these files and must be refitted, and {_TOO_FEW_GROUPS}")
    return replace(report, failures=failures)


def _judge(
    examples: Sequence[Example], unseen: Sequence[Example], model: Model, progress: Progress
) -> Report:
    reader = reader_of(model)

    def answers(example: Example) -> list[tuple[str, Answer]]:
        picture, fragments, ink = pieces_of(example)
        labelled = fragments[: labelled_count(example)]
        return [(example.label, identify_support(picture, fragment, reader, ink)) for fragment in labelled]

    photographs, failures = describe_each(named(unseen), answers, progress)
    truth, findings = zip(*(pair for photograph in photographs for pair in photograph), strict=True)
    return score_answers(TITLE, truth, findings, [left_out_note(named(examples), unseen), _SCORED], failures)


def _piece_notes(studied: Sequence[Studied]) -> Iterator[str]:
    if borrowing := sum(bool(one.specimen) and not one.is_labelled for one in studied):
        yield f"Smaller pieces that took their photograph's label: {borrowing}. To choose, give `boxes`."
    for one in studied:
        if one.reason:
            piece = "" if one.is_labelled else f"the piece at {','.join(map(str, one.fragment.box))} of "
            yield f"Not trained on {piece}{one.example.ref.source}: {one.reason}."


def fit_reader(specimens: Sequence[Specimen], shipped: SurfaceReader) -> SurfaceReader:
    """A reader of the specimens' classes, on the networks of `shipped`, which described them."""
    repertoire = repertoire_of(shipped.classifier, ((one.label, one.description) for one in specimens))
    return replace(shipped, classifier=fit_classifier(specimens), repertoire=repertoire)


def _fit_model(studied: Sequence[Studied], shipped: SurfaceReader) -> Model:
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
    reader, arrays = fit_reader(specimens, shipped), shipped_model(SHIPPED).arrays
    model = to_model(reader.classifier, arrays[TILE_NETWORK], trained_on=trained_on)
    assert reader.repertoire
    return with_repertoire(model, reader.repertoire, arrays[WHOLE_NETWORK])


def _cross_validate(studied: Sequence[Studied], shipped: SurfaceReader) -> Report | None:
    """None where the groups are too few. Photographs that the shipped network learnt from are not judged."""
    examples, seen = [one.example for one in studied], shipped_model(SHIPPED).metadata["fold_of"]
    folds = folds_of(examples).tolist()
    judged = [
        at for at, one in enumerate(studied) if one.is_labelled and fingerprint(one.example) not in seen
    ]
    truth, findings = [], []
    for fold in {folds[at] for at in judged}:
        others = specimens_of([one for one, own in zip(studied, folds, strict=True) if own != fold])
        if len({specimen.label for specimen in others}) < 2:
            return None
        reader = fit_reader(others, shipped)
        held_out = [studied[at] for at in judged if folds[at] == fold]
        truth += [one.example.label for one in held_out]
        findings += [one.judged_by(reader) for one in held_out]
    return score_answers(TITLE, truth, findings, [_BY_FOLD, _SCORED]) if judged else None
