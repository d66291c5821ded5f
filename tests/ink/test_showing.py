import csv
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from ink.pages import SHAPE, lines, lower, page, save
from typer.testing import CliRunner

from foliolens import identify_ink
from foliolens.cli.main import app
from foliolens.figures.ink import draw, ink_map
from foliolens.imaging.capture import array_capture
from foliolens.ink.analysis import InkAnalysis
from foliolens.ink.options import InkOptions
from foliolens.ink.pictures import false_colour

CARBON, IRON_GALL = lines((60,)) > 0.9, lower(width=5) > 0.9


@pytest.fixture(scope="module")
def bands():
    sound = page(("carbon", lines((60,))), ("iron-gall", lower(width=5)))
    return sound | {"940": np.roll(sound["940"], (3, 7), (0, 1))}


@pytest.fixture(scope="module")
def result(bands):
    found = identify_ink(bands)
    assert [finding.label for finding in found.findings] == ["non-carbon", "carbon"]
    return found


def with_findings(result, findings):
    return replace(result, findings=tuple(findings))


def test_the_ink_map_comes_from_the_result_alone(result):
    numbers = ink_map(result, array_capture({"550": np.zeros(SHAPE, np.uint8)}), InkOptions())
    assert (numbers[IRON_GALL] == 1).mean() > 0.95 and (numbers[CARBON] == 2).mean() > 0.95


@pytest.mark.parametrize("has_mask", [True, False], ids=["kept", "from version 0.1"])
def test_a_rejected_inks_strokes_go_to_no_other(bands, result, has_mask):
    kept = result.findings[0]
    kept = replace(
        kept,
        box=kept.box.widened(200),
        evidence=replace(kept.evidence, mask=kept.evidence.mask if has_mask else None),
    )
    numbers = ink_map(with_findings(result, [kept]), array_capture(bands), InkOptions())
    assert numbers[IRON_GALL].mean() > 0.95 and not numbers[CARBON].any()


def test_a_band_is_shown_where_the_result_laid_it(bands, result):
    def infrared(shown):
        return InkAnalysis().view(shown, array_capture(bands), "infrared", 320)[1].grey().pixels

    assert infrared(result)[CARBON].mean() < 100
    first = result.findings[0]
    unmoved = tuple(replace(one, transform=(1, 0, 0, 0, 1, 0)) for one in first.evidence.alignments)
    misled = with_findings(result, [replace(first, evidence=replace(first.evidence, alignments=unmoved))])
    assert infrared(misled)[CARBON].mean() > 150


def test_the_figure_shows_the_infrared_and_says_what_the_curves_show(bands, result):
    figure = draw(result, array_capture(bands), InkOptions())
    assert {"Infrared, 940 nm", "Ink map"} <= {axes.get_title() for axes in figure.axes}
    kept = f"Keeps {result.findings[0].evidence.infrared_ratio.value:.0%} of its density"
    assert any(text.get_text().startswith(kept) for text in figure.texts)


def test_in_false_colour_fading_ink_is_red_and_carbon_black(bands):
    picture = false_colour(array_capture(bands)).astype(int)
    assert picture[IRON_GALL][:, 0].mean() > 1.5 * picture[IRON_GALL][:, 2].mean()
    assert picture[CARBON].mean() < 100


def test_a_run_exports_registered_bands_pictures_spectra_and_a_column_for_each_band(bands, result, tmp_path):
    save(bands, tmp_path / "captures" / "leaf")
    save(page(("red", lines()), bands=("460", "540", "640", "900")), tmp_path / "captures" / "rubric")
    run = str(tmp_path / "run")
    for command in (
        ["ink", str(tmp_path / "captures"), "--run", run, "--jobs", "1"],
        ["export", run, "--to", "bands", "-o", str(tmp_path / "bands")],
        ["export", run, "--to", "csv", "-o", str(tmp_path / "inks.csv")],
    ):
        assert CliRunner().invoke(app, command).exit_code == 0
    (folder,) = (tmp_path / "bands").glob("leaf*")
    assert np.array_equal(tifffile.imread(folder / "band_450nm.tif"), bands["450"])
    infrared = tifffile.imread(folder / "band_940nm.tif")
    assert infrared.dtype == np.uint16 and infrared[CARBON].mean() < 0.35 * np.median(infrared)
    assert (folder / "false-colour.png").exists() and (folder / "principal-components.png").exists()
    spectra = list(csv.DictReader((folder / "spectra.csv").read_text("utf-8-sig").splitlines()))
    assert [row["label"] for row in spectra] == ["non-carbon"] * 5 + ["carbon"] * 5
    text, _, rubric = csv.DictReader((tmp_path / "inks.csv").read_text("utf-8-sig").splitlines())
    evidence = result.findings[0].evidence
    assert float(text["infrared_ratio"]) == evidence.infrared_ratio.value
    assert float(text["opacity_940nm"]) == evidence.opacity[-1].opacity
    assert (rubric["colour"], rubric["opacity_940nm"]) == ("red", "") and rubric["opacity_900nm"]
