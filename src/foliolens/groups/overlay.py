"""Lays people's decisions over the machine's groups.

A finding that a person has held in a group stays there. One that nobody has held, such as a new one, follows
the held finding that it most resembles among those that the machine grouped it with.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from foliolens.groups.decisions import Hold
from foliolens.groups.members import Anchor
from foliolens.groups.store import GroupStore, StoredMember


class Group(NamedTuple):
    id: str
    name: str | None
    size: int
    confirmed: bool = False
    """A person has confirmed every one of its members."""


class Membership(NamedTuple):
    group: str | None = None
    """The id of a finding's group; None where it stands alone."""
    name: str | None = None
    """The group's name. A finding that stands alone has one if it matches a known text."""


class Overlay:
    def __init__(
        self, store: GroupStore, holds: Iterable[Hold], find: Callable[[Anchor], int | None]
    ) -> None:
        """`find` gives the number of the member at an anchor."""
        self.confirmed: set[int] = set()
        self.missing: set[Anchor] = set()
        """Held findings that the run does not have just now."""
        self._placed: dict[int, str] = {}
        self._names: dict[str, str] = {}
        for hold in holds:
            self._apply(hold, find)
        held = {number: store.member(number) for number in self._placed}
        self.replaced = {member.formed for member in held.values() if member.formed}
        """The machine's groups that decisions touch."""
        for formed in sorted(self.replaced):
            self._share_out(store.members_of(formed))
        self.members: dict[str, list[int]] = defaultdict(list)
        for number, group in self._placed.items():
            self.members[group].append(number)
        self.groups = {
            group: Group(
                group, self._names.get(group) or None, len(numbers), self.confirmed.issuperset(numbers)
            )
            for group, numbers in self.members.items()
            if len(numbers) > 1
        }

    def _apply(self, hold: Hold, find: Callable[[Anchor], int | None]) -> None:
        if hold.name is not None:
            self._names[hold.group] = hold.name
        for anchor in hold.members:
            number = find(anchor)
            if number is None:
                self.missing.add(anchor)
                continue
            self._placed[number] = hold.group
            if hold.confirmed:
                self.confirmed.add(number)
            elif hold.confirmed is not None:
                self.confirmed.discard(number)

    def _share_out(self, formed: list[StoredMember]) -> None:
        """Places the members of one of the machine's groups, and hands its known name to its largest part."""
        held = {
            member.number: self._placed[member.number] for member in formed if member.number in self._placed
        }
        sizes = Counter(held.values())
        heir = max(sizes, key=lambda group: (group == formed[0].formed, sizes[group]))
        for member in formed:
            nearest = (held[other] for other, _ in member.similar() if other in held)
            self._placed.setdefault(member.number, next(nearest, heir))
        if formed[0].name:
            self._names.setdefault(heir, formed[0].name)

    def membership(self, member: StoredMember) -> Membership:
        if member.number not in self._placed:
            return Membership(member.formed, member.name)
        group = self.groups.get(self._placed[member.number])
        return Membership(group.id, group.name) if group else Membership()
