"""The bytes of a file in a public repository, by download or from a local clone."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

import httpx

Origin = Callable[[str, str, str], bytes]
"""Takes a repository as OWNER/NAME, a commit and a path. Raises OSError where the file cannot be had."""

RAW_FILES = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 120


def downloaded(repository: str, commit: str, path: str, host: str = RAW_FILES) -> bytes:
    try:
        address = f"{host}/{repository}/{commit}/{quote(path)}"
        return httpx.get(address, follow_redirects=True, timeout=_TIMEOUT_SECONDS).raise_for_status().content
    except httpx.HTTPError as error:
        raise OSError(str(error).partition("\n")[0]) from error


def from_clones(folder: Path) -> Origin:
    """Each clone is at OWNER/NAME in `folder`. It may be bare, and at any commit that descends from ours."""

    def shown(repository: str, commit: str, path: str) -> bytes:
        command = ["git", "-C", str(folder / repository), "cat-file", "blob", f"{commit}:{path}"]
        ended = subprocess.run(command, capture_output=True, check=False)
        if ended.returncode:
            raise OSError(ended.stderr.decode(errors="replace").strip())
        return ended.stdout

    return shown
