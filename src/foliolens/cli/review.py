"""`foliolens review`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from foliolens.cli.messages import say


def review(
    run: Annotated[Path | None, Argument(metavar="RUN", hidden=True)] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, metavar="N", help="Without it, 8741 or else any free port.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """See and correct the findings in your browser.

    RUN is the folder that was given to --run. Without one, the app takes dropped images.
    """
    import webbrowser

    from foliolens.review.server import serve

    def announce(address: str) -> None:
        print(address, flush=True)
        say("The review app is at the address above. Decisions are saved as you make them. Ctrl-C stops it.")

    serve(run, port, announce, None if no_browser else webbrowser.open)
