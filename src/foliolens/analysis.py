"""What an analysis tells the rest of foliolens about itself.

Sources, runs, exports and review ask an `Analysis`, and never branch on its name. An `Analysis` is cheap to
import: it loads its methods, and whatever else is heavy, when they are first asked for.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

import msgspec

from foliolens.descriptions import Exhibit, Label, Text, Words
from foliolens.errors import UsageError
from foliolens.findings import Box, Evidence, Finding, MethodName, PageResult, Reading
from foliolens.sources.refs import PageRef, SubjectKind

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    from foliolens.grouping import Grouping
    from foliolens.imaging.picture import Picture, Pixels
    from foliolens.learning.models import Model
    from foliolens.learning.reports import Progress, Report, Training
    from foliolens.output.files import Exported
    from foliolens.output.tables import Value
    from foliolens.sources.tables.examples import Example

_CROP_MARGIN_SHARE = 0.03
_USERS_COLOURS = ("#882255", "#44aa99", "#999933", "#332288", "#aa4499", "#cc6677")
"""From Paul Tol's muted palette, which stays distinct under colour blindness."""


class Sized(Protocol):
    """What is analysed: a `Picture` or a `Capture`."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    @property
    def warnings(self) -> Sequence[str]: ...


Options = TypeVar("Options", bound="DataclassInstance")
Subject = TypeVar("Subject", bound=Sized)
_OptionsIn = TypeVar("_OptionsIn", contravariant=True)
_SubjectIn = TypeVar("_SubjectIn", contravariant=True)


class Reader(Protocol[Evidence, _SubjectIn]):
    """A method with its model loaded."""

    @property
    def model_id(self) -> str: ...

    def analyse(self, subject: _SubjectIn, ref: PageRef | None = None) -> Reading[Evidence]: ...


class Method(Protocol[_OptionsIn, Evidence, _SubjectIn]):
    """The default method or the paper's; usually a module. A `model` of None means the shipped one."""

    def load(self, model: Model | None, options: _OptionsIn) -> Reader[Evidence, _SubjectIn]: ...

    def train(self, examples: Sequence[Example], options: _OptionsIn, progress: Progress) -> Training: ...

    def evaluate(
        self, examples: Sequence[Example], model: Model | None, options: _OptionsIn, progress: Progress
    ) -> Report: ...


@dataclass(frozen=True)
class ReviewedPage(Generic[Evidence, Subject]):
    """A page of a run, with its review decisions applied."""

    ref: PageRef
    result: PageResult[Evidence]
    open: Callable[[], Subject]
    """Raises UnreadableError where the image is gone, or is no longer the one that was analysed."""
    identity: str = ""
    """Comes from its content, and stays the same when it moves or is read again."""
    groups: Sequence[tuple[str | None, str | None]] = ()
    """For each finding, the id and the name of its group, if it has any. Empty unless the run is grouped."""


@dataclass(frozen=True)
class ReviewedRun(Generic[Options, Evidence, Subject]):
    """All that an analysis's own export formats see of a run."""

    options: Options
    pages: Callable[[], Iterator[ReviewedPage[Evidence, Subject]]]
    """Streams every page, failed ones too, in the order of all exports. May be called more than once."""
    notices: tuple[str, ...] = ()
    """Why the run cannot be taken as whole and uniform, as when a scan was cut short; a sentence each."""


@dataclass(frozen=True)
class Record(Generic[Evidence, Subject]):
    """One thing that a report counts. It may be in several parts, as a poem that runs on is."""

    parts: Sequence[tuple[ReviewedPage[Evidence, Subject], int]]
    """In reading order: a page, and the index of a finding on it."""
    title: str | None = None
    facts: Sequence[tuple[str, str]] = ()
    """Names and values, such as its author."""
    text: str | None = None


@dataclass(frozen=True)
class FileFormat(Generic[Options, Evidence, Subject]):
    write: Callable[[ReviewedRun[Options, Evidence, Subject], Any], Exported]
    """Takes an open binary file."""


@dataclass(frozen=True)
class FolderFormat(Generic[Options, Evidence, Subject]):
    write: Callable[[ReviewedRun[Options, Evidence, Subject], Path], Exported]


class Analysis(ABC, Generic[Options, Evidence, Subject]):
    """Subclass it (or `PictureAnalysis`), give the attributes that have no default, and register it."""

    name: str
    options_type: type[Options]
    """A frozen dataclass of plain values, each with a default. Runs store it."""
    evidence_type: type[Evidence]
    """Likewise."""
    subject: SubjectKind
    words: Words
    labels: Mapping[str, Label]
    """What the shipped models answer; a user's model brings its own."""
    columns: Mapping[str, type] = MappingProxyType({})
    """Its own columns in tables, which `cells` fills."""
    sought: str | None = None
    """Set where the analysis searches a page for one kind of thing, rather than naming what each thing is.
    Its findings then never nest, and a place that a person rejects is an example of anything else."""
    file_options: tuple[str, ...] = ()
    """The options that name a file."""
    published_flags: Mapping[str, str] = MappingProxyType({})
    """The options that only the paper's method takes, with their flags."""
    own_formats: tuple[str, ...] = ()
    """Export formats beside the shared ones, which `own_format` writes."""
    correctable: Mapping[str, str] = MappingProxyType({})
    """The fields of its evidence that a person can correct in review, with their captions."""
    card_views: tuple[str, ...] = ("",)
    """The `view`s that show a finding, side by side."""
    card_shape: float = 0.8
    """Height over width of a finding's picture in the review app."""
    tallest_card: float = math.inf
    """Height over width. Of a taller finding a card shows the top, as the whole would be too small."""
    map_colours: tuple[str, ...] = ()
    """Set where findings can share a box, so that only `finding_map` tells them apart. The k-th finding of a
    page has the k-th colour, as `#rrggbb`, in the app and the figure; they repeat if there are too few."""

    # Reading

    @abstractmethod
    def method(self, name: MethodName) -> Method[Options, Evidence, Subject]: ...

    @abstractmethod
    def open(self, ref: PageRef, options: Options) -> Subject:
        """Needs no model."""

    @abstractmethod
    def from_memory(self, image: Any, options: Options) -> Subject:
        """From what a Python caller gives in place of a path."""

    def wavelengths(self, options: Options) -> Sequence[str]:
        """The bands' names, where the user gives them."""
        return ()

    def options(self, **given: Any) -> Options:
        """Checks what a caller gave, and makes its paths absolute. None leaves an option at its default."""
        known = [field.name for field in fields(self.options_type)]
        if unknown := sorted(set(given) - set(known)):
            raise UsageError(f"{self.name} has no option {unknown[0]!r}; it has {', '.join(known)}")
        given = {name: value for name, value in given.items() if value is not None}
        for name, value in given.items():
            if isinstance(value, float) and not math.isfinite(value):
                raise UsageError(f"{name} must be a finite number")
        given |= {name: existing_file(given[name], name) for name in self.file_options if name in given}
        try:
            plain = msgspec.to_builtins(given, enc_hook=lambda value: value.tolist())
            return msgspec.convert(plain, self.options_type, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"a wrong option for {self.name}: {error}") from error

    def read_examples(self, path: Path) -> list[Example]:
        """Labelled pages, from a table or a folder for each class."""
        from foliolens.sources.tables.labels import LabelRules, read_labels

        return read_labels(path, LabelRules(self.subject, tuple(self.labels), self.sought))

    def grouping(self) -> Grouping | None:
        """None where its findings do not form groups."""
        return None

    # Describing a finding

    def colour_of(self, label: str) -> str:
        """As `#rrggbb`. A user's own label gets one by its letters."""
        if label in self.labels:
            return self.labels[label].colour
        return _USERS_COLOURS[sum(map(ord, label)) % len(_USERS_COLOURS)]

    def cells(self, finding: Finding[Evidence]) -> dict[str, Value]:
        return {}

    def band_cells(self, finding: Finding[Evidence]) -> dict[str, float]:
        """Numbers whose columns depend on the capture, such as one for each band. Tables hold them all."""
        return {}

    def details(self, finding: Finding[Evidence]) -> str:
        """A few words on the evidence, for people."""
        return ""

    def text(self, evidence: Evidence) -> Text:
        return Text()

    def facts(self, finding: Finding[Evidence]) -> list[tuple[str, str]]:
        """Its measurements for a report, as names and values in plain words with their units."""
        return [("Evidence", words)] if (words := self.details(finding)) else []

    def records(self, run: ReviewedRun[Options, Evidence, Subject]) -> Iterator[Record[Evidence, Subject]]:
        """What a report counts, streamed in the pages' order. By default, each finding."""
        for page in run.pages():
            for index, finding in enumerate(page.result.findings):
                yield Record([(page, index)], None, self.facts(finding), self.text(finding.evidence).body)

    def continues_in(self, evidence: Evidence) -> int | None:
        """Index of the page's finding in which this one runs on."""
        return None

    def zone_type(self, label: str) -> str | None:
        """Its name in SegmOnto, for ALTO and PAGE; None where that has none."""
        return None

    def turn_degrees(self, evidence: Evidence) -> int:
        """The anticlockwise turn that sets a finding upright: 0, 90, 180 or 270."""
        return 0

    def crop_box(self, finding: Finding[Evidence]) -> Box:
        """The box with the surroundings that a crop should show. It may reach off the page."""
        return finding.box.widened(_CROP_MARGIN_SHARE * max(finding.box.w, finding.box.h))

    # Showing it

    @abstractmethod
    def view(
        self, result: PageResult[Evidence], subject: Subject, name: str, longest_side: int
    ) -> tuple[str, Picture]:
        """A caption, and a picture in the frame of the boxes that may be reduced to `longest_side` pixels.

        `name` is one of `card_views` or a band's index; the empty name is the subject as the boxes know it.
        """

    def exhibits(
        self, result: PageResult[Evidence], subject: Subject, options: Options
    ) -> Sequence[Sequence[Exhibit]]:
        """For each finding in turn, what a report shows of it beside its `card_views`."""
        return [()] * len(result.findings)

    def finding_map(self, result: PageResult[Evidence], subject: Subject, options: Options) -> Pixels:
        """Over the whole subject, at any size: grey level k where the k-th finding lies, and 0 elsewhere."""
        raise UsageError(f"{self.name} has no map of its findings")

    def close_ups(
        self, result: PageResult[Evidence], subject: Subject, options: Options
    ) -> Callable[[int, Box], Pixels]:
        """A function from a finding's index, and a box that its evidence names, to a picture of that."""
        raise UsageError(f"{self.name} has no close-ups")

    def save_cutouts(self, result: PageResult[Evidence], subject: Subject, folder: Path, stem: str) -> None:
        raise UsageError(f"{self.name} has no cut-outs")

    def own_format(
        self, name: str
    ) -> FileFormat[Options, Evidence, Subject] | FolderFormat[Options, Evidence, Subject]:
        """`name` is one of `own_formats`."""
        raise NotImplementedError

    # Review

    def may_be_same(self, seen: str | None, given: str, kept: bool, found: str) -> bool:
        """Whether a decision can apply to a finding that overlaps it, going by labels.

        The person saw `seen` (None for a drawn box) and left `given`; the machine now says `found`.
        """
        return True

    def read_box(self, page: ReviewedPage[Evidence, Subject], box: Box, options: Options) -> Evidence | None:
        """The evidence in a box that a person drew or adjusted; None where there is none to be had."""
        return None

    def without_extent(self, evidence: Evidence) -> Evidence:
        """Without whatever held only for the machine's own box."""
        return evidence

    def corrected(self, evidence: Evidence, corrections: Mapping[str, Any]) -> Evidence:
        """With a person's own values, by field name; each name is one of `correctable`."""
        return msgspec.convert(msgspec.to_builtins(evidence) | dict(corrections), self.evidence_type)

    def linked(self, findings: Sequence[Finding[Evidence]]) -> Sequence[Finding[Evidence]]:
        """A page's reviewed findings, in the same order, with the links that corrections ask for."""
        return findings

    def relinked(self, evidence: Evidence, machine: Evidence, moved_to: Mapping[int, int]) -> Evidence:
        """With the links that `machine` has to other findings, whose indexes review has changed."""
        return evidence


class PictureAnalysis(Analysis[Options, Evidence, "Picture"]):
    """An analysis of one picture at a time."""

    subject: SubjectKind = "page"

    def open(self, ref: PageRef, options: Options) -> Picture:
        from foliolens.sources.opening import open_photograph

        return open_photograph(ref)

    def from_memory(self, image: Any, options: Options) -> Picture:
        from foliolens.imaging.reader import as_picture

        return as_picture(image)

    def view(
        self, result: PageResult[Evidence], subject: Picture, name: str, longest_side: int
    ) -> tuple[str, Picture]:
        return "", subject


AnyAnalysis = Analysis[Any, Any, Any]


def existing_file(path: str | PathLike[str], role: str) -> str:
    """Its absolute path."""
    if not isinstance(path, str | PathLike):
        raise UsageError(f"give `{role}` the path of a file, not a {type(path).__name__}")
    if not (file := Path(path).expanduser()).exists():
        raise UsageError(f"the {role} file {path} does not exist")
    return str(file.resolve())
