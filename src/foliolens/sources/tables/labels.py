"""Labelled pages from a table, a folder per class, or ALTO and PAGE files."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from os.path import isdir
from pathlib import Path

from foliolens.errors import UsageError
from foliolens.findings import Box
from foliolens.learning.tables import Row, column_key, read_table
from foliolens.sources.listing import list_pages
from foliolens.sources.local.files import ONE_PAGE_SUFFIXES, file_pages
from foliolens.sources.local.folders import LocalFolder, absolute, local_file
from foliolens.sources.local.names import suffix_of
from foliolens.sources.refs import BandRef, PageRef, SubjectKind
from foliolens.sources.tables.examples import OTHER, Example
from foliolens.sources.tables.paths import PathFinder

_OWN_COLUMNS = ("file", "label", "group", "fold", "boxes", "mask", "layer", "page")
_BLANKS = {"", "na", "n/a", "#n/a", "null", "nan", "-"}
_WHOLE_NUMBER = re.compile(r"^(\d+)[.,]00?$")
_RANGE = re.compile(r"\d\s*[-:;]\s*\d|\d{3},\s*\d{3}")


@dataclass(frozen=True)
class LabelRules:
    """How an analysis takes its labels."""

    subject: SubjectKind
    known: tuple[str, ...] = ()
    """Labels whose spelling is fixed."""
    sought: str | None = None
    """Where it is set, every label is this one or `other`."""
    synonyms: frozenset[str] = frozenset()
    """Other words for `sought`."""
    from_layouts: Callable[[Path], Iterable[Example]] = lambda path: ()
    """Examples from an XML file, or from those in a folder."""

    def is_sought(self, label: str) -> bool:
        return column_key(label) in (self.sought, *self.synonyms)


def read_labels(path: Path, rules: LabelRules) -> list[Example]:
    if not path.exists():
        raise UsageError(f"the labels {path} do not exist")
    if path.is_dir() or path.suffix.lower() == ".xml":
        examples = list(rules.from_layouts(path)) or list(_from_classes(path, rules))
    elif rules.subject == "capture" and (spectra := _from_spectra(path)):
        examples = spectra
    else:
        examples = _from_table(path, rules)
    if not any(example.label for example in examples):
        raise UsageError(
            f"{path} holds no labelled page; give a CSV with `file` and `label`, a folder for each class, "
            "or a reviewed run"
        )
    return _one_spelling(examples, rules)


def _one_spelling(examples: list[Example], rules: LabelRules) -> list[Example]:
    """`Palm leaf` is `palm_leaf`, and `Iron gall` is `iron-gall`. Groups, too, ignore case."""
    labels = {column_key(label): label for label in rules.known}
    groups: dict[str, str] = {}
    if rules.sought and not any(rules.is_sought(example.label) for example in examples):
        named = {column_key(example.label): example.label for example in examples if example.label}
        if len(named) > 1:
            raise UsageError(
                f"none of the labels ({', '.join(named.values())}) is `{rules.sought}`; rename one"
            )

    def spelt(label: str) -> str:
        if rules.sought and label:
            return rules.sought if rules.is_sought(label) else OTHER
        return labels.setdefault(column_key(label), label)

    return [
        replace(
            example,
            label=spelt(example.label),
            group=groups.setdefault(column_key(example.group), example.group),
        )
        for example in examples
    ]


def _from_classes(folder: Path, rules: LabelRules) -> Iterator[Example]:
    """A folder inside a class's folder holds one object, and so is one group."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not ALTO or PAGE that this analysis can learn from")
    for labelled in LocalFolder(str(folder), absolute(str(folder))).subfolders():
        for ref in list_pages([labelled.source], rules.subject):
            below = Path(ref.source.removeprefix(labelled.source).lstrip("/\\")).parts
            yield Example(ref, labelled.name, below[0] if len(below) > 1 else ref.location)


def _from_spectra(path: Path) -> list[Example]:
    """Each measured spectrum is an ink of its own name. Empty for a table of labels."""
    from foliolens.sources.captures.spectra import holds_spectra, read_spectra

    if path.suffix.lower() not in (".sli", ".hdr"):
        with suppress(UsageError):
            read_table(path, ("file", "label"))
            return []
    if not holds_spectra(path):
        return []
    ref = local_file(str(path), absolute(str(path)))
    return [Example(replace(ref, record={"spectrum": name}), name, name) for name in read_spectra(path).names]


def _from_table(path: Path, rules: LabelRules) -> list[Example]:
    table = read_table(path, ("file",))
    if "label" not in table.positions:
        raise UsageError(f"{path} has no column `label`")
    examples: dict[object, Example] = {}
    finder = PathFinder(str(path.parent))
    for row in table.rows():
        if not row.get("file"):
            if _given(row, "label"):
                raise row.error("the row has a label but no file")
            continue
        example = _example(row, rules, finder)
        if rules.subject == "capture":
            _add_band(examples, example, row)
        else:
            _add_page(examples, example, row, rules)
    return list(examples.values())


def _given(row: Row, column: str) -> str:
    """Spreadsheets and pandas write the label or group `1` as `1.0`."""
    cell = row.get(column)
    return "" if cell.casefold() in _BLANKS else _WHOLE_NUMBER.sub(r"\1", cell)


def _beside(row: Row, column: str, finder: PathFinder) -> Path:
    return Path(finder.find(row.get(column)))


def _whole_number(row: Row, column: str) -> int | None:
    if not _given(row, column):
        return None
    value = row.number(row.get(column))
    if not value.is_integer():
        raise row.error(f"`{column}` must be a whole number, not {row.get(column)!r}")
    return int(value)


def _boxes(row: Row) -> tuple[Box, ...] | None:
    """As JSON, or as `x,y,w,h; x,y,w,h`. `[]` says that the page has none; a blank cell says nothing."""
    if not (cell := _given(row, "boxes")):
        return None
    numbers = [round(row.number(word)) for word in re.findall(r"[^\s,;|()\[\]]+", cell)]
    boxes = tuple(Box(*numbers[at : at + 4]) for at in range(0, len(numbers) - 3, 4))
    if len(numbers) % 4 or any(box.w <= 0 or box.h <= 0 for box in boxes):
        raise row.error(f"`boxes` must be like [[x, y, w, h], ...], not {cell!r}")
    return boxes


def _example(row: Row, rules: LabelRules, finder: PathFinder) -> Example:
    file = str(_beside(row, "file", finder))
    location, page = absolute(file), _whole_number(row, "page")
    ref = PageRef(file, location) if isdir(location) else local_file(file, location)  # noqa: PTH112
    if rules.subject != "capture" and page is None and len(pages := file_pages(ref)) > 1:
        raise row.error(f"{row.get('file')} has {len(pages)} pages; say which one in a column `page`")
    record = {column_key(name): cell for name, cell in row.others(_OWN_COLUMNS).items()}
    return Example(
        replace(ref, page=page or 1, record=record),
        _given(row, "label"),
        _given(row, "group") or _given(row, "object") or _given(row, "capture") or location,
        _whole_number(row, "fold"),
        _boxes(row),
        _beside(row, "mask", finder) if _given(row, "mask") else None,
        _given(row, "layer") or None,
    )


def _add_page(examples: dict[object, Example], example: Example, row: Row, rules: LabelRules) -> None:
    """Each thing that is sought may have a row of its own; they are one page."""
    if not rules.sought:
        examples[row.place] = _as_one_subject(example, rules.subject)
        return
    if example.boxes and example.label and not rules.is_sought(example.label):
        raise row.error(
            f"`boxes` mark {rules.sought}, but the label is {example.label!r}; write `{rules.sought}`"
        )
    earlier = examples.setdefault(example.ref.key, example)
    if earlier.boxes and example.boxes:
        example = replace(earlier, boxes=tuple(dict.fromkeys((*earlier.boxes, *example.boxes))))
    elif (column_key(earlier.label), earlier.boxes) != (column_key(example.label), example.boxes):
        raise row.error(f"{row.get('file')} is labelled differently on an earlier line")
    examples[example.ref.key] = example


def _as_one_subject(example: Example, subject: SubjectKind) -> Example:
    """A row may name a folder of bands."""
    if not isdir(example.ref.location):  # noqa: PTH112 (never raises)
        return example
    listed = list(list_pages([example.ref.source], subject))
    if len(listed) != 1:
        return replace(example, ref=replace(example.ref, error="the folder is not one set of bands"))
    return replace(example, ref=replace(listed[0], record=example.ref.record))


def _add_band(examples: dict[object, Example], example: Example, row: Row) -> None:
    """Rows of one capture are its bands. A row with a range of wavelengths is a cube or a spectrum."""
    from foliolens.sources.captures.names import parse_band
    from foliolens.sources.captures.wavelengths import checked_band

    stated, capture = _given(row, "band_nm"), _given(row, "capture")
    named = capture and not stated and parse_band(Path(example.ref.source).name)
    if capture and not (stated or named) and suffix_of(example.ref.source) in ONE_PAGE_SUFFIXES:
        raise row.error(f"`band_nm` is blank, and the name {row.get('file')!r} gives no wavelength")
    if not named and (not stated or _RANGE.search(stated)):
        examples[row.place] = _as_one_subject(example, "capture")
        return
    if stated[:1].isdigit():
        stated = f"{row.number(stated.casefold().removesuffix('nm')):g}"
    try:
        band = BandRef(example.ref.location, checked_band(named or stated), example.ref.page)
    except UsageError as error:
        raise row.error(str(error)) from error
    key = (
        column_key(capture) or row.place,
        column_key(example.label),
        example.mask,
        example.boxes,
        example.layer,
    )
    first = examples.setdefault(key, example)
    examples[key] = replace(first, ref=replace(first.ref, bands=(*first.ref.bands, band)))
