import io
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.stats import norm

from foliolens.errors import UsageError
from foliolens.figures.ink_published import draw, draw_library
from foliolens.findings import Box
from foliolens.imaging.capture import array_capture
from foliolens.ink.evidence import InkCandidate
from foliolens.ink.options import InkOptions
from foliolens.ink.published import method as ink_published
from foliolens.ink.published.bayes import INDEPENDENT_PIXELS, is_strong, rank_inks
from foliolens.ink.published.mixtures import Mixtures, Reference, fit_library, fit_mixture
from foliolens.ink.published.outcomes import Trial
from foliolens.ink.published.thickest import band_pass, thickest_ink
from foliolens.learning.models import load_model, save_model
from foliolens.settings import read_page
from foliolens.sources.captures import open_capture
from foliolens.synthetic.inks import write_sample
from foliolens.training import read_examples

PLAIN = InkOptions()


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inks")
    rows = ["capture,file,band_nm,label,layer,group"]
    for ink in ("carbon", "iron-gall", "type-b"):
        for layer in (4, 8):
            for pen in ("quill", "calamus"):
                sample = write_sample(ink, layer, pen)
                for band, pixels in sample.bands.items():
                    tifffile.imwrite(folder / f"{sample.name}_{band}.tif", pixels)
                    rows.append(f"{sample.name},{sample.name}_{band}.tif,{band},{ink},{layer},{pen}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return read_examples(folder / "labels.csv", "ink")


@pytest.fixture(scope="module")
def model(examples, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "inks.npz"
    save_model(ink_published.train(examples, PLAIN).model, path)
    return load_model(path)


def analyse(model, bands, **options):
    return ink_published.load(model, InkOptions(**options)).analyse(array_capture(bands))


def bells(**means):
    column = np.array([[mean] for mean in means.values()], float)
    return Mixtures(tuple(means), ("",) * len(means), np.ones_like(column), column, np.full_like(column, 10))


def test_the_band_pass_keeps_the_thick_stroke_under_uneven_light():
    grey = np.tile(np.linspace(120, 240, 200, dtype=np.float32), (100, 1))
    grey[:, 40:46] -= 15
    grey[:, 150:156] -= 70
    mask, _ = thickest_ink(band_pass(grey), np.ones(grey.shape, bool))
    assert mask[:, 151:155].all()
    assert mask.sum() == mask[:, 150:156].sum()


def test_em_recovers_a_known_mixture():
    rng = np.random.default_rng(0)
    fit = fit_mixture(np.concatenate([rng.normal(40, 4, 900), rng.normal(120, 10, 2100)]), 2)
    np.testing.assert_allclose(fit, [[0.3, 0.7], [40, 120], [4, 10]], rtol=0.07)


def test_a_single_flat_pixel_still_gives_a_usable_mixture():
    _, means, deviations = fit_mixture(np.array([255.0]))
    assert means == pytest.approx(255)
    assert (deviations >= 0.49).all()


def test_posteriors_follow_bayes_theorem_and_priors_can_turn_the_ranking():
    odds = (norm.pdf(54, 50, 10) / norm.pdf(54, 60, 10)) ** INDEPENDENT_PIXELS
    even, weighted = (rank_inks(bells(a=50, b=60), "IR", np.array([54.0]), p) for p in (None, {"b": 9}))
    assert even.ranking[0] == InkCandidate("a", pytest.approx(odds / (odds + 1)))
    assert weighted.ranking[0] == InkCandidate("b", pytest.approx(9 / (odds + 9)))


def test_a_result_is_strong_only_if_every_other_ink_is_under_the_threshold():
    assert is_strong(tuple(map(InkCandidate, "abc", (0.92, 0.04, 0.04))))
    assert not is_strong(tuple(map(InkCandidate, "abc", (0.94, 0.06, 0.0))))


def test_outcomes_are_first_top_three_or_neither():
    verdicts = {"infrared": rank_inks(bells(a=10, b=20, c=30, d=40), "IR", np.array([10.0]))}
    outcomes = [Trial(ink, verdicts).outcome() for ink in "abcd"]
    assert outcomes == ["successful", "screening", "screening", "unsuccessful"]


def test_a_light_that_one_ink_lacks_is_not_used():
    levels = np.arange(20.0)
    both, one = {"visible": levels, "infrared": levels}, {"visible": levels}
    assert list(fit_library([Reference("a", "", both), Reference("b", "", one)])) == ["visible"]


@pytest.mark.parametrize("ink", ["carbon", "iron-gall", "type-b"])
def test_another_hand_is_ranked_in_each_light(model, ink):
    reading = analyse(model, write_sample(ink, 8, "penna", "upper", hand=2).bands)
    [finding] = reading.findings
    assert finding.label == ink
    assert [verdict.band for verdict in finding.evidence.bands] == ["VIS", "IR"]
    assert len(finding.evidence.bands[0].layers) == 6
    assert not reading.warnings


def test_the_infrared_gives_the_label_where_the_lights_disagree(model):
    bands = {"VIS": write_sample("type-b", 4).bands["VIS"], "IR": write_sample("carbon", 4).bands["IR"]}
    assert analyse(model, bands).findings[0].label == "carbon"
    visible_only = analyse(model, {"VIS": bands["VIS"]})
    assert visible_only.findings[0].label == "type-b"
    assert "visible light only" in visible_only.warnings[0]


def test_levels_unlike_any_reference_are_flagged(model):
    brighter = {band: pixels * 16 for band, pixels in write_sample("iron-gall", 4).bands.items()}
    assert "outside those of every reference" in analyse(model, brighter).warnings[0]


def test_a_region_or_a_mask_of_either_colour_picks_the_passage(model, tmp_path):
    left, right = write_sample("carbon", 8), write_sample("iron-gall", 8)
    bands = {band: np.hstack([left.bands[band], right.bands[band]]) for band in left.bands}
    [finding] = analyse(model, bands, region=Box(250, 0, 500, 160)).findings
    assert (finding.label, finding.box.x >= 250) == ("iron-gall", True)
    mask = np.hstack([np.zeros_like(left.mask), right.mask])
    for drawn in (mask, ~mask):
        Image.fromarray(drawn).save(tmp_path / "mask.png")
        assert analyse(model, bands, mask=str(tmp_path / "mask.png")).findings[0].label == "iron-gall"


@pytest.mark.parametrize("shape", [(1, 1), (16, 16), (120, 90)])
@pytest.mark.parametrize("level", [0, 2000])
def test_a_blank_surface_gives_no_finding(model, shape, level):
    blank = np.random.default_rng(0).normal(level, level / 100, shape).astype(np.uint16)
    assert analyse(model, {"VIS": blank, "IR": blank}).findings == ()


def test_ultraviolet_alone_is_undetermined(model):
    [finding] = analyse(model, {"UV": write_sample("carbon", 4).bands["VIS"]}).findings
    assert (finding.label, "photograph" in finding.reason) == ("undetermined", True)


def test_wrong_usage_says_what_to_do(model):
    with pytest.raises(UsageError, match="foliolens train ink"):
        ink_published.load(None, PLAIN)
    with pytest.raises(UsageError, match="library has carbon"):
        ink_published.load(model, InkOptions(priors={"sepia": 2}))
    with pytest.raises(UsageError, match="raw grey levels"):
        ink_published.load(model, InkOptions(white="white.tif"))


def test_a_library_is_never_scored_on_its_own_files(examples, model):
    # Each group swaps the other's labels, which only a library that has seen the files can get right.
    swap = {"carbon": "type-b", "type-b": "carbon"}
    crossed = [
        replace(one, label=swap[one.label] if one.group == "quill" else one.label)
        for one in examples
        if one.label in swap
    ]
    own = ink_published.train(crossed, PLAIN).model
    assert ink_published.evaluate(crossed, own, PLAIN).figures["right"].hits == 0
    quills = ink_published.train([one for one in examples if one.group == "quill"], PLAIN).model
    assert ink_published.evaluate(examples, quills, PLAIN).figures["right"].count == 6


def test_figures_show_each_light(model):
    capture = write_sample("carbon", 4).capture
    result = read_page(ink_published.load(model, PLAIN), "ink", capture, None, "$x_$")
    figure = draw(result, capture, PLAIN)
    figure.savefig(io.BytesIO(), dpi=20)
    assert len(figure.axes) == 8
    assert [len(axes.lines) for axes in draw_library(model).axes] == [6, 6]


def test_real_pairs_are_ranked_and_real_blank_fragments_are_not(data):
    examples = read_examples(data / "ink/labels.csv", "ink")
    by_name = {example.ref.record["capture"]: example for example in examples}
    known = [by_name[name] for name in ("dss_690_008", "dss_690_014", "fig_msbin", "fig_ucl_O601R")]
    worker = ink_published.load(ink_published.train(known, PLAIN).model, PLAIN)
    found = [
        worker.analyse(open_capture(by_name[name].ref)).findings for name in ("dss_690_011", "dss_690_015")
    ]
    assert [[finding.label for finding in findings] for findings in found] == [["carbon"], []]


def test_the_band_pass_keeps_the_core_of_a_stroke_under_a_microscope():
    grey = np.full((240, 320), 200, np.float32)
    grey[:, 100:200] = 60
    mask, _ = thickest_ink(band_pass(grey, stroke_width=100), np.ones(grey.shape, np.bool_))
    assert mask[:, 130:170].all() and not mask[:, :100].any()
