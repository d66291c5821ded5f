import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from skimage import data as photographs

import foliolens
from datasets.held_out import material_model_without, whole_material_model_without
from datasets.material.copies import on_mount
from datasets.material.photographs import SCROLLS_FOLD, core, picture_of, written_areas
from foliolens.errors import UsageError
from foliolens.findings import UNDETERMINED, Box
from foliolens.imaging.depth import to_grey
from foliolens.learning.models import save_model
from foliolens.material.classifier import ON_A_MOUNT
from foliolens.material.fragments import find_fragments
from foliolens.material.identifier import identify_support, reader_of
from foliolens.material.storing import classifier_of
from foliolens.synthetic.fragments import plate
from foliolens.synthetic.supports import SUPPORTS
from foliolens.training import read_examples


@pytest.fixture(scope="module")
def synthetic_plate():
    pixels, pieces = plate(seed=0)
    return pixels, pieces, foliolens.identify_material(pixels, pixels_per_mm=10)


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    """Two classes that the shipped model has no names for, and a model trained on them."""
    folder, rng = tmp_path_factory.mktemp("workshop"), np.random.default_rng(0)
    for part, count in (("train", 3), ("test", 1)):
        for label, support in (("ribbed", "papyrus"), ("cloudy", "parchment")):
            (folder / part / label).mkdir(parents=True)
            for number in range(count):
                pixels = SUPPORTS[support](rng, (220, 220)).astype(np.uint8)
                Image.fromarray(pixels).save(folder / part / label / f"{number}.png")
    return folder, foliolens.train("material", folder / "train", folder / "model.npz")


def best(finding):
    return finding.evidence.ranking[0].label


def test_each_piece_of_a_plate_gets_its_support_size_and_votes(synthetic_plate):
    _, pieces, result = synthetic_plate
    found = sorted(result.findings, key=lambda finding: finding.box.x)
    assert [best(finding) for finding in found] == [piece.label for piece in pieces]
    for finding in found:
        assert finding.evidence.size_mm == (finding.box.w / 10, finding.box.h / 10)
        assert all(vote.box.intersection(finding.box) == vote.box for vote in finding.evidence.samples)


def test_a_greyscale_copy_gets_the_same_answer(synthetic_plate):
    pixels, pieces, _ = synthetic_plate
    colour, grey = (
        foliolens.identify_material(copy, regions=[pieces[1].box]).findings
        for copy in (pixels, to_grey(pixels))
    )
    assert [best(one) for one in colour] == [best(one) for one in grey] == ["parchment"]


def test_the_figure_shows_each_fragments_surface(synthetic_plate):
    figure = synthetic_plate[2].figure()
    figure.savefig(io.BytesIO(), dpi=30)
    assert [axes.get_title() for axes in figure.axes].count("Its surface, ink filled in") == 3


def test_a_users_mask_decides_what_is_ink(tmp_path):
    Image.new("L", (300, 300), 0).save(tmp_path / "all-ink.png")
    pixels = SUPPORTS["papyrus"](np.random.default_rng(0), (300, 300)).astype(np.uint8)
    result = foliolens.identify_material(pixels, regions=[(0, 0, 300, 300)], mask=tmp_path / "all-ink.png")
    assert "too little bare surface" in result.findings[0].reason


@pytest.mark.parametrize("name", ["chelsea", "gravel", "brick", "camera", "coffee"])
def test_an_everyday_photograph_is_undetermined(name):
    assert {one.label for one in foliolens.identify_material(getattr(photographs, name)()).findings} == {
        UNDETERMINED
    }


@pytest.mark.parametrize("shape", [(1, 1), (16, 16), (2, 9000), (400, 400)])
@pytest.mark.parametrize("tone", [0, 128])
def test_a_tiny_or_flat_image_is_undetermined(shape, tone):
    (finding,) = foliolens.identify_material(np.full(shape, tone, np.uint8)).findings
    assert finding.label == UNDETERMINED


@pytest.mark.parametrize(
    ("options", "message"), [({"grid": 5}, "--method published"), ({"pixels_per_mm": 0}, "above 0")]
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        foliolens.identify_material(np.zeros((8, 8), np.uint8), **options)


def test_a_model_that_lacks_an_array_is_called_damaged(tmp_path):
    model = material_model_without(None)
    arrays = {name: array for name, array in model.arrays.items() if name != "head.bias"}
    save_model(replace(model, arrays=arrays), tmp_path / "model.npz")
    with pytest.raises(UsageError, match="is damaged"):
        foliolens.identify_material(np.zeros((8, 8), np.uint8), model=tmp_path / "model.npz")


def test_a_users_own_classes_are_learnt_and_cross_validated(workshop):
    folder, report = workshop
    assert report.figures["balanced accuracy"].count == 6
    (finding,) = foliolens.identify_material(
        folder / "test/ribbed/0.png", model=folder / "model.npz"
    ).findings
    assert finding.label == "ribbed"


@pytest.fixture(scope="module")
def papyri(tmp_path_factory):
    """A model of two classes of papyrus. One photograph also holds a smaller papyrus and a paper."""
    folder, rng = tmp_path_factory.mktemp("papyri"), np.random.default_rng(0)
    for label, supports in (("fine", ["papyrus"]), ("coarse", ["papyrus", "papyrus", "paper"])):
        pixels = np.full((600, 600 * len(supports), 3), 30, np.uint8)
        for at, support in enumerate(supports):
            side = 500 - 50 * at
            pixels[Box(50 + 600 * at, 50, side, side).slices] = SUPPORTS[support](rng, (side, side))
        (folder / label).mkdir()
        Image.fromarray(pixels).save(folder / label / "plate.png")
    return folder / "model.npz", foliolens.train("material", folder, folder / "model.npz")


def test_training_reads_every_piece_and_names_those_of_another_support(papyri):
    *_, borrowed, left_out = papyri[1].notes
    assert "took their photograph's label: 1." in borrowed
    assert left_out.startswith("Not trained on the piece at 12") and "it looks like" in left_out


def test_a_users_model_gives_no_answer_on_a_support_that_it_was_not_taught(papyri, synthetic_plate):
    pixels, pieces, _ = synthetic_plate
    regions = [piece.box for piece in pieces if piece.label == "paper"]
    (finding,) = foliolens.identify_material(pixels, regions=regions, model=papyri[0]).findings
    assert (finding.label, finding.score) == (UNDETERMINED, 0)
    assert finding.reason.startswith("it looks like paper")


def test_new_files_test_the_model_itself(workshop):
    folder, _ = workshop
    report = foliolens.evaluate("material", folder / "test", model=folder / "model.npz")
    assert report.figures["balanced accuracy"].value == 1
    assert "trained on none" in report.notes[0]


def test_a_model_is_never_scored_on_its_own_training_files(workshop):
    folder, _ = workshop
    (folder / "two.csv").write_text("file,label\ntrain/ribbed/0.png,ribbed\ntrain/cloudy/0.png,cloudy\n")
    with pytest.raises(UsageError, match="trained on these files"):
        foliolens.evaluate("material", folder / "two.csv", model=folder / "model.npz")


def test_one_class_is_too_few_to_train_on(workshop):
    folder, _ = workshop
    (folder / "one.csv").write_text("file,label\ntrain/ribbed/0.png,ribbed\n")
    with pytest.raises(UsageError, match="two classes"):
        foliolens.train("material", folder / "one.csv", folder / "other.npz")


def test_no_figure_is_given_on_the_shipped_networks_own_files(data, tmp_path):
    examples = read_examples(data / "material" / "labels.csv", "material")
    chosen = [next(one for one in examples if (one.label, one.fold) == (label, fold))
              for label in ("paper", "papyrus") for fold in (1, 4)]  # fmt: skip
    rows = (f"{one.ref.location},{one.label},{one.fold}" for one in chosen)
    (tmp_path / "few.csv").write_text("\n".join(["file,label,fold", *rows]))
    with pytest.raises(UsageError, match="trained on all these files"):
        foliolens.evaluate("material", tmp_path / "few.csv")
    assert not foliolens.train("material", tmp_path / "few.csv", tmp_path / "model.npz").figures


def test_the_shipped_fibre_test_favours_papyrus_where_fibres_cross():
    fibre_test = classifier_of(material_model_without(None)).fibre_test
    assert fibre_test(np.float32([0.05, 0.03])) < 0 < fibre_test(np.float32([0.2, 0.25]))


def test_a_real_papyrus_has_its_fibre_direction(data):
    file = next((data / "material" / "papyrus").glob("DSS_*"))
    finding = foliolens.identify_material(file).findings[0]
    assert finding.label == "papyrus"
    assert abs((finding.evidence.fibre_degrees + 45) % 90 - 45) < 10


def test_a_piece_that_is_outlined_with_its_mount_is_not_given_the_mounts_support(data):
    leaves = [one for one in core() if one.label == "parchment" and one.fold == SCROLLS_FOLD]
    mount = next(area for area in written_areas() if area.example.label == "paper").blank
    reader, rng, reasons = reader_of(whole_material_model_without("Scrolls")), np.random.default_rng(0), []
    for picture in map(picture_of, leaves[:: len(leaves) // 3]):
        finding = identify_support(*on_mount(rng, picture, find_fragments(picture)[0], mount), reader)
        assert finding.label != "paper"
        reasons.append(finding.reason)
    assert ON_A_MOUNT in reasons
