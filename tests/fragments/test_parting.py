import cv2
import numpy as np
import pytest

import foliolens
from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import ArrayPicture
from foliolens.material.fragments import find_fragments, search_plate
from foliolens.material.fragments.pieces import separate_pieces
from foliolens.material.fragments.survey import Survey
from foliolens.synthetic.fragments import BLACK_GROUND

FRAME = Box(0, 0, 2000, 1400)


@pytest.fixture(scope="module")
def cutouts(black_plate):
    pixels, pieces = black_plate
    return {piece.label: (pixels[piece.box.slices], piece.surface) for piece in pieces}


def scaled(cutout, scale):
    pixels, surface = (cv2.resize(part.astype(np.uint8), None, fx=scale, fy=scale) for part in cutout)
    return pixels, surface > 0


def side_by_side(left, right, gap):
    """A plate on which the right piece lies `gap` pixels from the left one, and the mask of each."""
    plate = np.full((FRAME.h, FRAME.w, 3), BLACK_GROUND, np.uint8)
    owners = np.zeros(plate.shape[:2], np.uint8)
    for number, (pixels, surface) in enumerate((left, right), start=1):
        rows, columns = surface.shape
        top, x = (FRAME.h - rows) // 2, 100
        if number == 2:
            ends = FRAME.w - owners[top : top + rows, ::-1].argmax(axis=1)
            shared = owners[top : top + rows].any(axis=1) & surface.any(axis=1)
            x = (ends - surface.argmax(axis=1))[shared].max() + gap
        window = Box(x, top, columns, rows).slices
        plate[window][surface], owners[window][surface] = pixels[surface], number
    return plate, [owners == 1, owners == 2]


def assert_parted(plate, masks):
    found = sorted(find_fragments(ArrayPicture(plate)), key=lambda fragment: fragment.box.x)
    assert len(found) == 2
    for fragment, truth in zip(found, masks, strict=True):
        mask = fragment.mask(FRAME)
        assert (mask & truth).sum() / (mask | truth).sum() > 0.88


@pytest.mark.parametrize("gap", [4, 0, -40])
@pytest.mark.parametrize("other", ["parchment", "paper"])
def test_pieces_that_touch_or_overlap_are_parted(cutouts, other, gap):
    assert_parted(*side_by_side(cutouts["papyrus"], cutouts[other], gap))


def test_pieces_that_touch_are_parted_in_grey(cutouts):
    plate, masks = side_by_side(cutouts["papyrus"], cutouts["parchment"], 0)
    assert_parted(to_grey(plate), masks)


def test_two_pieces_of_one_skin_that_touch_are_parted(cutouts):
    assert_parted(*side_by_side(cutouts["parchment"], scaled(cutouts["parchment"], 0.7), 0))


def test_each_of_two_touching_pieces_gets_its_own_area(cutouts):
    plate, masks = side_by_side(cutouts["papyrus"], scaled(cutouts["parchment"], 0.6), 0)
    areas = [finding.evidence.area_px for finding in foliolens.identify_material(plate).findings]
    assert areas == pytest.approx([mask.sum() for mask in masks], rel=0.06)


@pytest.mark.parametrize("support", ["papyrus", "parchment", "paper"])
def test_a_piece_that_is_cracked_right_across_stays_whole(cutouts, support):
    pixels, surface = cutouts[support]
    halves = [(pixels[:, part], surface[:, part]) for part in (np.s_[:350], np.s_[350:])]
    assert len(find_fragments(ArrayPicture(side_by_side(*halves, 4)[0]))) == 1


@pytest.mark.parametrize("gap", [25, 400])
def test_a_small_piece_beside_a_large_one_is_a_fragment(cutouts, gap):
    plate, masks = side_by_side(scaled(cutouts["papyrus"], 1.3), scaled(cutouts["parchment"], 0.11), gap)
    assert masks[1].sum() < 0.01 * masks[0].sum()
    found = search_plate(ArrayPicture(plate))
    assert [
        fragment.box.iou(Box(*cv2.boundingRect(mask.astype(np.uint8)))) > 0.75
        for fragment, mask in zip(found.fragments, masks, strict=True)
    ] == [True, True]
    assert found.left_out == ()


def test_a_speck_that_is_left_out_is_counted_in_the_result(cutouts):
    plate, masks = side_by_side(cutouts["papyrus"], scaled(cutouts["parchment"], 0.036), 300)
    result = foliolens.identify_material(plate)
    assert len(result.findings) == 1
    (warning,) = result.warnings
    words, region = warning.split(" --region ")
    assert "left out 1 small or doubtful object" in words
    assert Box(*map(int, region.split(","))).iou(Box(*cv2.boundingRect(masks[1].astype(np.uint8)))) > 0.5


def test_a_doubtful_object_is_counted_unless_it_is_at_the_edge_of_a_piece_or_of_the_frame():
    pixels = np.random.default_rng(0).integers(150, 200, (400, 400, 3), np.uint8)
    surface = np.zeros((400, 400), bool)
    surface[40:360, 40:240] = True
    apart, at_the_piece, at_the_frame = Box(600, 300, 60, 60), Box(486, 300, 20, 200), Box(770, 100, 30, 60)
    planes = pixels, surface.astype(np.float32), np.zeros_like(surface)
    survey = Survey(Box(0, 0, 800, 800), *planes, (apart, at_the_piece, at_the_frame))
    assert separate_pieces(surface, survey).left_out == (apart,)
