"""Loads, trains and evaluates the ink method of Kokla et al."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from foliolens.errors import UnreadableError, UsageError
from foliolens.findings import UNDETERMINED, Box, Finding, Reading
from foliolens.imaging.capture import Capture
from foliolens.imaging.light import Light
from foliolens.imaging.masks import open_mask
from foliolens.ink.evidence import InkEvidence
from foliolens.ink.inputs.captures import open_aligned, open_labelled
from foliolens.ink.measuring.masks import ink_side, packed
from foliolens.ink.measuring.writing import Writing, measure_writing
from foliolens.ink.options import InkOptions
from foliolens.ink.planes import bounding_box, resized_mask, stroke_width
from foliolens.ink.published.bayes import deciding_light, is_within_reach, rank_inks
from foliolens.ink.published.library import library_model, library_of
from foliolens.ink.published.mixtures import Library, Reference, fit_library
from foliolens.ink.published.outcomes import SCREENING_RANKS, Trial, headline, outcome_tables, try_image
from foliolens.ink.published.thickest import ThickInk, isolate_ink, paper_bands
from foliolens.labelled import describe_each, fingerprint, fingerprints, folds_of
from foliolens.learning.models import Model
from foliolens.learning.reports import Progress, Report, Training, silent
from foliolens.sources.captures.spectra import holds_spectra
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.examples import Example

NEEDS_LIBRARY = (
    "the published ink method compares a capture with reference inks. Build a library from your labelled "
    "captures with `foliolens train ink LABELS.csv --method published -o inks.npz`, then add "
    "`--model inks.npz`. Without `--method published`, no references are needed"
)
_MODEL_IMAGES_NOTE = (
    "Model images are those that the mixtures were fitted to, as in the paper's Figure 9. Their figures show "
    "how far the references overlap, and are no measure of accuracy."
)


@dataclass(frozen=True)
class MixtureReader:
    model_id: str
    library: Library
    options: InkOptions

    def analyse(self, subject: Capture, ref: PageRef | None = None) -> Reading[InkEvidence]:
        if not self.library.keys() & paper_bands(subject).keys():
            reason = f"the library needs a band in {' or '.join(self.library)} light; photograph one"
            whole = Box(0, 0, subject.width, subject.height)
            return Reading((Finding(UNDETERMINED, 0.0, whole, InkEvidence(), reason=reason),))
        writing = _writing(subject, self.options)
        if writing.strokes is None:
            return Reading()
        window, isolated = isolate(subject, self.options, writing)
        inks = {light: ink for light, ink in isolated.items() if light in self.library}
        if not inks:
            return Reading()
        verdicts = {
            light: rank_inks(self.library[light], ink.band, ink.levels, self.options.priors)
            for light, ink in inks.items()
        }
        ranking = verdicts[deciding_light(verdicts)].ranking
        clearest = max(isolated.values(), key=lambda ink: ink.contrast)
        box, pixels = _extent(clearest, window)
        evidence = InkEvidence(
            pixels=pixels,
            ranking=ranking,
            bands=tuple(verdicts.values()),
            alignments=writing.bands.alignments,
            mask=packed(clearest.mask[bounding_box(clearest.mask).slices], box),
        )
        warnings = [
            f"the ink's grey levels at {ink.band} are outside those of every reference, so that ranking "
            "means little: this method needs the references' camera, exposure and support"
            for light, ink in inks.items()
            if not is_within_reach(self.library[light], ink.levels)
        ]
        if "infrared" not in verdicts:
            warnings.append("ranked in visible light only, which shows thickness more than composition")
        return Reading((Finding(ranking[0].label, ranking[0].posterior, box, evidence),), tuple(warnings))


def load(model: Model | None, options: InkOptions) -> MixtureReader:
    if model is None:
        raise UsageError(NEEDS_LIBRARY)
    library = library_of(model)
    _check(options, library)
    return MixtureReader(model.model_id, library, options)


def train(examples: Sequence[Example], options: InkOptions, progress: Progress = silent) -> Training:
    read, failures = _read(examples, options, progress)
    library = fit_library(image for _, image in read if image.levels)
    _check(options, library)
    trials = [try_image(library, image, options.priors) for _, image in read]
    notes = [_MODEL_IMAGES_NOTE, *_library_notes(library)]
    report = Report(
        "Ink library (published method)", {}, outcome_tables("Model images", trials), notes, failures
    )
    return Training(library_model(library, fingerprints([example for example, _ in read])), report)


def evaluate(
    examples: Sequence[Example], model: Model | None, options: InkOptions, progress: Progress = silent
) -> Report:
    """A given library meets the files that it was not built from; otherwise one is built for each fold."""
    read, failures = _read(examples, options, progress)
    library = library_of(model) if model else fit_library(image for _, image in read if image.levels)
    _check(options, library)
    known = set(model.metadata["trained_on"]) if model else None
    own: list[Trial] = []
    tested: list[Trial] = []
    for example, image in read:
        seen = known is None or fingerprint(example) in known
        (own if seen else tested).append(try_image(library, image, options.priors))
    notes = ["The test images are those that the library was not built from."]
    if not tested:
        tested, notes = _by_folds(read, options)
    tables = [*outcome_tables("Test images", tested), *outcome_tables("Model images", own)]
    notes += [_MODEL_IMAGES_NOTE] * bool(own) + _library_notes(library)
    return Report("Ink (published method)", headline(tested), tables, notes, failures)


def isolate(
    capture: Capture, options: InkOptions, writing: Writing | None = None, boxes: Sequence[Box] = ()
) -> tuple[Box, dict[Light, ThickInk]]:
    """The window that the options mark, and the thickest ink in it. `boxes` narrow the search."""
    size = capture.width, capture.height
    writing = writing or _writing(capture, options)
    bands = writing.bands
    within = np.zeros(size[::-1], np.bool_)
    if (mask := open_mask(options.mask, capture)) is not None:
        fitted = bands.fitted(mask)
        within = mask if np.array_equal(ink_side(fitted, bands.pictures.values()), fitted) else ~mask
    else:
        # The paper's images are all script. In others, the filter answers most to the backdrop.
        within[bands.window.slices] = resized_mask(writing.sheet, (bands.window.h, bands.window.w))
    if boxes:
        marked = np.zeros_like(within)
        for box in boxes:
            marked[box.clipped(*size).slices] = True
        within &= marked
    window = options.region.clipped(*size) if options.region else Box(0, 0, *size)
    width = stroke_width(writing.pieces >= 0) * bands.window.w / bands.shape[1]
    return window, isolate_ink(capture, window, within, width)


def _writing(capture: Capture, options: InkOptions) -> Writing:
    bands = open_aligned(capture, options, options.region)
    return measure_writing(bands, options.region, open_mask(options.mask, capture))


def _extent(ink: ThickInk, window: Box) -> tuple[Box, int]:
    """The box around the isolated ink, and its area, in the capture's pixels."""
    x, y = window.w / ink.mask.shape[1], window.h / ink.mask.shape[0]
    found = bounding_box(ink.mask)
    edges = (
        found.x * x + window.x,
        found.y * y + window.y,
        found.right * x + window.x,
        found.bottom * y + window.y,
    )
    return Box.from_edges(*edges), round(int(ink.mask.sum()) * x * y)


def _read(
    examples: Sequence[Example], options: InkOptions, progress: Progress
) -> tuple[list[tuple[Example, Reference]], list[str]]:
    return describe_each(examples, partial(_reference, options), progress)


def _reference(options: InkOptions, example: Example) -> tuple[Example, Reference]:
    ref = example.ref
    if not ref.bands and holds_spectra(Path(ref.location)):
        raise UnreadableError("the published method needs images; spectra serve the default method")
    capture = open_labelled(ref, options)
    region = Box.around(example.boxes) if example.boxes else None
    own = InkOptions(region=region, mask=str(example.mask) if example.mask else None)
    _, isolated = isolate(capture, own, boxes=example.boxes or ())
    levels = {light: ink.levels for light, ink in isolated.items()}
    return example, Reference(example.label, example.layer or "", levels)


def _by_folds(
    read: Sequence[tuple[Example, Reference]], options: InkOptions
) -> tuple[list[Trial], list[str]]:
    folds = folds_of([example for example, _ in read])
    trials, unknown = [], 0
    for fold in np.unique(folds):
        tested = [image for (_, image), own in zip(read, folds, strict=True) if own == fold]
        others = [image for (_, image), own in zip(read, folds, strict=True) if own != fold and image.levels]
        inks = {image.ink for image in others}
        library = fit_library(others) if len(inks) > 1 else {}
        trials += [try_image(library, image, options.priors) for image in tested]
        unknown += sum(image.ink not in inks for image in tested)
    notes = [f"Each test image met a library built without its group ({len(set(folds))} folds)."]
    if unknown:
        notes.append(f"{unknown} captures could not be right: their ink is in no other fold.")
    return trials, notes


def _inks(library: Library) -> list[str]:
    return sorted({ink for mixtures in library.values() for ink in mixtures.inks})


def _library_notes(library: Library) -> list[str]:
    notes = [f"The library is {next(iter(library))} only: some ink has no other band."] * (len(library) == 1)
    if len(_inks(library)) <= SCREENING_RANKS:
        notes.append(f"With {len(_inks(library))} inks, every ink is among the top three.")
    return notes


def _check(options: InkOptions, library: Library) -> None:
    if options.white or options.dark:
        raise UsageError("the published method compares raw grey levels, so it takes no --white or --dark")
    for ink, weight in (options.priors or {}).items():
        if ink not in _inks(library):
            raise UsageError(f"--prior names {ink!r}, but the library has {', '.join(_inks(library))}")
        if not 0 < weight < math.inf:
            raise UsageError(f"the prior of {ink!r} must be a number above 0")
