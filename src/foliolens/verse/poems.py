"""One record for each poem, from the blocks in which it runs across columns and pages."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Protocol, TypeVar

from foliolens.findings import Box, Finding, PageResult
from foliolens.verse.continuation import may_continue, reading_order, with_links
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.reading.stanzas import ends_sentence, first_line, verse_lines

_PLACES_ACROSS, _PLACES_DOWN = 13, 31
"""Primes, so that the middles of columns do not fall on the lines of this grid."""
_ISSUE = ("lccn", "title", "date", "edition")
_SIZE_SHARE = 0.1
"""The pages of one issue differ in size by less than this, even where each was cropped by hand."""
_LEVEL_SHARE = 0.1
"""Of a block's width: tops that differ by less stand level."""

Findings = Sequence[Finding[VerseEvidence]]


class Page(Protocol):
    @property
    def result(self) -> PageResult[VerseEvidence]: ...

    @property
    def identity(self) -> str: ...


AnyPage = TypeVar("AnyPage", bound=Page)


@dataclass(frozen=True)
class Poem(Generic[AnyPage]):
    id: str
    """The same after the pages are scanned again or moved, and after corrections."""
    parts: tuple[tuple[AnyPage, int], ...]
    """In reading order: a page, and the index of a finding on it."""

    @property
    def blocks(self) -> list[Finding[VerseEvidence]]:
        return [page.result.findings[index] for page, index in self.parts]

    @property
    def record(self) -> Mapping[str, str]:
        """What the source says of the page on which it begins."""
        return self.parts[0][0].result.record

    @property
    def title(self) -> str | None:
        return next(filter(None, (block.evidence.poem_title for block in self.blocks)), None)

    @property
    def author(self) -> str | None:
        return next(filter(None, (block.evidence.author for block in self.blocks)), None)

    @property
    def credit(self) -> str | None:
        return next(filter(None, (block.evidence.credit for block in self.blocks)), None)

    @property
    def text(self) -> str | None:
        texts = [text for block in self.blocks if (text := block.evidence.text)]
        breaks = ["\n\n" if ends_stanza(text) else "\n" for text in texts[:-1]]
        return "".join(text + after for text, after in zip(texts, [*breaks, ""], strict=False)) or None

    @property
    def first_line(self) -> str | None:
        return first_line(self.text)

    @property
    def lines(self) -> int:
        """Lines of verse; printed lines for a block that has no text."""
        evidence = (block.evidence for block in self.blocks)
        return sum(len(verse_lines(one.text)) if one.text else one.lines or 0 for one in evidence)


def ends_stanza(block_text: str) -> bool:
    """The foot of a column shows no space, so a block that ends a sentence is taken to end a stanza."""
    return ends_sentence(block_text)


def place_on_page(box: Box, width: int, height: int) -> str:
    """The cell of a coarse grid in which a block begins, so that a slightly different box has the same."""
    return f"{int(_PLACES_ACROSS * (box.x + box.w / 2) / width):02}{_PLACES_DOWN * box.y // height:02}"


def poems_on_page(findings: Findings) -> list[list[int]]:
    """For each poem, in reading order, the indexes of its blocks."""
    later = {found.evidence.continues_in for found in findings}
    chains = [[index] for index in _order(findings) if index not in later]
    for chain in chains:
        while (following := findings[chain[-1]].evidence.continues_in) is not None and following not in chain:
            chain.append(following)
    return chains


def relinked_by_people(findings: Findings) -> Findings:
    """With the blocks joined and parted as each one's `continues` says."""
    onward = {
        index: later
        for index, found in enumerate(findings)
        if (later := found.evidence.continues_in) is not None
        and findings[later].evidence.continues is not False
    }
    order, boxes = _order(findings), _upright_boxes(findings)
    for position, index in enumerate(order):
        if findings[index].evidence.continues and index not in onward.values():
            free = [earlier for earlier in order[:position] if earlier not in onward]
            level = [earlier for earlier in free if _stands_level(boxes[earlier], boxes[index])]
            if free:
                # Of a poem set in two columns, the left half comes before whatever lies under that half.
                onward[
                    free[-1] if not level or _stands_over(boxes[free[-1]], boxes[index]) else level[-1]
                ] = index
    return with_links(findings, onward)


def _stands_level(left: Box, right: Box) -> bool:
    return abs(left.y - right.y) < _LEVEL_SHARE * left.w and 0 < right.x - left.x < 2 * left.w


def _stands_over(upper: Box, lower: Box) -> bool:
    return upper.x < lower.x + lower.w / 2 < upper.right


def _upright_boxes(findings: Findings) -> list[Box]:
    """Up to a shift of the whole page."""
    boxes = []
    for found in findings:
        box = found.box
        for _ in range(found.evidence.turn_degrees // 90):
            box = Box(box.y, -box.right, box.h, box.w)
        boxes.append(box)
    return boxes


def _order(findings: Findings) -> list[int]:
    return reading_order(_upright_boxes(findings))


def assemble(pages: Iterable[AnyPage]) -> Iterator[Poem[AnyPage]]:
    """Streams the poems of pages that come in the order of their issues."""
    waiting: list[Poem[AnyPage]] = []
    for page in pages:
        poems = list(_page_poems(page))
        if waiting and poems and (at := _running_on(waiting, poems[0])) is not None:
            begun = waiting.pop(at)
            poems[0] = Poem(begun.id, begun.parts + poems[0].parts)
        yield from waiting
        waiting = poems
    yield from waiting


def _page_poems(page: AnyPage) -> Iterator[Poem[AnyPage]]:
    result, record = page.result, page.result.record
    issue = [record.get(name) for name in ("lccn", "date", "edition", "page_number")]
    digest = hashlib.sha256(str(issue if all(issue) else page.identity).encode()).hexdigest()[:12]
    taken: Counter[str] = Counter()
    for chain in poems_on_page(result.findings):
        first = result.findings[chain[0]]
        place = first.evidence.place or place_on_page(first.box, result.width or 1, result.height or 1)
        taken[place] += 1
        suffix = f"-{taken[place]}" if taken[place] > 1 else ""
        yield Poem(f"poem-{digest}-{place}{suffix}", tuple((page, index) for index in chain))


def _running_on(earlier: Sequence[Poem[AnyPage]], poem: Poem[AnyPage]) -> int | None:
    """Which of the page before's poems this one, the first of its page, continues."""
    before, after = earlier[0].parts[-1][0].result, poem.parts[0][0].result
    order = _order(before.findings)
    at = max(range(len(earlier)), key=lambda at: order.index(earlier[at].parts[-1][1]))
    end, start = earlier[at].blocks[-1].evidence, poem.blocks[0].evidence
    if start.continues is not None:
        return at if start.continues else None
    if start.poem_title and _letters(start.poem_title) == _letters(earlier[at].title or ""):
        start = replace(start, heading=None)  # A running head.
    # With no text, nothing says that the later block has no title.
    placed = end.closes_page and start.opens_page and start.text is not None
    return at if placed and may_continue(end, start) and is_next_page(before, after) else None


def _letters(title: str) -> str:
    return "".join(filter(str.isalpha, title.casefold()))


def is_next_page(before: PageResult[VerseEvidence], after: PageResult[VerseEvidence]) -> bool:
    """By the pages' numbers in an issue or a file, or else by files that are numbered in a row."""
    if any(before.record.get(name) != after.record.get(name) for name in _ISSUE):
        return False
    numbers = [page.record.get("page_number", "") for page in (before, after)]
    if all(map(str.isdecimal, numbers)):
        return int(numbers[1]) == int(numbers[0]) + 1
    if before.source == after.source:
        return after.page == before.page + 1
    one, other = (re.fullmatch(r"(.*?)(\d+)(\D*|\.\w+)", page.source) for page in (before, after))
    sides = (before.width, after.width), (before.height, after.height)
    alike = all(a and b and abs(a - b) < _SIZE_SHARE * a for a, b in sides)
    return bool(alike and one and other and one[1] == other[1] and int(other[2]) == int(one[2]) + 1)
