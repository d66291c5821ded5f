"""What exports and scans write beside the pages."""

import csv
import os
from dataclasses import replace
from pathlib import Path

import pytest
import toy  # noqa: F401 (registers the analysis)
from in_process import results, scan
from PIL import Image, ImageOps

import foliolens
from foliolens.runs.decisions import Decision, DecisionLog
from foliolens.runs.jobs import AnalysisJob
from foliolens.runs.store import Run
from foliolens.settings import Settings

STAINS = AnalysisJob(Settings.of("stains"))


@pytest.fixture(autouse=True)
def scanned(here):
    """One page with two findings."""
    Path("images").mkdir()
    Image.linear_gradient("L").point(lambda grey: grey // 4).save("images/a.png")
    scan("run", ".", job=STAINS)


@pytest.mark.parametrize("folder", ["out", ".", "images"])
def test_what_was_exported_is_not_scanned_but_its_neighbours_are(folder):
    for to in ("crops", "iiif"):
        foliolens.export("run", to, folder, overwrite=True)
    Image.new("L", (8, 8)).save("images/b.png")
    Image.new("L", (9, 9)).save(f"{folder}/c.png")
    assert sorted(Path(source).name for source in scan("run", ".", job=STAINS)) == ["b.png", "c.png"]


def without_lists():
    """As release 0.1 left its exports, and as a copy without the hidden files is."""
    for file in Path().rglob(".foliolens-*"):
        file.unlink()


@pytest.mark.parametrize("folder", ["out", "images"])
@pytest.mark.parametrize("pattern", [".", "*", "*/*.png"])
def test_output_with_no_mark_is_not_scanned_but_pages_with_such_names_are(folder, pattern):
    scan("run", "images", job=replace(STAINS, figures=Path("figures")))
    for to in ("crops", "iiif"):
        foliolens.export("run", to, folder, overwrite=True)
    Image.new("RGBA", (8, 8)).save("figures/a-0123456789ab-1.png")
    Image.new("L", (8, 8)).save("figures/a-0123456789ab-1-mask.png")
    without_lists()
    Image.new("L", (9, 9)).save("images/scan-202401151230.png")
    scan("../other", *map(str, Path().glob(pattern)) if "*" in pattern else ".", job=STAINS)
    read = [result.source.removeprefix("./") for result in results("../other") if not result.error]
    assert read == ["images/a.png", "images/scan-202401151230.png"]


def test_a_run_that_the_shell_names_with_its_pages_is_no_failure():
    assert scan("run", "images", "run", job=STAINS) == []


def test_overwriting_an_export_with_no_list_leaves_no_stale_files():
    for to in ("crops", "iiif"):
        foliolens.export("run", to, to)
    without_lists()
    Path(mine := "iiif/images/mine-0123456789ab").mkdir()
    Path(mine, "info.json").touch()
    Image.new("L", (8, 8), 255).save("images/a.png")
    Image.new("L", (8, 8)).save("images/b.png")
    scan("run", ".", job=STAINS)
    for to in ("crops", "iiif"):
        foliolens.export("run", to, to, overwrite=True)
    assert not list(Path().rglob("a-*")) and Path(mine, "info.json").exists()


def test_overwriting_removes_the_stale_files_of_that_format_and_no_others():
    for to in ("crops", "alto"):
        foliolens.export("run", to, "out", overwrite=True)
    Path("out/mine.png").touch()
    with Run(Path("run")) as run, DecisionLog(run) as log:
        seen = run.page(1).result.findings[0]
        log.save(run.page(1), {"a": Decision("rejected", seen.label, seen.box, seen)}, False, "rejected")
    foliolens.export("run", "crops", "out", overwrite=True)
    assert sorted(file.suffix for file in Path("out").glob("[!.]*") if not file.is_symlink()) == [
        ".csv",
        ".png",
        ".png",
        ".xml",
    ]
    assert Path("out/mine.png").exists()


def test_no_crop_is_cut_from_another_image_of_the_same_size():
    ImageOps.flip(Image.open("images/a.png")).save("images/a.png")
    [failure] = foliolens.export("run", "crops", "out").failures
    assert "has changed" in failure and not list(Path("out").glob("*.png"))


def test_two_pages_of_one_file_get_crops_of_their_own():
    Path("t.csv").write_text("file,shelfmark\nimages/a.png,A\nimages/a.png,B\n")
    scan("run", "t.csv", job=STAINS)
    foliolens.export("run", "crops", "out")
    rows = list(csv.DictReader(Path("out/crops.csv").read_text("utf-8-sig").splitlines()))
    assert (
        sorted(row["shelfmark"] for row in rows) == list("AABB") and len(list(Path("out").glob("*.png"))) == 4
    )


def test_figures_are_drawn_for_a_finished_run_once_and_never_scanned():
    job, before = replace(STAINS, figures=Path("images")), results("run")
    assert scan("run", ".", job=job) == []
    [figure] = Path("images").glob("a-*.png")
    os.utime(figure, (1, 1))
    assert scan("run", ".", job=job) == [] and figure.stat().st_mtime == 1
    figure.unlink()
    scan("run", ".", job=job)
    assert figure.exists() and results("run") == before
    Image.new("L", (8, 8)).save("images/a.png")
    scan("run", ".", job=job)
    assert len(list(Path("images").glob("a-*.png"))) == 1


def test_a_tilde_means_the_home_folder(here, monkeypatch):
    monkeypatch.setenv("HOME", str(here / "images"))
    scan("~/run", "~/a.png", job=STAINS)
    foliolens.export("~/run", "csv", "~/a.csv")
    assert Path("images/a.csv").exists() and not Path("~").exists()
