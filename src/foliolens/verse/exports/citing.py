"""What every form of the bibliography says of a poem."""

from __future__ import annotations

from collections.abc import Iterator

from foliolens.analysis import Record, ReviewedPage, ReviewedRun
from foliolens.imaging.picture import Picture
from foliolens.output.wording import counted
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.options import VerseOptions
from foliolens.verse.poems import Poem, assemble

VerseRun = ReviewedRun[VerseOptions, VerseEvidence, Picture]
RunPoem = Poem[ReviewedPage[VerseEvidence, Picture]]

_SOURCE_WORDS = {
    "image": "read from the image by machine",
    "source": "taken from the page's own OCR or PDF text",
    "corrected": "corrected in review",
}


def display_title(poem: RunPoem) -> str:
    """An untitled poem goes by its first line in brackets, as in a catalogue."""
    return poem.title or f"[{(poem.first_line or 'Untitled poem').rstrip(' ,;:.')}]"


def pages_of(poem: RunPoem) -> str | None:
    """Such as `3` or `3-4`; None for loose images, whose numbers nobody knows."""
    results = [page.result for page, _ in poem.parts]
    numbers = [one.record.get("page_number") or (str(one.page) if one.page > 1 else None) for one in results]
    if numbers[-1] is None:
        return None
    return "-".join(dict.fromkeys((numbers[0] or "1", numbers[-1])))


def group_of(poem: RunPoem) -> tuple[str | None, str | None]:
    """The id that it shares with its reprints, and the name that a person or a known text gave them."""
    groups = (page.groups[index] for page, index in poem.parts if page.groups)
    return next(filter(any, groups), (None, None))


def text_sources(poem: RunPoem) -> list[str]:
    evidence = (block.evidence for block in poem.blocks)
    return list(dict.fromkeys(one.text_source or "source" for one in evidence if one.text))


def confidence(poem: RunPoem) -> float | None:
    """Of its least sure block."""
    return min(filter(None, (block.evidence.text_confidence for block in poem.blocks)), default=None)


def reviewed(poem: RunPoem) -> bool:
    return all(block.review for block in poem.blocks)


def provenance(poem: RunPoem) -> str:
    """A sentence on where its text came from."""
    if sources := text_sources(poem):
        return f"Text {', and '.join(_SOURCE_WORDS[source] for source in sources)}."
    reason = next(filter(None, (block.evidence.text_reason for block in poem.blocks)), None)
    return f"No text: {reason}." if reason else "No text was read."


def records(run: VerseRun) -> Iterator[Record[VerseEvidence, Picture]]:
    """The poems of a run, for its report."""
    for poem in assemble(run.pages()):
        blocks = f", in {len(poem.parts)} blocks" if len(poem.parts) > 1 else ""
        facts = {
            "Author": poem.author,
            "Credit": poem.credit,
            "Length": counted(poem.lines, "line") + blocks if poem.lines else None,
            "Reading": provenance(poem),
        }
        yield Record(poem.parts, display_title(poem), [(a, b) for a, b in facts.items() if b], poem.text)
