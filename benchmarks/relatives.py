"""Accuracy of grouping pieces of manuscripts: `python -m benchmarks.relatives [PART ...]`.

Pieces are saved as photographs and go through a scan and `foliolens.group`, as a user's would. Turned and
resized copies, and small collections, are signed and grouped without a scan.
"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from sklearn.metrics.pairwise import cosine_similarity

import foliolens
from benchmarks.dinov2 import build_backbone
from benchmarks.material_baselines import IMAGENET_MEAN, IMAGENET_SPREAD
from benchmarks.pairs import pair_counts, precision_and_recall
from benchmarks.shared import run_parts
from datasets.pieces import Leaf, cut_halves, cut_pieces, leaves, relit, single_leaves
from foliolens.findings import Box, Finding
from foliolens.groups.engine import ALONE, find_groups
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import ArrayPicture, Pixels
from foliolens.imaging.reader import open_picture
from foliolens.learning.metrics import proportion
from foliolens.material.options import MaterialOptions
from foliolens.material.relatives.grouping import Relatives

JPEG_QUALITY = 92
COLOUR_BINS, DINOV2_SIDE = 8, 224
MOST_TILT, GROUND = 15, (30, 30, 30)
SMALL_COLLECTIONS = 500


class Piece(NamedTuple):
    leaf: Leaf
    pixels: Pixels


@cache
def _pieces(split: str) -> list[Piece]:
    return [Piece(leaf, next(cut_pieces(leaf, 1))) for leaf in leaves(split)]


def _colours(pixels: Pixels) -> np.ndarray:
    return np.sqrt(cv2.calcHist([pixels], [0, 1, 2], None, [COLOUR_BINS] * 3, [0, 256] * 3).ravel())


@cache
def _dinov2_network() -> Network:
    return Network(build_backbone(DINOV2_SIDE, 3, (12,)))


def _dinov2(pixels: Pixels) -> np.ndarray:
    small = cv2.resize(pixels, (DINOV2_SIDE, DINOV2_SIDE), interpolation=cv2.INTER_AREA)
    batch = ((small - IMAGENET_MEAN) / IMAGENET_SPREAD).transpose(2, 0, 1)[None]
    return _dinov2_network()(np.ascontiguousarray(batch))[0][0]


BASELINES = {"colour": _colours, "DINOv2-small": _dinov2}


def _nearest(vectors: list[np.ndarray]) -> list[int]:
    likeness = cosine_similarity(vectors)
    np.fill_diagonal(likeness, -1)
    return likeness.argmax(axis=1).tolist()


def _grouped(folder: Path) -> dict[str, tuple[str | None, str | None]]:
    """By file name: the group of its largest fragment, and the nearest fragment's file."""
    for _ in foliolens.scan(folder, "material", run=folder.with_name("run"), jobs=1):
        pass
    lines = sorted(foliolens.group(folder.with_name("run")), key=lambda line: line.box.area)
    files = {line.id: Path(line.source).name for line in lines}
    answers = {}
    for line in lines:
        others = (files[other.id] for other in line.similar if files[other.id] != files[line.id])
        answers[files[line.id]] = line.group, next(others, None)
    return answers


def _print_nearest(method: str, truth: Sequence[Leaf], nearest: Sequence[int | None]) -> None:
    sizes = Counter(leaf.manuscript for leaf in truth)
    right = [
        other is not None and truth[other].manuscript == leaf.manuscript
        for leaf, other in zip(truth, nearest, strict=True)
        if sizes[leaf.manuscript] > 1
    ]
    print(f"  nearest is a relative, by {method}: {proportion(sum(right), len(right))}")


def _print_groups(truth: Sequence[Leaf], groups: Sequence[Hashable | None]) -> None:
    counts = pair_counts([leaf.manuscript for leaf in truth], groups)
    print("  groups:", precision_and_recall(counts.values()))
    if printed := {leaf.manuscript for leaf in truth if leaf.printed}:
        print("    printed:", precision_and_recall(counts[name] for name in sorted(printed)))
        print(
            "    handwritten:", precision_and_recall(counts[name] for name in counts if name not in printed)
        )


def _report_scanned(title: str, pieces: Sequence[Piece]) -> None:
    truth, files = [piece.leaf for piece in pieces], [f"{number}.jpg" for number in range(len(pieces))]
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "pieces")).mkdir()
        for file, piece in zip(files, pieces, strict=True):
            Image.fromarray(piece.pixels).save(folder / file, quality=JPEG_QUALITY)
        answers = _grouped(folder)
    groups, nearest = zip(*(answers.get(file, (None, None)) for file in files), strict=True)
    objects = len({leaf.manuscript for leaf in truth})
    print(f"{title}: {len(truth)} pieces of {objects}; no fragment in {len(truth) - len(answers)}")
    _print_nearest("foliolens", truth, [file and files.index(file) for file in nearest])
    for baseline, describe in BASELINES.items():
        _print_nearest(baseline, truth, _nearest([describe(piece.pixels) for piece in pieces]))
    _print_groups(truth, groups)


def _sign(pixels: Pixels, outline: np.ndarray | None = None) -> bytes:
    corners = None if outline is None else tuple(map(tuple, outline))
    finding = Finding("paper", 1, Box(0, 0, *pixels.shape[1::-1]), None, corners)
    return Relatives().sign([finding], lambda: ArrayPicture(pixels), MaterialOptions())[0]


def _groups_of(signatures: Sequence[bytes]) -> tuple[list[int | None], list[int | None]]:
    """The group of each, and the nearest other."""
    outcome = find_groups(Relatives(), signatures, ["paper"] * len(signatures))
    nearest = [next(iter(outcome.similar(at)["index"].tolist()), None) for at in range(len(signatures))]
    return [None if first == ALONE else first for first in outcome.firsts.tolist()], nearest


def _report_signed(title: str, pieces: Sequence[Piece], signatures: Iterable[bytes]) -> None:
    truth, (groups, nearest) = [piece.leaf for piece in pieces], _groups_of(list(signatures))
    print(f"{title}: {len(truth)} pieces")
    _print_nearest("foliolens", truth, nearest)
    _print_groups(truth, groups)


def set_aside() -> None:
    _report_scanned("Set aside", _pieces("set aside"))


def manuscripts() -> None:
    _report_scanned("Different leaves of papers and parchments", _pieces("test"))


def papyri() -> None:
    kept, chance = single_leaves("test"), np.random.default_rng(0)
    whole = [Piece(leaf, relit(open_picture(leaf.path).colour().pixels, chance)) for leaf in kept]
    _report_scanned("Separate papyri", whole)
    _report_scanned("Papyri cut in two", [Piece(leaf, half) for leaf in kept for half in cut_halves(leaf)])


def _turned(pixels: Pixels, degrees: float) -> tuple[Pixels, np.ndarray]:
    """A square piece on a dark ground, and its outline."""
    side, radians = len(pixels), np.radians(degrees)
    frame = round(side * (abs(np.cos(radians)) + abs(np.sin(radians))))
    warp = cv2.getRotationMatrix2D((side / 2, side / 2), degrees, 1)
    warp[:, 2] += (frame - side) / 2
    corners = np.array([(0, 0, 1), (side, 0, 1), (side, side, 1), (0, side, 1)]) @ warp.T
    return cv2.warpAffine(pixels, warp, (frame, frame), borderValue=GROUND), corners


def turned_and_resized() -> None:
    pieces, chance = _pieces("test"), np.random.default_rng(0)
    turns = 90 * chance.integers(4, size=len(pieces)) + chance.uniform(-MOST_TILT, MOST_TILT, len(pieces))
    turned = (_sign(*_turned(piece.pixels, turn)) for piece, turn in zip(pieces, turns, strict=True))
    _report_signed("Any side up, and tilted", pieces, turned)
    scales = 2 ** chance.uniform(-1, 0, len(pieces))
    shrunk = [
        cv2.resize(piece.pixels, None, None, scale, scale, cv2.INTER_AREA)
        for piece, scale in zip(pieces, scales, strict=True)
    ]
    _report_signed("At 50-100% of their size", pieces, map(_sign, shrunk))


def collections() -> None:
    """All pieces in one collection; then small ones, in which any group is false."""
    pieces, chance = [*_pieces("test"), *_pieces("set aside")], np.random.default_rng(0)
    signatures = [_sign(piece.pixels) for piece in pieces]
    _report_signed("Both sets together", pieces, signatures)
    libraries = defaultdict(lambda: defaultdict(list))
    for piece, signature in zip(pieces, signatures, strict=True):
        libraries[piece.leaf.library][piece.leaf.manuscript].append(signature)
    shelves = [list(books.values()) for books in libraries.values() if len(books) > 1]
    sizes, false = np.array(list(map(len, shelves))), 0
    for at in chance.choice(len(shelves), SMALL_COLLECTIONS, p=sizes / sizes.sum()):
        books = [shelves[at][book] for book in chance.permutation(sizes[at])[: chance.integers(2, 11)]]
        groups, _ = _groups_of([book[chance.integers(len(book))] for book in books])
        false += any(group is not None for group in groups)
    print(f"2-10 unrelated pieces of one library: a false group in {proportion(false, SMALL_COLLECTIONS)}")


def main() -> None:
    run_parts(set_aside, manuscripts, papyri, turned_and_resized, collections)


if __name__ == "__main__":
    main()
