import cv2
import numpy as np
import pytest
from ink.pages import PAIR, labels, lines, page

from datasets.inks import slips
from foliolens import identify_ink

COLOUR = ("VIS", "IR")


def spoilt(ink, slip, bands=COLOUR):
    return identify_ink(slip(page((ink, lines()), bands=bands), np.random.default_rng(0)))


@pytest.mark.parametrize("slip", [slips.as_jpeg, slips.magnified, slips.out_of_focus])
@pytest.mark.parametrize(("ink", "family"), [("carbon", "carbon"), ("iron-gall", "non-carbon")])
def test_tone_curve_magnification_and_focus_are_put_right(ink, family, slip):
    assert labels(spoilt(ink, slip)) == [family]


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (slips.swapped, "are the frames swapped"),
        (slips.swapped_in_grey, "give their wavelengths in numbers"),
        (slips.given_twice, "the same picture"),
    ],
)
def test_frames_in_the_wrong_roles_do_not_pass_for_carbon(slip, cause):
    (finding,) = spoilt("iron-gall", slip).findings
    assert finding.label == "undetermined" and cause in finding.reason
    assert finding.evidence.fault == finding.reason


@pytest.mark.parametrize(("names", "label"), [(("VIS", "IR"), "undetermined"), (("550", "940"), "carbon")])
def test_grey_marks_that_are_darker_in_the_infrared_are_carbon_only_if_the_roles_are_confirmed(names, label):
    frames = [
        page(("carbon", lines(), thickness), bands=(nm,))[nm]
        for nm, thickness in (("550", 0.4), ("940", 0.5))
    ]
    (finding,) = identify_ink(dict(zip(names, frames, strict=True))).findings
    assert finding.label == label
    assert label == "carbon" or "give their wavelengths in numbers" in finding.reason


def test_neighbouring_bands_of_a_resampled_cube_are_not_one_frame_twice():
    measured = page(("iron-gall", lines()), bands=("550", "750", "950"))
    cube = np.dstack([measured[nm] for nm in ("550", "750", "750", "950")])
    (finding,) = identify_ink(cube, wavelengths="550,745,755,950").findings
    assert finding.label == "non-carbon"
    (finding,) = identify_ink(cube[..., 1:3], wavelengths="550,950").findings
    assert finding.label == "undetermined" and "the same picture" in finding.reason


def test_an_infrared_frame_far_out_of_focus_decides_nothing():
    bands = page(("carbon", lines()), bands=PAIR)
    infrared = bands[PAIR[1]]
    infrared[:, : infrared.shape[1] // 8] //= 20  # The sheet's edge, which outlasts the writing.
    bands[PAIR[1]] = cv2.GaussianBlur(infrared, (0, 0), 10)
    findings = identify_ink(bands).findings
    assert findings and all(one.label == "undetermined" and "focus it" in one.reason for one in findings)


def test_a_featureless_infrared_frame_in_uneven_light_is_not_out_of_focus():
    bands = page(("iron-gall", lines()), bands=PAIR)
    infrared = bands[PAIR[1]]
    light = np.linspace(0.5, 1, infrared.shape[1]) * np.full(infrared.shape, np.median(infrared))
    assert labels(identify_ink(bands | {PAIR[1]: light.astype(infrared.dtype)})) == ["non-carbon"]


def test_one_frame_twice_does_not_show_that_a_surface_is_blank():
    infrared = page(("vanishing", lines()), bands=("IR",))["IR"]
    (finding,) = identify_ink({"VIS": infrared, "IR": infrared}).findings
    assert finding.label == "undetermined" and "the same picture" in finding.reason


@pytest.mark.parametrize("size", [1, 0.7])
def test_one_frame_saved_again_in_grey_is_not_carbon(size):
    visible = slips.as_jpeg(page(("iron-gall", lines()), bands=("VIS",)), np.random.default_rng(0))["VIS"]
    grey = cv2.resize(cv2.cvtColor(visible, cv2.COLOR_RGB2GRAY), None, fx=size, fy=size)
    copy = cv2.imdecode(cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, 60))[1], cv2.IMREAD_UNCHANGED)
    (finding,) = identify_ink({"VIS": visible, "IR": copy}).findings
    assert finding.label == "undetermined" and "the same picture" in finding.reason


def test_a_black_offset_does_not_make_carbon_another_ink():
    assert labels(spoilt("carbon", slips.black_offset, PAIR)) in (["carbon"], ["undetermined"])


def test_a_second_photograph_in_white_light_is_noticed():
    first, second = (page(("iron-gall", lines()), bands=bands)["VIS"] for bands in (COLOUR, COLOUR[::-1]))
    (finding,) = identify_ink({"VIS": first, "IR": second}).findings
    assert "white light" in finding.reason


@pytest.mark.parametrize(
    ("cast", "label"), [((1.2, 1, 1.15), "carbon"), ((2, 1, 0.8), "carbon"), ((2, 1, 4), "undetermined")]
)
def test_an_infrared_photograph_may_be_pink_or_red_but_not_purple(cast, label):
    bands = page(("carbon", lines()), bands=COLOUR, blue=0.8)
    assert labels(identify_ink(bands | {"IR": (bands["IR"][..., None] * cast).astype(np.uint16)})) == [label]


def test_a_frame_far_out_of_focus_gets_a_warning():
    bands = page(("carbon", lines()), bands=PAIR)
    result = identify_ink(bands | {"924": cv2.GaussianBlur(bands["924"], (0, 0), 4)})
    assert labels(result) == ["carbon"]
    assert any("infrared is out of focus" in warning for warning in result.warnings)


@pytest.mark.parametrize("noise", [0, 2])
def test_an_infrared_band_that_was_not_lit_names_no_ink(noise):
    bands = page(("iron-gall", lines()), bands=COLOUR)
    dark = np.random.default_rng(0).poisson(noise, bands["IR"].shape).astype(np.uint8)
    [finding] = identify_ink(bands | {"IR": dark}).findings
    assert finding.label == "undetermined" and "black, or shows only noise" in finding.reason


@pytest.mark.parametrize(("band", "level", "cause"), [("IR", 0, "is black"), ("VIS", 65535, "overexposed")])
def test_a_surface_is_not_called_blank_when_a_frame_could_show_nothing(band, level, cause):
    bands = page(bands=COLOUR)
    (finding,) = identify_ink(bands | {band: np.full_like(bands[band], level)}).findings
    assert finding.label == "undetermined" and cause in finding.reason


def test_a_light_surface_is_blank_by_its_visible_frame_and_an_overexposed_infrared_is_noted():
    bands = page(bands=COLOUR)
    result = identify_ink(bands | {"IR": np.full_like(bands["IR"], 65535)})
    assert not result.findings and "overexposed" in result.warnings[0]
