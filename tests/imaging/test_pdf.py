import io

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
from imaging.pictures import GREY, error_of, printed, saved
from pikepdf import Name

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.pillow import JpegPicture
from foliolens.imaging.reader import open_picture
from foliolens.sources.opening import read_lines
from foliolens.sources.refs import PageRef

PAGE = printed(96, 128)
INK = PAGE < 128
FULL = "64 0 0 48 0 0 cm"


def jpeg(pixels, **entries):
    return saved(pixels, "JPEG", quality=95), pixels, {"Filter": Name.DCTDecode, **entries}


def plain(pixels, **entries):
    return pixels.tobytes(), pixels, entries


def stencil(ink):
    return np.packbits(~ink, axis=1).tobytes(), ink, {"ImageMask": True}


def pdf(*contents, images=(), **page_entries):
    """Pages of 64 by 48 points, which share the images /I0, /I1 and so on."""
    document, file = pikepdf.new(), io.BytesIO()

    def stream(data, pixels, entries):
        kind = {} if "ImageMask" in entries else {"ColorSpace": Name.DeviceGray, "BitsPerComponent": 8}
        entries = {
            key: stream(*value) if isinstance(value, tuple) else value for key, value in entries.items()
        }
        size = {"Width": pixels.shape[1], "Height": pixels.shape[0]}
        return document.make_stream(data, Subtype=Name.Image, **size, **kind, **entries)

    font = pikepdf.Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Courier)
    shown = {f"/I{number}": stream(*image) for number, image in enumerate(images)}
    resources = document.make_indirect(pikepdf.Dictionary(XObject=shown, Font={"/F": font}))
    for content in contents:
        page = document.add_blank_page(page_size=(64, 48))
        page.Resources, page.Contents = resources, document.make_stream(content.encode())
        for key, value in page_entries.items():
            page[f"/{key}"] = value
    document.save(file, object_stream_mode=pikepdf.ObjectStreamMode.generate)
    return file.getvalue()


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("stored", [jpeg, plain])
def test_a_page_is_cut_to_its_crop_box(stored, degrees):
    picture = open_picture(
        pdf(f"{FULL} /I0 Do", images=[stored(GREY)], CropBox=[8, 0, 40, 40], Rotate=degrees)
    )
    expected = np.rot90(GREY[16:, 16:80], -degrees // 90)
    assert error_of(picture.grey_crop(Box(8, 4, 32, 40)), expected[4:44, 8:40]) < 2
    assert error_of(picture.grey().pixels, expected) < 2
    assert (picture.height, picture.width) == expected.shape


def test_what_a_clipping_path_hides_is_not_read():
    pixels = open_picture(pdf(f"0 0 32 48 re W n {FULL} /I0 Do", images=[jpeg(GREY)])).grey().pixels
    assert error_of(pixels[:, :64], GREY[:, :64]) < 2
    assert pixels[:, 65:].min() == 255


@pytest.mark.parametrize("others", [0, 20], ids=["alone", "among the images of other pages"])
def test_decode_inverts_the_samples(others):
    images = [jpeg(~GREY, Decode=[1, 0]), *[jpeg(GREY)] * others]
    assert error_of(open_picture(pdf(f"{FULL} /I0 Do", images=images)).grey().pixels, GREY) < 2


@pytest.mark.parametrize("others", [0, 20], ids=["alone", "among the images of other pages"])
def test_a_plain_jpeg_is_taken_out_as_it_is(others):
    images = [jpeg(GREY), *[jpeg(GREY, Decode=[1, 0])] * others]
    assert isinstance(open_picture(pdf(f"{FULL} /I0 Do", images=images)), JpegPicture)


DARK, PALE = np.full((24, 32), 30, np.uint8), np.full((24, 32), 235, np.uint8)
LAYERED = {
    "mask": ("/I0 Do", [jpeg(DARK, Mask=stencil(INK))]),
    "soft mask": ("/I0 Do", [jpeg(DARK, SMask=plain(INK * np.uint8(255)))]),
    "paper under it": ("/I0 Do /I1 Do", [jpeg(PALE), jpeg(DARK, Mask=stencil(INK))]),
    "stencils in pieces": (
        "/I0 Do 0.5 0 0 1 0 0 cm /I1 Do 1 0 0 1 1 0 cm /I2 Do",
        [jpeg(PALE), stencil(INK[:, :64]), stencil(INK[:, 64:])],
    ),
}


@pytest.mark.parametrize("name", LAYERED)
def test_a_layered_scan_is_read_at_its_finest_layer(name):
    content, images = LAYERED[name]
    assert np.array_equal(open_picture(pdf(f"{FULL} {content}", images=images)).grey().pixels < 128, INK)


@pytest.mark.parametrize("place", [FULL, "32 0 0 24 0 0 cm"])
def test_a_damaged_image_under_a_stamp_is_not_a_page_with_nothing_on_it(place):
    broken = b"junk" * 99, GREY, {"Filter": Name.JBIG2Decode}
    with pytest.raises(UnreadableError, match="damaged"):
        open_picture(pdf(f"q {place} /I0 Do Q BT /F 3 Tf 2 2 Td (Library) Tj ET", images=[broken])).grey()


def test_a_fine_watermark_does_not_set_the_size():
    file = pdf(f"q {FULL} /I0 Do Q 6 0 0 4 0 0 cm /I1 Do", images=[jpeg(GREY), plain(PAGE)])
    assert open_picture(file).width == 128


def test_a_document_is_opened_once_for_all_its_pages_and_again_when_it_changes(tmp_path, monkeypatch):
    (path := tmp_path / "book.pdf").write_bytes(pdf(*[f"{FULL} /I0 Do"] * 9, images=[jpeg(GREY)]))
    opened, parse = [], pdfium.PdfDocument.__init__
    monkeypatch.setattr(pdfium.PdfDocument, "__init__", lambda *given: opened.append(parse(*given)))
    assert all(open_picture(path, page).width == 128 for page in range(1, 10))
    assert len(opened) == 1
    path.write_bytes(pdf(f"{FULL} /I0 Do", images=[jpeg(GREY[:48, :64])]))
    assert open_picture(path).width == 64


def test_the_text_layer_gives_lines_in_the_pixels_of_the_scan(tmp_path):
    words = [(10, 30, "The cur-"), (10, 24, "few tolls"), (50, 24, "Ads"), (0, 4, "x")]
    text = " ".join(f"BT 3 Tr /F 4 Tf {x} {y} Td ({word}) Tj ET" for x, y, word in words)
    file = pdf(f"{text} {FULL} /I0 Do", images=[jpeg(GREY)], CropBox=[8, 0, 64, 40])
    (path := tmp_path / "page.pdf").write_bytes(file)
    ref = PageRef("page.pdf", str(path))
    lines = read_lines(ref, 112, 80)
    assert [line.text for line in lines] == ["The cur-", "few tolls", "Ads"]
    assert lines[0].box.iou(Box(4, 13, 38, 9)) > 0.7
    assert read_lines(ref, 112, 80, under=[Box(80, 0, 30, 80)]) == lines[2:]
