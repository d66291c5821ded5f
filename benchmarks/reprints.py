"""Accuracy and speed of grouping reprints: `python -m benchmarks.reprints [PART ...]`.

`hundred_thousand` and `million` need a clone of dchud/chronam-text (public domain) in the data folder.
"""

import csv
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

from benchmarks.pairs import pair_counts, precision_and_recall
from benchmarks.shared import run_parts
from datasets import GATHERED
from datasets.reprints import (
    FOREIGN_BOOKS,
    POEM_LINES,
    Witness,
    book_parodies,
    book_poems,
    foreign_poems,
    parodied,
    quoting,
    real_witnesses,
    set_aside_witnesses,
    spoiled,
    without_lines,
    without_stanzas,
)
from foliolens.groups.engine import ALONE, Outcome, find_groups
from foliolens.verse.reprints.grouping import Reprints

NEWSPAPERS = GATHERED / "chronam-text"
NEWSPAPERS_COMMIT = "f681a25f300e296fb3c313ea1c26ed3cbd10eae4"
DRAWS = 10
SPOILED = 0, 0.03, 0.15
BASELINE_SHARE = 0.3
"""Of the shorter text's 5-letter strings."""


def _outcome(texts: Sequence[str]) -> Outcome:
    grouping = Reprints()
    return find_groups(grouping, [grouping.sign_text(text) for text in texts], [""] * len(texts))


def ours(texts: Sequence[str]) -> list[int | None]:
    return [None if first == ALONE else first for first in _outcome(texts).firsts.tolist()]


def shared_strings(texts: Sequence[str]) -> list[int | None]:
    """The baseline: all pairs, by shared 5-letter strings, joined in chains."""
    letters = ["".join(filter(str.isalpha, text.lower())) for text in texts]
    strings = [{text[at : at + 5] for at in range(len(text) - 4)} for text in letters]
    linked = np.zeros((len(texts), len(texts)), bool)
    for (i, a), (j, b) in combinations(enumerate(strings), 2):
        linked[i, j] = len(a & b) > BASELINE_SHARE * min(len(a), len(b))
    return connected_components(linked, directed=False)[1].tolist()


GROUPERS = {"foliolens": ours, "5-letter strings": shared_strings}


def _damaged(text: str, chance: np.random.Generator) -> str:
    return spoiled(without_lines(text, 1 / 3, chance), 0.15, chance)


def _report(title: str, poems: list[str], draws: list[list[str]], scored: set[str]) -> None:
    print(title)
    for name, grouper in GROUPERS.items():
        counts: dict[object, np.ndarray] = defaultdict(lambda: np.zeros(3))
        for texts in draws:
            for poem, own in pair_counts(poems, grouper(texts)).items():
                counts[poem] += own
        print(f"  {name:17}{precision_and_recall(own for poem, own in counts.items() if poem in scored)}")


def _score(title: str, witnesses: list[Witness], among: Sequence[Witness] = ()) -> None:
    """Those `among` are grouped too, as they include the sources of some parodies, but are not scored."""
    poems, texts = (list(column) for column in zip(*witnesses, *among, strict=True))
    scored, sizes = {poem for poem, _ in witnesses}, Counter(poems)
    _report(f"{title}: {len(witnesses)} real witnesses of {len(scored)} poems", poems, [texts], scored)
    outcome = _outcome(texts)
    nearest = [
        [poems[other] for other in outcome.similar(index)["index"][:1]] == [poem]
        for index, (poem, _) in enumerate(witnesses)
        if sizes[poem] > 1
    ]
    print(f"  the nearest other is a reprint for {sum(nearest)} of {len(nearest)}")
    chance = np.random.default_rng(1)
    draws = [[_damaged(text, chance) for text in texts] for _ in range(DRAWS)]
    _report(
        f"{title}, 15% spoiled, a third of the lines dropped (simulated, {DRAWS} draws)", poems, draws, scored
    )


def development() -> None:
    _score("Development", real_witnesses())


def set_aside() -> None:
    _score("Set aside", set_aside_witnesses(), real_witnesses())


def _joined(cases: Sequence[Sequence[str]], share: float, chance: np.random.Generator) -> str:
    """In how many cases the first two texts are grouped, with `share` of the characters spoiled in all."""
    cases = [[spoiled(text, share, chance) for text in texts] for texts in cases]
    count, baseline = (sum(grouper(texts)[:2] == [0, 0] for texts in cases) for grouper in GROUPERS.values())
    return f"{share:.0%} spoiled {count} ({baseline})"


def _lookalikes(language: str, sources: list[list[str]], hosts: list[list[str]]) -> None:
    chance = np.random.default_rng(1)
    words = [word for poem in hosts for line in poem for word in line.split()]
    kinds: dict[str, Callable[[list[str], list[str]], str]] = {
        "reprints without a third of the lines": lambda lines, _: without_lines(
            "\n".join(lines), 1 / 3, chance
        ),
        "quotations of a couplet": lambda lines, host: quoting(host[:12], lines, chance),
        "with half of the words changed": lambda lines, _: parodied("\n".join(lines), 1 / 2, words, chance),
        "with a third of the words changed": lambda lines, _: parodied(
            "\n".join(lines), 1 / 3, words, chance
        ),
    }
    for kind, make in kinds.items():
        pairs = [("\n".join(lines), make(lines, host)) for lines, host in zip(sources, hosts, strict=False)]
        reprinted = [
            [*pair, *(without_lines(pair[0], chance.uniform(0, 1 / 3), chance) for _ in range(4))]
            for pair in pairs
        ]
        for sources_given, cases in (("one source", pairs), ("five printings", reprinted)):
            counts = ", ".join(_joined(cases, share, chance) for share in SPOILED)
            print(f"{language}, {len(pairs)} {kind}, {sources_given}: {counts}")


def lookalikes() -> None:
    """How often a parody, a quotation or a reprint is grouped with its source (and by the baseline)."""
    chance, poems = np.random.default_rng(1), book_poems()
    real = [["\n".join(lines) for lines in pair] for pair in book_parodies()]
    print(f"{len(real)} real parodies:", ", ".join(_joined(real, share, chance) for share in SPOILED))
    _lookalikes("English", [poem[: chance.choice(POEM_LINES)] for poem in poems[::4]], poems[2::4])
    for language in FOREIGN_BOOKS:
        poems = foreign_poems(language)
        _lookalikes(language, poems, poems[len(poems) // 2 :] + poems[: len(poems) // 2])


def abridged() -> None:
    """How often two printings are grouped, where each lacks parts that the other may have."""
    chance = np.random.default_rng(1)
    poems = [poem[:24] for poem in book_poems() if len(poem) >= 24]
    cuts: dict[str, Callable[[list[str]], str]] = {
        "one of six stanzas": lambda lines: "\n".join(without_stanzas(lines, 1, chance)),
        "two of six stanzas": lambda lines: "\n".join(without_stanzas(lines, 2, chance)),
        "a third of the lines": lambda lines: without_lines("\n".join(lines), 1 / 3, chance),
    }
    for lacking, cut in cuts.items():
        cases = [(cut(poem), cut(poem)) for poem in poems]
        counts = ", ".join(_joined(cases, share, chance) for share in SPOILED)
        print(f"{len(cases)} pairs of printings, each without {lacking}: {counts}")


def newspaper_passages(chance: np.random.Generator) -> Iterator[str]:
    """Real OCR, cut to the lengths of poems."""
    command = ["git", "-C", str(NEWSPAPERS), "archive", NEWSPAPERS_COMMIT, "dates"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as git,
        tarfile.open(fileobj=git.stdout, mode="r|") as archive,
    ):
        for member in archive:
            if file := archive.extractfile(member):
                lines = (line for line in file.read().decode(errors="replace").splitlines() if len(line) > 15)
                while len(passage := list(islice(lines, 4 + POEM_LINES[chance.integers(6)]))) >= 4:
                    yield "\n".join(passage)


def _collection(count: int) -> Iterator[Witness]:
    """A tenth are copies of real poems, some very often printed. A tenth are single copies of passages."""
    chance, poems = np.random.default_rng(0), book_poems()
    poems = [poem[: chance.choice(POEM_LINES[1:])] for poem in poems]

    def copy(text: str) -> str:
        return spoiled(without_lines(text, chance.uniform(0, 1 / 3), chance), chance.uniform(0, 0.12), chance)

    def rows() -> Iterator[Witness]:
        for number, passage in enumerate(newspaper_passages(chance)):
            yield Witness(f"passage {number}" if number % 8 == 0 else "", passage)
            if number % 8 == 0:
                poem = int(len(poems) * chance.random() ** 2)
                yield Witness(f"passage {number}", copy(passage))
                yield Witness(f"poem {poem}", copy("\n".join(poems[poem])))

    return islice(rows(), count)


def _at_scale(count: int) -> None:
    truth, letters = [], 0
    with tempfile.TemporaryDirectory() as folder:
        table, output = Path(folder, "poems.csv"), Path(folder, "groups.jsonl")
        with table.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(("id", "text"))
            for number, (poem, text) in enumerate(_collection(count)):
                writer.writerow((number, text))
                truth.append(poem or number)
                letters += len(text)
        with output.open("wb") as file:
            command = [sys.executable, "-m", "foliolens", "group", str(table), "--json"]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=file).pid, 0)
        if status:
            raise RuntimeError("the command failed")
        with output.open("rb") as file:
            groups = [json.loads(line)["group"] for line in file]
    seconds, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20
    print(
        f"{len(truth):,} texts of {letters / len(truth):.0f} characters: {seconds:.0f} CPU-s, {peak:.2f} GB"
    )
    counts = pair_counts(truth, groups)
    print(
        "  poems:", precision_and_recall(own for name, own in counts.items() if str(name).startswith("poem"))
    )
    # Newspapers reprint their own passages too, unlabelled, so precision cannot be had for these.
    found = [own[0] for name, own in counts.items() if str(name).startswith("passage") and own[2]]
    print(f"  passages copied once: recall {np.mean(found):.3f} of {len(found):,}")


def hundred_thousand() -> None:
    _at_scale(100_000)


def million() -> None:
    _at_scale(1_000_000)


def main() -> None:
    run_parts(development, set_aside, lookalikes, abridged, hundred_thousand, million)


if __name__ == "__main__":
    main()
