import io
import struct
import zlib

import imagecodecs
import numpy as np
import pikepdf
import pytest
from imaging.pictures import GREY, RGB, error_of, saved, tiff
from PIL import ExifTags, Image, PngImagePlugin

from foliolens.errors import UnreadableError
from foliolens.imaging.capture import picture_band
from foliolens.imaging.reader import as_picture, open_picture

SRGB, ADOBE = imagecodecs.cms_profile("srgb"), imagecodecs.cms_profile("adobergb")
PROPHOTO = imagecodecs.cms_profile(
    "rgb",
    whitepoint=(0.3457, 0.3585, 1.0),
    primaries=(0.7347, 0.2653, 1.0, 0.1596, 0.8404, 1.0, 0.0366, 0.0001, 1.0),
    gamma=1.8,
)
LINEAR = imagecodecs.cms_profile("gray", gamma=1.0)
LIGHT = np.round(((GREY / 255 + 0.055) / 1.055) ** 2.4 * 65535).astype(np.uint16)


def master(profile, dtype=np.uint8):
    return imagecodecs.cms_transform(RGB, SRGB, profile, colorspace="rgb", outdtype=dtype, intent=1)


def camera_jpeg():
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.IFD.Interop: {ExifTags.Interop.InteropIndex: "R03"}}
    return saved(master(ADOBE), "JPEG", quality=100, subsampling=0, exif=exif)


def linear_png():
    info = PngImagePlugin.PngInfo()
    info.add(b"gAMA", struct.pack(">I", 100_000))
    return saved(LIGHT, "PNG", pnginfo=info)


def jpeg_2000(samples, profile):
    file = imagecodecs.jpeg2k_encode(samples, 0, codecformat="jp2")
    header, colour = file.index(b"jp2h") - 4, file.index(b"colr") - 4
    box = struct.pack(">I4s3B", 11 + len(profile), b"colr", 2, 0, 0) + profile
    length = struct.pack(">I", int.from_bytes(file[header : header + 4]) + len(box) - 15)
    return file[:header] + length + file[header + 4 : colour] + box + file[colour + 15 :]


def adobe_pdf():
    pdf, file = (
        pikepdf.open(io.BytesIO(saved(master(ADOBE), "PDF", quality=100, subsampling=0))),
        io.BytesIO(),
    )
    (image,) = pdf.pages[0].Resources.XObject.values()
    image.ColorSpace = [pikepdf.Name.ICCBased, pdf.make_stream(ADOBE, N=3)]
    pdf.save(file)
    return file.getvalue()


MASTERS = {
    "Adobe RGB PDF": adobe_pdf,
    "Adobe RGB JPEG 2000": lambda: jpeg_2000(master(ADOBE), ADOBE),
    "deep ProPhoto JPEG 2000": lambda: jpeg_2000(master(PROPHOTO, np.uint16), PROPHOTO),
    "Adobe RGB JPEG": lambda: saved(master(ADOBE), "JPEG", quality=100, subsampling=0, icc_profile=ADOBE),
    "Adobe RGB by EXIF": camera_jpeg,
    "ProPhoto PNG": lambda: saved(master(PROPHOTO), "PNG", icc_profile=PROPHOTO),
    "deep ProPhoto TIFF": lambda: tiff(master(PROPHOTO, np.uint16), iccprofile=PROPHOTO),
}


@pytest.mark.parametrize("kind", MASTERS)
def test_a_master_reads_as_its_srgb_copy(kind):
    assert error_of(master(ADOBE), RGB) > 4
    assert error_of(open_picture(MASTERS[kind]()).colour().pixels, RGB) < 1


@pytest.mark.parametrize("file", [tiff(LIGHT, iccprofile=LINEAR), linear_png()], ids=["TIFF", "PNG"])
def test_linear_grey_is_shown_as_srgb_and_measured_as_it_is(file):
    picture = open_picture(file)
    assert error_of(picture.grey().pixels, GREY) < 0.5
    assert np.array_equal(picture_band("940", picture).read(None, 1), LIGHT)


def test_a_pil_image_keeps_its_profile():
    image = Image.open(io.BytesIO(MASTERS["ProPhoto PNG"]()))
    assert error_of(as_picture(image).colour().pixels, RGB) < 1


@pytest.mark.parametrize("profile", [SRGB, ADOBE[:200], b"no profile"], ids=["sRGB", "cut off", "text"])
def test_srgb_and_broken_profiles_change_nothing(profile):
    assert np.array_equal(open_picture(saved(RGB, "PNG", icc_profile=profile)).colour().pixels, RGB)


def press_profile():
    """A CMYK profile (ICC.1, lut8Type) whose bare paper is white, and in which any ink prints dark red."""
    ramp, identity = bytes(range(256)), struct.pack(">9i", *(np.eye(3, dtype=int).ravel() << 16))
    corners = bytes([255, 128, 128]) + bytes([60, 170, 150]) * 15
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + identity + ramp * 4 + corners + ramp * 3
    header = struct.pack(
        ">I4x4s4s4s4s12x4s88x", 144 + len(table), b"\2\x10", b"prtr", b"CMYK", b"Lab ", b"acsp"
    )
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_is_read_as_its_press_prints_it(kind):
    image, file = Image.new("CMYK", (32, 32), (255, 0, 0, 0)), io.BytesIO()
    image.save(file, kind, icc_profile=press_profile())
    red, green, blue = open_picture(file.getvalue()).colour().pixels[0, 0].astype(int)
    assert red > max(green, blue) + 30


def test_a_png_whose_checksum_is_wrong_is_refused():
    file = saved(GREY, "PNG", compress_level=0)
    start, stop = file.index(b"IDAT") + 4, file.index(b"IEND") - 8
    rows = bytearray(zlib.decompress(file[start:stop]))
    rows[500] ^= 0x40
    with pytest.raises(UnreadableError, match="damaged"):
        open_picture(file[:start] + zlib.compress(rows, 0) + file[stop:]).grey()
