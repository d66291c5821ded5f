import json
from dataclasses import replace

import numpy as np
import pytest
from ink.pages import BOTTOM, TOP, lines, lower, page, save, upper
from typer.testing import CliRunner

from foliolens import UsageError, identify_ink
from foliolens.cli.main import app
from foliolens.findings import Box, Finding, Reading
from foliolens.grouping import NO_SIGNATURE, Verdict
from foliolens.ink.analysis import InkAnalysis
from foliolens.ink.compare import compare_ink
from foliolens.ink.evidence import InkCandidate, InkEvidence, OpacityPoint
from foliolens.ink.judging.comparison import compare_inks
from foliolens.ink.judging.likeness import SAME_BELOW, Curve, misfits
from foliolens.learning.reports import silent
from foliolens.synthetic.inks import demo_spots, write_sample


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        (("iron-gall", upper()), ("iron-gall", lower()), "same"),
        (("iron-gall", upper(width=2), 0.6), ("iron-gall", lower(width=5), 1.4), "same"),
        (("carbon", upper(width=2), 0.5), ("carbon", lower(width=5), 1.2), "alike"),
        (("iron-gall", upper()), ("carbon", lower()), "different"),
        (("iron-gall", upper()), ("blue-black", lower()), "different"),
        (("iron-gall", upper()), ("carbon", 0 * lower()), "cannot tell"),
    ],
)
def test_two_passages_are_compared_with_thickness_allowed_for(first, second, verdict):
    assert compare_ink(page(first, second), TOP, BOTTOM).verdict == verdict


def test_same_says_how_many_bands_agree_and_that_this_does_not_prove_one_ink():
    reason = compare_ink(page(("iron-gall", lines()), bands=("VIS", "IR")), TOP, BOTTOM).reason
    assert "these 4 bands" in reason and "does not prove one ink" in reason


def _reading(densities, family="non-carbon"):
    points = (
        OpacityPoint(f"{nm:g}", nm, *[1 - np.exp(-density)] * 3, error=0.02)
        for nm, density in zip(np.linspace(450, 940, len(densities)), densities, strict=True)
    )
    evidence = InkEvidence(100, tuple(points), families=(InkCandidate(family, 0.6),))
    return Box(0, 0, 1, 1), Reading(
        (Finding("undetermined", 0.6, Box(0, 0, 1, 1), evidence, reason="unsure"),)
    )


@pytest.mark.parametrize(("bands", "verdict"), [(4, "alike"), (9, "same")])
def test_in_few_bands_only_close_agreement_is_same(bands, verdict):
    curve = np.geomspace(0.8, 0.1, bands)
    bent = curve + 0.06 * (np.arange(bands) == bands // 2)
    assert compare_inks(_reading(curve), _reading(curve), False).verdict == "same"
    comparison = compare_inks(_reading(curve), _reading(bent), False)
    assert 1.2 < comparison.misfit < SAME_BELOW and comparison.verdict == verdict


def test_passages_that_lean_to_different_families_are_never_same():
    curve = np.geomspace(0.8, 0.3, 5)
    assert compare_inks(_reading(curve), _reading(curve, "coloured"), False).verdict == "cannot tell"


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


@pytest.mark.parametrize(("ink", "verdict"), [("iron-gall", "same"), ("vanishing", "different")])
def test_two_captures_are_compared_whatever_their_supports(ink, verdict):
    other = page((ink, lower(width=5), 1.3), blue=0.3, seed=1)
    assert compare_ink(page(("iron-gall", upper())), other=other).verdict == verdict


def test_two_bands_cannot_say_that_two_fading_inks_are_one():
    bands = page(("iron-gall", upper()), ("blue-black", lower()), bands=("550", "940"))
    assert compare_ink(bands, TOP, BOTTOM).verdict == "cannot tell"


def test_captures_with_no_band_in_common_are_told_apart_by_family_alone():
    carbon, pair = page(("carbon", upper())), ("VIS", "IR")
    assert compare_ink(carbon, other=page(("carbon", lower()), bands=pair)).verdict == "cannot tell"
    assert compare_ink(carbon, other=page(("iron-gall", lower()), bands=pair)).verdict == "different"


def test_the_command_takes_two_captures(tmp_path):
    text = save(page(("iron-gall", upper()), ("carbon", lower())), tmp_path / "text")
    note = save(page(("carbon", lower())), tmp_path / "note")
    command = ["compare", str(text), str(note), "--json", "--region", "0,100,320,100"]
    answer = json.loads(CliRunner().invoke(app, [*command, "--figure", str(tmp_path / "a.png")]).stdout)
    assert (answer["verdict"], answer["second"]["region"]) == ("alike", [0, 0, 320, 200])
    assert "note" in answer["other_source"] and (tmp_path / "a.png").exists()


def test_the_demos_thinnest_and_thickest_text_are_one_ink():
    spots = demo_spots()
    assert compare_ink(spots["text-thin"], other=spots["text-thick"]).verdict == "same"


def test_spots_are_grouped_by_the_judgement_of_compare():
    faulty = page(("carbon", lines()))
    captures = [
        page(("iron-gall", upper(width=2), 0.7)),
        page(("iron-gall", lower(width=5), 1.3), seed=1),
        page(("blue-black", upper())),
        page(("carbon", upper())),
        page(("iron-gall", upper()), bands=("VIS", "IR")),
        faulty | {"940": faulty["550"]},
    ]
    findings, grouping = [identify_ink(bands).findings[0] for bands in captures], InkAnalysis().grouping()
    *signatures, unsigned = grouping.sign(findings, None, None)
    assert unsigned == NO_SIGNATURE
    judge = grouping.judge(signatures, [finding.label for finding in findings[:-1]], silent)
    scores, verdicts, _ = judge(np.zeros(4, np.intp), np.arange(1, 5))
    assert verdicts.tolist() == [Verdict.SAME, *[Verdict.DIFFERENT] * 3]
    assert scores[0] > scores[1] > scores[2] == scores[3] == 0
    assert judge.space.kinds[0] == judge.space.kinds[3] != judge.space.kinds[4]


@pytest.mark.parametrize(("other", "alike"), [("carbon", True), ("mixed", False)])
def test_two_bands_compare_lasting_inks_at_one_thickness(other, alike):
    thin, thick = write_sample("carbon", 3).bands, write_sample(other, 9, "calamus").bands
    assert (compare_ink(thin, other=thick).verdict == "alike") == alike


def test_how_much_lighter_than_its_support_a_paint_is_does_not_count():
    def curve(infrared):
        opacities = {"450": 0.6, "550": 0.5, "940": infrared}
        return Curve.of([OpacityPoint(nm, float(nm), one, one, one) for nm, one in opacities.items()])

    assert misfits([curve(-0.02)], [curve(-0.2)]).errors[0] < SAME_BELOW


def test_an_undetermined_spot_that_leans_to_another_family_is_not_joined():
    (spot,) = identify_ink(page(("iron-gall", upper()))).findings
    doubtful = replace(spot, evidence=replace(spot.evidence, families=(InkCandidate("carbon", 0.6),)))
    grouping = InkAnalysis().grouping()
    signatures = grouping.sign([spot, spot, doubtful], None, None)
    judge = grouping.judge(signatures, ["non-carbon", "undetermined", "undetermined"], silent)
    assert judge(np.zeros(2, np.intp), np.arange(1, 3)).verdicts.tolist() == [Verdict.SAME, Verdict.UNKNOWN]


def test_spots_that_lean_clearly_to_no_family_are_not_joined():
    (spot,) = identify_ink(page(("iron-gall", upper()))).findings
    torn = replace(spot, evidence=replace(spot.evidence, families=(InkCandidate("non-carbon", 0.6),)))
    grouping = InkAnalysis().grouping()
    judge = grouping.judge(grouping.sign([torn, torn], None, None), ["undetermined"] * 2, silent)
    assert judge(np.array([0]), np.array([1])).verdicts.tolist() == [Verdict.UNKNOWN]
