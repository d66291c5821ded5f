"""Gathers the fonts and texts that the typesetter needs into one folder."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from training.verse.typefaces import DEBIAN_PACKAGES, FILES, NPM_PACKAGES
from training.verse.wording import ENGLISH_VERSE, FRENCH_VERSE, GERMAN_PROSE, NEWS_PROSE

INSTALLED = Path("/usr/share"), Path("node_modules")
"""Where apt and npm put the fonts."""


def gather(data: Path, installed: Sequence[Path], folder: Path) -> None:
    """`installed` are folders under which the packages' files lie."""
    wanted = {*FILES, GERMAN_PROSE}
    found = {file.name: file for root in installed for file in root.rglob("*") if file.name in wanted}
    if missing := sorted(wanted - set(found)):
        raise SystemExit(
            f"{missing[0]} and {len(missing) - 1} other files are missing. Run:\n"
            f"  apt-get install {DEBIAN_PACKAGES}\n  npm install --no-save {NPM_PACKAGES}"
        )
    folder.mkdir(parents=True, exist_ok=True)
    for file in (
        *found.values(),
        *(data / "verse" / "text" / name for name in (*ENGLISH_VERSE, FRENCH_VERSE)),
    ):
        shutil.copy(file, folder)
    alto = (file.read_text() for file in sorted((data / "formats" / "ndnp").rglob("*.xml")))
    words = (word for page in alto for word in re.findall(r' CONTENT="([A-Za-z0-9,.;$]+)"', page))
    (folder / NEWS_PROSE).write_text(" ".join(words))
