"""What `verse`, `material` and `ink` share: run the pages, print each result, sum up."""

import signal
import sys
from collections.abc import Iterable, Sequence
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
from foliolens.sources.refs import PageRef

_ROW = "{:<14} {:>5}  {:<24} {}"
_INDENT = " " * 4


def scan_and_print(
    sources: Sequence[str],
    job: AnalysisJob,
    how: RunOptions,
    as_json: bool,
    dates: tuple[str | None, str | None] = (None, None),
    refs: Iterable[PageRef] | None = None,
) -> None:
    """`refs` stands in for the listing of `sources`."""

    def listing() -> Iterable[PageRef]:
        yield from list_sources(job.settings, sources, dates) if refs is None else refs

    tally = Tally()
    # A batch system ends a job with SIGTERM.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    on_disk = all(Path(source).is_dir() for source in sources)
    try:
        with (
            closing(run_pages(listing(), job, how, tally, Request.of(sources, dates))) as pages,
            scan_progress(tally, listing if on_disk else None) as pause_bar,
        ):
            for number, (_, result) in enumerate(pages):
                with pause_bar():
                    _print_json(result) if as_json else _print_rows(result, header=number == 0)
    except KeyboardInterrupt:
        _sum_up(tally, how)
        fail("interrupted" + ("; the same command resumes" if how.run else ""), INTERRUPTED)
    except StopError as error:
        _sum_up(tally, how)
        fail(str(error), SOME_FAILED if tally.done + tally.skipped else NOTHING_USABLE)
    if not tally.done + tally.skipped + tally.failed:
        fail(f"no pages were found in {', '.join(sources)}")
    _sum_up(tally, how)
    if tally.failed:
        sys.exit(SOME_FAILED if tally.done + tally.skipped else NOTHING_USABLE)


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


def _sum_up(tally: Tally, how: RunOptions) -> None:
    parts = [f"{counted(tally.done, 'page')} read"]
    others = {"with warnings": tally.warned, "failed": tally.failed, "already in the run": tally.skipped}
    others |= {"moved": tally.moved, "copied": tally.copies, "drawn": tally.drawn}
    parts += [f"{count:,} {what}" for what, count in others.items() if count]
    found = ", ".join(f"{count:,} {label}" for label, count in tally.findings.most_common())
    say(", ".join(parts) + "." + (f" Findings: {found or 'none'}." if tally.done else ""))
    if how.run and tally.done + tally.skipped:
        say(f"Next: foliolens review {how.run}, or foliolens export {how.run} --to csv -o findings.csv")
