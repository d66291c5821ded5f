"""`foliolens group`."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from foliolens.cli import flags
from foliolens.cli.messages import as_text, say
from foliolens.cli.progress import track
from foliolens.output.wording import counted

if TYPE_CHECKING:
    from foliolens.groups.api import Grouped
    from foliolens.groups.view import Placement

GROUPS_SHOWN, MEMBERS_SHOWN = 20, 6


def group(
    source: Annotated[Path, Argument(metavar="RUN|TABLE", hidden=True)],
    known: Annotated[
        Path | None,
        Option(
            metavar="TABLE", help="Name groups after your own list of poems, with columns `name` and `text`."
        ),
    ] = None,
    json: flags.JsonFlag = False,
) -> None:
    """Find reprints, pieces of one manuscript, or inks that look alike.

    RUN is the folder that was given to --run. It keeps its groups for `review` and `export`; group it again
    after adding pages. TABLE is a table of poems with the columns `id` and `text`.

    With --json, each poem, fragment, ink or row gets a line. Its `group` is null where it stands alone, and
    `similar` suggests the nearest others, whether or not they are in its group.
    """
    from foliolens.groups.api import group as find_groups
    from foliolens.jsonlines import to_json

    grouped = find_groups(source, known, progress=track)
    if json:
        sys.stdout.buffer.writelines(to_json(placement) + b"\n" for placement in grouped)
        say(grouped.caveat)
    else:
        _print_largest(grouped, source.expanduser())
    for warning in grouped.warnings:
        say(f"warning: {warning}")


def _print_largest(grouped: Grouped, source: Path) -> None:
    sizes = Counter(placement.group for placement in grouped)
    if not sizes:
        print(f"{source} holds no findings, so there is nothing to group.")
        return
    alone = sizes.pop(None, 0)
    print(f"{grouped.title}: {sizes.total():,} in {counted(len(sizes), 'group')}, {alone:,} alone.")
    largest = dict(sizes.most_common(GROUPS_SHOWN))
    shown: dict[str | None, list[Placement]] = defaultdict(list)
    for placement in grouped:
        if placement.group in largest and len(shown[placement.group]) < MEMBERS_SHOWN:
            shown[placement.group].append(placement)
    pages = _page_names(source, chain(*shown.values())) if source.is_dir() else {}
    for group_id, size in largest.items():
        members = shown[group_id]
        print("\n" + as_text(f"{group_id}  {size:,} members  {members[0].name or ''}".rstrip()))
        for member in members:
            print(as_text("  " + "  ".join(filter(None, (member.id, pages.get(member.id), member.opening)))))
        if size > len(members):
            print(f"  and {size - len(members):,} more")
    if len(sizes) > len(largest):
        print(f"\nThese are the {len(largest)} largest. --json lists all.")
    say(grouped.caveat)


def _page_names(folder: Path, placements: Iterable[Placement]) -> dict[str, str]:
    """By each member's id: its paper and date, or its shelfmark, as in the report."""
    from foliolens.exports.html.naming import object_name
    from foliolens.groups.view import Groups
    from foliolens.runs.store import Run

    with Run(folder) as run, Groups(run) as groups:
        members = filter(None, (groups.member(placement.id) for placement in placements))
        return {member.id: object_name(member.page.result) for member in members}
