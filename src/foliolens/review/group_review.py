"""A run's groups, opened for review. Safe to use from the server's threads."""

import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, StringConstraints

from foliolens.errors import FoliolensError, UsageError
from foliolens.groups.regrouping import regroup
from foliolens.groups.view import Group, Groups, Member
from foliolens.review.actions import Tab
from foliolens.review.differences import Piece, differences
from foliolens.review.views import FindingView, PageCard, PageView, digest
from foliolens.runs.decisions import ConflictError
from foliolens.runs.store import Run

Item = TypeVar("Item")

PREVIEWED_MEMBERS, MOST_SUGGESTIONS = 6, 8
QUICK_FINDINGS = 1000
"""A run with no more than these is grouped without asking, as that takes only seconds."""


class GroupAction(BaseModel):
    tab: Tab = ""
    verb: Literal["confirm", "unconfirm", "name", "split", "add", "join"]
    group: str = ""
    revision: str = ""
    """Of the group as the user saw it."""
    members: list[str] = Field(default_factory=list)
    name: Annotated[str, StringConstraints(max_length=200)] = ""


@dataclass(frozen=True)
class MemberCard:
    id: str
    page: PageView
    place: FindingView
    group: str | None
    confirmed: bool
    pieces: list[Piece]
    """Its whole text, with the differences from the member that it is compared with."""
    score: float | None
    """For a suggestion: how similar it is, from 0 to 1."""


@dataclass(frozen=True)
class GroupCard:
    id: str
    name: str | None
    size: int
    confirmed: bool
    revision: str
    members: list[MemberCard]
    """The first few, or those that were asked for."""


@dataclass
class Regrouping:
    step: str = "Starting"
    done: int = 0
    total: int = 0
    finished: bool = False
    error: str | None = None
    warnings: list[str] = field(default_factory=list)

    def follow(self, items: Sequence[Item], description: str) -> Iterator[Item]:
        self.step, self.total = description, len(items)
        for self.done, item in enumerate(items):
            yield item


class GroupReview:
    def __init__(self, run: Run, groups: Groups, page_card: Callable[[int], PageCard]) -> None:
        """Nothing else may use `run` or `groups`."""
        self._run, self._groups, self._page_card = run, groups, page_card
        self._lock = threading.Lock()
        self._regrouping: Regrouping | None = None

    def state(self) -> dict[str, Any]:
        groups, regrouping = self._groups, self._regrouping
        with self._lock:
            self._run.refresh()
            running = regrouping is not None and not regrouping.finished
            [(findings,)] = self._run.connection.execute("SELECT total(found) FROM pages")
            return {
                "title": groups.title,
                "caveat": groups.caveat,
                "formed": groups.formed,
                "stale": not running and groups.stale,
                "quick": findings <= QUICK_FINDINGS,
                "count": groups.count(),
                "running": running,
                "regrouping": regrouping,
            }

    def start_regrouping(self) -> None:
        with self._lock:
            if self._regrouping is None or self._regrouping.finished:
                self._regrouping = Regrouping()
                threading.Thread(target=self._regroup, args=(self._regrouping,), daemon=True).start()

    def _regroup(self, progress: Regrouping) -> None:
        try:
            with Run(self._run.folder) as run:
                progress.warnings = regroup(run, progress=progress.follow)
        except (FoliolensError, OSError) as error:
            progress.error = str(error)
        except Exception:  # Else the browser would wait for ever.
            traceback.print_exc()
            progress.error = "grouping stopped on a fault in foliolens itself"
        progress.finished = True

    def largest(self, limit: int, offset: int) -> list[GroupCard]:
        with self._lock:
            return [
                self._group_card(group, PREVIEWED_MEMBERS) for group in self._groups.largest(limit, offset)
            ]

    def group(self, group_id: str, limit: int, base_id: str) -> dict[str, Any] | None:
        """Its first members, compared with the member `base_id` or else the earliest, and what may belong."""
        with self._lock:
            if (group := self._groups.group(group_id)) is None:
                return None
            members = self._groups.members(group_id, limit)
            base = next(
                (member for member in members if member.id == base_id), members[0] if members else None
            )
            outside: dict[str, tuple[Member, float]] = {}
            for other, score in (
                pair for one in members[:PREVIEWED_MEMBERS] for pair in self._groups.similar(one.id)
            ):
                if other.group != group_id and score > outside.get(other.id, (other, 0))[1]:
                    outside[other.id] = other, score
            nearest = sorted(outside.values(), key=lambda pair: -pair[1])[:MOST_SUGGESTIONS]
            return {
                "group": _card(group, [self._member_card(member, base) for member in members]),
                "base": base and base.id,
                "suggestions": [self._member_card(other, base, score) for other, score in nearest],
            }

    def similar(self, member_id: str) -> dict[str, Any] | None:
        """None for a finding that has not been grouped: a rejected one, or one that came later."""
        with self._lock:
            if (member := self._groups.member(member_id)) is None:
                return None
            nearest = self._groups.similar(member_id)
            named = {one.group for one in (member, *(other for other, _ in nearest))}
            groups = filter(None, map(self._groups.group, filter(None, named)))
            return {
                "member": self._member_card(member, member),
                "suggestions": [self._member_card(other, member, score) for other, score in nearest],
                "groups": {group.id: _card(group, []) for group in groups},
            }

    def decide(self, action: GroupAction) -> str | None:
        """The group that comes of it, if any does."""
        groups, tab = self._groups, action.tab
        with self._lock:
            if action.verb == "join":
                if any((member := groups.member(one)) and member.group for one in action.members):
                    raise ConflictError("one of these has been put in a group in another tab")
                return groups.join(action.members, tab=tab)
            if (group := groups.group(action.group)) is None or digest(group) != action.revision:
                raise ConflictError("this group has been changed in another tab, or by grouping again")
            match action.verb:
                case "name":
                    return groups.rename(group.id, action.name, tab=tab)
                case "split":
                    return groups.split(group.id, action.members, tab=tab)
                case "add":
                    return groups.add(group.id, action.members, tab=tab)
                case _:
                    return groups.confirm(group.id, action.verb == "confirm", tab=tab)

    def turn(self, back: bool, tab: str) -> str | None:
        """Undoes or redoes the tab's latest step on groups, and says what that was."""
        with self._lock:
            return self._groups.undo(tab) if back else self._groups.redo(tab)

    def _group_card(self, group: Group, limit: int) -> GroupCard:
        return _card(group, [self._member_card(member) for member in self._groups.members(group.id, limit)])

    def _member_card(
        self, member: Member, base: Member | None = None, score: float | None = None
    ) -> MemberCard:
        card = self._page_card(member.page.id)
        place = next((place for place in card.places if place.key == member.key), None)
        if place is None:
            raise UsageError("the run changed while its groups were being read; try again")
        pieces = differences(member.text, base.text or member.text) if base and member.text else []
        return MemberCard(member.id, card.page, place, member.group, member.confirmed, pieces, score)


def _card(group: Group, members: list[MemberCard]) -> GroupCard:
    return GroupCard(group.id, group.name, group.size, group.confirmed, digest(group), members)
