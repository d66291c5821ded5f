"""Accuracy of the default ink method, with no library.

Name parts to run only those: real, set_aside, unwritten, faint, grey, masks, simulated.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from benchmarks.shared import run_parts
from datasets import DATA
from datasets.inks import shapes, slips
from datasets.inks.captures import VERY_THICK, draw_captures
from datasets.inks.real import BLANK, RealCapture, development_captures, set_aside_captures, unwritten_crops
from datasets.inks.stock import load_stock
from foliolens import identify_ink
from foliolens.findings import UNDETERMINED
from foliolens.imaging.masks import read_mask
from foliolens.ink.checking.aligned import align_bands
from foliolens.ink.judging.families import COLOURED, KINDS, NON_CARBON
from foliolens.ink.measuring.writing import measure_writing
from foliolens.ink.planes import resized_mask
from foliolens.learning.metrics import proportion
from foliolens.sources.captures import open_capture
from foliolens.training import read_examples

SIMULATED_CAPTURES = 1200
_FAINT_OPACITIES = (0.03, 0.06, 0.12, 0.25)
_OTHER_THRESHOLDS = (0.8, 0.95)
_PURE = "all pure carbon and iron-gall"
_SCORE_EDGES = (0.5, 0.7, 0.9, 0.95, 0.99, 1.001)


def _labels(bands: slips.Bands) -> list[str]:
    return [finding.label for finding in identify_ink(bands).findings]


def _outcome(expected: str, labels: list[str]) -> str:
    answer = labels[0] if labels else BLANK
    return (
        "right" if answer == expected else {UNDETERMINED: UNDETERMINED, BLANK: "missed"}.get(answer, "wrong")
    )


def _shares(outcomes: Counter[str]) -> str:
    return ", ".join(
        f"{name} {proportion(count, outcomes.total())}" for name, count in outcomes.most_common()
    )


def _with_slips(title: str, captures: Iterable[RealCapture]) -> None:
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for number, capture in enumerate(captures):
        versions = {"as given": capture.bands}
        if len(capture.bands) > 1:
            versions |= {
                name: slip(capture.bands, np.random.default_rng(number)) for name, slip in slips.SLIPS.items()
            }
        if "UV" in capture.bands:
            versions["ultraviolet as infrared"] = {"VIS": capture.bands["VIS"], "IR": capture.bands["UV"]}
        found = {name: _labels(bands) for name, bands in versions.items()}
        print(f"{capture.name} ({capture.label}): {', '.join(found['as given']) or BLANK}")
        for name, labels in found.items():
            outcome = _outcome(capture.label, labels)
            if name == "worm track" and "carbon" in set(labels) - set(found["as given"]):
                outcome = "wrong"
            outcomes[name][outcome] += 1
            if outcome in ("wrong", "missed"):
                print(f"    {outcome}, {name}: {labels}")
    for name, counts in outcomes.items():
        print(f"{title}, {name}: {_shares(counts)}")


def real() -> None:
    _with_slips("Development captures", development_captures())


def set_aside() -> None:
    _with_slips("Captures set aside", set_aside_captures())


def unwritten() -> None:
    """The slips are those under which a blank is likeliest to get a name."""
    given, spoilt, rng = Counter[str](), Counter[str](), np.random.default_rng(0)
    for crop in unwritten_crops():
        given[_outcome(BLANK, _labels(crop.bands))] += 1
        for slip in (slips.as_jpeg, slips.magnified, slips.black_offset):
            spoilt[_outcome(BLANK, _labels(slip(crop.bands, rng)))] += 1
    print(f"Unwritten crops: {_shares(given)}; under three slips: {_shares(spoilt)}")


def faint() -> None:
    """Simulated grey strokes, laid over the real unwritten crops."""
    outcomes: dict[float, Counter[str]] = defaultdict(Counter)
    rng, stock = np.random.default_rng(0), load_stock(held_out=True)
    for crop in unwritten_crops():
        cover, _ = shapes.strokes(rng, stock, crop.bands["924"].shape, rng.uniform(4, 12), least=0.08)
        for opacity in _FAINT_OPACITIES:
            bands = {name: (b * (1 - opacity * cover)).astype(b.dtype) for name, b in crop.bands.items()}
            outcomes[opacity][_outcome("carbon", _labels(bands))] += 1
    for opacity, counts in outcomes.items():
        print(f"Strokes of opacity {opacity} on unwritten crops: {_shares(counts)}")


def grey() -> None:
    """Colour photographs turned grey, in which the right label for a paint is `non-carbon`."""
    for capture in development_captures():
        if "VIS" in capture.bands:
            labels = _labels(slips.in_grey(slips.named_pair(capture.bands)))
            print(f"{capture.name} ({capture.label}) in grey: {', '.join(labels) or BLANK}")


def masks() -> None:
    """Pixel F-measure of the ink that is found, against the data sets' own masks."""
    scores = []
    for example in read_examples(DATA / "ink" / "labels.csv", "ink"):
        if example.label and example.mask and "computed" not in example.ref.record.get("note", ""):
            truth = ~read_mask(example.mask)
            found = resized_mask(
                measure_writing(align_bands(open_capture(example.ref))).pieces >= 0, truth.shape
            )
            scores.append(2 * (found & truth).sum() / (found.sum() + truth.sum()))
    print(f"Ink pixels on {len(scores)} captures, mean F: {np.mean(scores):.2f}")


def simulated() -> None:
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    scored = []
    for capture in draw_captures(np.random.default_rng(2028), SIMULATED_CAPTURES, held_out=True):
        findings, family = identify_ink(capture.bands).findings, KINDS.get(capture.kind) or BLANK
        outcome = _outcome(family, [finding.label for finding in findings])
        thick = capture.kind == "iron-gall" and capture.thickness > VERY_THICK
        outcomes[capture.kind + ", very thick" * thick][outcome] += 1
        if family == COLOURED and "VIS" in capture.bands:
            outcomes["paint, turned grey"][_outcome(NON_CARBON, _labels(slips.in_grey(capture.bands)))] += 1
        if capture.kind in ("carbon", "iron-gall"):
            outcomes[_PURE][outcome] += 1
        if family != BLANK and outcome in ("right", "wrong"):
            outcomes["all answers on ink"][outcome] += 1
            if COLOURED not in (family, findings[0].label):
                outcomes["answers between carbon and non-carbon"][outcome] += 1
        if family != BLANK and findings and (ranking := findings[0].evidence.families):
            pure = capture.kind in ("carbon", "iron-gall")
            scored.append((ranking[0].posterior, ranking[0].label == family, pure))
    for kind, counts in sorted(outcomes.items()):
        print(f"Simulated {kind}: {_shares(counts)}")
    scores, right, pure_ink = (np.array(column) for column in zip(*scored, strict=True))
    for least in _OTHER_THRESHOLDS:
        named = scores >= least
        wrong = proportion(int(np.sum(named & ~right)), int(named.sum()))
        found = proportion(int(np.sum(named & right & pure_ink)), outcomes[_PURE].total())
        print(f"If named from a probability of {least} alone: wrong {wrong}; pure inks right {found}")
    bins = np.digitize(scores, _SCORE_EDGES)
    for index in np.unique(bins):
        own = bins == index
        share = proportion(int(right[own].sum()), int(own.sum()))
        print(f"Mean probability {scores[own].mean():.3f}: right {share}")


def main() -> None:
    run_parts(real, set_aside, unwritten, faint, grey, masks, simulated)


if __name__ == "__main__":
    main()
