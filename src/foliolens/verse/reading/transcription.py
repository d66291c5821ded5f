"""A block's text, heading and signature, from the lines that were read in and around it."""

from dataclasses import replace
from itertools import tee

from foliolens.findings import Box
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.reading.extent import with_true_extent
from foliolens.verse.reading.headings import heading_of
from foliolens.verse.reading.passage import Passage
from foliolens.verse.reading.signatures import opens_an_article, signature_of
from foliolens.verse.reading.stanzas import as_verse, stanzas_of


def transcribed(evidence: VerseEvidence, passage: Passage) -> VerseEvidence:
    """With all that the passage says. `frame` is in the pixels of the upright page."""
    return described(evidence, with_true_extent(passage) if passage.body else passage)


def described(evidence: VerseEvidence, passage: Passage) -> VerseEvidence:
    """`transcribed`, for a passage whose body is known to be the verse and nothing else."""
    if not passage.body:
        return replace(evidence, text_reason=passage.reason)
    below, following = tee(passage.below)
    over, under = heading_of(passage, passage.above), signature_of(passage, below)
    if over.title and not over.author and opens_an_article(passage, following):
        over = replace(over, title=None)
    text, body = as_verse(passage), passage.body
    confidence = sum(line.confidence * len(line.text) for line in body) / sum(len(line.text) for line in body)
    return replace(
        evidence,
        lines=len(body) if passage.source == "image" else evidence.lines,
        stanzas=len(stanzas_of(text)) if passage.source == "image" else evidence.stanzas,
        text=text,
        heading=over.text,
        signature=under.text,
        poem_title=over.title,
        author=over.author or under.author,
        credit=over.credit or under.credit,
        text_source=passage.source,
        text_confidence=round(confidence, 3) if passage.source == "image" else None,
        text_reason=passage.reason,
        frame=Box.around([line.box for line in (*over.lines, *body, *under.lines)]),
    )
