"""Chooses the writer for a format."""

import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import get_args

from foliolens.errors import UsageError
from foliolens.exports import DEFAULT_BASE_URL, Format
from foliolens.exports.destination import Exported, check_free, new_file
from foliolens.runs.store import Run

_FOLDER_FORMATS = ("iiif", "alto", "page", "crops")
_TEXT_FORMATS = ("csv", "jsonl")


def export(
    run: str | os.PathLike[str],
    to: Format,
    output: str | os.PathLike[str] | None = None,
    *,
    base_url: str = DEFAULT_BASE_URL,
    overwrite: bool = False,
) -> Exported:
    """Writes a run with its review decisions applied. With no `output`, csv and jsonl go to stdout."""
    if to not in get_args(Format):
        raise UsageError(f"no format is called {to!r}; choose {', '.join(get_args(Format))}")
    path = None if output is None or os.fspath(output) == "-" else Path(output)
    write: Callable[..., Exported] = import_module(f"foliolens.exports.{to}").write
    with Run(Path(run)) as opened:
        opened.connection.execute("BEGIN")  # One snapshot, even while a scan adds pages.
        if path is None and to not in _TEXT_FORMATS:
            raise UsageError(f"--to {to} needs -o PATH")
        if path:
            check_free(path, opened.folder, is_folder=to in _FOLDER_FORMATS, overwrite=overwrite)
        if path and to in _FOLDER_FORMATS:
            path.mkdir(parents=True, exist_ok=True)
            exported = write(opened, path, base_url) if to == "iiif" else write(opened, path)
        else:
            with new_file(path) if path else nullcontext(sys.stdout.buffer) as file:
                exported = write(opened, file)
    exported.message = f"Wrote {exported.message} to {path or 'stdout'}."
    return exported
