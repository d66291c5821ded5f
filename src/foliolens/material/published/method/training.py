"""Builds a dictionary for the published material method, and measures it on labelled photographs."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from foliolens.errors import UsageError
from foliolens.findings import UNDETERMINED, Finding
from foliolens.labelled import (
    describe_each,
    fingerprints,
    folds_of,
    left_out_note,
    unseen_by,
)
from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.material.evaluation import score_answers
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.options import FeatureVector, MaterialOptions
from foliolens.material.published.identifier import (
    PAPER_VECTOR,
    choose_sampling,
    choose_vector,
    dictionary_of,
    is_comparable,
    sampling_of,
    to_model,
)
from foliolens.material.published.method.photographs import (
    LabelledFragment,
    build_dictionary,
    describe_photograph,
    sampled,
)
from foliolens.material.published.method.protocol import cross_validate, held_out_findings, protocol_tables
from foliolens.material.published.method.reading import SHIPPED
from foliolens.material.published.spectra import FEATURE_VECTORS
from foliolens.material.published.surface import Sampling
from foliolens.sources.tables.examples import Example

_BY_FOLD = (
    "The dictionary was rebuilt for each fold from all the table's labels, so no fragment is matched with "
    "its own group."
)
_TOO_FEW_GROUPS = "each fold needs two materials among the other groups"


def train(examples: Sequence[Example], options: MaterialOptions, progress: Progress = silent) -> Training:
    vector = choose_vector(options, PAPER_VECTOR)
    sampling = choose_sampling(options, Sampling())
    fragments, failures = describe_photographs(examples, sampling, progress)
    model = fit_model(fragments, vector, sampling)
    unmeasured = Report(_title(vector), notes=[f"Not measured: {_TOO_FEW_GROUPS}."])
    report = report_by_fold(fragments, vector) or unmeasured
    return Training(model, _completed(report, fragments, model.metadata["labels"], failures))


def evaluate(
    examples: Sequence[Example], model: Model | None, options: MaterialOptions, progress: Progress = silent
) -> Report:
    tested = model or shipped_model(SHIPPED)
    vector = choose_vector(options, tested.metadata["feature_vector"])
    sampling = choose_sampling(options, sampling_of(tested))
    # With no model named, another grid or sample size asks about the method, not the shipped dictionary.
    dictionary = dictionary_of(tested, vector, sampling) if model or is_comparable(tested, sampling) else None
    unseen = unseen_by(tested, examples) if dictionary else None
    fragments, failures = describe_photographs(examples if unseen is None else unseen, sampling, progress)
    if dictionary and unseen is not None:
        findings = [fragment.description.classify(vector, dictionary) for fragment in fragments]
        report = _report(fragments, findings, vector, left_out_note(examples, unseen))
    elif by_fold := report_by_fold(fragments, vector):
        report = by_fold
    else:
        raise UsageError(f"the dictionary must be rebuilt by fold for these files, and {_TOO_FEW_GROUPS}")
    return _completed(report, fragments, tested.metadata["labels"], failures)


def describe_photographs(
    examples: Sequence[Example], sampling: Sampling, progress: Progress = silent
) -> tuple[list[LabelledFragment], list[str]]:
    """The labelled fragments, and a line for each file that could not be read."""
    named = [example for example in examples if example.label != UNDETERMINED]
    photographs, failures = describe_each(named, partial(describe_photograph, sampling=sampling), progress)
    return [fragment for photograph in photographs for fragment in photograph], failures


def fit_model(fragments: Sequence[LabelledFragment], vector: FeatureVector, sampling: Sampling) -> Model:
    usable = sampled(fragments)
    materials = {fragment.label for fragment in usable}
    if lost := [fragment for fragment in fragments if fragment.label not in materials]:
        raise UsageError(
            f"no fragment of {lost[0].label} could be sampled; in {lost[0].example.ref.source}, "
            f"{lost[0].description.reason}"
        )
    if len(materials) < 2:
        raise UsageError("a dictionary needs fragments of at least two materials")
    return to_model(
        {name: build_dictionary(usable, name) for name in FEATURE_VECTORS},
        vector,
        sampling,
        trained_on=fingerprints([fragment.example for fragment in fragments]),
    )


def report_by_fold(fragments: Sequence[LabelledFragment], vector: FeatureVector) -> Report | None:
    """None where the groups are too few."""
    findings = held_out_findings(fragments, folds_of([fragment.example for fragment in fragments]), vector)
    return _report(fragments, findings, vector, _BY_FOLD) if findings else None


def _title(vector: FeatureVector) -> str:
    return f"Material, published method ({vector})"


def _report(
    fragments: Sequence[LabelledFragment],
    findings: Sequence[Finding[MaterialEvidence]],
    vector: FeatureVector,
    how: str,
) -> Report:
    return score_answers(_title(vector), [fragment.label for fragment in fragments], findings, [how])


def _completed(
    report: Report, fragments: Sequence[LabelledFragment], materials: Collection[str], failures: list[str]
) -> Report:
    """With the paper's tables, for the materials that the dictionary knows."""
    known = [fragment for fragment in fragments if fragment.label in materials]
    tables = protocol_tables(list(cross_validate(known)))
    note = (
        f"The paper's tables take the {len(sampled(known))} of {len(known)} fragments "
        f"({', '.join(materials)}) that could be sampled. Leaving one out keeps its collection's other "
        "fragments in the dictionary, so the folds by collection are the fairer test. A fragment's samples "
        "are not independent, so the intervals at sample level are too narrow."
    )
    notes = [*report.notes, note] if tables else report.notes
    return replace(report, tables=[*report.tables, *tables], notes=notes, failures=failures)
