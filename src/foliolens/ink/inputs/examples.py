"""Measures the ink of labelled captures and spectra."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

from foliolens.findings import Box
from foliolens.imaging.masks import open_mask
from foliolens.ink.evidence import CLEAR_MAJORITY
from foliolens.ink.identify import Ink, identify_inks
from foliolens.ink.inputs.captures import open_aligned, open_labelled
from foliolens.ink.judging.families import judge_family
from foliolens.ink.judging.library import Origin
from foliolens.ink.measuring.strokes import Strokes, spectrum_strokes
from foliolens.ink.measuring.writing import RoleClues
from foliolens.ink.options import InkOptions
from foliolens.ink.wording import named
from foliolens.labelled import describe_each
from foliolens.learning.licences import content_digest
from foliolens.learning.reports import Progress
from foliolens.sources.captures.spectra import holds_spectra, read_spectra
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.examples import Example

# A reviewed finding is known again by its box.
_SAME_BOX_IOU = 0.9


@dataclass(frozen=True)
class Measured:
    example: Example
    origin: Origin
    strokes: Strokes | None
    """None where no ink was found."""
    family: str | None
    """The answer with no references."""
    fault: str | None = None
    """Why the strokes cannot stand for the label."""

    @property
    def name(self) -> str:
        record = self.example.ref.record
        return record.get("capture") or record.get("spectrum") or self.example.ref.source


def measure_examples(
    examples: Sequence[Example], options: InkOptions, progress: Progress, every_mask: bool
) -> tuple[list[Measured], list[str]]:
    """The labelled examples, and a line for each that could not be read.

    Without `every_mask`, a mask is used only where it is needed to tell one label of a capture from another.
    """
    uses = Counter(example.ref.key for example in examples if example.label)
    spectra_in, digest_of = cache(read_spectra), cache(content_digest)

    def measure(example: Example) -> list[Measured]:
        ref, path = example.ref, Path(example.ref.location)
        if ref.bands or not holds_spectra(path):
            return _measure_capture(example, options, every_mask or uses[ref.key] > 1)
        spectra, measured = spectra_in(path), []
        for index in spectra.named_by(ref.record):
            origin = Origin(example.label, example.group, f"{digest_of(path)}#{index}")
            strokes = spectrum_strokes(spectra.wavelengths_nm, spectra.reflectance[index])
            measured.append(Measured(example, origin, strokes, judge_family(strokes, RoleClues()).label))
        return measured

    measured, failures = describe_each(examples, measure, progress)
    return list(chain.from_iterable(measured)), failures


def _measure_capture(example: Example, options: InkOptions, masked: bool) -> list[Measured]:
    ref = example.ref
    capture = open_labelled(ref, options)
    mask = open_mask(example.mask if masked else None, capture)
    bands = open_aligned(capture, options, Box.around(example.boxes) if example.boxes else None)
    origin = Origin(example.label, example.group, _digest(ref))
    whole = identify_inks(bands, mask=mask)

    def inks_in(box: Box | None) -> Sequence[Ink]:
        if box is None:
            return whole.inks
        known = max(whole.inks, key=lambda ink: ink.finding.box.iou(box), default=None)
        if known is not None and known.finding.box.iou(box) > _SAME_BOX_IOU:
            return [known]
        return identify_inks(bands, region=box, mask=mask).inks

    def measured(box: Box | None) -> Measured:
        if not (inks := inks_in(box)):
            return Measured(example, origin, None, None)
        first, marked = inks[0], box is not None or mask is not None
        fault = first.finding.evidence.fault or _several_inks(inks, marked)
        return Measured(example, origin, first.strokes, first.finding.label, fault)

    return [measured(box) for box in example.boxes or (None,)]


def _several_inks(inks: Sequence[Ink], marked: bool) -> str | None:
    """Why the label may not be the first ink's. What a user marked may take in a little of another."""
    sound = [ink.finding for ink in inks if not ink.finding.evidence.fault]
    pixels = [finding.evidence.pixels for finding in sound]
    if len(sound) == 1 or (marked and pixels[0] >= CLEAR_MAJORITY * sum(pixels)):
        return None
    places = "; ".join(f"{named(finding)} at {','.join(map(str, finding.box))}" for finding in sound)
    return f"it holds {len(sound)} inks ({places}): give a `mask` or `boxes` of the labelled one alone"


def _digest(ref: PageRef) -> str:
    """The same for the same bands, in whatever order or folder. A cube's header alone would not do."""
    path = Path(ref.location)
    files = [Path(band.location) for band in ref.bands] or [path]
    if path.suffix.lower() == ".hdr":
        files = [file for file in path.parent.iterdir() if path.stem in (file.stem, file.name)]
    return min(
        (content_digest(file) for file in files if file.is_file() and file.suffix.lower() != ".hdr"),
        default=ref.location,
    )
