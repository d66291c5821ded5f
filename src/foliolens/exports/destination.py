"""Where an export goes: never over a user's file unasked."""

from pathlib import Path

from foliolens.errors import UsageError


def check_free(path: Path, run_folder: Path, *, is_folder: bool, overwrite: bool) -> None:
    if path.resolve().parent == run_folder.resolve() and ".sqlite" in path.name:
        raise UsageError(f"{path} is part of the run; choose another name")
    if not path.exists():
        return
    if not (path.is_dir() if is_folder else path.is_file()):
        raise UsageError(f"{path} is not a {'folder' if is_folder else 'file'}, which this format needs")
    if not overwrite and not (is_folder and not any(path.iterdir())):
        state = "is not empty" if is_folder else "exists"
        raise UsageError(f"{path} {state}; choose another name, or add --overwrite")
