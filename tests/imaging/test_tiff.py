import io

import numpy as np
import pytest
import tifffile
from imaging.pictures import COLUMNS, GREY, RGB, error_of, saved, tiff
from PIL import Image, ImageCms

from foliolens.errors import UnreadableError
from foliolens.imaging.reader import count_pages, open_picture
from foliolens.sources.captures.tiff import is_stack

JUNK = (COLUMNS % 2 * 255).astype(np.uint8)
THUMBNAIL = GREY[::4, ::4]


def written(*pages):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for samples, options in pages:
            writer.write(samples, metadata=None, **options)
    return file.getvalue()


@pytest.mark.parametrize("extras", [1, 2, 3])
def test_extra_samples_of_no_stated_meaning_are_no_part_of_the_picture(extras):
    for picture, kind in ((GREY, "minisblack"), (RGB, "rgb")):
        samples = np.dstack([picture, *[JUNK] * extras])
        file = tiff(samples, photometric=kind, planarconfig="contig", extrasamples=[0] * extras)
        assert np.array_equal(open_picture(file).samples(), picture)


def test_a_photograph_with_one_more_channel_is_no_stack_of_bands(tmp_path):
    for kind, stack in (("rgb", False), ("minisblack", True)):
        extras = [0] * (3 if stack else 1)
        file = tiff(np.dstack([RGB, JUNK]), photometric=kind, planarconfig="contig", extrasamples=extras)
        (path := tmp_path / f"{kind}.tif").write_bytes(file)
        assert is_stack(path) == stack


def test_alpha_is_the_sample_that_the_file_names_and_may_be_premultiplied():
    alpha = np.where(COLUMNS < 64, 128, 255).astype(np.uint8)
    opacity = alpha[..., None] / 255
    on_white = RGB * opacity + 255 * (1 - opacity)
    straight = tiff(np.dstack([RGB, JUNK, alpha]), photometric="rgb", extrasamples=[0, 2])
    multiplied = tiff(
        np.dstack([(RGB * opacity).astype(np.uint8), alpha]), photometric="rgb", extrasamples=[1]
    )
    for file in (straight, multiplied):
        assert error_of(open_picture(file).colour().pixels, on_white) < 1.5


@pytest.mark.parametrize("kind", ["cielab", "icclab"])
@pytest.mark.parametrize("bits", [8, 16])
def test_lab_gives_the_colours_that_it_stands_for(kind, bits):
    profiles = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    signed = np.array(ImageCms.buildTransform(*profiles, "RGB", "LAB").apply(Image.fromarray(RGB)))
    lab = signed ^ np.uint8([0, 128, 128]) if kind == "icclab" else signed
    file = tiff(lab.astype(f"uint{bits}") << bits - 8, photometric=kind)
    assert error_of(open_picture(file).colour().pixels, RGB) < 2


def test_deep_cmyk_is_read():
    inks = np.dstack([255 - RGB, GREY * 0]).astype(np.uint16) * 257
    assert error_of(open_picture(tiff(inks, photometric="separated")).colour().pixels, RGB) < 1


@pytest.mark.parametrize("in_subifd", [True, False])
def test_a_thumbnail_that_comes_first_is_not_the_picture(in_subifd):
    first = THUMBNAIL, {"subfiletype": 1, "subifds": 1 if in_subifd else None}
    file = written(first, (GREY, {}), first, (~GREY, {}))
    assert count_pages(file) == 2
    assert np.array_equal(open_picture(file).grey(0.25).pixels, GREY)
    assert np.array_equal(open_picture(file, 2).grey().pixels, ~GREY)


def test_a_thumbnail_alone_is_reported_and_pages_that_are_all_marked_so_are_kept():
    assert "thumbnail" in open_picture(written((THUMBNAIL, {"subfiletype": 1}))).warnings[0]
    assert count_pages(written(*[(GREY, {"subfiletype": 1})] * 3)) == 3


@pytest.mark.parametrize(
    "first, second", [({"subifds": 1}, {"subfiletype": 1}), ({"tile": (16, 16)}, {"tile": (16, 16)})]
)
def test_a_pyramid_in_subifds_or_without_marks_is_one_page(first, second):
    file = written((GREY, first), (GREY[::2, ::2], second))
    assert count_pages(file) == 1
    assert open_picture(file).grey(0.5).pixels.shape == (48, 64)


def test_each_page_costs_the_same_however_many_come_before(tmp_path, monkeypatch):
    (path := tmp_path / "reel.tif").write_bytes(written(*[(THUMBNAIL + number, {}) for number in range(60)]))
    parsed, parse = [], tifffile.TiffPage.__init__
    monkeypatch.setattr(
        tifffile.TiffPage, "__init__", lambda *given, **named: parsed.append(parse(*given, **named))
    )
    assert [open_picture(path, page + 1).samples()[0, 0] - GREY[0, 0] for page in range(60)] == list(
        range(60)
    )
    assert len(parsed) < 6 * 60
    path.write_bytes(saved(GREY, "TIFF"))
    assert count_pages(path) == 1


def dng(orientation):
    """A preview, and under it the sensor's linear counts behind a Bayer filter."""
    linear = ((RGB / 255) ** 2.2 * 65535).astype(np.uint16)
    mosaic = linear[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = linear[::2, ::2, 0], linear[1::2, 1::2, 2]
    to_srgb = [3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.204, 1.057]
    camera = [
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50721, "2i", 9, [part for value in to_srgb for part in (round(value * 10_000), 10_000)]),
        (50728, "2I", 3, [1] * 6),
    ]
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    preview = RGB[::4, ::4], {"subfiletype": 1, "subifds": 1, "extratags": camera}
    return written(preview, (mosaic, {"photometric": "cfa", "extratags": sensor})), linear


@pytest.mark.parametrize("orientation, turns", [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_a_camera_raw_file_is_developed_at_full_size(orientation, turns):
    file, linear = dng(orientation)
    picture, expected = open_picture(file), np.rot90(RGB, turns)
    assert (picture.height, picture.width) == expected.shape[:2]
    assert np.corrcoef(picture.colour().pixels.ravel(), expected.ravel())[0, 1] > 0.98
    assert np.corrcoef(picture.samples().ravel(), np.rot90(linear, turns).ravel())[0, 1] > 0.99
    assert picture.colour(0.5).scale_x == 0.5


def test_a_raw_file_that_cannot_be_developed_does_not_give_its_preview(tmp_path):
    (path := tmp_path / "leaf.nef").write_bytes(tiff(RGB))
    whole, _ = dng(1)
    for file in (path, whole[: len(whole) // 2]):
        with pytest.raises(UnreadableError, match="camera raw"):
            open_picture(file).colour()
