"""The verse analysis, as sources, runs, exports and review know it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from foliolens.analysis import Label, Method, PictureAnalysis, ReviewedPage, Text, Words
from foliolens.findings import Box, Finding, MethodName
from foliolens.output.wording import counted
from foliolens.verse.evidence import VERSE, VerseEvidence
from foliolens.verse.options import VerseOptions
from foliolens.verse.reprints.grouping import Reprints

if TYPE_CHECKING:
    from foliolens.imaging.picture import Picture
    from foliolens.output.tables import Value
    from foliolens.sources.tables.examples import Example

VERSE_ZONE = "MainZone-Lg"
_WORDS_FOR_VERSE = frozenset(("verse", "verses", "poem", "poems", "poetry", "yes", "true", "1"))
_CROP_MARGIN_LINES = 6, 1, 2.5, 1
"""Above, to the right, below and to the left: room for the heading and the signature."""
_LINES_PER_COLUMN_WIDTH = 16
"""For a poem drawn by hand, whose lines nobody counted."""


class VerseAnalysis(PictureAnalysis[VerseOptions, VerseEvidence]):
    name = "verse"
    options_type = VerseOptions
    evidence_type = VerseEvidence
    words = Words(
        "Verse",
        "Poems",
        "poem",
        "The score is the estimated chance that a block is verse.",
        ("Short lists with hanging indents can pass for verse.", "Only the Latin alphabet has been tested."),
    )
    labels = MappingProxyType({VERSE: Label("Four or more lines set as verse.", "#0072b2")})
    columns = MappingProxyType({
        "first_line": str, "heading": str, "signature": str, "lines": int, "stanzas": int,
        "continues_in": int, "text": str,
    })  # fmt: skip
    sought = VERSE
    published_flags = MappingProxyType(
        {"blur": "--blur", "consolidation": "--consolidation", "classifier": "--classifier"}
    )
    correctable = ("poem_title", "author", "credit", "text", "continues")
    card_shape = 1.0
    tallest_card = 1.6

    def method(self, name: MethodName) -> Method[VerseOptions, VerseEvidence, Picture]:
        if name == "published":
            from foliolens.verse.published import method as published

            return published
        from foliolens.verse import method

        return method

    def read_examples(self, path: Path) -> list[Example]:
        """Also from ALTO and PAGE files that mark verse."""
        from foliolens.sources.tables.labels import LabelRules, read_labels
        from foliolens.verse.inputs.layouts import layout_examples

        return read_labels(path, LabelRules(self.subject, (), VERSE, _WORDS_FOR_VERSE, layout_examples))

    def grouping(self) -> Reprints:
        return Reprints()

    def cells(self, finding: Finding[VerseEvidence]) -> dict[str, Value]:
        evidence = finding.evidence
        return {
            "first_line": evidence.text and evidence.text.partition("\n")[0],
            "heading": evidence.heading,
            "signature": evidence.signature,
            "lines": evidence.lines,
            "stanzas": evidence.stanzas,
            "continues_in": None if evidence.continues_in is None else evidence.continues_in + 1,
            "text": evidence.text,
        }

    def details(self, finding: Finding[VerseEvidence]) -> str:
        evidence = finding.evidence
        sizes = ("line", evidence.lines), ("stanza", evidence.stanzas)
        words = [counted(count, name) for name, count in sizes if count]
        if evidence.continues_in is not None:
            words.append("runs on")
        if evidence.text:
            words.append('"{}"'.format(evidence.text.partition("\n")[0]))
        return ", ".join(words)

    def text(self, evidence: VerseEvidence) -> Text:
        return Text(evidence.heading, evidence.text, evidence.signature)

    def continues_in(self, evidence: VerseEvidence) -> int | None:
        return evidence.continues_in

    def zone_type(self, label: str) -> str | None:
        return VERSE_ZONE if label == VERSE else None

    def turn_degrees(self, evidence: VerseEvidence) -> int:
        return evidence.turn_degrees

    def crop_box(self, finding: Finding[VerseEvidence]) -> Box:
        box, lines, turns = finding.box, finding.evidence.lines, finding.evidence.turn_degrees // 90
        width, height = (box.h, box.w) if turns % 2 else (box.w, box.h)
        pitch = height / lines if lines else width / _LINES_PER_COLUMN_WIDTH
        above, right, below, left = (pitch * _CROP_MARGIN_LINES[(side - turns) % 4] for side in range(4))
        return Box.from_edges(box.x - left, box.y - above, box.right + right, box.bottom + below)

    def read_box(
        self, page: ReviewedPage[VerseEvidence, Picture], box: Box, options: VerseOptions
    ) -> VerseEvidence | None:
        from foliolens.verse.inputs.reader import read_box

        return read_box(page, box)

    def without_extent(self, evidence: VerseEvidence) -> VerseEvidence:
        return replace(evidence, lines=None, stanzas=None)

    def relinked(
        self, evidence: VerseEvidence, machine: VerseEvidence, moved_to: Mapping[int, int]
    ) -> VerseEvidence:
        after, before = (
            None if index is None else moved_to.get(index)
            for index in (machine.continues_in, machine.continued_from)
        )
        return replace(evidence, continues_in=after, continued_from=before)
