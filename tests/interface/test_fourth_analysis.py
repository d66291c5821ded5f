"""An analysis from one file, through everything that the three shipped ones use."""

import csv
import re
from pathlib import Path

import httpx
import numpy as np
import pytest
import toy  # noqa: F401 (registers it)
from PIL import Image
from review.made import Reviewer, serving

import foliolens
from foliolens.exports import SHARED_FORMATS

PACKAGE = Path(foliolens.__file__).parent
ANALYSES = ("verse", "material", "ink")


def save_halves(path, left, right):
    Image.fromarray(np.uint8([[left] * 20 + [right] * 20] * 30)).save(path)


@pytest.fixture
def run(tmp_path):
    (tmp_path / "scans").mkdir()
    save_halves(tmp_path / "scans" / "a.png", 10, 60)
    save_halves(tmp_path / "scans" / "b.png", 240, 30)
    list(foliolens.scan(tmp_path / "scans", "stains", run=tmp_path / "run", jobs=1, darker_than=50))
    return tmp_path / "run"


def test_it_scans_resumes_and_draws(run, tmp_path):
    save_halves(tmp_path / "scans" / "c.png", 20, 40)
    [added] = foliolens.scan(tmp_path / "scans", "stains", run=run, jobs=1, darker_than=50)
    assert [finding.evidence.grey for finding in added.findings] == [20, 40]
    assert added.figure().axes and len(list(foliolens.read_run(run))) == 3


def test_it_is_reviewed_and_exported(run, tmp_path):
    with serving(run, tmp_path / "drops") as address:
        me = Reviewer(httpx.Client(base_url=address, trust_env=False))
        assert [card["place"]["label"] for card in me.get("/findings")] == ["stain", "stain"]
        me.do("reject", 0)
    for name in (*SHARED_FORMATS, "greys"):
        assert not foliolens.export(run, name, tmp_path / name).failures
    with (tmp_path / "csv").open(encoding="utf-8-sig") as table:
        assert [row["grey"] for row in csv.DictReader(table)] == ["30.0"]
    assert (tmp_path / "greys").read_text() == "[30.0]"
    assert "Stains" in (tmp_path / "html").read_text("utf-8")


def test_few_shared_modules_name_an_analysis():
    """Its command, its figure and its synthetic documents aside."""
    names = "|".join(ANALYSES)
    naming = re.compile(rf"""foliolens\.({names})\b|from \.({names})\b|["']({names})["']""")
    own = re.compile(rf"({names}|figures|synthetic)/.*|cli/({names}|compare)\.py")
    modules = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py*")}
    shared = [name for name in modules if name.endswith((".py", ".pyi")) and not own.fullmatch(name)]
    named = [name for name in shared if naming.search(modules[name].read_text("utf-8"))]
    assert "registry.py" in named and len(named) <= 8, named
