import json

import pytest
from ink.pages import BOTTOM, TOP, lines, lower, page, save, upper
from typer.testing import CliRunner

from foliolens import UsageError, identify_ink
from foliolens.cli.main import app
from foliolens.figures.ink import draw, ink_map
from foliolens.imaging.capture import array_capture
from foliolens.ink.compare import compare_ink
from foliolens.ink.options import InkOptions
from foliolens.ink.pictures import band_preview


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        (("iron-gall", upper()), ("iron-gall", lower()), "same"),
        (("iron-gall", upper(width=2), 0.6), ("iron-gall", lower(width=5), 1.4), "same"),
        (("carbon", upper(width=2), 0.5), ("carbon", lower(width=5), 1.2), "same"),
        (("iron-gall", upper()), ("carbon", lower()), "different"),
        (("iron-gall", upper()), ("blue-black", lower()), "different"),
        (("iron-gall", upper()), ("carbon", 0 * lower()), "cannot tell"),
    ],
)
def test_two_passages_are_compared_with_thickness_allowed_for(first, second, verdict):
    assert compare_ink(page(first, second), TOP, BOTTOM).verdict == verdict


def test_a_colour_photograph_alone_never_says_same():
    comparison = compare_ink(page(("carbon", lines()), bands=("VIS",)), TOP, BOTTOM)
    assert comparison.verdict == "cannot tell"
    assert "infrared" in comparison.reason


def test_a_region_of_two_inks_cannot_be_compared():
    bands = page(("carbon", lines((40, 140, 185))), ("iron-gall", lines((85,))))
    assert "more than one ink" in compare_ink(bands, TOP, BOTTOM).reason


def test_a_region_off_the_capture_is_refused():
    with pytest.raises(UsageError, match="320 x 200"):
        compare_ink(page(), TOP, (0, 900, 10, 10))


def test_the_command_prints_the_verdict_and_its_evidence(tmp_path):
    folder = save(page(("carbon", upper()), ("iron-gall", lower())), tmp_path / "leaf")
    command = ["compare", str(folder), "--region", "0,0,320,100", "--region", "0,100,320,100"]
    assert CliRunner().invoke(app, command).stdout.startswith("different: the first is carbon")
    answer = json.loads(
        CliRunner().invoke(app, [*command, "--json", "--figure", str(tmp_path / "a.png")]).stdout
    )
    assert answer["verdict"] == "different"
    assert len(answer["second"]["evidence"]["opacity"]) == 5
    assert (tmp_path / "a.png").stat().st_size > 10_000
    assert CliRunner().invoke(app, command[:4]).exit_code == 2


def test_the_ink_map_puts_each_finding_on_its_own_strokes():
    bands = page(("carbon", upper()), ("iron-gall", lower(width=5)))
    result, capture = identify_ink(bands), array_capture(bands)
    numbers = ink_map(result, capture, InkOptions())
    for label, covered in (("carbon", upper()), ("non-carbon", lower(width=5))):
        number = 1 + [finding.label for finding in result.findings].index(label)
        assert (numbers[covered > 0.9] == number).mean() > 0.95
    assert band_preview(capture, 4, 160).shape == (100, 160)
    assert "Ink map" in [axes.get_title() for axes in draw(result, capture, InkOptions()).axes]
