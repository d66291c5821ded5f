"""`foliolens forget`."""

from typing import Annotated

from typer import Argument

from foliolens.cli import flags
from foliolens.cli.messages import as_text, say


def forget(
    run: flags.RunArgument,
    sources: Annotated[list[str] | None, Argument(metavar="[SOURCE]...", hidden=True)] = None,
) -> None:
    """Take pages out of a run.

    With only RUN, forgets what `foliolens status` names as missing: files that are gone, and sources that
    could not be found. With SOURCEs, forgets every page in those files or folders. No image is deleted, and
    review decisions are kept: they apply again if a page is scanned again.

    Example: foliolens forget poems
    """
    from foliolens.output.wording import counted
    from foliolens.runs import forgetting

    forgotten = forgetting.forget(run, sources or ())
    for source in dict.fromkeys(forgotten):
        print(as_text(source))
    say(f"Forgot {counted(len(forgotten), 'page')}. Review decisions are kept.")
