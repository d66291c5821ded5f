"""Accuracy of the default ink method.

Name parts to run only those: captures, masks, spectra, pens, passages, simulated.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from benchmarks.ink_perturbations import PERTURBATIONS, Bands
from benchmarks.shared import run_parts
from datasets import DATA
from foliolens.findings import UNDETERMINED, Box
from foliolens.imaging.capture import Capture, array_capture
from foliolens.imaging.masks import read_mask
from foliolens.imaging.picture import Mask
from foliolens.ink import method as workflow
from foliolens.ink.comparison import compare_inks
from foliolens.ink.identify import Inks, identify_inks
from foliolens.ink.library import Origin, Reference
from foliolens.ink.limits import Limits
from foliolens.ink.options import InkOptions
from foliolens.ink.planes import components, grown
from foliolens.ink.posteriors import Library
from foliolens.ink.scene import prepare_scene
from foliolens.ink.sheet import find_sheet
from foliolens.ink.writing import measure_writing
from foliolens.learning.inkmask import find_ink
from foliolens.learning.metrics import proportion
from foliolens.sources.captures import as_capture, open_capture
from foliolens.synthetic.inks import (
    INKS,
    LED_BANDS,
    PAPER_BANDS,
    InkSample,
    model_images,
    other_hands,
    write_sample,
)
from foliolens.training import read_examples

INK = DATA / "ink"
_DRAWS = 3
# The captures that labels.csv leaves without a label.
_UNLABELLED = {"dino_I32_red": "coloured", "dss_690_015": "", "dss_690_016": ""}


def read(capture: Capture, library: Library | None = None) -> Inks:
    return identify_inks(prepare_scene(capture), Limits.of(), library)


def real_captures() -> Iterator[tuple[str, str, Bands]]:
    """Name, label (blank for no ink) and bands."""
    for example in read_examples(INK / "labels.csv", "ink"):
        name, capture = example.ref.record["capture"], open_capture(example.ref)
        bands = {band.name.removesuffix(" nm"): band.read(None, 1) for band in capture.bands}
        yield name, example.label or _UNLABELLED[name], bands


def _outcome(expected: str, inks: Inks) -> str:
    answer = inks.inks[0].finding.label if inks.inks else ""
    return "right" if answer == expected else {UNDETERMINED: UNDETERMINED, "": "missed"}.get(answer, "wrong")


def _shares(outcomes: Counter[str]) -> str:
    return ", ".join(
        f"{name} {proportion(count, outcomes.total())}" for name, count in outcomes.most_common()
    )


def captures() -> None:
    outcomes: dict[str, Counter[str]] = {name: Counter() for name in ("as given", *PERTURBATIONS)}
    for number, (name, label, bands) in enumerate(real_captures()):
        inks = read(array_capture(bands))
        outcomes["as given"][_outcome(label, inks)] += 1
        print(f"{name}: {', '.join(ink.finding.label for ink in inks.inks) or 'no finding'}")
        rng = np.random.default_rng(number)
        for change, perturb in PERTURBATIONS.items():
            for _ in range(_DRAWS):
                outcome = _outcome(label, read(array_capture(perturb(bands, rng))))
                outcomes[change][outcome] += 1
                if outcome != "right":
                    print(f"    {outcome} under {change}")
    for change, counts in outcomes.items():
        print(f"Real captures, {change}: {_shares(counts)}")


def masks() -> None:
    """Pixel F-measure of the ink as found here, beside the learned mask on the band that shows it best."""
    scores = []
    for example in read_examples(INK / "labels.csv", "ink"):
        if example.label and example.mask and "computed" not in example.ref.record["note"]:
            scene, truth = prepare_scene(open_capture(example.ref)), ~read_mask(example.mask)
            picture = scene.parts["infrared" if example.label == "carbon" else "green"]
            learned = find_ink((np.minimum(picture, 1) * 235).astype(np.uint8)) & find_sheet(scene).surface
            found = measure_writing(scene).pieces >= 0, learned
            scores.append([2 * (mask & truth).sum() / (mask.sum() + truth.sum()) for mask in found])
    own, network = np.mean(scores, axis=0)
    print(f"Ink pixels on {len(scores)} captures, mean F: {own:.2f}; the learned mask {network:.2f}")


def spectra() -> None:
    examples = [
        e
        for e in read_examples(INK / "other-files.csv", "ink")
        if e.ref.record.get("family") in ("carbon", "iron-gall", "sepia")
    ]
    report = workflow.evaluate(examples, None, InkOptions())
    others = {str(row[0]): str(row[2]) for table in report.tables[1:] for row in table.rows}
    for families in (("carbon", "iron-gall"), ("sepia",)):
        own = [
            example.ref.record["capture"] for example in examples if example.ref.record["family"] in families
        ]
        answers = Counter(
            {None: "right", UNDETERMINED: UNDETERMINED}.get(others.get(name), "wrong") for name in own
        )
        print(f"Spectra of {' and '.join(families)}, each pigment left out: {_shares(answers)}")


@dataclass(frozen=True)
class _Word:
    """A word's pixels in one pen. The pens change in the middle of one word, which so comes twice."""

    number: int
    pen: str
    pixels: Mask
    box: Box


def _pen_words() -> tuple[Capture, list[_Word]]:
    pens = {pen: ~read_mask(INK / "uwa" / f"mask_{pen}.png") for pen in ("pen6", "pen7")}
    ink = pens["pen6"] | pens["pen7"]
    labels, count = components(grown(np.broadcast_to(ink.any(axis=0), ink.shape).copy(), 5))
    words = [
        _Word(number, pen, pixels, Box(*cv2.boundingRect(pixels.view(np.uint8))))
        for number in range(1, count)
        for pen, mask in pens.items()
        if (pixels := mask & (labels == number)).any()
    ]
    return as_capture(INK / "uwa" / "Blue_1_1-2.mat", "400:720:10"), words


def pens() -> None:
    """The whole line is read, unmasked, with a library of the other words; the left-out word counts."""
    capture, words = _pen_words()
    scene, limits, right = prepare_scene(capture), Limits.of(), 0
    measured = [identify_inks(scene, limits, mask=word.pixels).inks[0].strokes for word in words]
    for word in words:
        others = [
            (other, strokes)
            for other, strokes in zip(words, measured, strict=True)
            if other.number != word.number
        ]
        library = Library([Reference.of(Origin(other.pen, ""), strokes) for other, strokes in others])
        inks = identify_inks(scene, limits, library).inks
        right += sum(int((ink.mask & word.pixels).sum()) for ink in inks if ink.finding.label == word.pen)
    total = sum(int(word.pixels.sum()) for word in words)
    print(f"Two pens, {words[-1].number} words left out in turn: pixels right {proportion(right, total)}")


def _print_pairs(title: str, found: Sequence[tuple[str, Inks]]) -> None:
    verdicts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    nowhere = Box(0, 0, 1, 1)
    for (one, first), (other, second) in combinations(found, 2):
        verdicts[one == other][compare_inks((nowhere, nowhere), (first, second)).verdict] += 1
    for same, counts in verdicts.items():
        if counts:
            print(f"{title}, pairs in {'one ink' if same else 'two inks'}: {dict(counts.most_common())}")


def passages() -> None:
    capture, words = _pen_words()
    scene = prepare_scene(capture)
    _print_pairs("Two pens", [(w.pen, identify_inks(scene, Limits.of(), region=w.box)) for w in words])
    regions = {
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
    for name, _, bands in real_captures():
        if name in regions:
            scene = prepare_scene(array_capture(bands))
            marked = [(ink, Box(*box)) for ink, boxes in regions[name].items() for box in boxes]
            _print_pairs(name, [(ink, identify_inks(scene, Limits.of(), region=box)) for ink, box in marked])
    pens_and_layers = (("quill", 2), ("penna", 5), ("calamus", 9))
    for bands in (PAPER_BANDS, LED_BANDS):
        samples = (
            write_sample(ink, layer, pen, bands=bands) for ink in INKS for pen, layer in pens_and_layers
        )
        _print_pairs(
            f"Simulated, {len(bands)} bands, 2 to 9 layers", [(s.ink, read(s.capture)) for s in samples]
        )


def _measured(samples: Iterable[InkSample]) -> list[tuple[InkSample, Inks]]:
    return [(sample, read(sample.capture)) for sample in samples]


def simulated() -> None:
    from benchmarks.ink_published import top_1_errors

    for bands in (PAPER_BANDS, LED_BANDS):
        models = _measured(model_images(bands))
        references = [
            Reference.of(Origin(s.ink, s.name), inks.inks[0].strokes) for s, inks in models if inks.inks
        ]
        library = Library(references)
        for unseen in (False, True):
            tests = _measured(other_hands(bands, unseen=unseen))
            firsts = [(s.ink, library.rank(inks.inks[0].strokes)[0]) for s, inks in tests if inks.inks]
            errors = len(tests) - sum(ink == first.label for ink, first in firsts)
            sure = [ink == first.label for ink, first in firsts if first.posterior >= 0.9]
            print(
                f"Simulated, {len(bands)} bands, other hands{', supports and exposures' * unseen}: top-1 "
                f"errors {proportion(errors, len(tests))}, published "
                f"{proportion(*top_1_errors(bands, unseen))}; "
                f"right at a posterior of 0.9 or more {proportion(sum(sure), len(sure))}"
            )
        for ink in INKS:
            without = Library([reference for reference in references if reference.origin.label != ink])
            own = [inks.inks[0] for sample, inks in tests if sample.ink == ink and inks.inks]
            outside = sum(without.rank(one.strokes)[0].label == without.labels[-1] for one in own)
            families = dict(Counter(one.finding.label for one in own))
            print(
                f"    {ink}: with no library {families}; left out of it, none of these {outside}/{len(own)}"
            )


def main() -> None:
    run_parts(captures, masks, spectra, pens, passages, simulated)


if __name__ == "__main__":
    main()
