"""Libraries of inks, comparisons and groups.

Name parts to run only those: pens, passages, spots, simulated_campaigns, simulated_pairs,
simulated_libraries.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from benchmarks.shared import run_parts
from datasets import DATA
from datasets.inks.captures import draw_campaign
from datasets.inks.real import BLANK, development_captures
from foliolens.findings import UNDETERMINED, Box
from foliolens.groups.engine import ALONE, find_groups
from foliolens.imaging.capture import Capture, array_capture
from foliolens.imaging.masks import read_mask
from foliolens.imaging.picture import Mask
from foliolens.ink.checking.aligned import align_bands
from foliolens.ink.grouping import InkGrouping
from foliolens.ink.identify import Inks, identify_inks, library_ranking, library_verdict
from foliolens.ink.judging.comparison import compare_inks
from foliolens.ink.judging.families import KINDS
from foliolens.ink.judging.library import Origin, Reference
from foliolens.ink.judging.posteriors import Library
from foliolens.ink.measuring.strokes import Strokes
from foliolens.ink.measuring.writing import RoleClues, measure_writing
from foliolens.ink.planes import bounding_box, components, grown
from foliolens.learning.metrics import proportion
from foliolens.sources.captures import as_capture
from foliolens.synthetic.inks import (
    INKS,
    LED_BANDS,
    PAPER_BANDS,
    InkSample,
    model_images,
    other_hands,
    write_sample,
)

PENS = DATA / "ink" / "uwa"
CAMPAIGNS = 15
# These hold a second ink that fills one half.
_TOO_MIXED_TO_HALVE = ("faust_H58", "mstex_z35")
# Model-labelled, as (x, y, w, h) by capture and ink.
PASSAGES = {
    "mstex_z35": {
        "hand": [(60, 215, 330, 65), (400, 215, 300, 65), (60, 580, 300, 55), (60, 640, 330, 50)],
        "typescript": [(80, 35, 270, 90), (370, 35, 270, 90)],
    },
    "faust_H58": {
        "ink": [(0, 420, 230, 150), (230, 420, 230, 150)],
        "pencil": [(0, 0, 250, 200), (250, 0, 230, 200)],
    },
    "dss_198_007": {"ink": [(420, 540, 450, 180), (900, 560, 450, 200), (1400, 180, 400, 220)]},
    "dss_690_003": {"ink": [(300, 250, 450, 200), (80, 650, 450, 220), (280, 1050, 400, 220)]},
    "dino_II115_black": {"ink": [(50, 100, 500, 450), (800, 0, 480, 450), (650, 550, 500, 450)]},
    "fig_msbin": {"ink": [(0, 40, 190, 75), (190, 40, 190, 75), (10, 160, 370, 40)]},
}


@dataclass(frozen=True)
class _Word:
    """A word's pixels in one pen. The pens change in the middle of one word, which so comes twice."""

    number: int
    pen: str
    pixels: Mask


def _pen_words() -> tuple[Capture, list[_Word]]:
    pens = {pen: ~read_mask(PENS / f"mask_{pen}.png") for pen in ("pen6", "pen7")}
    ink = pens["pen6"] | pens["pen7"]
    labels, count = components(grown(np.broadcast_to(ink.any(axis=0), ink.shape).copy(), 5))
    words = [
        _Word(number, pen, pixels)
        for number in range(1, count)
        for pen, mask in pens.items()
        if (pixels := mask & (labels == number)).any()
    ]
    return as_capture(PENS / "Blue_1_1-2.mat", "400:720:10"), words


def pens() -> None:
    """The whole line is read, unmasked, with a library of the other words; the left-out word counts."""
    capture, words = _pen_words()
    bands, right = align_bands(capture), 0
    references = [
        (
            word.number,
            Reference.of(Origin(word.pen, ""), identify_inks(bands, mask=word.pixels).inks[0].strokes),
        )
        for word in words
    ]
    for word in words:
        inks = identify_inks(
            bands, Library([one for number, one in references if number != word.number])
        ).inks
        right += sum(int((ink.mask & word.pixels).sum()) for ink in inks if ink.finding.label == word.pen)
    total = sum(int(word.pixels.sum()) for word in words)
    print(f"Two pens, {words[-1].number} words left out in turn: pixels right {proportion(right, total)}")


def _print_pairs(title: str, sets: Iterable[Sequence[tuple[str, Inks]]], one_capture: bool) -> None:
    """Every pair within each set."""
    verdicts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    nowhere = Box(0, 0, 1, 1)
    for (one, first), (other, second) in (pair for found in sets for pair in combinations(found, 2)):
        verdicts[one == other][
            compare_inks((nowhere, first.reading), (nowhere, second.reading), one_capture).verdict
        ] += 1
    for same, counts in verdicts.items():
        print(f"{title}, pairs in {'one ink' if same else 'two inks'}: {dict(counts.most_common())}")


def passages() -> None:
    capture, words = _pen_words()
    bands = align_bands(capture)
    sets = [[(word.pen, identify_inks(bands, region=bounding_box(word.pixels))) for word in words]]
    for real in development_captures():
        if real.name in PASSAGES:
            bands = align_bands(array_capture(real.bands))
            marked = [(ink, Box(*box)) for ink, boxes in PASSAGES[real.name].items() for box in boxes]
            sets.append([(ink, identify_inks(bands, region=box)) for ink, box in marked])
    _print_pairs("Real passages", sets, one_capture=True)


def _print_groups(title: str, runs: Iterable[Sequence[tuple[str, str, Inks]]]) -> None:
    """Groups the first findings of each run's spots, which are given with their ink and its family."""
    grouping, pairs = InkGrouping(), Counter[tuple[str, bool]]()
    for run in runs:
        spots = [(ink, family, found.inks[0].finding) for ink, family, found in run if found.inks]
        findings = [finding for *_, finding in spots]
        signatures = [signature or b"" for signature in grouping.sign(findings, list, None)]
        groups = find_groups(grouping, signatures, [finding.label for finding in findings]).firsts
        for (one, first), (other, second) in combinations(zip(spots, groups, strict=True), 2):
            kin = "one ink" if one[0] == other[0] else "one family" if one[1] == other[1] else "two families"
            pairs[kin, bool(first == second != ALONE)] += 1
    for kin in ("one ink", "one family", "two families"):
        together = proportion(pairs[kin, True], pairs[kin, True] + pairs[kin, False])
        print(f"{title}, pairs of spots in {kin}: in one group {together}")


def spots() -> None:
    """Each half of each development capture is a spot; a manuscript's halves count as one ink."""
    halves = []
    for real in development_captures():
        if real.label != BLANK and real.name not in _TOO_MIXED_TO_HALVE:
            ink = real.name[:7] if real.name.startswith("dss") else real.name.removesuffix("_lines")
            for side in (0, 1):
                bands = {name: np.array_split(band, 2)[side] for name, band in real.bands.items()}
                found = identify_inks(align_bands(array_capture(bands)))
                halves.append((ink.removesuffix("_names"), real.label, found))
    _print_groups("Real spots", [halves])


def simulated_campaigns() -> None:
    """Close-ups of four inks, at three thicknesses each."""
    _campaigns("Simulated campaigns", colour=True)
    _campaigns("Simulated campaigns in grey bands", colour=False)


def _campaigns(title: str, colour: bool) -> None:
    rng = np.random.default_rng(2006)
    runs = [
        [
            (str(ink), KINDS[spot.kind] or "", identify_inks(align_bands(array_capture(spot.bands))))
            for ink, spot in draw_campaign(rng, inks=4, spots=3, colour=colour)
        ]
        for _ in range(CAMPAIGNS)
    ]
    _print_groups(title, runs)
    _print_pairs(title, [[(ink, found) for ink, _, found in run] for run in runs], False)


def simulated_pairs() -> None:
    """Each sample is a capture of its own."""
    layers = {"quill": 2, "penna": 5, "calamus": 9}
    for bands, unseen in product((PAPER_BANDS, LED_BANDS), (False, True)):
        samples = [
            write_sample(ink, layers[pen], pen, bands=bands, unseen=unseen) for ink in INKS for pen in layers
        ]
        found = [(sample.ink, identify_inks(align_bands(sample.capture))) for sample in samples]
        _print_pairs(
            f"Simulated, {len(bands)} bands, 2 to 9 layers{', four supports' * unseen}",
            [found],
            one_capture=False,
        )


def _measured(samples: Iterable[InkSample]) -> list[tuple[str, Strokes | None]]:
    return [(sample.ink, measure_writing(align_bands(sample.capture)).strokes) for sample in samples]


def _answer(library: Library, strokes: Strokes | None) -> tuple[str, str]:
    """The first candidate, and the label."""
    if strokes is None:
        return "", ""
    ranking = library_ranking(library, strokes, RoleClues())
    return ranking[0].label, library_verdict(ranking).label


def simulated_libraries() -> None:
    for bands in (PAPER_BANDS, LED_BANDS):
        models = _measured(model_images(bands))
        library = Library([Reference.of(Origin(ink, ink), strokes) for ink, strokes in models if strokes])
        lacking = {ink: library.without([ink]) for ink in INKS}
        for unseen in (False, True):
            tests = _measured(other_hands(bands, unseen=unseen))
            answers = [(ink, *_answer(library, strokes)) for ink, strokes in tests]
            counts = {
                "not first": sum(ink != first for ink, first, _ in answers),
                "named": sum(ink == label for ink, _, label in answers),
                "misnamed": sum(label not in (ink, UNDETERMINED) for ink, _, label in answers),
                "withheld when left out of the library": sum(
                    _answer(lacking[ink], strokes)[1] == UNDETERMINED for ink, strokes in tests
                ),
            }
            shares = ", ".join(f"{name} {proportion(count, len(tests))}" for name, count in counts.items())
            print(
                f"Simulated, {len(bands)} bands, other hands{', supports and exposures' * unseen}: {shares}"
            )


def main() -> None:
    run_parts(pens, passages, spots, simulated_campaigns, simulated_pairs, simulated_libraries)


if __name__ == "__main__":
    main()
