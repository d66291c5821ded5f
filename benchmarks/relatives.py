"""Accuracy and speed of grouping pieces of manuscripts: `python -m benchmarks.relatives [PART ...]`.

Pieces are saved as photographs and go through a scan and `foliolens.group`, as a user's would.
"""

import resource
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from sklearn.metrics.pairwise import cosine_similarity

import foliolens
from benchmarks.dinov2 import build_backbone
from benchmarks.material_baselines import IMAGENET_MEAN, IMAGENET_SPREAD
from benchmarks.pairs import pair_counts, precision_and_recall
from benchmarks.shared import cpu_seconds, run_parts
from datasets.pieces import Leaf, cut_halves, cut_pieces, leaves, relit, single_leaves
from foliolens.groups.engine import ALONE, find_groups
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Pixels
from foliolens.imaging.reader import open_picture
from foliolens.learning.metrics import proportion
from foliolens.material.relatives.grouping import Relatives
from foliolens.material.relatives.signature import DIMENSIONS, SIGNATURE
from foliolens.settings import Settings

JPEG_QUALITY = 92
COLOUR_BINS, DINOV2_SIDE = 8, 224
FRAGMENTS = 100_000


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


def _report(title: str, pieces: Iterable[tuple[Leaf, Pixels]]) -> None:
    truth, described = {}, defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "pieces")).mkdir()
        for number, (leaf, pixels) in enumerate(pieces):
            Image.fromarray(pixels).save(folder / f"{number}.jpg", quality=JPEG_QUALITY)
            truth[f"{number}.jpg"] = leaf
            for baseline, describe in BASELINES.items():
                described[baseline].append(describe(pixels))
        answers = _grouped(folder)
    groups, nearest = zip(*(answers.get(file, (None, None)) for file in truth), strict=True)
    manuscripts = [leaf.manuscript for leaf in truth.values()]
    sizes = Counter(manuscripts)
    found = {"foliolens": [file and truth[file].manuscript for file in nearest]}
    found |= {name: [manuscripts[at] for at in _nearest(vectors)] for name, vectors in described.items()}
    print(f"{title}: {len(truth)} pieces of {len(sizes)}; no fragment in {len(truth) - len(answers)}")
    for name, others in found.items():
        right = [own == other for own, other in zip(manuscripts, others, strict=True) if sizes[own] > 1]
        print(f"  nearest is a relative, by {name}: {proportion(sum(right), len(right))}")
    counts = pair_counts(manuscripts, groups)
    print("  groups:", precision_and_recall(counts.values()))
    if printed := {leaf.manuscript for leaf in truth.values() if leaf.printed}:
        print(
            "  handwritten:", precision_and_recall(own for name, own in counts.items() if name not in printed)
        )


def manuscripts() -> None:
    _report(
        "Different leaves of papers and parchments",
        ((leaf, next(cut_pieces(leaf, 1))) for leaf in leaves("test")),
    )


def papyri() -> None:
    kept, chance = single_leaves("test"), np.random.default_rng(0)
    _report(
        "Separate papyri", ((leaf, relit(open_picture(leaf.path).colour().pixels, chance)) for leaf in kept)
    )
    _report("Papyri cut in two", ((leaf, half) for leaf in kept for half in cut_halves(leaf)))


def cost() -> None:
    """What signatures add to a scan, on whole photographs."""
    reader, grouping = Settings.of("material").load(), Relatives()
    paths = [leaf.path for leaf in (*leaves("test")[::15], *single_leaves("test")[::4])]
    grouping.sign(reader.analyse(open_picture(paths[0])).findings, lambda: open_picture(paths[0]), None)
    scanning = signing = 0.0
    for path in paths:
        started, picture = time.process_time(), open_picture(path)
        findings = reader.analyse(picture).findings
        scanning += time.process_time() - started
        signing += cpu_seconds(lambda: grouping.sign(findings, lambda: picture, None), 1)  # noqa: B023
    print(
        f"{len(paths)} photographs: {scanning:.1f} CPU-s to read, and {signing / scanning:.0%} more to sign"
    )


def hundred_thousand() -> None:
    """On simulated signatures: schools of script, manuscripts within them, and about three pieces of each."""
    chance = np.random.default_rng(0)
    spread = 1 / np.sqrt(np.arange(1, DIMENSIONS + 1))
    schools = chance.normal(size=(200, DIMENSIONS)) * spread
    books = (
        schools[chance.integers(200, size=FRAGMENTS // 3)]
        + chance.normal(size=(FRAGMENTS // 3, DIMENSIONS)) * spread
    )
    truth = chance.integers(len(books), size=FRAGMENTS)
    vectors = books[truth] + 0.5 * chance.normal(size=(FRAGMENTS, DIMENSIONS)) * spread
    signed = np.ones(FRAGMENTS, SIGNATURE)
    signed["vector"] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    started = time.process_time()
    firsts = find_groups(Relatives(), [each.tobytes() for each in signed], ["paper"] * FRAGMENTS).firsts
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{FRAGMENTS:,} signatures: {seconds:.0f} CPU-s, {peak:.2f} GB, {np.mean(firsts > ALONE):.0%} grouped"
    )


def main() -> None:
    run_parts(hundred_thousand, manuscripts, papyri, cost)


if __name__ == "__main__":
    main()
