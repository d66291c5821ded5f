"""A CSV with a row for each poem."""

from typing import BinaryIO

from foliolens.output.files import Exported
from foliolens.output.tables import Value, write_rows
from foliolens.output.wording import counted
from foliolens.verse.exports.citing import (
    RunPoem,
    VerseRun,
    confidence,
    group_of,
    pages_of,
    reviewed,
    text_sources,
)
from foliolens.verse.poems import assemble
from foliolens.verse.reading.stanzas import stanzas_of

COLUMNS = (
    "id", "poem_title", "author", "first_line", "credit", "title", "date", "pages", "lines", "stanzas",
    "blocks", "text", "text_source", "text_confidence", "text_reason", "score", "review", "note", "link",
    "source", "page", "x", "y", "w", "h",
)  # fmt: skip


def write(run: VerseRun, file: BinaryIO) -> Exported:
    return Exported(counted(write_rows(file, COLUMNS, map(_row, assemble(run.pages()))), "poem"))


def _row(poem: RunPoem) -> dict[str, Value]:
    """The source's own columns follow ours, and one that has a name of ours becomes `record_NAME`."""
    ours = _cells(poem)
    if any(page.groups for page, _ in poem.parts):
        ours["group"], ours["group_name"] = group_of(poem)
    return ours | {f"record_{name}" if name in ours else name: value for name, value in poem.record.items()}


def _cells(poem: RunPoem) -> dict[str, Value]:
    blocks, page = poem.blocks, poem.parts[0][0].result
    stanzas = (
        len(stanzas_of(poem.text)) if poem.text else sum(block.evidence.stanzas or 0 for block in blocks)
    )
    return {
        "id": poem.id,
        "poem_title": poem.title,
        "author": poem.author,
        "first_line": poem.first_line,
        "credit": poem.credit,
        "pages": pages_of(poem),
        "lines": poem.lines or None,
        "stanzas": stanzas or None,
        "blocks": len(blocks),
        "text": poem.text,
        "text_source": "; ".join(text_sources(poem)),
        "text_confidence": confidence(poem),
        "text_reason": "; ".join(
            dict.fromkeys(filter(None, (block.evidence.text_reason for block in blocks)))
        ),
        "score": max(block.score for block in blocks),
        "review": "reviewed" if reviewed(poem) else None,
        "note": "; ".join(filter(None, (block.note for block in blocks))),
        "source": page.source,
        "page": page.page,
        **blocks[0].box._asdict(),
    }
