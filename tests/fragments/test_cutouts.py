import numpy as np
import pytest
from PIL import Image

from foliolens.findings import Box, Finding, PageResult
from foliolens.imaging.picture import ArrayPicture
from foliolens.material.exports.cutouts import save_cutouts
from foliolens.material.fragments import find_fragments, find_fragments_by_kmeans

PICTURE = ArrayPicture(np.random.default_rng(0).integers(256, size=(60, 80, 3), dtype=np.uint8))
TRIANGLE = Finding("paper", 1.0, Box(10, 10, 40, 30), None, ((10, 10), (50, 10), (10, 40)))


def result_of(*findings, method="default"):
    return PageResult(
        source="plate.jpg", analysis="material", model=f"material-{method}@0", findings=findings
    )


@pytest.mark.parametrize(
    ("method", "find"), [("default", find_fragments), ("published", find_fragments_by_kmeans)]
)
def test_a_cutout_keeps_the_pixels_and_is_clear_in_holes_and_outside(method, find, black_plate, tmp_path):
    picture = ArrayPicture(black_plate[0])
    fragment = min(find(picture), key=lambda found: found.box.x)
    finding = Finding("papyrus", 1.0, fragment.box, None, fragment.outline)
    cutout, mask = (
        np.asarray(Image.open(p)) for p in save_cutouts(result_of(finding, method=method), picture, tmp_path)
    )
    assert np.array_equal(cutout[..., :3], black_plate[0][fragment.box.slices])
    assert np.array_equal(cutout[..., 3] == 255, mask)
    assert np.array_equal(mask, fragment.mask())
    assert (fragment.silhouette() & ~mask).sum() > 1000


def test_a_drawn_outline_is_cut_as_drawn(tmp_path):
    mask = np.asarray(Image.open(save_cutouts(result_of(TRIANGLE), PICTURE, tmp_path)[1]))
    assert mask[2, 2]
    assert not mask[-2, -2]


def test_an_existing_file_is_never_changed(tmp_path):
    (tmp_path / "plate-1.png").write_bytes(b"mine")
    paths = save_cutouts(result_of(TRIANGLE), PICTURE, tmp_path, "plate")
    assert [path.name for path in paths] == ["plate-1.2.png", "plate-1-mask.png"]
    assert (tmp_path / "plate-1.png").read_bytes() == b"mine"


def test_saving_again_makes_no_copies(tmp_path):
    for _ in range(2):
        save_cutouts(result_of(TRIANGLE), PICTURE, tmp_path)
    assert len(list(tmp_path.iterdir())) == 2
