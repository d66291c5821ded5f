"""`foliolens.group`."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from foliolens.errors import UsageError
from foliolens.grouping import TextGrouping
from foliolens.groups.engine import ALONE, Outcome, find_groups, scored
from foliolens.groups.members import group_id
from foliolens.groups.regrouping import regroup
from foliolens.groups.texts import read_known, signed_known, signed_rows
from foliolens.groups.view import Groups, Placement, Similar
from foliolens.learning.reports import Progress, silent
from foliolens.output.wording import counted
from foliolens.registry import analysis_named, names
from foliolens.runs.store import Run


@dataclass(frozen=True)
class Grouped:
    """Iterate over it, as often as you like, for a `Placement` of each poem, fragment, ink or row."""

    title: str
    """What the groups are, such as "Reprints"."""
    caveat: str
    """What a group does and does not show."""
    warnings: Sequence[str]
    _placements: Callable[[], Iterator[Placement]]

    def __iter__(self) -> Iterator[Placement]:
        return self._placements()


def group(
    source: str | os.PathLike[str],
    known: str | os.PathLike[str] | None = None,
    *,
    progress: Progress = silent,
) -> Grouped:
    """Finds what belongs together: reprints of a poem, pieces of one manuscript, or inks that look alike.

    Args:
        source: A run's folder, or a table with the columns `id` and `text`. A run keeps its groups, for
            the review app and the exports, and people's decisions on them are respected.
        known: A table of known poems, with the columns `name` and `text`. A group that matches one takes
            its name. A run remembers the last such table that it was given.
        progress: Wraps each slow loop, and is given its items and a description.
    """
    path, known_path = Path(source).expanduser(), None if known is None else Path(known).expanduser()
    if not path.exists():
        raise UsageError(f"{path} does not exist; give a run's folder, or a table of texts")
    if not path.is_dir():
        return _group_table(path, known_path, progress)
    with Run(path) as run, Groups(run) as groups:
        warnings = regroup(run, known_path, progress)
        return Grouped(groups.title, groups.caveat, warnings, partial(_run_placements, path.resolve()))


def _run_placements(folder: Path) -> Iterator[Placement]:
    with Run(folder) as run, Groups(run) as groups:
        yield from groups.placements()


def _group_table(path: Path, known: Path | None, progress: Progress) -> Grouped:
    groupings = (analysis_named(name).grouping() for name in names())
    grouping = next(each for each in groupings if isinstance(each, TextGrouping))
    known_names, warnings = signed_known(read_known(known) if known else (), grouping)
    openings, signatures = signed_rows(path, grouping, progress)
    outcome = find_groups(grouping, signatures, [""] * len(signatures), known_names, progress)
    if unsigned := sum(not signature for signature in signatures):
        warnings.append(f"nothing to compare in {counted(unsigned, 'row')}, so they stand alone")
    return Grouped(
        grouping.title, grouping.caveat, warnings, partial(_row_placements, path, openings, outcome)
    )


def _row_placements(path: Path, openings: dict[str, str | None], outcome: Outcome) -> Iterator[Placement]:
    ids = list(openings)
    for index, first in enumerate(outcome.firsts.tolist()):
        similar = tuple(Similar(ids[other], score) for other, score in scored(outcome.similar(index)))
        group = None if first == ALONE else group_id(ids[first])
        yield Placement(
            ids[index], str(path), None, None, openings[ids[index]], group, outcome.name(index), similar
        )
