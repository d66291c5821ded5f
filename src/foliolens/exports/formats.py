"""Chooses the writer for a format."""

import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from foliolens.analysis import FolderFormat
from foliolens.errors import UsageError
from foliolens.exports import DEFAULT_BASE_URL, SHARED_FORMATS
from foliolens.exports.destination import check_free, new_folder
from foliolens.groups.view import Groups
from foliolens.output.files import Exported, new_file
from foliolens.output.wording import counted
from foliolens.runs.forgetting import missing_pages
from foliolens.runs.reviewed import reviewed_run
from foliolens.runs.store import Run

_FOLDER_FORMATS = ("iiif", "alto", "page", "crops")
_TEXT_FORMATS = ("csv", "jsonl")
_NOTICE_FILE = "NOTICE.txt"
_MOST_FILES_LOOKED_FOR = 2000  # A few seconds on a network disk. Of a larger run, a sample is taken.


def export(
    run: str | os.PathLike[str],
    to: str,
    output: str | os.PathLike[str] | None = None,
    *,
    base_url: str = DEFAULT_BASE_URL,
    overwrite: bool = False,
) -> Exported:
    """Writes a run with its review decisions applied. With no `output`, csv and jsonl go to stdout."""
    path = None if output is None or os.fspath(output) == "-" else Path(output).expanduser()
    with Run(Path(run)) as opened, Groups(opened) as groups:
        write, is_folder = _writer(opened, groups, to, base_url)
        opened.connection.execute("BEGIN")  # One snapshot, even while a scan adds pages.
        if path is None and to not in _TEXT_FORMATS:
            raise UsageError(f"--to {to} needs -o PATH")
        if path:
            check_free(path, opened.folder, is_folder=is_folder, overwrite=overwrite)
        if path and is_folder:
            with new_folder(path, to) as folder:
                exported = write(folder)
                if notices := opened.notices():
                    (folder / _NOTICE_FILE).write_text("\n".join(notices) + "\n", "utf-8")
        else:
            with new_file(path) if path else nullcontext(sys.stdout.buffer) as file:
                exported = write(file)
        exported.message = " ".join(
            [f"Wrote {exported.message} to {path or 'stdout'}.", *_notices(opened, groups)]
        )
    return exported


def _writer(run: Run, groups: Groups, to: str, base_url: str) -> tuple[Callable[[Any], Exported], bool]:
    """What writes the format, and whether it takes a folder or else an open file."""
    analysis = run.settings.analysis
    if to in analysis.own_formats:
        own = analysis.own_format(to)
        reviewed = reviewed_run(run, groups.of_findings if groups.formed else None)
        return partial(own.write, reviewed), isinstance(own, FolderFormat)
    if to not in SHARED_FORMATS:
        choices = ", ".join((*SHARED_FORMATS, *analysis.own_formats))
        raise UsageError(f"no format is called {to!r} for a run of {analysis.name}; choose {choices}")
    write = partial(import_module(f"foliolens.exports.{to}").write, run)
    return partial(write, base_url=base_url) if to == "iiif" else write, to in _FOLDER_FORMATS


def _notices(run: Run, groups: Groups) -> list[str]:
    notices = run.notices()
    (last,) = run.connection.execute("SELECT coalesce(max(id), 0) FROM pages").fetchone()
    step = last // _MOST_FILES_LOOKED_FOR + 1
    if missing := sum(step for _ in missing_pages(run, step)):
        pages = "about " * (step > 1) + counted(missing, "page")
        notices.append(f"The files of {pages} are missing; `foliolens status` names them.")
    if groups.stale:
        notices.append("The groups are older than the findings; run `foliolens group` again.")
    return notices
