"""A page that was not really read is an error or has a warning, and a legible one is read."""

import io

import numpy as np
import pytest
import tifffile
from imaging.pictures import error_of, printed, saved, tiff

from foliolens.errors import UnreadableError
from foliolens.imaging.masks import read_mask
from foliolens.imaging.reader import as_picture, count_pages, open_picture

PAGE = printed()
INK = PAGE < 128
BORDER = np.s_[:, :20]
INSIDE = np.s_[:, 20:]


def framed(samples, value):
    samples[BORDER] = value
    return samples


def with_hot_pixels(samples):
    samples[::9, :20:3] = np.linspace(20_000, 65_535, 7)
    return samples


DEEP_PAGES = {
    "10 bits, white border": lambda: framed(PAGE.astype(np.uint16) << 2, 65535),
    "12 bits, white border": lambda: framed(PAGE.astype(np.uint16) << 4, 65535),
    "12 bits, lossy white border": lambda: framed(PAGE.astype(np.uint16) << 4, np.arange(65_515, 65_535)),
    "12 bits, hot pixels": lambda: with_hot_pixels(PAGE.astype(np.uint16) << 4),
    "float, -9999 border": lambda: framed(PAGE.astype(np.float32), -9999),
    "float, lowest border": lambda: framed(PAGE / np.float32(255), np.finfo(np.float32).min),
    "float, highest border": lambda: framed(PAGE / 255, 1e300),
    "float, NaN border": lambda: framed(PAGE / 255, np.nan),
    "signed, no-data border": lambda: framed(PAGE.astype(np.int16) << 4, -32768),
    "32 bits": lambda: PAGE.astype(np.uint32) * 0x01010101,
}


@pytest.mark.parametrize("name", DEEP_PAGES)
def test_levels_come_from_the_bulk_of_the_pixels(name):
    picture = open_picture(tiff(DEEP_PAGES[name]()))
    assert error_of(picture.grey().pixels[INSIDE], PAGE[INSIDE]) < 1.5
    assert not picture.warnings


@pytest.mark.parametrize(
    "samples",
    [
        (~INK).astype(np.uint8),
        framed((~INK).astype(np.uint8), 255),
        (~INK).astype(np.uint16),
        (~INK).astype(np.float32),
        framed((~INK).astype(np.float32), -9999),
        PAGE.astype(np.uint16) * 4 + 40_000,
        PAGE / np.float32(1e6),
        PAGE.astype(np.int16) * 100 - 30_000,
    ],
)
def test_print_stands_out_whatever_range_the_samples_use(samples):
    pixels = as_picture(samples).grey().pixels[INSIDE].astype(int)
    assert pixels[~INK[INSIDE]].min() - pixels[INK[INSIDE]].max() > 100


def test_a_small_bright_object_on_a_dark_ground_keeps_its_levels():
    plate = PAGE // 4
    plate[:30, :30] = np.linspace(60, 250, 30)
    assert np.array_equal(as_picture(plate.astype(np.uint16) * 257).grey().pixels, plate)


def test_a_page_with_nothing_to_see_says_so():
    with pytest.raises(UnreadableError, match="no data"):
        open_picture(tiff(np.full((9, 9), np.nan, np.float32))).grey()
    for samples, words in (
        (np.where(INK, 0.5, np.nan), "no data"),
        (PAGE // 32, "black"),
        (framed(PAGE // 32, 255), "black"),
        (PAGE * 0, "black"),
    ):
        (picture := as_picture(samples)).grey()
        assert words in picture.warnings[0]


def test_an_unused_alpha_channel_does_not_blank_the_page():
    assert np.array_equal(open_picture(saved(np.dstack([PAGE, PAGE * 0]), "PNG")).grey().pixels, PAGE)


@pytest.mark.parametrize("mask", [INK * 1, ~INK * 1, ~INK * 255])
def test_a_mask_of_0_and_1_marks_the_ink_either_way(tmp_path, mask):
    (path := tmp_path / "mask.png").write_bytes(saved(mask.astype(np.uint8), "PNG"))
    assert np.array_equal(read_mask(path), INK)


def fax(padding=0):
    """Group 4 in one strip, after its directory."""

    whole = saved(~INK, "TIFF", compression="group4")
    with tifffile.TiffFile(io.BytesIO(whole)) as file:
        page = file.pages[0]
        strip = whole[page.dataoffsets[0] :][: page.databytecounts[0]] + bytes(padding)
    written = tiff(
        iter([strip]), shape=INK.shape, dtype=bool, compression="packbits", photometric="minisblack"
    )
    with tifffile.TiffFile(stream := io.BytesIO(written)) as file:
        file.pages[0].tags["Compression"].overwrite(4)
    return stream.getvalue()


FILES = {
    **{
        kind: lambda kind=kind: saved(PAGE, kind)
        for kind in ("JPEG", "PNG", "WEBP", "BMP", "GIF", "PPM", "PDF")
    },
    "progressive JPEG": lambda: saved(PAGE, "JPEG", progressive=True),
    "lossless WebP": lambda: saved(PAGE, "WEBP", lossless=True, method=0),
    "AVIF": lambda: saved(PAGE, "AVIF", speed=10, max_threads=1),
    "JPEG 2000": lambda: saved(PAGE, "JPEG2000"),
    "TIFF": lambda: tiff(PAGE),
    "16-bit colour TIFF": lambda: tiff(np.dstack([PAGE.astype(np.uint16) * 257] * 3)),
    "bilevel TIFF": lambda: tiff(INK, photometric="miniswhite"),
    **{
        f"{kind} TIFF": lambda kind=kind: tiff(PAGE, compression=kind, rowsperstrip=400)
        for kind in ("lzw", "zlib", "jpeg", "packbits")
    },
    "fax TIFF": fax,
}


def complaints(file, page=1):
    try:
        (picture := open_picture(file, page)).grey(0.5)
    except UnreadableError as error:
        return [str(error)]
    return list(picture.warnings)


@pytest.mark.parametrize("name", FILES)
def test_a_file_filled_with_zeros_after_an_interrupted_copy_is_reported(name):
    whole = FILES[name]()
    assert not complaints(whole)
    for kept in (0.1, 0.5, 0.82):
        assert complaints(whole[: int(kept * len(whole))].ljust(len(whole), b"\0")), kept


@pytest.mark.parametrize("kept", [0.3, 0.52, 0.9])
@pytest.mark.parametrize("options", [{}, {"compression": "lzw"}, {"tile": (64, 64)}], ids=str)
def test_no_page_of_a_book_that_was_filled_with_zeros_is_lost_in_silence(options, kept):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for _ in range(4):
            writer.write(PAGE, metadata=None, **options)
    filled = file.getvalue()[: int(kept * len(file.getvalue()))].ljust(len(file.getvalue()), b"\0")
    reported = [bool(complaints(filled, page + 1)) for page in range(count_pages(filled))]
    assert reported.index(True) == int(4 * kept)
    assert all(reported[int(4 * kept) :])


def test_a_band_that_is_read_for_measuring_reports_it_too():
    whole = tiff(PAGE.astype(np.uint16))
    (picture := open_picture(whole[:99_999].ljust(len(whole), b"\0"))).samples()
    assert "61% of it is one flat tone" in picture.warnings[0]


def test_padding_after_a_whole_picture_is_no_loss():
    for file in (saved(PAGE, "JPEG") + bytes(9999), saved(PAGE, "PNG") + bytes(9999), fax(padding=9999)):
        assert not complaints(file)


def test_margins_and_backdrops_are_no_loss():
    rows, columns = np.indices(PAGE.shape)
    half_empty = np.where(rows < 200, PAGE, 255)
    on_black = np.where(np.hypot(rows - 100, columns - 160) < 120, PAGE, 0)
    letterboxed = np.where(abs(rows - 200) < 100, PAGE, 0)
    thin_border = np.where(rows < 380, PAGE, 0)
    skewed = np.where(rows < 380 - columns // 40, PAGE, 0)
    for page in (skewed, half_empty, on_black, letterboxed, thin_border):
        assert not complaints(saved(page.astype(np.uint8), "PNG"))
    assert not complaints(saved(np.pad(PAGE, ((0, 3000), (0, 900)), constant_values=255), "WEBP"))
