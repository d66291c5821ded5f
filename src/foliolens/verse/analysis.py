"""The verse analysis, as sources, runs, exports and review know it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from foliolens.analysis import FileFormat, Method, PictureAnalysis, Record, ReviewedPage
from foliolens.descriptions import Label, Text, Words
from foliolens.findings import Box, Finding, MethodName
from foliolens.output.wording import counted
from foliolens.verse.evidence import VERSE, VerseEvidence, line_pitch
from foliolens.verse.options import VerseOptions
from foliolens.verse.reading.stanzas import first_line
from foliolens.verse.reprints.grouping import Reprints

if TYPE_CHECKING:
    from foliolens.imaging.picture import Picture
    from foliolens.output.tables import Value
    from foliolens.sources.tables.examples import Example
    from foliolens.verse.exports.citing import VerseRun

VERSE_ZONE = "MainZone-Lg"
_WORDS_FOR_VERSE = frozenset(("verse", "verses", "poem", "poems", "poetry", "yes", "true", "1"))
_CROP_MARGIN_LINES = 6, 1, 2.5, 1
"""Above, to the right, below and to the left: room for the heading and the signature."""


class VerseAnalysis(PictureAnalysis[VerseOptions, VerseEvidence]):
    name = "verse"
    options_type = VerseOptions
    evidence_type = VerseEvidence
    words = Words(
        "Verse",
        "Poems",
        "poem",
        "The score is the estimated chance that a block is verse.",
        (
            "Short lists and notices can pass for verse, and verse that is set as prose is not found.",
            "Text, titles and authors are read by machine, and hold errors unless they were corrected.",
            "Only the Latin alphabet is read.",
        ),
        question="Where are the poems?",
        takes="Pages of newspapers, periodicals or books.",
    )
    labels = MappingProxyType({VERSE: Label("Four or more lines set as verse.", "#0072b2")})
    columns = MappingProxyType({
        "first_line": str, "heading": str, "signature": str, "lines": int, "stanzas": int,
        "continues_in": int, "text": str, "poem_title": str, "author": str, "credit": str, "text_source": str,
        "text_confidence": float, "text_reason": str,
    })  # fmt: skip
    sought = VERSE
    published_flags = MappingProxyType(
        {"blur": "--blur", "consolidation": "--consolidation", "classifier": "--classifier"}
    )
    own_formats = ("poems", "tei", "csl", "counts")
    correctable = MappingProxyType({
        "poem_title": "Title", "author": "Author", "credit": "Credit", "text": "Text",
        "continues": "Continues the block before",
    })  # fmt: skip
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
        return {name: getattr(evidence, name, None) for name in self.columns} | {
            "first_line": first_line(evidence.text),
            "continues_in": None if evidence.continues_in is None else evidence.continues_in + 1,
        }

    def details(self, finding: Finding[VerseEvidence]) -> str:
        evidence = finding.evidence
        sizes = ("line", evidence.lines), ("stanza", evidence.stanzas)
        words = [counted(count, name) for name, count in sizes if count]
        if evidence.continues_in is not None:
            words.append("runs on")
        if name := evidence.poem_title or first_line(evidence.text):
            words.append(f'"{name}"')
        if evidence.author:
            words.append(f"by {evidence.author}")
        if evidence.text_reason:
            words.append(evidence.text_reason)
        return ", ".join(words)

    def text(self, evidence: VerseEvidence) -> Text:
        """The heading and signature as printed, unless they lack the title or author that a person gave."""
        heading, signature = evidence.heading, evidence.signature
        if evidence.poem_title and evidence.poem_title not in (heading or ""):
            heading = evidence.poem_title
        if evidence.author and evidence.author not in f"{heading} {signature}":
            signature = evidence.author
        return Text(heading, evidence.text, signature)

    def records(self, run: VerseRun) -> Iterator[Record[VerseEvidence, Picture]]:
        from foliolens.verse.exports.citing import records

        return records(run)

    def own_format(self, name: str) -> FileFormat[VerseOptions, VerseEvidence, Picture]:
        from foliolens.verse.exports import counts, csl, poems, tei

        writers = {"poems": poems.write, "tei": tei.write, "csl": csl.write, "counts": counts.write}
        return FileFormat(writers[name])

    def continues_in(self, evidence: VerseEvidence) -> int | None:
        return evidence.continues_in

    def zone_type(self, label: str) -> str | None:
        return VERSE_ZONE if label == VERSE else None

    def turn_degrees(self, evidence: VerseEvidence) -> int:
        return evidence.turn_degrees

    def crop_box(self, finding: Finding[VerseEvidence]) -> Box:
        box, evidence = finding.box, finding.evidence
        pitch, turns = line_pitch(box, evidence), evidence.turn_degrees // 90
        above, right, below, left = (pitch * _CROP_MARGIN_LINES[(side - turns) % 4] for side in range(4))
        usual = Box.from_edges(box.x - left, box.y - above, box.right + right, box.bottom + below)
        return Box.around([usual, evidence.frame.widened(pitch)]) if evidence.frame else usual

    def read_box(
        self, page: ReviewedPage[VerseEvidence, Picture], box: Box, options: VerseOptions
    ) -> VerseEvidence | None:
        from foliolens.verse.inputs.reader import read_box

        return read_box(page, box, options.text)

    def without_extent(self, evidence: VerseEvidence) -> VerseEvidence:
        return replace(evidence, lines=None, stanzas=None)

    def relinked(
        self, evidence: VerseEvidence, machine: VerseEvidence, moved_to: Mapping[int, int]
    ) -> VerseEvidence:
        after, before = (
            None if index is None else moved_to.get(index)
            for index in (machine.continues_in, machine.continued_from)
        )
        return replace(
            evidence,
            continues_in=after,
            continued_from=before,
            place=machine.place,
            opens_page=machine.opens_page,
            closes_page=machine.closes_page,
        )

    def corrected(self, evidence: VerseEvidence, corrections: Mapping[str, Any]) -> VerseEvidence:
        """A field that a person empties is None."""
        given = {
            name: None if isinstance(new, str) and not new.strip() else new
            for name, new in corrections.items()
        }
        if "text" in given:
            given |= {"text_source": "corrected", "text_confidence": None, "text_reason": None}
        return super().corrected(evidence, given)

    def linked(self, findings: Sequence[Finding[VerseEvidence]]) -> Sequence[Finding[VerseEvidence]]:
        from foliolens.verse.poems import relinked_by_people

        return relinked_by_people(findings)
