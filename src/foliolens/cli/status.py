"""`foliolens status`."""

import sys

from foliolens.cli import flags
from foliolens.cli.messages import as_text


def status(run: flags.RunArgument, json: flags.JsonFlag = False) -> None:
    """Sum up a run.

    RUN is the folder that was given to --run.
    """
    from foliolens.jsonlines import to_json
    from foliolens.runs.store import Run
    from foliolens.runs.summary import summarise

    with Run(run) as opened:
        summary = summarise(opened)
    if json:
        sys.stdout.buffer.write(to_json(summary) + b"\n")
        return

    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none"

    facts = [
        ("Model", f"{summary.model}, foliolens {' and '.join(summary.versions)}"),
        (
            "Settings",
            ", ".join(f"{name} {value}" for name, value in summary.options.items()) or "the defaults",
        ),
        ("Started", summary.started),
        ("Pages", f"{summary.pages:,}: {summary.pages - summary.failed:,} read, {summary.failed:,} failed"),
        ("", f"{summary.with_findings:,} with findings, {summary.with_warnings:,} with warnings"),
        ("Findings", listed(summary.findings)),
        ("Review", listed(summary.decisions)),
    ]
    facts += [("Notice", notice) for notice in summary.notices]
    if summary.copies:
        facts.append(("Copies", f"{summary.copies:,} more files hold pages that the run has already"))
    if summary.missing:
        advice = f"if they have moved, scan their new place; if not, `foliolens forget {run}` takes them out"
        facts.append(("Missing", f"{summary.missing:,} of the pages: {advice}"))
        facts += [("", source) for source in summary.missing_sources]
    for kind, causes in (("Error", summary.errors), ("Warning", summary.warnings)):
        facts += [(kind, f"{cause.pages:,} x {cause.message} (as in {cause.example})") for cause in causes]
    for name, fact in facts:
        print(as_text(f"{name:<10}{fact}"))
