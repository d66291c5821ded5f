import cv2
import numpy as np
import pytest
from ink.pages import BOTTOM, FIVE, PAIR, SHAPE, TOP, disc, labels, lines, lower, page, save, upper

from datasets.inks.slips import all_three
from foliolens import UnreadableError, UsageError, identify_ink
from foliolens.imaging.capture import array_capture
from foliolens.ink.analysis import InkAnalysis
from foliolens.ink.checking.aligned import align_bands
from foliolens.ink.judging.families import kind_posteriors
from foliolens.ink.judging.observations import observe, quality_cues
from foliolens.ink.measuring.writing import measure_writing
from foliolens.settings import Settings
from foliolens.synthetic.inks import demo_capture


@pytest.mark.parametrize("bands", [PAIR, FIVE, ("VIS", "IR")])
@pytest.mark.parametrize(
    ("ink", "family"),
    [
        ("carbon", "carbon"),
        ("pencil", "carbon"),
        ("iron-gall", "non-carbon"),
        ("vanishing", "non-carbon"),
        ("sepia", "undetermined"),
    ],
)
def test_an_ink_gets_its_family_with_no_references(ink, family, bands):
    assert labels(identify_ink(page((ink, lines()), bands=bands))) == [family]


@pytest.mark.parametrize("paint", ["red", "blue", "green"])
def test_paint_is_coloured_and_its_colour_is_named(paint):
    (finding,) = identify_ink(page((paint, lines()))).findings
    assert (finding.label, finding.evidence.colour) == ("coloured", paint)


def test_one_grey_band_claims_nothing_of_colour():
    (grey,), (coloured,) = (identify_ink(page(("red", lines()), bands=b)).findings for b in (PAIR, FIVE))
    assert grey.label == "non-carbon"
    assert [family.label for family in grey.evidence.families] == ["non-carbon", "carbon"]
    assert "paint is not ruled out" in dict(InkAnalysis().facts(grey))["Colour"]
    assert dict(InkAnalysis().facts(coloured))["Colour"] == "red"


def test_blue_black_iron_gall_is_not_coloured():
    assert labels(identify_ink(page(("blue-black", lines())))) == ["non-carbon"]


def test_an_ink_that_levels_off_in_the_infrared_is_not_called_free_of_carbon():
    (finding,) = identify_ink(page(("mixed", lines()))).findings
    assert finding.label == "undetermined"
    assert "mixed with carbon" in finding.reason


@pytest.mark.parametrize(("ink", "family"), [("carbon", "carbon"), ("iron-gall", "non-carbon")])
def test_exposure_lighting_shift_and_support_colour_cancel(ink, family):
    plain = identify_ink(page((ink, lines()))).findings[0]
    changed = identify_ink(all_three(page((ink, lines()), blue=0.25), np.random.default_rng(1))).findings[0]
    assert changed.label == family
    opacities = [[point.opacity for point in finding.evidence.opacity] for finding in (plain, changed)]
    assert opacities[1] == pytest.approx(opacities[0], abs=0.04)


def test_carbon_is_found_where_only_the_infrared_shows_it():
    bands = page(("carbon", lines()), bands=PAIR) | page(bands=("445",), blue=0.05)
    assert labels(identify_ink(bands)) == ["carbon"]


def test_the_score_is_the_first_of_the_families_probabilities():
    (finding,) = identify_ink(page(("iron-gall", lines()), bands=("VIS", "IR"))).findings
    first = finding.evidence.families[0]
    assert (first.label, first.posterior) == (finding.label, finding.score)
    ratio = finding.evidence.infrared_ratio
    assert ratio.value < ratio.non_carbon_below < ratio.carbon_above


def test_no_wavelength_is_stated_that_was_not_given():
    (finding,) = identify_ink(page(("sepia", lines()), bands=("VIS", "IR"))).findings
    ratio = finding.evidence.infrared_ratio
    assert (ratio.visible_nm, ratio.infrared_nm, ratio.infrared_band) == (None, None, "IR")
    assert "at IR" in finding.reason and " nm" not in finding.reason


def test_an_overexposed_infrared_band_is_not_taken_for_fading():
    bands = page(("pencil", lines()), bands=PAIR)
    bands["924"] = np.minimum(bands["924"] * 10.5, 65535).astype(np.uint16)
    result = identify_ink(bands)
    assert labels(result) == ["undetermined"]
    assert "overexposed" in result.findings[0].reason


@pytest.mark.parametrize(("bands", "advice"), [(("450", "650"), "900-1000 nm"), (("940",), "white light")])
def test_a_missing_light_says_what_to_photograph(bands, advice):
    (finding,) = identify_ink(page(("carbon", lines()), bands=bands)).findings
    assert finding.label == "undetermined"
    assert advice in finding.reason


def test_each_ink_has_a_finding_and_the_largest_is_first():
    result = identify_ink(
        page(
            ("carbon", lines((40,))), ("iron-gall", lines((85, 140))), ("red", lines((185,), text="rubrica"))
        )
    )
    assert labels(result) == ["non-carbon", "carbon", "coloured"]
    assert result.findings[1].box.bottom < 55 < result.findings[0].box.y


def test_pencil_is_listed_after_the_ink_beside_it():
    result = identify_ink(page(("pencil", lines((40, 85, 140))), ("iron-gall", lines((185,)))))
    assert labels(result) == ["non-carbon", "carbon"]


@pytest.mark.parametrize("ink", ["carbon", "iron-gall"])
def test_thick_and_thin_strokes_are_one_ink(ink):
    assert len(identify_ink(page((ink, upper(width=2), 0.5), (ink, lower(width=5), 1.5))).findings) == 1


def test_a_stroke_that_fills_a_microscopes_view_is_read():
    covered = cv2.line(np.zeros(SHAPE), (0, 20), (320, 190), 1, 80)
    assert labels(identify_ink(page(("carbon", covered), bands=("VIS", "IR")))) == ["carbon"]


FRAGMENT = disc((160, 100), (150, 92)) & ~disc((100, 110), (12, 9)) & ~disc((220, 60), (8, 14))
STAIN = np.exp(-(np.add.outer((np.arange(200) - 90) ** 2, (np.arange(320) - 200) ** 2)) / 1500)
WORM = (
    cv2.polylines(np.zeros(SHAPE), [np.array([(150, 95), (175, 112), (205, 104), (240, 116)])], False, 1, 9)
    > 0
)
SURROUNDINGS = {
    "nothing": lambda plane, nm: plane,
    "black background and holes": lambda plane, nm: np.where(FRAGMENT, plane, 0.03),
    "white backing": lambda plane, nm: np.where(disc((160, 100), (150, 92)), plane, 1.1),
    "tissue": lambda plane, nm: np.where(FRAGMENT, plane, 1.5 if nm < 750 else 0.45),
    "stain": lambda plane, nm: plane * (1 - STAIN * (0.4 if nm < 750 else 0.05)),
    "glare": lambda plane, nm: np.where(disc((100, 110), (9, 9)), 9, plane),
}


@pytest.mark.parametrize("name", SURROUNDINGS)
def test_what_is_not_writing_gives_no_finding_and_spoils_none(name):
    options = {"bands": PAIR, "change": SURROUNDINGS[name]}
    assert labels(identify_ink(page(**options))) == []
    first, *others = labels(identify_ink(page(("iron-gall", lines()), **options)))
    # Where a white ground meets the writing, a sliver of the sheet's edge is listed as undetermined.
    assert first == "non-carbon" and others in ([], ["undetermined"] * (name == "white backing"))


@pytest.mark.parametrize("writing", [[], [("iron-gall", lines())]], ids=["blank", "written"])
def test_a_worm_track_is_never_carbon_unless_it_is_marked_as_ink(writing):
    bands = page(*writing, bands=PAIR, change=lambda plane, nm: np.where(WORM, 0.03, plane))
    assert [label for label in labels(identify_ink(bands)) if label != "undetermined"] == [
        "non-carbon"
    ] * len(writing)
    assert labels(identify_ink(bands, region=(160, 98, 90, 16))) == ["carbon"]


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (16, 16), (40, 40)])
@pytest.mark.parametrize("fill", ["black", "white", "noise", "nan"])
def test_tiny_and_empty_captures_give_no_family(shape, fill):
    rng = np.random.default_rng(0)
    planes = {
        "black": lambda: np.zeros(shape, np.uint8),
        "white": lambda: np.full(shape, 255, np.uint8),
        "noise": lambda: rng.integers(0, 256, shape, np.uint8),
        "nan": lambda: np.full(shape, np.nan, np.float32),
    }
    assert labels(identify_ink({band: planes[fill]() for band in PAIR})) in ([], ["undetermined"])


def test_a_region_reads_its_own_ink():
    bands = page(("carbon", upper()), ("iron-gall", lower()))
    assert labels(identify_ink(bands, region=TOP)) == ["carbon"]
    assert labels(identify_ink(bands, region=BOTTOM)) == ["non-carbon"]
    with pytest.raises(UnreadableError, match="outside"):
        identify_ink(bands, region=(400, 0, 10, 10))


@pytest.mark.parametrize("ink_level", [0, 255])
def test_a_mask_may_draw_the_ink_in_black_or_white(tmp_path, ink_level):
    cv2.imwrite(
        str(tmp_path / "mask.png"), np.where(lower() > 0.5, ink_level, 255 - ink_level).astype(np.uint8)
    )
    result = identify_ink(page(("carbon", upper()), ("iron-gall", lower())), mask=tmp_path / "mask.png")
    assert labels(result) == ["non-carbon"]


def test_references_take_out_the_sensors_offset_and_pattern(tmp_path):
    bands = page(("carbon", lines()), bands=PAIR)
    pattern = np.where(np.arange(SHAPE[1]) % 16 < 4, 0.5, 1) * np.ones(SHAPE)
    dark = {"445": np.zeros(SHAPE), "924": np.full(SHAPE, 9000)}

    def recorded(planes):
        return {band: (plane * pattern + dark[band]).astype(np.uint16) for band, plane in planes.items()}

    references = {
        "white": save(recorded(dict.fromkeys(PAIR, 12_000)), tmp_path / "white"),
        "dark": save(recorded(dict.fromkeys(PAIR, 0)), tmp_path / "dark"),
    }
    assert labels(identify_ink(recorded(bands))) != ["carbon"]
    (corrected,) = identify_ink(recorded(bands), **references).findings
    assert corrected.label == "carbon"
    assert corrected.evidence.pixels == pytest.approx(
        identify_ink(bands).findings[0].evidence.pixels, rel=0.02
    )
    with pytest.raises(UnreadableError, match="no darker"):
        identify_ink(recorded(bands), dark=references["white"])


def test_priors_belong_to_the_published_method():
    with pytest.raises(UsageError, match="published"):
        Settings.of("ink", priors={"carbon": 2}).load()


def test_the_demos_three_inks_are_found():
    assert labels(identify_ink(demo_capture().bands)) == ["non-carbon", "carbon", "coloured"]


def test_an_orange_paint_whose_red_is_overexposed_is_not_an_ink_that_fades():
    bands = page(("orange", lines()), bands=("VIS", "IR"))
    bands["VIS"][..., 0] = np.minimum(bands["VIS"][..., 0] * 9.5, 65535)
    assert labels(identify_ink(bands)) in (["coloured"], ["undetermined"])


def test_swapped_frames_keep_their_probability_when_the_kinds_are_corrected():
    writing = measure_writing(align_bands(array_capture(page(("sepia", lines()), bands=("VIS", "IR")))))
    seen, cues = observe(writing.strokes, writing.clues), quality_cues(writing.strokes, writing.clues)
    plain, corrected = kind_posteriors(seen)[0], kind_posteriors(seen, cues)[0]
    assert corrected.sum() == pytest.approx(1) and corrected[-1] == plain[-1]
    assert not np.allclose(plain, corrected)
