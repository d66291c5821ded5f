from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import foliolens
from foliolens.errors import UnreadableError, UsageError
from foliolens.findings import Box
from foliolens.imaging.picture import ArrayPicture
from foliolens.learning.models import load_model, save_model
from foliolens.material.options import MaterialOptions
from foliolens.material.published import method as material_published
from foliolens.material.published.spectra import FEATURE_VECTORS
from foliolens.synthetic.supports import SUPPORTS
from foliolens.training import read_examples

SMALL = MaterialOptions(sample_size=64, sample_count=9, grid=5)
MATERIALS = ("papyrus", "parchment")


def surface(material, seed, side=128):
    return SUPPORTS[material](np.random.default_rng(seed), (side, side)).clip(0, 255).astype(np.uint8)


def read(pixels, model=None, **options):
    return material_published.load(model, MaterialOptions(**options)).analyse(ArrayPicture(pixels)).findings


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("surfaces"), ["file,label,group"]
    for seed in range(16):
        Image.fromarray(surface(MATERIALS[seed % 2], seed)).save(folder / f"{seed}.png")
        rows.append(f"{seed}.png,{MATERIALS[seed % 2]},collection {seed % 3}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return read_examples(folder / "labels.csv", "material")


@pytest.fixture(scope="module")
def training(examples):
    return material_published.train(examples[:12], SMALL)


def test_a_saved_dictionary_names_each_marked_region_of_a_new_picture(training, tmp_path):
    save_model(training.model, tmp_path / "model")
    regions = (Box(0, 0, 128, 128), Box(128, 0, 128, 128))
    pixels = np.hstack([surface(material, 99) for material in MATERIALS])
    found = read(pixels, load_model(tmp_path / "model"), regions=regions, sample_count=25, pixels_per_mm=4)
    assert [(one.label, one.box) for one in found] == list(zip(MATERIALS, regions, strict=True))
    assert Box.around([sample.box for sample in found[1].evidence.samples]) == regions[1]
    assert (len(found[1].evidence.samples), found[1].evidence.size_mm) == (25, (32, 32))


def test_training_reports_the_papers_tables_for_five_vectors_and_both_kinds_of_fold(training):
    success, matrices, by_fragment, by_sample = (table.rows for table in training.report.tables[-4:])
    assert [row[:2] for row in success] == [
        [folds, vector] for folds in ("leave one out", "by collection") for vector in FEATURE_VECTORS
    ]
    assert matrices[0][2:] == ["papyrus", "100.0% (6)", "0.0% (0)", "0.0% (0)"]
    assert (by_fragment[0][4].count, by_fragment[0][5], by_sample[0][4].count) == (6, 1.0, 54)


def test_a_fragment_is_never_matched_with_itself(examples):
    # Labels that ignore the surface can be got right only by finding the fragment's own samples.
    arbitrary = [replace(one, label="ab"[index // 2 % 2]) for index, one in enumerate(examples)]
    model = material_published.train(arbitrary, SMALL).model
    report = material_published.evaluate(arbitrary, model, MaterialOptions())
    assert report.figures["balanced accuracy"].value < 0.8
    assert report.tables[-4].rows[0][2].value < 0.8


def test_a_model_is_scored_on_the_files_that_it_never_saw(training, examples):
    report = material_published.evaluate(examples[10:], training.model, MaterialOptions())
    assert (report.figures["balanced accuracy"].count, report.figures["balanced accuracy"].value) == (4, 1)
    assert any("2 rows were left out" in note for note in report.notes)


def test_evaluating_another_grid_rebuilds_the_dictionary_by_fold(examples):
    assert "rebuilt for each fold" in material_published.evaluate(examples[:6], None, SMALL).notes[0]


@pytest.mark.parametrize(
    ("pixels", "reason"),
    [
        (np.zeros((1, 1), np.uint8), "too small"),
        (surface("papyrus", 0, 255), "too small"),
        (surface("papyrus", 0, 300)[..., 1], "no saturation"),
        (np.zeros((300, 300, 3), np.uint8), "no saturation"),
        (np.full((300, 300, 3), (200, 170, 120), np.uint8), "one flat colour"),
    ],
)
def test_what_cannot_be_read_is_undetermined_with_its_reason(pixels, reason):
    (finding,) = read(pixels)
    assert finding.label == "undetermined" and reason in finding.reason


def test_a_given_mask_is_the_ink_and_must_fit_the_picture(training, tmp_path):
    Image.new("1", (128, 128), 0).save(mask := tmp_path / "all-ink.png")
    assert "no bare surface" in read(surface("papyrus", 0), training.model, mask=str(mask))[0].reason
    with pytest.raises(UnreadableError, match="128 x 128 pixels, but the image is 140 x 140"):
        read(surface("papyrus", 0, 140), training.model, mask=str(mask))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_count": 20}, "square"),
        ({"sample_count": 1000**2}, "fewer or smaller"),
        ({"sample_size": 4}, "at least 16"),
        ({"grid": 0}, "cells to a side"),
        ({"grid": 9}, "foliolens train material"),
        ({"feature_vector": "colour"}, "no feature vector"),
    ],
)
def test_wrong_options_are_refused_before_any_page_is_read(options, message):
    with pytest.raises(UsageError, match=message):
        material_published.load(None, MaterialOptions(**options))


def test_training_names_a_material_that_could_not_be_sampled(examples):
    with pytest.raises(UsageError, match=r"no fragment of papyrus .*0\.png.* too small"):
        material_published.train(examples[:2], MaterialOptions())


def test_a_folder_of_bands_reads_as_its_colour_photograph(training, tmp_path):
    pixels = surface("papyrus", 50)
    (tmp_path / "capture").mkdir()
    for channel, wavelength in enumerate((638, 540, 445)):
        Image.fromarray(pixels[..., channel]).save(tmp_path / f"capture/plate_{wavelength}nm.png")
    save_model(training.model, tmp_path / "model")
    (result,) = foliolens.scan(tmp_path / "capture", "material", jobs=1, model=tmp_path / "model")
    assert result.findings == read(pixels, training.model) and result.findings[0].label == "papyrus"


def test_the_fragment_of_a_real_plate_is_found_and_named_with_a_warning_of_its_two_labels(data):
    result = foliolens.identify_material(
        data / "material/parchment/DSS_P342_Fg001_9b2c96.jpg", method="published"
    )
    fragment = result.findings[0]
    assert fragment.label in MATERIALS and len(fragment.evidence.samples) == 25
    assert 0.2 < fragment.box.area / (result.width * result.height) < 0.7
    assert "even paper" in result.warnings[0]
