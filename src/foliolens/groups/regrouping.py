"""Groups a run's findings, as review has left them, and stores the groups."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from foliolens.analysis import Record, ReviewedPage, ReviewedRun
from foliolens.errors import UsageError
from foliolens.grouping import Grouping, TextGrouping
from foliolens.groups.engine import ALONE, Outcome, find_groups
from foliolens.groups.members import AnchoredPage, anchored, findings_stamp, group_id
from foliolens.groups.signatures import Signatures, Signer
from foliolens.groups.store import GroupStore
from foliolens.groups.texts import Known, opening_of, read_known, signed_known
from foliolens.groups.view import Groups
from foliolens.learning.reports import Progress, silent
from foliolens.output.wording import counted
from foliolens.runs.decisions import DecisionLog
from foliolens.runs.store import Run
from foliolens.sources.dates import iso_date


@dataclass(frozen=True, kw_only=True)
class _Page(ReviewedPage[Any, Any]):
    stored: AnchoredPage
    signer: Signer

    @cached_property
    def signatures(self) -> Signatures:
        return self.signer.sign(self.stored, self.open)


def regroup(run: Run, known: Path | None = None, progress: Progress = silent) -> list[str]:
    """Forms the run's groups anew and stores them. People's decisions are not touched. Gives warnings.

    `known` is a table of texts that name groups. The run remembers the last one that it was given.
    """
    analysis = run.settings.analysis
    grouping = analysis.grouping()
    if grouping is None:
        raise UsageError(f"the findings of {analysis.name} do not form groups")
    if known and not isinstance(grouping, TextGrouping):
        raise UsageError(f"--known lists texts, and a run of {analysis.name} is not grouped by text")
    with (
        GroupStore(run.folder) as store,
        Signer(run, grouping) as signer,
        DecisionLog(run) as log,
        closing(GroupStore.blank()) as draft,
    ):
        texts = read_known(known) if known else [Known(*row) for row in store.rows("SELECT * FROM known")]
        names, warnings = signed_known(texts, grouping) if isinstance(grouping, TextGrouping) else ({}, [])
        draft.executemany("INSERT INTO known VALUES (?, ?)", texts)
        # Taken first, so that pages which a scan adds meanwhile leave the groups marked as stale.
        draft.execute("INSERT INTO about VALUES (?)", (findings_stamp(run, log),))
        records = analysis.records(
            ReviewedRun(run.settings.options, partial(_pages, run, log, signer, progress))
        )
        signatures, labels = _enter_members(records, grouping, draft)
        _enter_groups(find_groups(grouping, signatures, labels, names, progress), draft)
        store.replace_with(draft)
    finding = analysis.words.finding
    warnings += [
        f"{counted(count, 'page')} could not be opened: {cause}"
        for cause, count in signer.unopened.most_common(3)
    ]
    if unsigned := sum(not signature for signature in signatures):
        warnings.append(f"nothing to compare in {counted(unsigned, finding)}, so they stand alone")
    with Groups(run) as groups:
        if missing := groups.missing():
            warnings.append(
                f"decisions on {counted(missing, finding)} are kept, but match nothing in the run now"
            )
    return warnings


def _pages(run: Run, log: DecisionLog, signer: Signer, progress: Progress) -> Iterator[_Page]:
    decided = log.latest_steps()
    [(count,)] = run.connection.execute("SELECT count(*) FROM pages")
    for _, page in zip(progress(range(count), "Reading pages"), run.pages(), strict=False):
        stored = anchored(page, log if page.id in decided else None)
        yield _Page(
            page.ref,
            stored.reviewed.result,
            cache(partial(run.open, page)),
            page.identity,
            stored=stored,
            signer=signer,
        )


def _enter_members(
    records: Iterator[Record[Any, Any]], grouping: Grouping, draft: sqlite3.Connection
) -> tuple[list[bytes], list[str]]:
    """Numbers the records from 0, and gives their signatures and labels."""
    signatures: list[bytes] = []
    labels: list[str] = []
    by_text = grouping if isinstance(grouping, TextGrouping) else None
    for record in records:
        parts = [(page, index) for page, index in record.parts if isinstance(page, _Page)]
        page, index = parts[0]
        text = record.text or (_late_text(parts, by_text) if by_text else "")
        signature = by_text.sign_text(text) if by_text else page.signatures[index]
        if signature is None:
            continue
        number, result = len(signatures), page.result
        signatures.append(signature)
        labels.append(result.findings[index].label)
        date = iso_date(result.record.get("date", ""))
        member = number, result.source, result.page, date, opening_of(text)
        draft.execute("INSERT INTO members VALUES (?, ?, ?, ?, ?, NULL, NULL, NULL)", member)
        for position, (page, index) in enumerate(parts):
            *place, box = page.stored.anchors[index]
            draft.execute(
                "INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (number, position, *place, *box)
            )
    return signatures, labels


def _late_text(parts: list[tuple[_Page, int]], grouping: TextGrouping) -> str:
    findings = ((page, page.result.findings[index]) for page, index in parts)
    unread = ((page, finding.box) for page, finding in findings if grouping.was_never_read(finding.evidence))
    return "\n".join(page.signer.read_text(page, box) for page, box in unread)


def _enter_groups(outcome: Outcome, draft: sqlite3.Connection) -> None:
    """A group's id comes from the member that was scanned first, so it stays when later pages join."""
    firsts = outcome.firsts.tolist()
    sizes = Counter(firsts)
    ids: dict[int, str] = {}
    query = "SELECT member, image, label, x, y, w, h FROM parts WHERE position = 0 ORDER BY page_id, member"
    seeds: Counter[str] = Counter()
    for number, *place in draft.execute(query):
        if (first := firsts[number]) != ALONE and first not in ids:
            seeds[seed := group_id(place)] += 1  # Two findings may share a label and a box.
            ids[first] = group_id((seed, seeds[seed]))
    rows = ((group, outcome.name(first), sizes[first]) for first, group in ids.items())
    draft.executemany("INSERT INTO groups VALUES (?, ?, ?)", rows)
    draft.executemany(
        "UPDATE members SET formed = ?, name = ?, suggestions = ? WHERE number = ?",
        (
            (ids.get(first), outcome.name(number), outcome.similar(number).tobytes(), number)
            for number, first in enumerate(firsts)
        ),
    )
