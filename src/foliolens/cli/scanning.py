"""What `verse`, `material` and `ink` share: run the pages, print each result, sum up."""

import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from foliolens.api import list_sources
from foliolens.cli.messages import INTERRUPTED, NOTHING_USABLE, SOME_FAILED, as_text, fail, say
from foliolens.cli.progress import scan_progress
from foliolens.errors import StopError
from foliolens.exports.rows import details
from foliolens.findings import PageResult
from foliolens.jsonlines import to_json
from foliolens.output.wording import counted
from foliolens.runs.jobs import AnalysisJob
from foliolens.runs.requests import Request
from foliolens.runs.runner import RunOptions, run_pages
from foliolens.runs.tally import Tally
from foliolens.sources.notes import ListingNotes, Note
from foliolens.sources.refs import PageRef

_ROW = "{:<14} {:>5}  {:<24} {}"
_INDENT = " " * 4


def scan_and_print(
    sources: Sequence[str],
    job: AnalysisJob,
    how: RunOptions,
    as_json: bool,
    list_skipped: bool = False,
    dates: tuple[str | None, str | None] = (None, None),
    refs: Iterable[PageRef] | None = None,
) -> None:
    """`refs` stands in for the listing of `sources`."""
    tally = Tally()
    notes = ListingNotes(_print_note) if list_skipped else ListingNotes()

    def listing(noting: ListingNotes | None = None) -> Iterable[PageRef]:
        yield from list_sources(job.settings, sources, dates, noting) if refs is None else refs

    def sum_up() -> None:
        for line in _summary(tally, notes, list_skipped):
            say(line)

    # A batch system ends a job with SIGTERM.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    on_disk = all(Path(source).is_dir() for source in sources)
    try:
        with (
            closing(run_pages(listing(notes), job, how, tally, Request.of(sources, dates))) as pages,
            scan_progress(tally, listing if on_disk else None) as pause_bar,
        ):
            for number, (_, result) in enumerate(pages):
                with pause_bar():
                    _print_json(result) if as_json else _print_rows(result, header=number == 0)
    except KeyboardInterrupt:
        sum_up()
        fail("interrupted" + ("; the same command resumes" if how.run else ""), INTERRUPTED)
    except StopError as error:
        sum_up()
        fail(str(error), SOME_FAILED if tally.done + tally.skipped else NOTHING_USABLE)
    if not tally.done + tally.skipped + tally.failed:
        fail(" ".join([f"no pages were found in {', '.join(sources)}.", *notes.summary()]))
    sum_up()
    if how.run:
        _advise(how.run, tally)
    if tally.failed:
        sys.exit(SOME_FAILED if tally.done + tally.skipped else NOTHING_USABLE)


def _print_note(note: Note) -> None:
    say(f"{'skipped' if note.reason.is_skip else 'kept'}: {note.source}: {note.reason}")


def _print_json(result: PageResult[Any]) -> None:
    sys.stdout.buffer.write(to_json(result) + b"\n")
    sys.stdout.buffer.flush()
    if result.error:
        say(f"{_page_name(result)}: {result.error}")


def _page_name(result: PageResult[Any]) -> str:
    return result.source + (f", page {result.page}" if result.page > 1 else "")


def _print_rows(result: PageResult[Any], header: bool) -> None:
    lines = [_ROW.format("FINDING", "SCORE", "BOX (x,y,w,h)", "PAGE")] if header else []
    for finding in result.findings:
        lines.append(
            _ROW.format(
                finding.label, f"{finding.score:.2f}", ",".join(map(str, finding.box)), _page_name(result)
            )
        )
        if words := details(result.analysis, finding):
            lines.append(_INDENT + words)
    if result.error:
        lines.append(_ROW.format("error", "", "", f"{_page_name(result)}: {result.error}"))
    elif not result.findings:
        lines.append(_ROW.format("see warning" if result.warnings else "none", "", "", _page_name(result)))
    lines += [f"{_INDENT}warning: {warning}" for warning in result.warnings]
    print(*map(as_text, lines), sep="\n", flush=True)


def _summary(tally: Tally, notes: ListingNotes, are_named: bool) -> Iterator[str]:
    held = {"moved": tally.moved, "now with pictures": tally.drawn}
    among = f" ({_listed(held)})" if any(held.values()) else ""
    copies = min(tally.copies, tally.skipped)  # One that failed before is read again, not skipped.
    others = {
        "with warnings": tally.warned,
        "failed": tally.failed,
        "the same as another page": copies,
        f"already in the run{among}": tally.skipped - copies,
    }
    found = f" Findings: {_listed(dict(tally.findings.most_common())) or 'none'}." if tally.done else ""
    yield ", ".join(filter(None, (f"{counted(tally.done, 'page')} read", _listed(others)))) + f".{found}"
    yield from tally.notices()
    if noted := notes.summary():
        yield " ".join(noted if are_named else [*noted, "--list-skipped names them."])


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def _advise(run: Path, tally: Tally) -> None:
    from foliolens.runs.store import Run

    with Run(run) as opened:
        for notice in opened.notices():
            say(notice)
    if tally.done + tally.skipped:
        say(f"Next: foliolens review {run}, to check the findings, or foliolens group {run}, to relate them.")
        say(f"For a report: foliolens export {run} --to html -o report.html; for a table, --to csv.")
