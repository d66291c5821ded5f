"""Learns OCR's confusions from real witnesses, and then fits the networks to simulated pairs."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, combinations

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from datasets.reprints import ANTHOLOGIES, book_poems, real_witnesses
from foliolens.learning.models import SHIPPED_FOLDER, Model, save_model
from foliolens.verse.reprints.alignment import AGREES, MISREAD, STEPS_PER_BIT, Scores, align, workspace
from foliolens.verse.reprints.judging import MODEL, Texts, network_inputs
from foliolens.verse.reprints.letters import (
    KNOWN,
    LETTER,
    WORD_HASHES,
    WORD_START,
    Letters,
    letters_of,
    signature_of,
)
from foliolens.verse.reprints.passages import Counts, OfPair
from training.reprints.pairs import Lines, Simulator

ENGLISH_ROUNDS, FOREIGN_ROUNDS, STRANGERS = 11_000, 3000, 100_000
"""Each round has three pairs of reprints, two parodies and a quotation."""
STRANGER_BITS = 60
"""Two texts drawn at random that share more than this were drawn from one poem."""
SHORT_WORD_USES = 15
"""Uses of a word of one or two letters that count as one."""
NETWORKS, HIDDEN_UNITS = 4, (48, 16)
"""Their mean is steadier than any one of them on real pairs that are unlike the simulated ones."""
LIKENESS_RANGE = -6, 18
"""In the alignment's steps. No misreading scores as well as chance."""
_CODES = LETTER + 1
_LATIN = slice(1, 27)


def real_confusions() -> tuple[NDArray[np.float64], Scores]:
    """How often two witnesses have each pair of letters in one place, and the likeness that this implies."""
    witnesses = [(poem, letters_of(text)[0]) for poem, text in real_witnesses()]
    counts, room = np.zeros((_CODES, _CODES)), workspace()
    for (poem, one), (other_poem, other) in combinations(witnesses, 2):
        if poem == other_poem:
            short, long = sorted((one, other), key=len)
            fates, _, places, _ = align(short, long, np.zeros_like(counts, np.int16), 1.0, *room)
            between_agreeing = (
                (fates[:-2] == AGREES) & (fates[2:] == AGREES) & (places[2:] - places[:-2] == 2)
            )
            lone = np.flatnonzero((fates[1:-1] == MISREAD) & between_agreeing) + 1
            np.add.at(counts, (short[lone] & LETTER, long[places[lone]] & LETTER), 1)
    counts += counts.T
    letters = np.bincount(np.concatenate([text for _, text in witnesses]) & LETTER, minlength=_CODES)
    expected = np.outer(letters, letters) / letters.sum() ** 2 * counts.sum()
    likeness = np.clip(np.round(STEPS_PER_BIT * np.log2((counts + 2) / (expected + 2))), *LIKENESS_RANGE)
    np.fill_diagonal(likeness, 0)
    return (counts + 0.3 * (1 - np.eye(_CODES)))[_LATIN, _LATIN], likeness.astype(np.int16)


def known_words(poems: list[Lines]) -> Letters:
    """Words that occur just once are left out, so that simulated poems have unknown words as real ones do."""
    letters, hashes = letters_of(" ".join(chain(*poems)))
    starts = np.flatnonzero(letters & WORD_START)
    # Damaged print is full of stray letters and pairs of letters.
    uses = np.where(np.diff(starts, append=len(letters)) > 2, 1, 1 / SHORT_WORD_USES)
    return np.where(np.bincount(hashes[starts], uses, WORD_HASHES) >= 2, KNOWN, 0).astype(np.uint8)


def simulated(poems: list[Lines], confusions: NDArray[np.float64]) -> Iterator[tuple[tuple[str, str], bool]]:
    """Pairs, and whether each is of one poem. Poems spelt backwards stand in for other languages."""
    backwards = [[line[::-1] for line in poem] for poem in poems]
    for language, rounds in ((poems, ENGLISH_ROUNDS), (backwards, FOREIGN_ROUNDS)):
        simulator = Simulator(language, confusions, seed=rounds)
        for kind in ([simulator.reprints] * 3 + [simulator.parody] * 2 + [simulator.quotation]) * rounds:
            yield kind(), kind == simulator.reprints


def counted(
    pairs: Iterable[tuple[tuple[str, str], bool]], known: Letters, likeness: Scores
) -> tuple[Counts, NDArray[np.bool_]]:
    """The counts of the pairs that share anything, with strangers added, and whether each is of one poem."""
    signatures, labels = [], []
    for pair, is_same in pairs:
        if all(both := [signature_of(text, known) for text in pair]):
            signatures += both
            labels.append(is_same)
    texts, firsts = Texts(signatures, likeness), 2 * np.arange(len(labels))
    one, other = np.random.default_rng(0).choice(firsts, (2, STRANGERS))
    strangers = texts.compare(one[one != other], other[one != other] + 1)
    strangers = strangers[strangers[:, OfPair.BITS] < STRANGER_BITS]
    counts = np.vstack([texts.compare(firsts, firsts + 1), strangers])
    sharing = counts[:, OfPair.BITS] > 0
    return counts[sharing], np.array(labels + [False] * len(strangers))[sharing]


def fitted(counts: Counts, same: NDArray[np.bool_], seed: int) -> dict[str, NDArray[np.float32]]:
    """One network's layers, with the scaling of its inputs folded into the first."""
    inputs = network_inputs(counts)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
    network = MLPClassifier(HIDDEN_UNITS, alpha=0.05, batch_size=256, random_state=seed, warm_start=True)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate, epochs in ((2e-3, 14), (2e-4, 4)):
            network.set_params(learning_rate_init=rate, max_iter=epochs).fit((inputs - mean) / spread, same)
    weights, biases = network.coefs_, [biases[None] for biases in network.intercepts_]
    weights[0] = weights[0] / spread[:, None]
    biases[0] = biases[0] - mean @ weights[0]
    named = {"weights": weights, "biases": biases}
    return {f"{name}{layer}": array for name, arrays in named.items() for layer, array in enumerate(arrays)}


def main() -> None:
    confusions, likeness = real_confusions()
    poems = book_poems()
    known = known_words(poems)
    counts, same = counted(simulated(poems, confusions), known, likeness)
    networks = [fitted(counts, same, seed) for seed in range(NETWORKS)]
    layers = {name: np.stack([network[name] for network in networks]) for name in networks[0]}
    about = {"from": [*ANTHOLOGIES, "reprints.csv"], "pairs": len(same)}
    model = Model("verse", "reprints", about, {"known": known, "likeness": likeness, **layers})
    save_model(model, SHIPPED_FOLDER / f"{MODEL}.npz")
    print(f"fitted to {len(same):,} simulated pairs, {same.sum():,} of them reprints")


if __name__ == "__main__":
    main()
