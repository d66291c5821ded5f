"""Accuracy and speed of grouping pieces of manuscripts: `python -m benchmarks.relatives [PART ...]`.

Pieces are saved as photographs and go through a scan and `foliolens.group`, as a user's would.
"""

import resource
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import foliolens
from benchmarks.pairs import pair_counts, precision_and_recall
from benchmarks.shared import cpu_seconds, run_parts
from datasets.pieces import cut_halves, cut_pieces, leaves, relit, single_leaves
from foliolens.groups.engine import ALONE, find_groups
from foliolens.imaging.picture import Pixels
from foliolens.imaging.reader import open_picture
from foliolens.learning.metrics import proportion
from foliolens.material.relatives.grouping import Relatives
from foliolens.material.relatives.signature import DIMENSIONS, SIGNATURE
from foliolens.settings import Settings

JPEG_QUALITY = 92
COLOUR_BINS = 8
FRAGMENTS = 100_000


def _nearest_by_colour(histograms: np.ndarray) -> list[int]:
    likeness = np.sqrt(histograms) @ np.sqrt(histograms).T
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


def _report(title: str, pieces: Iterable[tuple[str, Pixels]]) -> None:
    truth, histograms = {}, []
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "pieces")).mkdir()
        for number, (manuscript, pixels) in enumerate(pieces):
            Image.fromarray(pixels).save(folder / f"{number}.jpg", quality=JPEG_QUALITY)
            truth[f"{number}.jpg"] = manuscript
            counts = cv2.calcHist([pixels], [0, 1, 2], None, [COLOUR_BINS] * 3, [0, 256] * 3)
            histograms.append(counts.ravel() / counts.sum())
        answers = _grouped(folder)
    groups, nearest = zip(*(answers.get(file, (None, None)) for file in truth), strict=True)
    manuscripts = list(truth.values())
    sizes = Counter(manuscripts)

    def share_right(found: Sequence[str | None]) -> object:
        right = [own == other for own, other in zip(manuscripts, found, strict=True) if sizes[own] > 1]
        return proportion(sum(right), len(right))

    print(
        f"{title}: {len(truth)} pieces of {len(sizes)}; no fragment was found in {len(truth) - len(answers)}"
    )
    print("  nearest is a relative:", share_right([truth.get(file) for file in nearest]))
    print(
        "  the same by colour:   ",
        share_right([manuscripts[at] for at in _nearest_by_colour(np.array(histograms))]),
    )
    print("  groups:", precision_and_recall(pair_counts(manuscripts, groups).values()))


def manuscripts() -> None:
    pieces = ((leaf.manuscript, next(cut_pieces(leaf, 1))) for leaf in leaves("test"))
    _report("Different leaves of papers and parchments", pieces)


def papyri() -> None:
    kept, chance = single_leaves("test"), np.random.default_rng(0)
    _report(
        "Separate papyri",
        ((leaf.manuscript, relit(open_picture(leaf.path).colour().pixels, chance)) for leaf in kept),
    )
    _report("Papyri cut in two", ((leaf.manuscript, half) for leaf in kept for half in cut_halves(leaf)))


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
