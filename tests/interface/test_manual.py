"""Runs the manual's `sh` and `python` blocks, a page at a time, beside the demo's files."""

import re
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=name)
def test_the_examples_run(page, demo, call, tmp_path):
    shutil.copytree(demo[0], tmp_path / "foliolens-demo")
    for language, program in (("sh", ("bash", "-e")), ("python", (sys.executable,))):
        script = "\n".join(blocks(page, language))
        assert not re.search("://|loc:", script), (
            "an example that needs the network must not be marked to run"
        )
        ended = call(*program, "-c", script, cwd=tmp_path)
        assert ended.returncode == 0, ended.stderr


def test_every_link_between_pages_leads_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    ]
    assert links
    assert [(name(page), link) for page, link in links if not (page.parent / link).exists()] == []
