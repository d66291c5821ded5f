"""The `foliolens` command."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from foliolens.cli.compare import compare
from foliolens.cli.demo import demo
from foliolens.cli.export import export
from foliolens.cli.forget import forget
from foliolens.cli.group import group
from foliolens.cli.ink import ink
from foliolens.cli.material import material
from foliolens.cli.messages import fail
from foliolens.cli.review import review
from foliolens.cli.status import status
from foliolens.cli.training import evaluate, train
from foliolens.cli.verse import verse
from foliolens.errors import FoliolensError
from foliolens.registry import names
from foliolens.runs.launching import launch_ahead

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (verse, material, ink, compare, train, evaluate, status, forget, review, group, export, demo):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from foliolens.release import VERSION

        print(f"foliolens {VERSION}")
        raise typer.Exit


@app.callback()
def foliolens(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Writing material, ink and poems from images of historical documents."""


def main() -> None:
    # Idle BLAS threads spin, which would take a second core under --jobs 1.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A command is mostly imports: collecting among them, and again at its end, costs a fifth of its start.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if sys.argv[1:] and sys.argv[1] in names():
            launch_ahead(sys.argv[1])
        app(prog_name="foliolens")
    except FoliolensError as error:
        fail(str(error))
    except MemoryError:
        fail("there is not enough memory")
    except ImportError as error:
        fail(f"a library cannot be loaded ({error}); check the install, and any limit on memory")
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
