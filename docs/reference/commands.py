"""A MkDocs hook that appends the command line's own help to commands.md."""

import subprocess
import sys
from typing import Any


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    if page.file.src_uri != "reference/commands.md":
        return markdown
    command = [sys.executable, "-m", "typer", "foliolens.cli.main", "utils", "docs", "--name", "foliolens"]
    written = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return markdown + "\n" + written[written.index("\n## ") :]
