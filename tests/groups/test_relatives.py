import shutil
import sqlite3
from contextlib import closing

import cv2
import msgspec
import numpy as np
import pytest
from PIL import Image

import foliolens
from datasets.pieces import relit
from foliolens.findings import Box, Finding
from foliolens.grouping import Verdict
from foliolens.groups.engine import ALONE, find_groups
from foliolens.imaging.picture import ArrayPicture
from foliolens.learning.reports import silent
from foliolens.material.options import MaterialOptions
from foliolens.material.relatives.area import Area
from foliolens.material.relatives.grouping import Relatives
from foliolens.material.relatives.lines import lines_of
from foliolens.material.relatives.signature import SIGNATURE
from foliolens.runs.decisions import Decision, DecisionLog
from foliolens.runs.schema import FILE_NAME
from foliolens.runs.store import Run
from foliolens.synthetic.script import handwriting
from foliolens.synthetic.supports import paper

SIDE = 520


def leaf(seed, height, pen, cursive):
    """Two squares, one above the other, in one made-up hand."""
    chance = np.random.default_rng(seed)
    ink = handwriting(chance, (2 * SIDE, SIDE), height, pen, cursive=cursive)[..., None]
    return (paper(chance, (2 * SIDE, SIDE)) * (1 - 0.8 * ink)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def pieces():
    """Pieces 0 and 1 are of one leaf, as are 2 and 3; 4 stands alone."""
    chance = np.random.default_rng(0)
    leaves = leaf(1, 16, 2, True), leaf(2, 20, 4, False), leaf(3, 30, 3, True)
    return [relit(half, chance) for whole in leaves for half in np.split(whole, 2)][:5]


def sign(pixels, box=None, outline=None, pixels_per_mm=None):
    finding = Finding("paper", 1, box or Box(0, 0, *pixels.shape[1::-1]), None, outline)
    return Relatives().sign(
        [finding], lambda: ArrayPicture(pixels), MaterialOptions(pixels_per_mm=pixels_per_mm)
    )[0]


def likeness(one, other):
    vectors = np.frombuffer(one + other, SIGNATURE)["look"].astype(float)
    return vectors[0] @ vectors[1]


def test_pieces_of_one_leaf_are_grouped_whatever_the_light(pieces):
    outcome = find_groups(Relatives(), list(map(sign, pieces)), ["paper"] * 5)
    assert outcome.firsts.tolist() == [0, 0, 2, 2, ALONE]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_pieces_are_grouped_whichever_side_is_up(pieces, turns):
    lying = [np.rot90(piece, turns * (number % 2)).copy() for number, piece in enumerate(pieces)]
    assert find_groups(Relatives(), list(map(sign, lying)), ["paper"] * 5).firsts.tolist() == [
        0,
        0,
        2,
        2,
        ALONE,
    ]


def tilted(pixels, degrees):
    """The middle of a piece."""
    warp = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), degrees, 1)
    return cv2.warpAffine(pixels, warp, (SIDE, SIDE))[70:-70, 70:-70]


@pytest.mark.parametrize("degrees", [0, 20, 75, 140])
def test_lines_are_found_in_any_direction(degrees):
    rows = np.tile(np.where(np.arange(SIDE) % 40 < 8, 40, 220).astype(np.uint8)[:, None, None], (1, SIDE, 3))
    lines = lines_of(Area(tilted(rows, degrees)))
    assert (lines.degrees, lines.spacing) == pytest.approx((degrees, 40), abs=1)


def test_a_tilted_piece_looks_as_it_did(pieces):
    assert likeness(sign(tilted(pieces[0], 0)), sign(tilted(pieces[0], 20))) > 0.85


def test_a_larger_scan_is_suggested_and_is_grouped_if_the_scales_are_given(pieces):
    larger = cv2.resize(pieces[1], None, None, 1.8, 1.8, cv2.INTER_CUBIC)
    others = [sign(pieces[number], pixels_per_mm=10) for number in (0, 2, 4)]
    unknown, known = (
        find_groups(Relatives(), [sign(larger, pixels_per_mm=scale), *others], ["paper"] * 4)
        for scale in (None, 18)
    )
    assert unknown.similar(0)["index"][0] == 1
    assert known.firsts.tolist() == [0, 0, ALONE, ALONE]


@pytest.mark.parametrize(
    ("changes", "is_same"),
    [
        ({}, True),
        ({"unevenness": 0.06}, False),
        ({"regularity": 1.85}, False),
        ({"regularity": 0.5}, False),
        ({"spacing": (50, 58)}, False),
    ],
)
def test_even_ruled_or_unclear_writing_or_another_spacing_needs_a_closer_match(changes, is_same):
    signed = np.zeros(2, SIGNATURE)
    signed["look"][:, :2] = signed["shape"][:, :2] = (1, 0), (0.72, 0.694)
    for name, value in (
        {"unevenness": 0.25, "regularity": 1.5, "spacing": 50, "written": True} | changes
    ).items():
        signed[name] = value
    judge = Relatives().judge([each.tobytes() for each in signed], ["paper"] * 2, silent)
    assert (judge(np.array([0]), np.array([1])).verdicts[0] == Verdict.SAME) == is_same


def test_no_group_holds_two_supports(pieces):
    labels = ["paper", "papyrus", "paper", "undetermined"]
    assert find_groups(Relatives(), list(map(sign, pieces[:4])), labels).firsts.tolist() == [
        ALONE,
        ALONE,
        2,
        2,
    ]


def test_the_ground_around_a_fragment_and_in_its_holes_does_not_count(pieces):
    y, x = np.mgrid[:SIDE, :SIDE]
    off = (x + y < 200) | (np.hypot(x - 330, y - 300) < 60)
    outline = ((200, 0), (SIDE, 0), (SIDE, SIDE), (0, SIDE), (0, 200))
    grounds = (
        np.where(off[..., None], np.uint8(colour), pieces[0]) for colour in ((0, 0, 255), (255, 0, 255))
    )
    assert likeness(*(sign(pixels, outline=outline) for pixels in grounds)) > 0.98


def test_blank_surfaces_are_suggested_but_never_grouped():
    blank = paper(np.random.default_rng(0), (2 * SIDE, SIDE)).astype(np.uint8)
    outcome = find_groups(Relatives(), list(map(sign, np.split(blank, 2))), ["paper"] * 2)
    assert outcome.firsts.tolist() == [ALONE, ALONE]
    assert outcome.similar(0)["index"].tolist() == [1]


@pytest.mark.parametrize("box", [Box(0, 0, 1, 1), Box(5, 5, 60, 400), Box(0, 0, 3, SIDE), Box(9, 9, 0, 0)])
def test_a_sliver_has_no_signature(pieces, box):
    assert sign(pieces[0], box) == b""


def test_a_flat_colour_has_no_signature():
    assert sign(np.full((300, 300, 3), 200, np.uint8)) == b""


def test_signatures_of_an_older_model_are_made_again(pieces, tmp_path):
    for number, pixels in enumerate(pieces[:2]):
        Image.fromarray(pixels).save(tmp_path / f"{number}.png")
    list(foliolens.scan(sorted(tmp_path.iterdir()), "material", run=tmp_path / "run", jobs=1))
    with closing(sqlite3.connect(tmp_path / "run" / FILE_NAME)) as stored, stored:
        stored.execute(
            "UPDATE signatures SET signatures = ?", (msgspec.msgpack.encode(("older", [bytes(321)])),)
        )
    first, second = foliolens.group(tmp_path / "run")
    assert first.group == second.group is not None


def test_a_run_is_grouped_without_its_images_but_a_drawn_box_needs_them_once(pieces, tmp_path):
    photographs, run = tmp_path / "photographs", tmp_path / "run"
    photographs.mkdir()
    for number, pixels in enumerate(pieces[:2]):
        Image.fromarray(pixels).save(photographs / f"{number}.png")
    assert all(result.findings for result in foliolens.scan(photographs, "material", run=run, jobs=1))
    with Run(run) as opened, DecisionLog(opened) as log:
        log.save(opened.page(1), {"drawn": Decision("kept", "paper", Box(0, 0, 300, 300))}, False, "Drew")

    def compared():
        grouped = foliolens.group(run)
        return [bool(line.similar) for line in grouped], " ".join(grouped.warnings)

    archive = shutil.make_archive(tmp_path / "kept", "zip", photographs)
    shutil.rmtree(photographs)
    found, warnings = compared()
    assert found == [True, False, True]
    assert "1 page could not be opened" in warnings
    shutil.unpack_archive(archive, photographs)
    assert compared() == ([True] * 3, "")
    shutil.rmtree(photographs)
    assert compared() == ([True] * 3, "")
    with pytest.raises(foliolens.UsageError, match="--known"):
        foliolens.group(run, tmp_path / "known.csv")
