import io

import numpy as np
import pytest
from matplotlib.colors import to_hex

import foliolens
from foliolens.figures.material import GROUND, INK
from foliolens.imaging.picture import ArrayPicture
from foliolens.material.analysis import MaterialAnalysis
from foliolens.material.options import MaterialOptions
from foliolens.synthetic.fragments import plate

ANALYSIS = MaterialAnalysis()


@pytest.fixture(scope="module")
def laid_sheet():
    pixels, pieces = plate(1, ("paper",))
    return pixels, pieces[0], foliolens.identify_material(pixels, pixels_per_mm=10)


def test_measurements_reach_the_table_and_the_report_in_millimetres(laid_sheet):
    _, piece, result = laid_sheet
    (finding,) = result.findings
    cells, facts = ANALYSIS.cells(finding), dict(ANALYSIS.facts(finding))
    assert set(cells) == set(ANALYSIS.columns)
    assert cells["area_mm2"] == pytest.approx(piece.surface.sum() / 100, rel=0.02)
    assert cells["laid_per_cm"] == pytest.approx(100 / cells["laid_spacing_px"], abs=0.01)
    assert 6.0 <= cells["line_spacing_mm"] <= 7.8
    assert facts["Laid lines"] == f"{cells['laid_per_cm']:.1f} per cm, at 2\N{DEGREE SIGN}"  # As drawn.


def test_the_patch_of_laid_lines_is_a_close_up(laid_sheet):
    pixels, _, result = laid_sheet
    patch = result.findings[0].evidence.laid_lines.patch
    assert ANALYSIS.close_ups(result, ArrayPicture(pixels), MaterialOptions())(0, patch).shape == (
        256,
        256,
        3,
    )


def test_the_figure_shows_the_laid_lines_and_gives_labels_their_own_colours(laid_sheet):
    figure = laid_sheet[2].figure()
    figure.savefig(io.BytesIO(), dpi=30)
    assert "Laid lines (dashed box)" in [axes.get_title() for axes in figure.axes]
    legend = figure.axes[0].get_legend()
    for text, key in zip(legend.get_texts(), legend.legend_handles, strict=True):
        assert to_hex(key.get_facecolor()) == ANALYSIS.labels[text.get_text()].colour


def test_small_dark_papyri_on_a_white_ground_are_named_and_not_painted_as_ink(data):
    result = foliolens.identify_material(data / "material/papyrus/bohniti_papyri_sample_54c6fc.jpg")
    assert [finding.label for finding in result.findings[:3]] == ["papyrus"] * 3
    panel = result.figure().axes[1].get_images()[0].get_array()
    assert 0.01 < np.mean(panel[panel != GROUND] < INK + 100) < 0.25
