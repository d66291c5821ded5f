import cv2
import numpy as np
import pytest
from ink.pages import BOTTOM, FIVE, TOP, labels, lower, photograph, upper

from datasets.inks import slips
from datasets.inks.real import unwritten_crops
from foliolens import evaluate, identify_ink
from foliolens.imaging.masks import read_mask
from foliolens.ink.compare import compare_ink
from foliolens.ink.planes import bounding_box
from foliolens.sources.captures import as_capture
from foliolens.sources.captures.spectra import read_spectra


def test_no_labelled_capture_is_answered_wrongly(data):
    figures = evaluate("ink", data / "ink" / "labels.csv").figures
    assert figures["wrong"].hits == 0
    assert figures["right"].hits >= 13


@pytest.mark.parametrize(
    ("folder", "expected"), [("dss/690_015", []), ("dss/690_016", []), ("dinolite/I32_red", ["coloured"])]
)
def test_blank_fragments_and_red_paint_are_not_black_ink(data, folder, expected):
    assert labels(identify_ink(data / "ink" / folder)) == expected


def test_the_faust_ink_is_told_from_its_pencil(data):
    comparison = compare_ink(data / "ink" / "faust", (0, 420, 460, 150), (0, 0, 480, 200))
    assert (comparison.first.label, comparison.second.label) == ("non-carbon", "carbon")
    assert comparison.verdict == "different"


def test_the_spectra_behind_the_shipped_model_are_not_scored(data):
    report = evaluate("ink", data / "ink" / "other-files.csv")
    assert report.figures["right"].count == 0
    assert any(note.startswith("24 spectra were left out") for note in report.notes)


def bands_of(path):
    return {band.name.removesuffix(" nm"): band.read(None, 1) for band in as_capture(path).bands}


@pytest.mark.parametrize("slip", slips.SLIPS)
@pytest.mark.parametrize(("folder", "family"), [("dss/690_007", "carbon"), ("figures/msbin", "non-carbon")])
def test_no_slip_gives_the_other_family_or_a_blank(data, folder, family, slip):
    spoilt = slips.SLIPS[slip](bands_of(data / "ink" / folder), np.random.default_rng(0))
    allowed = [family] if "JPEG" in slip else [family, "undetermined"]
    assert labels(identify_ink(spoilt))[0] in allowed


@pytest.mark.parametrize(
    ("folder", "slip", "seed", "allowed"),
    [
        ("dss/690_018", slips.out_of_focus, 9, {"carbon", "undetermined"}),
        ("figures/ucl_O601R", slips.swapped, 0, {"undetermined"}),
    ],
)
def test_writing_that_only_the_infrared_frame_shows_is_not_called_blank(data, folder, slip, seed, allowed):
    found = labels(identify_ink(slip(bands_of(data / "ink" / folder), np.random.default_rng(seed))))
    assert found and set(found) <= allowed


@pytest.mark.parametrize("slip", [slips.as_jpeg, slips.magnified, slips.out_of_focus])
def test_a_second_look_finds_no_writing_on_a_blank_fragment(data, slip):
    assert not identify_ink(
        slip(bands_of(data / "ink" / "dss" / "690_015"), np.random.default_rng(7))
    ).findings


@pytest.mark.parametrize(
    ("name", "advice"), [("III125_blue_{}.png", "in colour"), ("palette_{}.jpg", "wavelengths in numbers")]
)
def test_paint_swapped_in_grey_is_not_carbon(data, name, advice):
    frames = bands_of({light: data / "ink" / "more" / name.format(light) for light in ("VIS", "IR")})
    findings = identify_ink(slips.swapped_in_grey(frames, np.random.default_rng(0))).findings
    assert {finding.label for finding in findings} == {"undetermined"}
    assert advice in findings[0].reason


def test_rims_cracks_and_tissue_are_not_named_as_an_ink(data):
    found = [labels(identify_ink(crop.bands)) for crop in unwritten_crops()]
    assert {label for one in found for label in one} <= {"undetermined"}
    assert [] in found


def test_a_blackened_fragment_is_not_called_blank_without_its_infrared(data):
    visible = bands_of(data / "ink" / "dss" / "690_015")["445"]
    (finding,) = identify_ink({"445": visible}).findings
    assert finding.label == "undetermined" and "so dark a support" in finding.reason


def test_blue_paint_in_grey_is_not_carbon(data):
    frames = bands_of({light: data / "ink" / "more" / f"III125_blue_{light}.png" for light in ("VIS", "IR")})
    (finding,) = identify_ink(slips.in_grey(frames)).findings
    assert finding.label == "undetermined" and "photograph it in colour" in finding.reason


def test_pencil_comes_after_the_ink_when_the_infrared_is_out_of_focus(data):
    soft = slips.out_of_focus(bands_of(data / "ink" / "faust"), np.random.default_rng(3))
    assert labels(identify_ink(soft)) == ["non-carbon", "carbon"]


def test_a_magnification_beyond_the_search_does_not_make_carbon_fade(data):
    bands = bands_of(data / "ink" / "dss" / "690_014")
    zoom = cv2.getRotationMatrix2D((95, 210), 0, 1.8)
    (finding,) = identify_ink(bands | {"924": cv2.warpAffine(bands["924"], zoom, (210, 375))}).findings
    assert finding.label == "undetermined" and "could not be aligned" in finding.reason


def test_frames_that_do_not_align_do_not_show_that_a_fragment_is_blank(data):
    spoilt = slips.magnified(bands_of(data / "ink" / "dss" / "690_018"), np.random.default_rng(9), 1.8)
    (finding,) = identify_ink(spoilt).findings
    assert finding.label == "undetermined" and "could not be aligned" in finding.reason


def test_a_blackened_sheet_shows_which_grey_frame_is_the_infrared(data):
    pair = slips.named_pair(bands_of(data / "ink" / "dss" / "690_007"))
    assert labels(identify_ink(slips.as_jpeg(pair, np.random.default_rng(0)))) == ["carbon"]


def test_blue_paint_under_a_microscope_is_blue(data):
    frames = {light: data / "ink" / "more" / f"III125_blue_{light}.png" for light in ("VIS", "IR")}
    assert identify_ink(frames).findings[0].evidence.colour == "blue"
    (mistaken,) = identify_ink(frames | {"IR": data / "ink" / "more" / "III125_blue_UV.png"}).findings
    assert "ultraviolet" in mistaken.reason


@pytest.mark.parametrize(
    ("name", "part"), [("III125_blue", np.s_[::2, 640::2]), ("VII78_red", np.s_[::2, :640:2])]
)
def test_paint_that_fills_a_microscopes_view_is_measured_against_the_parchment(data, name, part):
    frames = bands_of({light: data / "ink" / "more" / f"{name}_{light}.png" for light in ("VIS", "IR")})
    first = identify_ink({light: frame[part] for light, frame in frames.items()}).findings[0]
    assert first.label == "coloured" and max(point.opacity for point in first.evidence.opacity) > 0.3


def test_pencil_among_paints_is_not_called_blank(data):
    frames = {light: data / "ink" / "more" / f"palette_{light}.jpg" for light in ("VIS", "IR")}
    found = labels(identify_ink(frames, region=(70, 228, 520, 50)))
    assert found and set(found) <= {"carbon", "undetermined"}


def test_the_darkest_and_palest_shades_of_a_pigment_are_not_two_inks(data):
    spectra = read_spectra(data / "ink" / "spectra" / "ntnu_pigments.csv")

    def band(nm):
        dark, pale = (np.interp(nm, spectra.wavelengths_nm, spectra.reflectance[shade]) for shade in (0, 3))
        return photograph(0.85 + upper(width=6) * (dark - 0.85) + lower(width=6) * (pale - 0.85))

    bands = {name: band(float(name)) for name in FIVE}
    assert compare_ink(bands, TOP, BOTTOM).verdict != "different"
    assert len(identify_ink(bands).findings) == 1


def test_a_smudge_beside_red_paint_is_not_named_as_an_ink(data):
    frames = bands_of({light: data / "ink" / "more" / f"VII78_red_{light}.png" for light in ("VIS", "IR")})
    first, *others = labels(
        identify_ink({light: frame[: len(frame) // 2] for light, frame in frames.items()})
    )
    assert first == "coloured" and set(others) <= {"undetermined"}


def test_two_close_pens_on_one_line_differ(data):
    cube = data / "ink" / "uwa" / "Blue_1_1-2.mat"
    pens = [~read_mask(cube.with_name(f"mask_{pen}.png")) for pen in ("pen6", "pen7")]
    comparison = compare_ink(cube, *map(bounding_box, pens), wavelengths="400:720:10")
    assert comparison.verdict == "different"


def test_ink_over_pencil_is_not_a_carbon_ink_in_a_smaller_copy(data):
    bands = bands_of(data / "ink" / "faust")
    smaller = {
        name: cv2.resize(band, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)
        for name, band in bands.items()
    }
    assert labels(identify_ink(smaller)) == ["non-carbon", "carbon"]
