import io
import struct

import numpy as np
import pillow_heif
import pypdfium2 as pdfium
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from imaging.pictures import COLUMNS, GREY, RGB, error_of, saved, tiff
from PIL import Image, ImageOps
from scipy.ndimage import center_of_mass

from foliolens.errors import LimitError, UnreadableError, UsageError
from foliolens.findings import Box
from foliolens.imaging.reader import as_picture, count_pages, open_picture
from foliolens.imaging.resizing import resized


def heic(pixels):
    file = io.BytesIO()
    pillow_heif.from_pillow(Image.fromarray(pixels)).save(file, quality=95)
    return file.getvalue()


COLOUR_FILES = {
    "jpeg": lambda: saved(RGB, "JPEG", quality=95),
    "cmyk jpeg": lambda: saved(RGB, "JPEG", "CMYK", quality=95),
    "png": lambda: saved(RGB, "PNG"),
    "webp": lambda: saved(RGB, "WEBP", quality=95),
    "bmp": lambda: saved(RGB, "BMP"),
    "jp2": lambda: saved(RGB, "JPEG2000"),
    "avif": lambda: saved(RGB, "AVIF", quality=95, speed=10, max_threads=1),
    "ppm": lambda: saved(RGB, "PPM"),
    "heic": lambda: heic(RGB),
    "pdf": lambda: saved(RGB, "PDF", quality=95),
    "cmyk pdf": lambda: saved(RGB, "PDF", "CMYK", quality=95),
    "cmyk tiff": lambda: saved(RGB, "TIFF", "CMYK"),
    "16-bit tiff": lambda: tiff(RGB.astype(np.uint16) * 257, compression="zlib"),
    "12-in-16 tiff": lambda: tiff(RGB.astype(np.uint16) * 16),
    "float tiff": lambda: tiff(RGB.astype(np.float32) / 255, photometric="rgb"),
    "planar tiled tiff": lambda: tiff(np.moveaxis(RGB, 2, 0), photometric="rgb", tile=(32, 32)),
}


@pytest.mark.parametrize("name", COLOUR_FILES)
def test_every_format_gives_the_same_colours(name):
    tolerance = 25 if name == "cmyk pdf" else 3  # PDF readers convert CMYK as a press would print it.
    assert error_of(open_picture(COLOUR_FILES[name]()).colour().pixels, RGB) < tolerance


@pytest.mark.parametrize("name", COLOUR_FILES)
@pytest.mark.parametrize("kept", [0.3, 0.9])
def test_a_cut_off_file_is_never_read_as_a_page(name, kept):
    whole = COLOUR_FILES[name]()
    with pytest.raises(UnreadableError):
        open_picture(whole[: int(len(whole) * kept)]).grey(0.25, draft=True)


@pytest.mark.parametrize("kept", [0.5, 0.9])
def test_a_cut_off_jpeg_that_was_given_its_end_marker_is_not_a_grey_page(kept):
    whole = COLOUR_FILES["jpeg"]()
    with pytest.raises(UnreadableError, match="ends early"):
        open_picture(whole[: int(len(whole) * kept)] + b"\xff\xd9").grey(0.25)


def test_a_whole_jpeg_may_end_in_the_grey_of_a_cut_off_one():
    padded = np.pad(GREY, 32, constant_values=128)
    assert error_of(open_picture(saved(padded, "JPEG")).grey().pixels, padded) < 3


def web_pdf(samples, coding=b""):
    """Like a linearised PDF, it names its catalogue at the start."""
    picture = b"/Subtype/Image/Width 128/Height 96/ColorSpace/DeviceGray/BitsPerComponent 8" + coding
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/MediaBox[0 0 128 96]/Contents 4 0 R/Resources<</XObject<</I 5 0 R>>>>>>",
        b"<</Length 23>>stream\n128 0 0 96 0 0 cm /I Do\nendstream",
        b"<<%s/Length %d>>stream\n%s\nendstream" % (picture, len(samples), samples),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % numbered for numbered in enumerate(objects, 1))
    return b"%PDF-1.4\ntrailer<</Root 1 0 R>>\nstartxref\n0\n%%EOF\n" + body + b"startxref\n9\n%%EOF\n"


def test_a_pdf_whose_scan_is_cut_off_or_damaged_is_not_a_white_page():
    whole = web_pdf(GREY.tobytes())
    assert np.array_equal(open_picture(whole).grey().pixels, GREY)
    assert open_picture(web_pdf(b"\xff" * GREY.size)).grey().pixels.min() == 255
    with pytest.raises(UnreadableError, match="ends early"):
        open_picture(whole[:6000]).grey()
    with pytest.raises(UnreadableError, match="damaged"):
        open_picture(web_pdf(b"junk" * 99, b"/Filter/JBIG2Decode")).grey()


@pytest.mark.filterwarnings("error")
def test_damaged_camera_metadata_is_passed_over_in_silence():
    past_the_end = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 270, 2, 9000, 26, 0)
    assert error_of(open_picture(saved(GREY, "JPEG", exif=past_the_end)).grey().pixels, GREY) < 3


@given(
    st.sampled_from(sorted(set(COLOUR_FILES) - {"heic"})),
    st.integers(0, 400),
    st.binary(min_size=1, max_size=2),
)
def test_a_damaged_header_gives_a_picture_or_our_own_error(name, place, junk):
    file = bytearray(COLOUR_FILES[name]())
    file[place : place + len(junk)] = junk
    try:
        assert open_picture(bytes(file)).grey(0.5).pixels.dtype == np.uint8
    except UnreadableError as error:
        assert str(error)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    "kind, mode",
    [("JPEG", None), ("PNG", None), ("TIFF", None), ("TIFF", "CMYK"), ("WEBP", None), ("AVIF", None)],
)
def test_orientation_tags_are_applied(kind, mode, orientation):
    exif, image = Image.Exif(), Image.fromarray(RGB)
    exif[274] = image.getexif()[274] = orientation
    expected = np.asarray(ImageOps.exif_transpose(image))
    file = saved(RGB, kind, mode, exif=exif, **({"quality": 95} if kind != "TIFF" else {}))
    for picture in (open_picture(file), as_picture(Image.open(io.BytesIO(file)))):
        assert (picture.height, picture.width) == expected.shape[:2]
        assert error_of(picture.colour().pixels, expected) < 3
        assert error_of(picture.samples()[..., :3], expected) < 3


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mode", ["L", "P"], ids=["embedded jpeg", "drawn"])
def test_a_turned_pdf_page_is_read_as_it_is_shown(mode, degrees):
    document, file = pdfium.PdfDocument(saved(GREY, "PDF", mode)), io.BytesIO()
    document[0].set_rotation(degrees)
    document.save(file)
    assert error_of(open_picture(file.getvalue()).grey().pixels, np.rot90(GREY, -degrees // 90)) < 3


def test_a_pdf_page_without_a_scan_is_drawn_at_300_dpi():
    document, file = pdfium.PdfDocument.new(), io.BytesIO()
    document.new_page(144, 72)
    document.save(file)
    assert open_picture(file.getvalue()).grey().pixels.shape == (300, 600)


@given(
    st.integers(0, 100), st.integers(0, 70), st.sampled_from([1, 0.5, 0.3, 0.25]), st.sampled_from([100, 200])
)
def test_a_box_returns_to_its_place_through_any_reduction(x, y, scale, vertical_dpi):
    raster = open_picture(saved(GREY, "JPEG", dpi=(200, vertical_dpi))).grey(scale)
    box = Box(x, y, 24, 20)
    assert raster.scale_x >= scale
    assert raster.scale_y == pytest.approx(raster.scale_x * 200 / vertical_dpi)
    assert np.abs(np.subtract(raster.to_page(raster.from_page(box)), box)).max() <= 1 / raster.scale_x


@given(st.integers(1, 8), st.sampled_from([1, 0.5, 0.25]), st.integers(0, 60), st.integers(0, 60))
def test_a_crop_shows_its_box_through_any_orientation_and_reduction(orientation, scale, x, y):
    exif, box = Image.Exif(), Box(x, y, 32, 24)
    exif[274] = orientation
    file = saved(RGB, "JPEG", exif=exif, quality=95)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))))[box.slices]
    assert error_of(resized(open_picture(file).crop(box, scale), box.w, box.h), expected) < 7


@given(st.integers(20, 400), st.integers(20, 400), st.integers(10, 90), st.integers(10, 60))
def test_a_mark_keeps_its_place_through_any_resize(width, height, x, y):
    page = np.zeros((95, 127), np.float32)
    page[y : y + 20, x : x + 20] = 1
    centre = np.add(center_of_mass(resized(page, width, height)), 0.5)
    assert centre == pytest.approx(((y + 10) * height / 95, (x + 10) * width / 127), abs=0.5)


def test_transparency_is_white():
    clear = np.dstack([np.zeros_like(RGB), np.where(COLUMNS < 64, 0, 255).astype(np.uint8)])
    for file in (saved(clear, "PNG"), saved(clear, "TIFF"), saved(clear, "PNG", "P")):
        pixels = open_picture(file).grey().pixels
        assert (pixels[0, 0], pixels[0, -1]) == (255, 0)


def test_fax_pages_have_dark_print():
    page = GREY > 120
    for file in (saved(page, "TIFF", compression="group4"), tiff(~page, photometric="miniswhite")):
        assert np.array_equal(open_picture(file).grey().pixels, page * 255)


def test_depth_is_kept_for_measuring():
    import imagecodecs

    deep = RGB.astype(np.uint16) * 200 + 7
    for file in (tiff(deep), imagecodecs.png_encode(deep), imagecodecs.jpeg2k_encode(deep, level=0)):
        assert np.array_equal(open_picture(file).samples(), deep)


def test_a_pyramid_is_one_page_and_is_read_at_the_level_needed():
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(GREY)
        writer.write(GREY[::2, ::2], subfiletype=1)
        writer.write(255 - GREY)
    assert count_pages(file.getvalue()) == 2
    assert open_picture(file.getvalue()).grey(0.5).pixels.shape == (48, 64)
    assert np.array_equal(open_picture(file.getvalue(), 2).samples(), 255 - GREY)


def test_pages_lost_from_a_cut_off_tiff_are_reported():
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for _ in range(3):
            writer.write(GREY)
    with tifffile.TiffFile(io.BytesIO(file.getvalue())) as whole:
        cut = file.getvalue()[: whole.pages[2].offset]
    assert count_pages(cut) == 3
    assert np.array_equal(open_picture(cut, 2).samples(), GREY)
    with pytest.raises(UnreadableError, match="ends early"):
        open_picture(cut, 3)


def test_a_186_megapixel_scan_opens_and_a_bomb_is_refused_from_its_header():
    def claiming(side):
        file = bytearray(saved(GREY, "JPEG"))
        at = file.index(b"\xff\xc0") + 5
        file[at : at + 4] = side.to_bytes(2) * 2
        return bytes(file)

    assert open_picture(claiming(13_700)).width == 13_700
    with pytest.raises(LimitError, match="megapixels"):
        open_picture(claiming(60_000))


@pytest.mark.parametrize(
    "content, cause", [(b"", "empty"), (b" <html>", "web page"), (b"notes", "not an image")]
)
def test_a_file_that_is_no_image_says_what_it_is(tmp_path, content, cause):
    (path := tmp_path / "страница.JPG").write_bytes(content)
    with pytest.raises(UnreadableError, match=cause):
        open_picture(path)


def test_an_array_with_its_channels_first_is_refused():
    with pytest.raises(UsageError, match="rows, columns"):
        as_picture(np.moveaxis(RGB, 2, 0))


def test_every_real_variant_opens_with_all_its_pages(data):
    pages = {path.name: count_pages(path) for path in (data / "formats" / "images").iterdir()}
    assert {name: count for name, count in pages.items() if count > 1} == {
        "cardinal.pdf": 4, "g4-multi.tiff": 3, "multipage.tiff": 3,
    }  # fmt: skip
    for name, count in pages.items():
        for page in range(1, count + 1):
            picture = open_picture(data / "formats" / "images" / name, page)
            scale = min(250 / picture.width, 1)
            assert picture.colour(scale).scale_x >= scale


def test_a_later_page_of_a_pil_image_is_read_and_the_image_is_left_as_it_was():
    image = Image.open(io.BytesIO(saved(GREY, "TIFF", save_all=True, append_images=[Image.fromarray(~GREY)])))
    assert np.array_equal(as_picture(image, page=2).samples(), ~GREY)
    assert image.tell() == 0
    for source in (image, GREY):
        with pytest.raises(UsageError, match="no page 3"):
            as_picture(source, page=3)


def test_an_animation_says_that_only_its_first_frame_was_read():
    file = saved(GREY, "GIF", save_all=True, append_images=[Image.fromarray(~GREY)])
    assert "first frame" in open_picture(file).warnings[0]
