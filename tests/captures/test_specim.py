from pathlib import Path

import numpy as np
import pytest
from loopback.documents import write_files

from foliolens import identify_ink
from foliolens.sources.captures import as_capture
from foliolens.sources.listing import list_pages
from foliolens.sources.notes import ListingNotes, Reason
from foliolens.synthetic import inks

WAVELENGTHS = (450, 550, 650, 850, 940)


def shot_files(*cubes):
    cubes = {*cubes, "capture/317", "capture/WHITEREF_317", "capture/DARKREF_317"}
    files = [f"{cube}.{end}" for cube in cubes for end in ("hdr", "raw")]
    return dict.fromkeys([*files, "317.png", "results/RGBSCENE_317.png", "metadata/317.xml"], b"")


def write_cube(path, counts):
    """`counts` are (rows, columns, bands)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    counts.astype("<u2").tofile(path.with_suffix(".raw"))
    sizes = "lines = {}\nsamples = {}\nbands = {}".format(*counts.shape)
    bands = ", ".join(map(str, WAVELENGTHS))
    path.with_suffix(".hdr").write_text(
        f"ENVI\n{sizes}\ndata type = 12\ninterleave = bip\nwavelength = {{{bands}}}"
    )


@pytest.mark.parametrize("best", ["results/REFLECTANCE_317", "capture/REFLECTANCE_317", "capture/317"])
def test_a_shot_is_one_capture(tmp_path, best):
    files = shot_files(best, "results/SAM_317")
    shot = write_files(tmp_path / "317", files)
    (ref,) = list_pages([str(tmp_path)], "capture", notes=(notes := ListingNotes()))
    assert (ref.source, ref.location, ref.error) == (str(shot), f"{shot / best}.hdr", None)
    assert (notes.counts[Reason.REFERENCE], notes.counts.total()) == (4, len(files) - 2)
    assert list(list_pages(list(map(str, shot.iterdir())), "capture")) == [ref]
    assert [ref.source for ref in list_pages([str(shot)], "photograph")] == [str(shot / "317.png")]


def test_shots_that_were_copied_into_one_folder_are_a_capture_each(tmp_path):
    names = [Path(name).name for name in shot_files("REFLECTANCE_317")]
    write_files(tmp_path, {name.replace("317", number): b"" for name in names for number in ("17", "317")})
    refs = list_pages([str(tmp_path)], "capture")
    assert [Path(ref.source).name for ref in refs] == ["REFLECTANCE_17.hdr", "REFLECTANCE_317.hdr"]


def test_the_raw_cube_stands_in_for_a_reflectance_without_its_data(tmp_path):
    write_files(tmp_path, shot_files() | {"results/REFLECTANCE_317.hdr": b""})
    assert [Path(ref.location).name for ref in list_pages([str(tmp_path)], "capture")] == ["317.hdr"]


def test_a_raw_shot_brings_its_references_each_as_one_mean_line(tmp_path):
    write_cube(tmp_path / "capture/317", np.full((20, 30, 5), 900))
    write_cube(tmp_path / "capture/DARKREF_317", np.stack([np.full((30, 5), n) for n in (230, 250)]))
    write_cube(tmp_path / "capture/WHITEREF_317", np.full((1, 31, 5), 3000))
    capture = as_capture(tmp_path)
    assert capture.dark.bands[-1].read(None, 1).tolist() == [[240] * 30]
    assert capture.white is None and "WHITEREF_317.hdr was not used" in capture.warnings[0]


def test_carbon_ink_in_a_raw_shot_does_not_fade_into_the_sensors_offset(tmp_path):
    bands = inks.write_sample("carbon", 8, "calamus", bands=tuple(map(str, WAVELENGTHS))).bands
    reflectance = np.dstack([0.7 * band / np.median(band) for band in bands.values()])
    offset = np.full((1, *reflectance.shape[1:]), 240)
    white = np.array([900, 2700, 2400, 900, 240])
    write_cube(tmp_path / "capture/317", offset + white * reflectance)
    write_cube(tmp_path / "capture/WHITEREF_317", offset + white)
    write_cube(tmp_path / "capture/DARKREF_317", offset)
    assert [finding.label for finding in identify_ink(tmp_path).findings] == ["carbon"]
