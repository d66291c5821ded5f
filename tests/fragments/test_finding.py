import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from datasets.held_out import held_out_network
from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import ArrayPicture
from foliolens.imaging.reader import open_picture
from foliolens.imaging.resizing import resized
from foliolens.material.fragments import find_fragments, find_fragments_by_kmeans, fragment_from_region
from foliolens.synthetic.fragments import BLACK_GROUND, plate
from foliolens.synthetic.furniture import ruler
from foliolens.synthetic.supports import papyrus, torn_outline

both_methods = pytest.mark.parametrize("find", [find_fragments, find_fragments_by_kmeans])


def assert_same_pieces(found, pieces):
    assert len(found) == len(pieces)
    for fragment, piece in zip(sorted(found, key=lambda f: f.box.x), pieces, strict=True):
        mask = fragment.mask(piece.box)
        assert fragment.box.iou(piece.box) > 0.9
        assert (mask & piece.surface).sum() / (mask | piece.surface).sum() > 0.93


@both_methods
def test_each_piece_is_found_but_no_ruler_chart_or_label(find, black_plate):
    pixels, pieces = black_plate
    assert_same_pieces(find(ArrayPicture(pixels)), pieces)


@pytest.mark.parametrize("ground", [(250, 250, 250), (40, 80, 150), (130, 130, 130)])
def test_the_ground_may_be_white_or_coloured(ground):
    pixels, pieces = plate(1, ("papyrus", "parchment"), ground)
    assert_same_pieces(find_fragments(ArrayPicture(pixels)), pieces)


def test_a_grey_photograph_gives_the_same_pieces(black_plate):
    pixels, pieces = black_plate
    assert_same_pieces(find_fragments(ArrayPicture(to_grey(pixels))), pieces)


@pytest.mark.parametrize("corners", ["black", "white"])
def test_a_turned_plate_gives_as_many_pieces(black_plate, corners):
    turned = Image.fromarray(black_plate[0]).reduce(2).rotate(30, expand=True, fillcolor=corners)
    assert len(find_fragments(ArrayPicture(np.array(turned)))) == 3


def test_a_narrow_strip_is_a_piece_and_a_wooden_ruler_is_not():
    pixels, rng = np.full((900, 1200, 3), 15, np.uint8), np.random.default_rng(0)
    sheet, strip = Box(100, 100, 400, 350), Box(650, 200, 300, 26)
    for box in sheet, strip:
        pixels[box.slices] = papyrus(rng, (box.h, box.w))
    pixels[700:750, 200:900] = 210, 175, 120
    for index, x in enumerate(range(210, 900, 12)):
        pixels[700 : 730 if index % 5 == 0 else 716, x : x + 2] = 0
    first, second = find_fragments(ArrayPicture(pixels))
    assert first.box.iou(sheet) > 0.9
    assert second.box.iou(strip) > 0.7


def test_a_narrow_palm_leaf_is_found_in_a_grey_plate_and_a_ruler_is_not(data):
    picture = open_picture(data / "material/palm_leaf/Tamil_bundle_A_b6335a.jpg")
    (leaf,) = find_fragments(picture)
    pixels, rng = np.full((900, 1200), 170, np.uint8), np.random.default_rng(0)
    pixels[100:450, 100:500] = to_grey(papyrus(rng, (350, 400)).astype(np.uint8))
    pixels[700:730, 200:700] = to_grey(ruler(rng, 500, 30))
    strip = Box(650, 300, 300, 26)
    small = to_grey(resized(picture.crop(leaf.box), strip.w, strip.h))
    np.copyto(pixels[strip.slices], small, where=leaf.silhouette(None, small.shape))
    _, found = find_fragments(ArrayPicture(pixels), held_out_network("fragments", 0))
    assert found.box.iou(strip) > 0.7


def test_a_ruled_page_is_one_fragment():
    pixels = np.random.default_rng(0).normal((235, 228, 205), 3, (800, 600, 3)).astype(np.uint8)
    pixels[60::30] = 120, 140, 190
    [fragment] = find_fragments(ArrayPicture(pixels))
    assert fragment.area > 0.95 * 800 * 600


def test_the_largest_piece_comes_first(black_plate):
    areas = [fragment.area for fragment in find_fragments(ArrayPicture(black_plate[0]))]
    assert len(areas) == 3
    assert areas == sorted(areas, reverse=True)


def test_a_hole_is_left_out_of_the_mask_but_not_of_the_silhouette(black_plate):
    pixels, pieces = black_plate
    box = pieces[2].box
    hole = Box(box.x + box.w // 2, box.y + box.h // 2, 20, 20)
    holed = cv2.circle(pixels.copy(), (hole.x, hole.y), 90, pixels[5, 5].tolist(), cv2.FILLED)
    fragment = max(find_fragments(ArrayPicture(holed)), key=lambda f: f.box.iou(box))
    assert not fragment.mask(hole).any()
    assert fragment.silhouette(hole).all()


@both_methods
def test_a_crop_that_fills_the_frame_is_one_fragment(find, black_plate):
    pixels, pieces = black_plate
    for piece in pieces:
        box = piece.box
        crop = pixels[
            box.y + box.h // 4 : box.bottom - box.h // 4, box.x + box.w // 4 : box.right - box.w // 4
        ]
        [fragment] = find(ArrayPicture(crop))
        assert fragment.box.iou(Box(0, 0, crop.shape[1], crop.shape[0])) > 0.95


@both_methods
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_image_is_one_fragment(find, level):
    [fragment] = find(ArrayPicture(np.full((300, 400), level, np.uint8)))
    assert fragment.box == Box(0, 0, 400, 300)


@both_methods
@settings(max_examples=8)
@given(rows=st.sampled_from([1, 2, 16, 90]), columns=st.sampled_from([1, 3, 16, 4000]))
def test_tiny_and_thin_images_give_fragments_inside_the_frame(find, rows, columns):
    pixels = np.random.default_rng(rows).integers(256, size=(rows, columns, 3), dtype=np.uint8)
    found = find(ArrayPicture(pixels))
    assert found
    for fragment in found:
        assert fragment.box.area > 0
        assert fragment.box == fragment.box.clipped(columns, rows)
        assert all(0 <= x <= columns and 0 <= y <= rows for x, y in fragment.outline)


def test_a_region_is_clipped_to_the_page():
    fragment = fragment_from_region(ArrayPicture(np.zeros((50, 80), np.uint8)), Box(60, 10, 40, 20))
    assert fragment.outline == ((60, 10), (80, 10), (80, 30), (60, 30))
    assert fragment.mask().all()


def test_a_region_off_the_page_is_refused_with_the_size_of_the_page():
    with pytest.raises(UnreadableError, match="80 x 50"):
        fragment_from_region(ArrayPicture(np.zeros((50, 80), np.uint8)), Box(90, 10, 40, 20))


@both_methods
@pytest.mark.parametrize(
    ("file", "count"),
    [
        ("parchment/DSS_P632_Fg002_87a982.jpg", 1),
        ("papyrus/BnF_btv1b10538865g_b8a5b1.jpg", 6),
        ("paper/Penn_Ms_Coll_390_Item215_157e58.jpg", 2),
        ("palm_leaf/Tamil_image11_a6c0f7.jpg", 1),
    ],
)
def test_real_plates_give_their_number_of_pieces(data, find, file, count):
    assert len(find(open_picture(data / "material" / file))) == count


def test_a_tissue_hinge_is_not_surface_and_does_not_join_two_pieces():
    pixels, rng = np.full((900, 1200, 3), 35, np.uint8), np.random.default_rng(0)
    hinge, pieces = Box(480, 400, 240, 30), [Box(100, 200, 400, 450), Box(700, 250, 380, 400)]
    pixels[hinge.slices] = rng.normal(110, 8, (hinge.h, hinge.w, 1))
    for box in pieces:
        pixels[box.slices] = papyrus(rng, (box.h, box.w))
    found = find_fragments(ArrayPicture(pixels))
    assert [fragment.box.iou(box) > 0.93 for fragment, box in zip(found, pieces, strict=True)] == [True, True]


def test_each_of_a_crowd_of_small_pieces_in_a_film_border_is_found():
    pixels, rng = np.full((900, 1200), 10, np.uint8), np.random.default_rng(0)
    pixels[40:-40, 50:-50] = 215
    for row, column in np.ndindex(6, 9):
        shape = tuple(rng.integers(60, 100, 2))
        window = Box(100 + 112 * column, 90 + 120 * row, *shape[::-1]).slices
        surface = to_grey(papyrus(rng, shape).astype(np.uint8))
        np.copyto(pixels[window], surface, where=torn_outline(rng, shape, fibrous=False))
    assert len(find_fragments(ArrayPicture(pixels))) == 54


@pytest.mark.parametrize(
    "file", ["intl_p463.tif", "nq_p118.png", "punch20_p263.tif", "star_18660430_0765.webp"]
)
def test_a_printed_scan_with_white_margins_is_whole(data, file):
    picture = open_picture(data / "verse/pages" / file)
    (page,) = find_fragments(picture)
    assert page.area > 0.98 * picture.width * picture.height


def test_a_pale_scrap_with_a_few_words_is_a_piece(black_plate):
    pixels, pieces = black_plate
    page, scrap = pieces[2].box, Box(2200, 500, 260, 130)
    pixels, words = pixels.copy(), pixels[Box(page.x + 150, page.y + 200, scrap.w, scrap.h).slices]
    pixels[page.widened(5).slices] = BLACK_GROUND
    pixels[scrap.slices] = words
    assert find_fragments(ArrayPicture(pixels))[-1].box.iou(scrap) > 0.8
