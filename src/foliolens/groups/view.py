"""A run's groups with people's decisions applied, for the command line, the exports and the review app."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, lru_cache
from heapq import merge
from itertools import islice
from typing import Any, Self
from uuid import uuid4

from foliolens.errors import UsageError
from foliolens.findings import Box, Finding
from foliolens.groups.decisions import GroupDecisions, Hold
from foliolens.groups.members import (
    Anchor,
    anchored,
    anchors_on,
    findings_stamp,
    group_id,
    image_of,
    member_id,
)
from foliolens.groups.overlay import Group, Membership, Overlay
from foliolens.groups.store import GroupStore
from foliolens.output.wording import counted
from foliolens.runs.decisions import DecisionLog
from foliolens.runs.store import Run, StoredPage

__all__ = ["Group", "Groups", "Member", "Membership", "Placement", "Similar"]

OPENINGS_COMPARED = 50


@dataclass(frozen=True)
class Similar:
    id: str
    score: float
    """From 0 to 1, higher for a closer pair. It is no probability."""


@dataclass(frozen=True)
class Placement:
    """Where one poem, fragment, ink or row belongs: a line of `group --json`."""

    id: str
    source: str
    page: int | None
    """None, as `box` is, for a row of a table."""
    box: Box | None
    opening: str | None
    """The first line of its text, where it has any."""
    group: str | None
    """None where it stands alone."""
    name: str | None
    """Of its group, from a person or a known text."""
    similar: tuple[Similar, ...]
    """A suggestion: the nearest others, best first, whether or not they are in its group."""


@dataclass(frozen=True)
class Member:
    """A grouped finding as it now stands. Of one that runs on, `page`, `key` and `finding` give the start."""

    id: str
    page: StoredPage
    key: str
    finding: Finding[Any]
    text: str
    """Of all its parts; empty where it has no words."""
    group: str | None
    confirmed: bool


class Groups:
    """Empty where the run was never grouped. For one thread at a time; it sees what others write."""

    def __init__(self, run: Run) -> None:
        self._run, self._analysis = run, run.settings.analysis
        grouping = self._analysis.grouping()
        self.title, self.caveat = (grouping.title, grouping.caveat) if grouping else ("Groups", "")
        self._open = ExitStack()
        self._store = self._open.enter_context(GroupStore(run.folder))
        self._decisions = self._open.enter_context(GroupDecisions(run.folder))
        self._log = self._open.enter_context(DecisionLog(run))
        self._remembered_number = cache(self._number_at)
        self._stamp = lru_cache(1)(lambda *editions: findings_stamp(run, self._log))
        self._editions: tuple[object, object] = None, None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._open.close()

    def _number_at(self, anchor: Anchor) -> int | None:
        return anchor.match(self._analysis, self._store.on_image(anchor.image))

    def _overlay(self) -> Overlay:
        editions = self._store.edition(), self._decisions.edition()
        if editions != self._editions:
            if editions[0] != self._editions[0]:
                self._remembered_number.cache_clear()
            self._latest = Overlay(self._store, self._decisions.holds(), self._remembered_number)
            self._editions = editions
        return self._latest

    # Reading

    @property
    def formed(self) -> bool:
        """Whether the run has been grouped."""
        return self._store.stamp() is not None

    @property
    def stale(self) -> bool:
        """Whether pages or review have changed the findings since then."""
        [run_edition] = self._run.connection.execute("PRAGMA data_version")
        return self.formed and self._store.stamp() != self._stamp(run_edition, self._log.outside_changes())

    def missing(self) -> int:
        """How many findings a person placed in groups, that the run no longer has."""
        return len(self._overlay().missing)

    def count(self) -> int:
        overlay = self._overlay()
        [(formed,)] = self._store.rows("SELECT count(*) FROM groups")
        return int(formed) - len(overlay.replaced) + len(overlay.groups)

    def largest(self, limit: int, offset: int = 0) -> list[Group]:
        overlay = self._overlay()
        query = "SELECT id, name, size FROM groups ORDER BY size DESC, id LIMIT ?"
        rows = self._store.rows(query, offset + limit + len(overlay.replaced))
        formed = (Group(*row) for row in rows if row[0] not in overlay.replaced)
        ordered = merge(formed, sorted(overlay.groups.values(), key=_by_size), key=_by_size)
        return list(islice(ordered, offset, offset + limit))

    def group(self, group: str) -> Group | None:
        overlay = self._overlay()
        if group in overlay.groups or group in overlay.replaced:
            return overlay.groups.get(group)
        rows = self._store.rows("SELECT id, name, size FROM groups WHERE id = ?", group)
        return Group(*rows[0]) if rows else None

    def members(self, group: str, limit: int | None = None, offset: int = 0) -> list[Member]:
        """By date, with the undated last."""
        return list(filter(None, map(self._member, self._numbers(group)[offset:][:limit])))

    def opening(self, group: str) -> str | None:
        """The first line that is most like those of the other members, as any one may be garbled or cut."""
        from rapidfuzz import fuzz, process

        members = map(self._store.member, self._numbers(group)[:OPENINGS_COMPARED])
        if not (openings := [member.opening for member in members if member.opening]):
            return None
        likeness = process.cdist(openings, openings, scorer=fuzz.ratio, processor=str.casefold)
        return openings[int(likeness.sum(axis=1).argmax())]

    def member(self, member: str) -> Member | None:
        """None for a finding that came after the grouping."""
        number = self._number_of(member)
        return None if number is None else self._member(number)

    def similar(self, member: str) -> list[tuple[Member, float]]:
        """A suggestion: the nearest others with their scores, best first."""
        number = self._number_of(member)
        nearest = [] if number is None else self._store.member(number).similar()
        return [(found, score) for other, score in nearest if (found := self._member(other))]

    def of_findings(self, page: StoredPage) -> list[Membership]:
        """For each finding of a page that has its review decisions applied."""
        overlay, stored = self._overlay(), self._store.on_image(image_of(page))
        numbers = (anchor.match(self._analysis, stored) for anchor in anchors_on(page))
        return [
            Membership() if number is None else overlay.membership(self._store.member(number))
            for number in numbers
        ]

    def placements(self) -> Iterator[Placement]:
        """Of every member, streamed in the pages' order."""
        overlay = self._overlay()
        ids = [member_id(anchor.page_id, anchor.key) for anchor, _ in self._store.everyone()]
        for anchor, member in self._store.everyone():
            similar = tuple(Similar(ids[other], score) for other, score in member.similar())
            group, name = overlay.membership(member)
            place = member.source, member.page, anchor.box
            yield Placement(ids[member.number], *place, member.opening, group, name, similar)

    def _numbers(self, group: str) -> list[int]:
        if self.group(group) is None:
            return []
        held = self._overlay().members.get(group)
        stored = map(self._store.member, held) if held else self._store.members_of(group)
        return [
            each.number for each in sorted(stored, key=lambda each: (not each.date, each.date, each.number))
        ]

    def _number_of(self, member: str) -> int | None:
        page_id, _, key = member.partition("-")
        page = self._run.page(int(page_id)) if page_id.isdecimal() and len(page_id) < 19 else None
        anchors = anchored(page, self._log).anchors if page else []
        return next((self._number_at(anchor) for anchor in anchors if anchor.key == key), None)

    def _member(self, number: int) -> Member | None:
        """None where its finding has since been rejected, or its page replaced."""
        parts = list(filter(None, map(self._part, self._store.parts(number))))
        if not parts:
            return None
        overlay, (page, key, finding) = self._overlay(), parts[0]
        text = "\n".join(filter(None, (self._analysis.text(part.evidence).body for _, _, part in parts)))
        group = overlay.membership(self._store.member(number)).group
        return Member(member_id(page.id, key), page, key, finding, text, group, number in overlay.confirmed)

    def _part(self, anchor: Anchor) -> tuple[StoredPage, str, Finding[Any]] | None:
        stored = self._run.page(anchor.page_id)
        if stored is None:
            return None
        page = anchored(stored, self._log)
        findings = zip(page.anchors, page.reviewed.result.findings, strict=True)
        return anchor.match(
            self._analysis, ((now, (page.reviewed, now.key, finding)) for now, finding in findings)
        )

    # Deciding. Each step is on the disk when it returns. `tab` names who may undo it.

    def confirm(self, group: str, confirmed: bool = True, *, tab: str = "") -> str:
        """Its present members stay together. One that joins later is not confirmed."""
        summary = "Confirmed a group" if confirmed else "Withdrew a group's confirmation"
        self._decisions.save([Hold(group, self._anchors(self._existing(group)), confirmed)], summary, tab)
        return group

    def rename(self, group: str, name: str, *, tab: str = "") -> str:
        """Its present members stay together under the name. The empty name takes a name away."""
        hold = Hold(group, self._anchors(self._existing(group)), name=" ".join(name.split()))
        self._decisions.save([hold], "Named a group", tab)
        return group

    def split(self, group: str, members: Sequence[str], *, tab: str = "") -> str | None:
        """The members leave together, and stay apart from the rest. Gives their group; None for just one."""
        present, leaving = set(self._existing(group)), self._chosen(members)
        if not set(leaving) < present:
            raise UsageError("choose some of the group's members to split off, but not all")
        new = group_id(uuid4().hex)
        self._move(leaving, Hold(new, self._anchors(leaving), False), "Split off", tab)
        return new if len(leaving) > 1 else None

    def add(self, group: str, members: Sequence[str], *, tab: str = "") -> str:
        """The members leave any other group for this one."""
        present, joining = self._existing(group), self._chosen(members)
        kept = Hold(group, self._anchors(present))
        self._move(joining, Hold(group, self._anchors(joining), True), "Added", tab, kept)
        return group

    def join(self, members: Sequence[str], *, tab: str = "") -> str:
        """The members leave any other group for a new one."""
        joining, new = self._chosen(members), group_id(uuid4().hex)
        if len(joining) < 2:
            raise UsageError("a group needs at least two members")
        self._move(joining, Hold(new, self._anchors(joining), True), "Grouped", tab)
        return new

    def undo(self, tab: str = "") -> str | None:
        """Takes back the latest step, and gives its summary; None where there is none."""
        return self._decisions.undo(tab)

    def redo(self, tab: str = "") -> str | None:
        return self._decisions.redo(tab)

    def _move(self, moving: list[int], to: Hold, verb: str, tab: str, *before: Hold) -> None:
        """The groups that they leave are held as well, or their other members would follow."""
        overlay = self._overlay()
        left = {overlay.membership(self._store.member(number)).group for number in moving}
        staying = [Hold(group, self._anchors(self._numbers(group))) for group in sorted(filter(None, left))]
        summary = f"{verb} {counted(len(moving), self._analysis.words.finding)}"
        self._decisions.save([*before, *staying, to], summary, tab)

    def _existing(self, group: str) -> list[int]:
        if not (numbers := self._numbers(group)):
            raise UsageError(f"there is no group {group}; it may have changed since it was listed")
        return numbers

    def _chosen(self, members: Sequence[str]) -> list[int]:
        numbers = [self._number_of(member) for member in members]
        if None in numbers or not numbers:
            raise UsageError("choose findings that have been grouped; if some are new, group the run again")
        return sorted({number for number in numbers if number is not None})

    def _anchors(self, numbers: Sequence[int]) -> list[Anchor]:
        return [self._store.parts(number)[0] for number in numbers]


def _by_size(group: Group) -> tuple[int, str]:
    return -group.size, group.id
