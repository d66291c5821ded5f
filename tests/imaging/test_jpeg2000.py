import io
import struct
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imaging.pictures import GREY, RGB, error_of, printed, saved
from loopback.s3 import s3_store
from loopback.server import Server
from PIL import Image

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.files import FileRanges
from foliolens.imaging.reader import open_picture, open_ranged_picture
from foliolens.sources.opening import open_page
from foliolens.sources.refs import PageRef

START_OF_TILE = b"\xff\x90\x00\x0a"


class CountedRanges(FileRanges):
    bytes_read = 0

    def read(self, spans):
        parts = super().read(spans)
        self.bytes_read += sum(map(len, parts))
        return parts


@cache
def tiled_page(progression="RLCP", colour=False):
    page = printed(700, 750)
    page[256:512, :256] = page[256:512, :256:8].repeat(8, axis=1)  # Its small sizes take more of its bytes.
    layers = [1.3**step for step in range(25, 0, -1)]
    pixels = np.dstack([page, page[::-1], page]) if colour else page
    return saved(pixels, "JPEG2000", tile_size=(256, 256), progression=progression, quality_layers=layers)


def by_pillow(file, halved):
    image, step = Image.open(io.BytesIO(file)), 1 << halved
    image._size = tuple(-(-side // step) * step for side in image.size)
    image.reduce = halved
    image.load()
    return np.asarray(image)


@pytest.mark.parametrize("halved", [1, 2, 3, 4])
def test_a_reduced_page_opens_at_every_remainder(halved):
    step = 1 << halved
    for remainder in range(step):
        pixels = GREY[: 64 + remainder, : 96 + (remainder * 3) % step]
        raster = open_picture(saved(pixels, "JPEG2000", tile_size=(64, 64), num_resolutions=5)).grey(1 / step)
        assert error_of(raster.pixels, pixels[::step, ::step]) < 3 * halved


@given(
    st.integers(0, 110),
    st.integers(0, 80),
    st.sampled_from([1, 0.5, 0.25]),
    st.sampled_from([32, 48]),
    st.booleans(),
)
def test_a_crop_from_some_tiles_equals_one_from_the_whole_page(x, y, scale, tile, bare):
    file = saved(RGB[:95, :127], "JPEG2000", tile_size=(tile, tile), num_resolutions=3, no_jp2=bare)
    whole, box = open_picture(file).colour(scale), Box(x, y, 16, 15)
    assert np.array_equal(open_picture(file).crop(box, scale), whole.pixels[whole.from_page(box).slices])


@pytest.mark.parametrize("progression, colour", [("RLCP", False), ("RLCP", True), ("RPCL", False)])
@pytest.mark.parametrize("halved", [2, 3])
def test_a_reduced_page_comes_from_a_share_of_the_bytes_with_the_same_pixels(progression, colour, halved):
    file = CountedRanges(content := tiled_page(progression, colour))
    picture = open_ranged_picture(file)
    pixels = (picture.colour if colour else picture.grey)(1 / 2**halved).pixels
    assert np.array_equal(pixels, by_pillow(content, halved))
    assert file.bytes_read < {2: 0.35, 3: 0.2}[halved] * file.size


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_server_is_asked_for_a_share_of_the_bytes_if_it_allows_that(honours_ranges):
    content = tiled_page(colour=True)
    with Server() as server:
        server.honours_ranges = honours_ranges
        address = server.serve("/page.jp2", content)
        pixels = open_page(PageRef(address, address)).colour(1 / 8).pixels
    assert np.array_equal(pixels, by_pillow(content, 3))
    assert server.sent_bytes < len(content) / 4 if honours_ranges else len(server.requests) == 1


def test_an_object_store_gives_the_same_pixels_and_a_loss_is_noticed_there():
    with s3_store() as store:
        store.pipe({"scans/whole.jp2": tiled_page(), "scans/lost.jp2": tiled_page()[:-999] + bytes(999)})
        whole, lost = (open_page(PageRef(name, f"s3://scans/{name}.jp2")) for name in ("whole", "lost"))
        assert np.array_equal(whole.grey(1 / 8).pixels, by_pillow(tiled_page(), 3))
        with pytest.raises(UnreadableError, match="ends early"):
            lost.grey(1 / 8)


def test_a_file_in_layer_order_is_read_whole_with_the_same_pixels():
    file = tiled_page("LRCP")
    assert np.array_equal(open_picture(file).grey(1 / 8, draft=False).pixels, by_pillow(file, 3))


def test_a_file_of_one_tile_and_one_layer_is_read_in_part_too():
    file = CountedRanges(content := saved(printed(700, 750), "JPEG2000"))
    assert np.array_equal(open_ranged_picture(file).grey(1 / 8).pixels, by_pillow(content, 3))
    assert file.bytes_read < 0.2 * file.size


def test_a_file_that_was_given_an_end_marker_in_place_of_its_last_tile_is_cut_off():
    file = saved(GREY, "JPEG2000", tile_size=(64, 64), no_jp2=True)
    with pytest.raises(UnreadableError, match="ends early"):
        open_picture(file[: file.rindex(START_OF_TILE)] + b"\xff\xd9").grey()


def test_a_crop_reads_only_the_tiles_under_it():
    file = CountedRanges(tiled_page())
    crop = open_ranged_picture(file).grey_crop(Box(300, 300, 100, 100))
    assert np.array_equal(crop, by_pillow(tiled_page(), 0)[300:400, 300:400])
    assert file.bytes_read < 0.2 * file.size


@pytest.mark.parametrize("kept", [0.2, 0.6, 0.999])
@pytest.mark.parametrize("filled", [False, True], ids=["cut off", "filled with zeros"])
@pytest.mark.parametrize("bare", [False, True])
def test_a_loss_is_noticed_though_its_bytes_are_never_needed(kept, filled, bare):
    whole = tiled_page()
    whole = whole[whole.index(b"jp2c") + 4 :] if bare else whole
    file = whole[: int(kept * len(whole))].ljust(len(whole) * filled, b"\0")
    for read in (lambda page: page.grey(1 / 8, draft=True), lambda page: page.crop(Box(0, 0, 9, 9))):
        with pytest.raises(UnreadableError, match="ends early"):
            read(open_picture(file))


def test_a_whole_file_may_lack_its_end_marker_or_its_last_length():
    file = saved(GREY, "JPEG2000", tile_size=(64, 64), no_jp2=True)
    length = file.rindex(START_OF_TILE) + 6
    for variant in (file[:-2], file[:length] + bytes(4) + file[length + 4 :] + bytes(99)):
        assert np.array_equal(open_picture(variant).grey().pixels, GREY)


def test_a_wrong_count_of_tile_parts_is_read_as_openjpeg_reads_it():
    file = saved(GREY, "JPEG2000", tile_size=(64, 64), no_jp2=True, plt=True, num_resolutions=3)
    rebuilt, *tiles = file[:-2].split(START_OF_TILE)
    for number, tile in enumerate(tiles):
        table_end = 10 + int.from_bytes(tile[10:12])
        lengths, length, start = [], 0, table_end + 2
        for byte in tile[13:table_end]:
            length = length << 7 | byte & 127
            if byte < 128:
                lengths, length = [*lengths, length], 0
        for part, length in enumerate(lengths):
            header = struct.pack(">HIBBH", number, 14 + length, part, len(lengths) - 1, 0xFF93)
            rebuilt, start = rebuilt + START_OF_TILE + header + tile[start : start + length], start + length
    assert np.array_equal(open_picture(rebuilt + b"\xff\xd9").grey().pixels, GREY)
    assert np.array_equal(open_picture(rebuilt + b"\xff\xd9").grey_crop(Box(70, 9, 9, 9)), GREY[9:18, 70:79])
