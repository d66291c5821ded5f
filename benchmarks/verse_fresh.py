"""The whole default method, as users run it, on titles that were labelled before anything was run on them.

Needs `python -m datasets verse/fresh verse/later verse/lower-case verse/special`.
"""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import cv2

import foliolens
from benchmarks.shared import run_parts
from benchmarks.verse import judged, show
from benchmarks.verse_reading import letters
from datasets import GATHERED
from datasets.verse import further_pages
from foliolens.findings import Box, PageResult
from foliolens.imaging.picture import ArrayPicture
from foliolens.learning.metrics import match_boxes, proportion
from foliolens.sources.tables.examples import Example
from foliolens.verse.evaluation import ReadPage
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.poems import assemble
from foliolens.verse.reading.initials import UNREAD
from foliolens.verse.reading.stanzas import first_line, stanzas_of, verse_lines
from foliolens.verse.unmeasured import read_unmeasured

_STRIPS = 6
"""Into which a page in another script is cut."""


@dataclass(frozen=True)
class _Page:
    result: PageResult[VerseEvidence]
    identity: str


def _shape(text: str) -> str:
    """0 for each line at the margin and 1 for each that is set in, with a stroke between stanzas."""
    stanzas = ([line for line in lines if verse_lines(line)] for lines in stanzas_of(text))
    return "/".join("".join(str(int(line[0] == " ")) for line in lines) for lines in stanzas if lines)


def _outcome(given: str | None, wanted: str | None) -> str:
    return "right" if letters(given) == letters(wanted) else "wrong" if given else "blank"


def _checks(read: VerseEvidence, continues: bool, label: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """What was checked of one block, and how it came out."""
    verdicts = {True: "right", False: "wrong"}
    yield "first line", _outcome(first_line(read.text), label["first_line"])
    for field, given in (("title", read.poem_title), ("author", read.author), ("credit", read.credit)):
        yield (
            f"{field}, where there is {'one' if field in label else 'none'}",
            _outcome(given, label.get(field)),
        )
    kind = "continues another" if "continues" in label else "begins a poem"
    yield f"link, where the block {kind}", verdicts[continues == ("continues" in label)]
    if wanted := label.get("shape"):
        shape = _shape(read.text or "")
        yield "lines and stanzas", verdicts[shape.replace("1", "0") == wanted.replace("1", "0")]
        if len(own := shape.replace("/", "")) == len(theirs := wanted.replace("/", "")):
            yield from (("indent of a line", verdicts[a == b]) for a, b in zip(own, theirs, strict=True))


def later() -> None:
    """A songbook and a play in prose, whose errors were not studied."""
    _show_checks("later pages", further_pages("later"))


def set_aside() -> None:
    """Their errors were studied after they were first scored."""
    examples = [page for page in further_pages("fresh") if page.ref.record["split"] == "set aside"]
    _show_checks("fresh pages", examples)


def lower_case() -> None:
    """Further pages of a book of free verse in small letters, read by the model that never saw it."""
    show("lower-case pages", [page.read for page in judged(further_pages("lower-case"))])


def _show_checks(name: str, examples: Sequence[Example]) -> None:
    results = list(foliolens.scan([page.ref.location for page in examples], "verse", jobs=1))
    by_source = {result.source: result for result in results}
    poems = assemble(_Page(result, result.source) for result in results)
    continuing = {(page.identity, index) for poem in poems for page, index in poem.parts[1:]}
    pages, outcomes = [], defaultdict(list)
    for example in examples:
        result = by_source[example.ref.location]
        pages.append(ReadPage(example, result.findings))
        labels = json.loads(example.ref.record["blocks"])
        for found, labelled in match_boxes([one.box for one in result.findings], example.boxes or ()):
            read, continues = result.findings[found].evidence, (result.source, found) in continuing
            for check, outcome in _checks(read, continues, labels[labelled]):
                outcomes[check].append(outcome)
    show(name, pages)
    for check, own in sorted(outcomes.items()):
        print(f"{check}: right {proportion(own.count('right'), len(own))}, {own.count('blank')} blank")


def _special(kind: str) -> list[dict[str, str]]:
    with (GATHERED / "verse" / "special.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["kind"] == kind]


def initials() -> None:
    """Plain and woodcut initials of the 17th century, whose errors were studied."""
    outcomes = []
    for row in _special("initial"):
        findings = foliolens.find_verse(GATHERED / "verse" / row["file"]).findings
        lines = [line.strip() for one in findings for line in (one.evidence.text or "").split("\n")]
        is_right = any(letters(line).startswith(row["opening"]) for line in lines)
        outcomes.append(
            "right" if is_right else "marked" if any(UNREAD in line for line in lines) else "wrong"
        )
    right = proportion(outcomes.count("right"), len(outcomes))
    print(f"large initials: first three letters right {right}, {outcomes.count('marked')} marked as unread")


def other_scripts() -> None:
    """Pages of Yiddish, Chinese and Japanese, read strip by strip as if someone had boxed each."""
    texts = []
    for row in _special("script"):
        page = ArrayPicture(cv2.imread(str(GATHERED / "verse" / row["file"]), cv2.IMREAD_GRAYSCALE))
        height = page.height // (_STRIPS + 2)
        strips = (Box(page.width // 5, at * height, page.width // 2, height) for at in range(1, _STRIPS + 1))
        texts += [read_unmeasured(page, strip, VerseEvidence()).text for strip in strips]
    print(f"boxes on other scripts that give no text: {proportion(texts.count(None), len(texts))}")


def main() -> None:
    cv2.setNumThreads(0)
    run_parts(later, set_aside, lower_case, initials, other_scripts)


if __name__ == "__main__":
    main()
