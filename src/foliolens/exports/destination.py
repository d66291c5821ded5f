"""Where an export goes: never over a user's file unasked, and never among the files of an earlier one."""

import csv
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from foliolens.errors import UsageError
from foliolens.sources.local.folders import LocalFolder
from foliolens.sources.notes import OUTPUT_MARK, Reason

_STAGING = ".foliolens-partial"
_IIIF_FILES = "annotations/{}.json", "images/{}/info.json", "images/{}/full/max/0/default.jpg"
_LINK = " (link)"
"""Follows a link's name in a list of files. A real file that has taken its place is the user's."""


def check_free(path: Path, run_folder: Path, *, is_folder: bool, overwrite: bool) -> None:
    if path.resolve().parent == run_folder.resolve() and ".sqlite" in path.name:
        raise UsageError(f"{path} is part of the run; choose another name")
    if not path.exists():
        return
    if not (path.is_dir() if is_folder else path.is_file()):
        raise UsageError(f"{path} is not a {'folder' if is_folder else 'file'}, which this format needs")
    if not overwrite and not (is_folder and all(entry.name == _STAGING for entry in path.iterdir())):
        state = "is not empty" if is_folder else "exists"
        raise UsageError(f"{path} {state}; choose another name, or add --overwrite")


def final_folder(folder: Path) -> Path:
    """Where the files that a format writes into `folder` will lie, for their relative paths."""
    return folder.parent if folder.name == _STAGING else folder


@contextmanager
def new_folder(folder: Path, format_name: str) -> Iterator[Path]:
    """Gives an empty folder to write in. Once that is done, its files replace the format's earlier ones."""
    staging = folder / _STAGING
    shutil.rmtree(staging, ignore_errors=True)  # Of an export that was killed.
    staging.mkdir(parents=True)
    try:
        yield staging
        _publish(staging, folder, folder / f".foliolens-{format_name}")
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _publish(staging: Path, folder: Path, contents: Path) -> None:
    """`contents` lists the format's files. It and the marks come first, so that a kill hides nothing."""
    new = sorted(file.relative_to(staging) for file in staging.rglob("*") if file.is_file())
    stale = set(_earlier_files(folder, contents)) - set(new)
    _list_in(contents, [*new, *stale])
    _mark(folder, new)
    for name in stale:
        _remove(folder, name)
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).replace(folder / name)
    _list_in(contents, new)
    gone = {name.parts[0] for name in stale if not (folder / name.parts[0]).exists()}
    _set_marked_names(folder, (name for name in _marked_names(folder) if name not in gone))


def _list_in(contents: Path, names: list[Path]) -> None:
    folders = contents.parent, contents.parent / _STAGING
    marks = (_LINK * any((folder / name).is_symlink() for folder in folders) for name in names)
    lines = (f"{name.as_posix()}{mark}\n" for name, mark in zip(names, marks, strict=True))
    contents.write_text("".join(lines), "utf-8")


def _earlier_files(folder: Path, contents: Path) -> list[Path]:
    names: list[str] = []
    if contents.is_file():
        names = contents.read_text("utf-8").splitlines()
    elif contents.name.endswith("-crops") and (folder / "crops.csv").is_file():  # Release 0.1 kept no list.
        with (folder / "crops.csv").open(encoding="utf-8-sig", errors="replace", newline="") as table:
            names = [row.get("crop_file") or "" for row in csv.DictReader(table)]
    elif contents.name.endswith("-iiif") and (folder / "images").is_dir():
        site = LocalFolder("", str(folder)).folder("images")
        pages = [name for name, reason in site.contents.skipped.items() if reason == Reason.OUTPUT]
        names = [
            file.format(page) for page in pages if (folder / "images" / page).is_dir() for file in _IIIF_FILES
        ]
    top = folder.resolve()
    links = [Path(name.removesuffix(_LINK)) for name in names if name.endswith(_LINK)]
    files = [Path(name) for name in names if name and not name.endswith(_LINK)]
    return [
        *(name for name in files if top in (top / name).resolve().parents),
        *(name for name in links if (top / name).parent == top and (top / name).is_symlink()),
    ]


def _mark(folder: Path, files: list[Path]) -> None:
    """Marks each file, or the highest folder above it that is ours. A user's own folder is never marked."""
    marks: dict[Path, dict[str, None]] = defaultdict(dict)
    for file in files:
        here = folder
        for name in file.parts:
            if here not in marks:
                marks[here] = dict.fromkeys(_marked_names(here))
            if name in marks[here] or not (here / name).is_dir():
                marks[here][name] = None
                break
            here /= name
    for here, names in marks.items():
        _set_marked_names(here, names)


def _marked_names(folder: Path) -> list[str]:
    """What foliolens has written in the folder, and no scan is to read."""
    mark = folder / OUTPUT_MARK
    return mark.read_text("utf-8", "surrogateescape").splitlines() if mark.is_file() else []


def _set_marked_names(folder: Path, names: Iterable[str]) -> None:
    (folder / OUTPUT_MARK).write_text("".join(f"{name}\n" for name in names), "utf-8", "surrogateescape")


def _remove(folder: Path, name: Path) -> None:
    (folder / name).unlink(missing_ok=True)
    with suppress(OSError):  # Up to the first folder that holds anything else.
        for parent in name.parents[:-1]:
            (folder / parent).rmdir()
