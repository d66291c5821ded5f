"""Our search for reprints' candidates, beside libraries: `python -m benchmarks.reprint_candidates`.

Each method names six others for every text. It needs the clone that `benchmarks.reprints` names.
"""

import re
import time
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from rensa import RMinHash, RMinHashLSH
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.random_projection import SparseRandomProjection

from benchmarks.reprints import newspaper_passages
from datasets.reprints import spoiled, without_lines
from foliolens.grouping import Strings
from foliolens.groups.candidates import FEWEST_STRINGS
from foliolens.groups.shared_runs import nearest_strings
from foliolens.learning.neighbours import nearest_points
from foliolens.learning.reports import silent

TEXTS, COPIED = 20_000, 1000
"""As many passages are copied lightly spoiled, and as many again badly."""
PERMUTATIONS, SHINGLE = 256, 8
"""Each permutation is a band of its own, which is MinHash at its most sensitive."""
DIMENSIONS = 256


def by_shared_runs(texts: list[str]) -> NDArray[np.integer]:
    starts = np.cumsum([0, *map(len, texts)])
    strings = Strings(np.frombuffer("".join(texts).encode(), np.uint8), starts)
    return nearest_strings(strings, np.arange(len(texts)), FEWEST_STRINGS, silent)


def by_minhash(texts: list[str]) -> NDArray[np.integer]:
    shingles = ([text[at : at + SHINGLE] for at in range(len(text) - SHINGLE + 1)] for text in texts)
    sketches = RMinHash.from_token_sets(shingles, PERMUTATIONS, 0)
    index = RMinHashLSH(0.0, PERMUTATIONS, PERMUTATIONS)
    index.insert_many(sketches)
    digests = np.array([sketch.digest() for sketch in sketches], np.uint32)
    nearest = np.full((len(texts), FEWEST_STRINGS + 1), -1)
    for number, sketch in enumerate(sketches):
        found = np.array(index.query(sketch))
        best = found[np.argsort((digests[found] != digests[number]).sum(axis=1))[: FEWEST_STRINGS + 1]]
        nearest[number, : len(best)] = best
    return nearest


def by_faiss(texts: list[str]) -> NDArray[np.integer]:
    counts = HashingVectorizer(analyzer="char", ngram_range=(4, 4), binary=True, norm=None).transform(texts)
    projection = SparseRandomProjection(DIMENSIONS, density=1 / 32, dense_output=True, random_state=0)
    vectors = projection.fit_transform(TfidfTransformer().fit_transform(counts))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    return nearest_points(vectors, FEWEST_STRINGS + 1)[1]


def main() -> None:
    chance = np.random.default_rng(0)
    passages = list(islice(newspaper_passages(chance), TEXTS - 2 * COPIED))
    shares = np.repeat([0.03, 0.15], COPIED)
    for number, share in enumerate(shares):
        passages[number], copy = (
            spoiled(without_lines(passages[number], 1 / 3, chance), share, chance) for _ in range(2)
        )
        passages.append(copy)
    texts = [re.sub("[^a-z]", "", passage.lower()).ljust(SHINGLE, "x") for passage in passages]
    first, second = np.arange(2 * COPIED), np.arange(TEXTS - 2 * COPIED, TEXTS)
    by_shared_runs(texts[:9])
    print(f"{TEXTS:,} texts. Pairs found, without a third of the lines and 3% or 15% spoiled")
    for method in (by_shared_runs, by_minhash, by_faiss):
        start = time.process_time()
        nearest = method(texts)
        seconds = time.process_time() - start
        found = (nearest[first] == second[:, None]).any(axis=1) | (nearest[second] == first[:, None]).any(
            axis=1
        )
        light, bad = found.reshape(2, COPIED).mean(axis=1)
        print(f"  {method.__name__:15}{light:.3f}  {bad:.3f}  {seconds:.1f} CPU-s")


if __name__ == "__main__":
    main()
