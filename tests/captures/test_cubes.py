import errno
import tracemalloc

import h5py
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat
from spectral.io.envi import save_image

from foliolens.errors import LimitError, UnreadableError
from foliolens.findings import Box
from foliolens.sources.captures import as_capture, cubes, list_captures, open_capture
from foliolens.sources.refs import PageRef

CUBE = np.random.default_rng(0).integers(0, 60000, (37, 45, 6), np.uint16)
PLANES = CUBE.transpose(2, 0, 1)
NM = [450, 550, 650, 750, 850, 950]
LISTED = f"wavelength = {{\n{', '.join(map(str, NM))}\n}}"


def envi(folder, interleave="bil", lines=LISTED, data="c.raw", dtype="<u2", offset=0):
    order = {"bil": (0, 2, 1), "bip": (0, 1, 2), "bsq": (2, 0, 1)}[interleave.lower()]
    (folder / data).write_bytes(bytes(offset) + CUBE.transpose(order).astype(dtype).tobytes())
    header = f"ENVI\n; a comment\nSamples = 45\nlines = 37\nbands = 6\ndata type = 12\nsensor =\n{lines}\n"
    (folder / "c.hdr").write_text(f"{header}interleave = {interleave}\nheader offset = {offset}\n")
    return folder / "c.hdr"


def hyperdoc(folder, **storage):
    with h5py.File(folder / "c.h5", "w") as file:
        file.create_dataset("DataCube", data=PLANES, **storage)
        file.attrs["wl"] = NM
    return folder / "c.h5"


def mat_5(folder):
    savemat(
        folder / "c.mat",
        {"GT": CUBE[..., 0], "white_ref": CUBE * 0, "HSI": CUBE, "wavelengths": NM},
        do_compression=True,
    )
    return folder / "c.mat"


def mat_7_3(folder):
    with h5py.File(folder / "c.mat", "w", userblock_size=512) as file:
        file["cube"], file["lambda"] = CUBE.T, np.array([NM]) / 1000
    with (folder / "c.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    return folder / "c.mat"


def tiff(folder, array=PLANES, **options):
    options = {"metadata": {"wavelengths": NM}, "photometric": "minisblack"} | options
    tifffile.imwrite(folder / "c.tif", array, **options)
    return folder / "c.tif"


def named_pages(folder, names=tuple(f"{nm} nm" for nm in NM)):
    with tifffile.TiffWriter(folder / "c.tif") as writer:
        for plane, name in zip(PLANES, names, strict=True):
            writer.write(plane, metadata=None, extratags=[(285, "s", 0, name)])
    return folder / "c.tif"


FORMATS = {
    "bil": envi,
    "bip, named by its data": lambda at: envi(at, "bip", data="c").with_suffix(""),
    "bsq, big-endian, offset": lambda at: envi(at, "BSQ", f"byte order = 1\n{LISTED}", "c.DAT", ">u2", 7),
    "hdf5": hyperdoc,
    "hdf5 in chunks": lambda at: hyperdoc(at, chunks=(4, 10, 16), compression="gzip"),
    "mat 5": mat_5,
    "mat 7.3": mat_7_3,
    "tiff pages": tiff,
    "tiff with named pages": named_pages,
    "imagej": lambda at: tiff(at, imagej=True, metadata={"Labels": [f"{nm}nm" for nm in NM]}),
    "ome": lambda at: tiff(
        at, ome=True, metadata={"axes": "CYX", "Channel": {"Name": [f"{n}nm" for n in NM]}}
    ),
    "tiff samples": lambda at: tiff(at, CUBE, planarconfig="contig", byteorder=">"),
    "tiff in tiles": lambda at: tiff(at, CUBE, planarconfig="contig", tile=(16, 16), compression="zlib"),
    "tiff in planes": lambda at: tiff(
        at, planarconfig="separate", rowsperstrip=5, compression="zlib", predictor=True
    ),
    "array": lambda at: PLANES,
}


@pytest.fixture(scope="module", params=FORMATS)
def capture(request, tmp_path_factory):
    written = FORMATS[request.param](tmp_path_factory.mktemp("cube"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cubes, "BLOCK_BYTES", 1500)
        yield as_capture(written, NM if request.param == "array" else ())


def test_every_format_gives_the_same_bands_at_full_depth(capture):
    assert [band.wavelength_nm for band in capture.bands] == NM
    np.testing.assert_array_equal(
        np.dstack([band.read(None, 1) for band in capture.bands]), CUBE, strict=True
    )


@given(st.builds(Box, *[st.integers(0, 30)] * 2, *[st.integers(1, 50)] * 2), st.integers(1, 9))
def test_a_window_is_that_part_of_the_whole(capture, box, step):
    expected = CUBE[box.slices][::step, ::step]
    np.testing.assert_array_equal(capture.bands[4].read(box, step), expected[..., 4])
    if capture.read_cube:
        np.testing.assert_array_equal(capture.read_cube([5, 0, 2], box, step), expected[..., [5, 0, 2]])


@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "f4", "f8", "u4"])
def test_envi_files_from_another_library_read_back(tmp_path, dtype):
    cube, header = CUBE.astype(dtype), tmp_path / "c.hdr"
    save_image(str(header), cube, byteorder=1, metadata={"wavelength": NM})
    np.testing.assert_array_equal(as_capture(header).read_cube(range(6), None, 1), cube, strict=True)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig"])
def test_a_header_saved_on_windows_reads_the_same(tmp_path, encoding):
    header = envi(tmp_path, lines=f"description = {{at 20 \u00b0C,\nbands = 3}}\n{LISTED} ; calibrated")
    header.write_text(header.read_text(), encoding=encoding, newline="\r\n")
    assert [band.wavelength_nm for band in as_capture(header).bands] == NM


def test_a_tiff_of_very_many_pages_is_a_cube(tmp_path):
    planes = np.tile(PLANES, (12, 1, 1))
    capture = as_capture(tiff(tmp_path, planes, metadata=None, compression="zlib"), "400:1110:10")
    np.testing.assert_array_equal(capture.read_cube([70, 1], Box(3, 4, 9, 8), 1), CUBE[4:12, 3:12, [4, 1]])


def test_a_window_of_a_cube_larger_than_memory_takes_little_memory(tmp_path):
    with h5py.File(tmp_path / "c.h5", "w") as file:  # 400 GB, of which one chunk is written.
        cube = file.create_dataset("DataCube", (500, 20000, 20000), "u2", chunks=(10, 64, 64))
        cube[3, 15000, 15000], cube.attrs["wl"] = 7, np.arange(400, 900)
    tracemalloc.start()
    window = as_capture(tmp_path / "c.h5").bands[3].read(Box(15000, 15000, 200, 200), 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (window[0, 0], window.sum()) == (7, 7)
    assert peak < 20e6


@pytest.mark.parametrize(
    "write", [lambda at: envi(at, lines="wavelength = {}"), lambda at: tiff(at, metadata=None)]
)
def test_wavelengths_are_asked_for_and_never_guessed(tmp_path, write):
    path = write(tmp_path)
    with pytest.raises(UnreadableError, match="--wavelengths"):
        as_capture(path)
    assert as_capture(path, "450:950:100").bands[5].name == "950 nm"


def test_pages_that_are_no_band_are_left_out_with_a_warning(tmp_path):
    capture = as_capture(named_pages(tmp_path, ["colour", "450nm", "noise", "850nm", "mask", "raking 950nm"]))
    assert [band.name for band in capture.bands] == ["450 nm", "850 nm"]
    np.testing.assert_array_equal(capture.bands[1].read(None, 1), PLANES[3])
    assert "left out" in capture.warnings[0]


def test_bad_bands_and_ignored_values_hold_no_measurement(tmp_path):
    lines = f"{LISTED}\nbbl = {{0, 1, 1, 0, 1, 1}}\ndata ignore value = {CUBE[0, 0, 4]}"
    capture = as_capture(envi(tmp_path, lines=lines))
    assert [band.wavelength_nm for band in capture.bands] == [550, 650, 850, 950]
    assert capture.read_cube([2], None, 1)[0, :2, 0].tolist() == [0, CUBE[0, 1, 4]]


@pytest.mark.parametrize("write", [envi, hyperdoc, mat_5, tiff, named_pages, FORMATS["tiff in tiles"]])
def test_a_cut_off_file_is_an_error_and_not_a_shorter_capture(tmp_path, write):
    path = write(tmp_path)
    cut = tmp_path / "c.raw" if write is envi else path
    cut.write_bytes(cut.read_bytes()[:12000])
    with pytest.raises(UnreadableError):
        as_capture(path, NM).bands[-1].read(None, 1)


def test_a_stack_that_is_cut_off_after_its_first_page_is_not_taken_for_a_preview(tmp_path):
    envi(tmp_path)
    stack = tiff(tmp_path, imagej=True, metadata={"Labels": [f"{nm}nm" for nm in NM]})
    stack.write_bytes(stack.read_bytes()[:12000])
    _, cut = list_captures(str(tmp_path))
    with pytest.raises(UnreadableError, match="ends early"):
        open_capture(cut)


def test_a_header_that_describes_only_part_of_its_data_file_gives_a_warning(tmp_path):
    assert as_capture(envi(tmp_path)).warnings == ()
    assert "longer than its header says" in as_capture(envi(tmp_path, dtype="<f4")).warnings[0]


@pytest.mark.parametrize("kind", ["link", "storage", "virtual"])
def test_an_hdf5_file_cannot_have_another_file_read(tmp_path, kind):
    other = str(hyperdoc(tmp_path))
    with h5py.File(tmp_path / "trap.h5", "w") as file:
        if kind == "link":
            file["DataCube"] = h5py.ExternalLink(other, "DataCube")
        elif kind == "storage":
            file.create_dataset("DataCube", PLANES.shape, "u2", external=[(other, 0, PLANES.nbytes)])
        else:
            layout = h5py.VirtualLayout(PLANES.shape, "u2")
            layout[:] = h5py.VirtualSource(other, "DataCube", PLANES.shape)
            file.create_virtual_dataset("DataCube", layout)
    with pytest.raises(UnreadableError, match="links are not followed"):
        as_capture(tmp_path / "trap.h5", NM)


def test_a_tiff_with_an_envi_header_is_not_read_as_raw_samples(tmp_path):
    tiff(tmp_path)
    header = envi(tmp_path, lines=f"file type = TIFF\n{LISTED}").rename(tmp_path / "c.tif.hdr")
    (tmp_path / "c.raw").unlink()
    assert [ref.source[-5:] for ref in list_captures(str(tmp_path))] == ["c.tif"]
    with pytest.raises(UnreadableError, match="name that file"):
        as_capture(header)


def test_an_envi_header_cannot_name_its_data_file(tmp_path):
    header = envi(tmp_path, lines=f"data file = {tmp_path}/other.raw", data="other.raw")
    with pytest.raises(UnreadableError, match="data file is missing"):
        as_capture(header, NM)


@pytest.mark.parametrize(
    ("shape", "chunks"),
    [((6, 10**5, 10**5), (1, 8, 8)), ((6, 20000, 20000), (6, 15000, 9)), ((2000, 30000, 30000), (1, 8, 8))],
)
def test_a_cube_past_the_limits_is_refused_unread(tmp_path, shape, chunks):
    with h5py.File(tmp_path / "c.h5", "w") as file:
        file.create_dataset("DataCube", shape, "u2", chunks=chunks)
    with pytest.raises(LimitError, match="limit"):
        as_capture(tmp_path / "c.h5", np.linspace(450, 950, shape[0]))


def test_a_folder_gives_each_cube_once_without_previews_or_references(tmp_path):
    envi(tmp_path), mat_5(tmp_path), tiff(tmp_path)
    for name in ("preview.png", "c.png", "DARKREF_c.hdr", "WHITEREF_c.hdr"):
        (tmp_path / name).touch()
    assert [ref.source[-5:] for ref in list_captures(str(tmp_path))] == ["c.hdr", "c.mat", "c.tif"]
    loose = [str(tmp_path / name) for name in ("c.mat", "c.raw")]
    assert [ref.source for ref in list_captures(loose)] == loose


def test_the_real_cubes_open(data):
    corn = as_capture(data / "ink/formats/envi_bil_uint16")
    assert (corn.height, corn.width, len(corn.bands)) == (31, 43, 580)
    pens = as_capture(data / "ink/uwa/Blue_1_1-2.mat", "400:720:10")
    assert pens.read_cube(range(33), None, 1).shape == (81, 627, 33)


def test_a_file_that_may_not_be_read_gives_our_own_error(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise PermissionError(errno.EACCES, "Permission denied")

    stack = tiff(tmp_path)
    monkeypatch.setattr("pathlib.Path.open", refuse)  # The superuser may read anything.
    with pytest.raises(UnreadableError, match="permission denied"):
        open_capture(PageRef(str(stack), str(stack)))
