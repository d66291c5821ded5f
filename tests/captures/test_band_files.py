import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from foliolens.errors import UnreadableError, UsageError
from foliolens.findings import Box
from foliolens.sources.captures import (
    as_capture,
    capture_from_bands,
    list_captures,
    open_capture,
)
from foliolens.sources.captures.listing import band_folder
from foliolens.sources.local.folders import LocalFolder

DEEP = np.arange(24 * 32, dtype=np.uint16).reshape(24, 32) * 80


def write(folder, names):
    """Each file holds its place in `names`."""
    for number, name in enumerate(names.split()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.full((6, 8), number, np.uint8)).save(folder / name, "PNG")
    return str(folder)


def contents(ref, wavelengths=()):
    return {band.name: int(band.read(None, 1)[0, 0]) for band in open_capture(ref, wavelengths).bands}


def test_a_folder_of_bands_is_one_capture_named_as_the_folder_was_given(tmp_path):
    [ref] = list_captures(
        write(tmp_path, "a_924nm.png a_445nm.png mask_ink.png Thumbs.db ._a_500nm.png a.png")
    )
    assert ref.source == str(tmp_path)
    assert list(contents(ref).items()) == [("445 nm", 1), ("924 nm", 0)]


def test_hundreds_of_captures_are_grouped_by_name(tmp_path):
    names = " ".join(f"day1/spot{n}_{band}.png" for n in range(120) for band in ("VIS", "IR"))
    refs = list(list_captures(write(tmp_path, f"{names} masks/1.png")))
    assert [ref.record["capture"] for ref in refs] == [f"spot{n}" for n in range(120)]
    assert len({ref.key for ref in refs}) == 120
    assert contents(refs[11]) == {"VIS": 22, "IR": 23}


def test_the_plain_photograph_beside_an_infrared_one_is_its_visible_band(tmp_path):
    folder = write(tmp_path, "a.png a_IR.png b-White.png b_940nm.png c.png c_IR.png c_VIS.png overview.png")
    assert [contents(ref) for ref in list_captures(folder)] == [
        {"VIS": 0, "IR": 1},
        {"VIS": 2, "940 nm": 3},
        {"VIS": 6, "IR": 5},
    ]


def test_a_mask_or_overview_beside_its_captures_folder_is_no_capture(tmp_path):
    [ref] = list_captures(write(tmp_path, "leaf/a_VIS.png leaf/a_IR.png leaf_mask.png overview.png"))
    assert contents(ref) == {"VIS": 0, "IR": 1}


def test_band_files_given_one_by_one_are_one_capture(tmp_path):
    write(tmp_path, "a_VIS.png a_IR.png b_VIS.png")
    [ref] = list_captures([str(tmp_path / "a_IR.png"), str(tmp_path / "a_VIS.png")])
    assert contents(ref) == {"VIS": 0, "IR": 1}


def test_a_zip_file_of_bands_reads_as_its_folder(tmp_path):
    archive = shutil.make_archive(tmp_path / "leaf", "zip", write(tmp_path / "in", "x/a_VIS.png x/a_IR.png"))
    [ref] = list_captures(archive)
    assert contents(ref) == {"VIS": 0, "IR": 1}


def test_numbered_files_ask_for_wavelengths_and_take_them_in_counting_order(tmp_path):
    folder = write(tmp_path, "F1s.png F10s.png F2s.png")
    assert "--wavelengths" in next(list_captures(folder)).error
    assert "gives 2 bands, but there are 3" in next(list_captures(folder, "500,900")).error
    assert contents(next(list_captures(folder, "500:900:200"))) == {"500 nm": 0, "700 nm": 2, "900 nm": 1}


def test_one_list_of_wavelengths_serves_many_numbered_captures(tmp_path):
    folder = write(tmp_path, "Book_1_0.png Book_1_1.png Book_2_0.png Book_2_1.png")
    assert [contents(ref) for ref in list_captures(folder, "VIS,IR")] == [
        {"VIS": 0, "IR": 1},
        {"VIS": 2, "IR": 3},
    ]


def test_names_come_before_the_option_and_a_warning_says_so(tmp_path):
    capture = as_capture(write(tmp_path, "a_445nm.png a_924nm.png"), "500,900")
    assert [band.wavelength_nm for band in capture.bands] == [445, 924]
    assert "--wavelengths was not used" in capture.warnings[0]


def test_a_lone_photograph_is_told_what_to_add(tmp_path):
    write(tmp_path, "photo.png")
    with pytest.raises(UnreadableError, match="--band VIS=FILE --band IR=FILE"):
        as_capture(tmp_path / "photo.png")


def test_missing_and_empty_places_are_errors_in_the_stream(tmp_path):
    errors = [ref.error for ref in list_captures([str(tmp_path), str(tmp_path / "gone")])]
    assert "holds no band files" in errors[0]
    assert "no such file" in errors[1]


def test_a_damaged_band_is_named(tmp_path):
    write(tmp_path, "a_VIS.png")
    (tmp_path / "a_IR.png").write_bytes(b"")
    with pytest.raises(UnreadableError, match=r"a_IR\.png.*empty"):
        as_capture(tmp_path)


def test_the_fingerprint_follows_every_band(tmp_path):
    before = next(list_captures(write(tmp_path, "a_VIS.png a_IR.png"))).fingerprint
    Image.fromarray(DEEP).save(tmp_path / "a_IR.png")
    assert next(list_captures(str(tmp_path))).fingerprint != before


def test_bands_keep_their_order_depth_and_size(tmp_path):
    tifffile.imwrite(tmp_path / "x=1.tif", DEEP)
    write(tmp_path, "y.png")
    capture = open_capture(capture_from_bands([f"924nm={tmp_path}/x=1.tif", f"vis={tmp_path}/y.png"]))
    assert [(band.light, band.width) for band in capture.bands] == [("infrared", 32), ("visible", 8)]
    np.testing.assert_array_equal(
        capture.bands[0].read(Box(3, 2, 100, 9), 2), DEEP[2:11:2, 3::2], strict=True
    )


@pytest.mark.parametrize(
    "specs", [["a.png"], ["red=a.png"], ["IR=a.png", "ir=b.png"], ["VIS=a.png", "IR=a.png"]]
)
def test_wrong_band_options_are_refused(specs):
    with pytest.raises(UsageError):
        capture_from_bands(specs)


@pytest.mark.parametrize(
    ("names", "is_one"),
    [
        ("a_445nm.png a_640nm.png a_mask.png mask_ink.png a.jpg", True),
        ("a-365.tif a-450.tif a-520.tif a-590.tif a-660.tif a-940.tif a-noise.tif", True),
        ("page-0445.jpg page-0640.jpg page-0940.jpg", False),
        ("IMG_450.jpg IMG_500.jpg IMG_550.jpg IMG_600.jpg IMG_700.jpg IMG_940.jpg", False),
        ("psalter-450.jpg psalter-940.jpg", False),
        ("a_VIS.png a_IR.png b_VIS.png b_IR.png", False),
        ("a_VIS.png a_IR.png charter.jpg", False),
        ("a_VIS.png a_IR.png book.pdf", False),
        ("a_VIS.png a_IR.png Pseudo-Dionysius_f1.jpg", False),
        ("a_VIS.png a_IR.png mummy_mask.jpg", False),
        ("a_VIS.png a_IR.png b_IR.png", False),
        ("b-412.jpg b-437.jpg b-501.jpg b-588.jpg b-640.jpg b-702.jpg", False),
    ],
)
def test_only_a_plain_set_of_bands_stands_for_its_folder(tmp_path, names, is_one):
    folder = write(tmp_path, names)
    assert bool(band_folder(LocalFolder(folder, folder), names.split())) == is_one


def test_images_in_memory_make_a_capture():
    clear = Image.new("RGBA", (4, 3), (0, 0, 0, 0))
    visible, infrared = as_capture({"VIS": clear, 940: DEEP}).bands
    assert visible.read(None, 1).tolist() == np.full((3, 4, 3), 255).tolist()
    assert infrared.read(None, 1).dtype == np.uint16
    assert [band.name for band in as_capture([DEEP, DEEP], "445,924").bands] == ["445 nm", "924 nm"]
    with pytest.raises(UsageError, match="wavelengths"):
        as_capture(np.dstack([DEEP] * 5))


def test_the_real_captures_are_found_with_the_bands_that_their_table_gives(data):
    found = {ref.record.get("capture"): ref for ref in list_captures(str(data / "ink"))}
    assert [band.band for band in found["H58"].bands] == ["VIS", "1000"]
    assert len(found["O601R"].bands) == 20
    assert sum([band.band for band in ref.bands] == ["445", "924"] for ref in found.values()) == 11
    assert "--wavelengths" in found["z35"].error


def test_python_callers_may_give_path_objects_and_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    for band in ("VIS", "IR"):
        Image.new("L", (9, 8), 100).save(tmp_path / f"spot_{band}.png")
    assert as_capture({"VIS": "~/spot_VIS.png", "IR": Path("~/spot_IR.png")}).width == 9
    assert [len(ref.bands) for ref in list_captures(Path("~"))] == [2]
    with pytest.raises(UnreadableError, match=r"~/gone\.png: no such file"):
        as_capture({"VIS": "~/gone.png"})
