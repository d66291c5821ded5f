"""`foliolens export`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from foliolens.cli import flags
from foliolens.cli.messages import SOME_FAILED, say
from foliolens.exports import DEFAULT_BASE_URL, SHARED_FORMATS

_FORMATS_HELP = (
    f"{', '.join(SHARED_FORMATS)}; for verse also poems, tei, csl and counts; for ink also bands. "
    "iiif, alto, page, crops and bands fill a folder."
)


def export(
    run: flags.RunArgument,
    to: Annotated[str, Option(metavar="FORMAT", help=_FORMATS_HELP)],
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="PATH", help="Where to write; csv and jsonl go to stdout without it."
        ),
    ] = None,
    base_url: Annotated[
        str, Option(metavar="URL", help="iiif: where the folder will be served.")
    ] = DEFAULT_BASE_URL,
    overwrite: flags.OverwriteFlag = False,
) -> None:
    """Write a run out, with its review decisions applied.

    RUN is the folder that was given to --run.

    Example: foliolens export poems --to csv -o poems.csv
    """
    from foliolens.exports import formats

    exported = formats.export(run, to, output, base_url=base_url, overwrite=overwrite)
    for failure in exported.failures:
        say(f"left out: {failure}")
    say(exported.message)
    if exported.failures:
        sys.exit(SOME_FAILED)
