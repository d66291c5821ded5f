"""`foliolens demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option


def demo(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to fill.")] = Path(
        "foliolens-demo"
    ),
) -> None:
    """Run all three analyses on synthetic documents, and group what they find. Works offline."""
    from foliolens.demo import run_demo

    for line in run_demo(output):
        print(line, flush=True)
