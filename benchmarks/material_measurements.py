"""Laid lines, chain lines and the spacing of the writing, on simulated moulds and on real leaves."""

from collections import defaultdict
from functools import cache
from itertools import combinations

import cv2
import numpy as np

from benchmarks.shared import run_parts
from datasets.material.photographs import SET_ASIDE, is_early_paper, later, picture_of
from foliolens.findings import Box
from foliolens.imaging.picture import ArrayPicture
from foliolens.learning.metrics import Estimate, proportion
from foliolens.material.description import working_sampler
from foliolens.material.evidence import LaidLines
from foliolens.material.fragments import Fragment, find_fragments
from foliolens.material.measuring.laid import find_ribbing
from foliolens.material.measuring.record import laid_lines_of
from foliolens.material.measuring.writing import line_spacing
from foliolens.material.sampling import Sampler
from foliolens.material.whole_object import SHEETS
from foliolens.sources.tables.examples import Example
from foliolens.synthetic.moulds import mould_marks
from foliolens.synthetic.noise import cloud_noise, smooth_noise
from foliolens.synthetic.script import handwriting

AGREEMENT = 0.05
MOULDS, SHEET = 40, (1700, 1250)
_MOULD_DEPTH = 0.005  # Log brightness: a grey level, under grain three times as strong.


def laid_lines(sampler: Sampler) -> LaidLines | None:
    """As they are reported where the support is undetermined."""
    ribbing = find_ribbing(sampler)
    return laid_lines_of(sampler, ribbing) if ribbing and ribbing.shows_a_mould("") else None


def agreeing(pairs: list[tuple[float | None, float | None]], within: float = AGREEMENT) -> Estimate:
    """Among the pairs that have both values."""
    ratios = [max(pair) / min(pair) for pair in pairs if all(pair)]
    return proportion(sum(ratio <= 1 + within for ratio in ratios), len(ratios))


def simulated_moulds() -> None:
    rng, laid, chains, turns = np.random.default_rng(0), [], [], []
    for _ in range(MOULDS):
        degrees, spacing = rng.uniform(0, 180), np.exp(rng.uniform(np.log(4), np.log(30)))
        chain = rng.uniform(18, 30) * spacing
        tones = _MOULD_DEPTH * mould_marks(rng, SHEET, degrees, spacing, chain)
        tones += 0.014 * smooth_noise(rng, SHEET, 1.6) + 0.012 * cloud_noise(rng, SHEET, 400)
        turn = cv2.getRotationMatrix2D((SHEET[1] / 2, SHEET[0] / 2), degrees, 1.0)
        ink = cv2.warpAffine(handwriting(rng, SHEET, 22, 2.5, cursive=True, margin=170), turn, SHEET[::-1])
        grey = 210 * np.exp(tones) * (1 - 0.7 * ink)
        jpeg = cv2.imencode(".jpg", grey.clip(0, 255).astype(np.uint8), (cv2.IMWRITE_JPEG_QUALITY, 85))[1]
        picture = ArrayPicture(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
        if found := laid_lines(working_sampler(picture, Fragment.filling(Box(0, 0, *SHEET[::-1])))):
            laid.append((found.spacing_px, spacing))
            chains.append((found.chain_spacing_px, chain))
            turns.append(abs((found.degrees - degrees + 90) % 180 - 90))
    print(
        f"Simulated moulds: found {proportion(len(laid), MOULDS)}; worst direction {max(turns):.1f} degrees"
    )
    print(
        f"  laid spacing within 2% {agreeing(laid, 0.02)}; chain spacing within 2% {agreeing(chains, 0.02)}"
    )


def sampler_of(example: Example) -> Sampler:
    picture = picture_of(example)
    return working_sampler(picture, find_fragments(picture)[0])


@cache
def real_sheets() -> list[tuple[Example, LaidLines | None]]:
    """Those set aside, and the early papers, which have the most leaves to a manuscript."""
    chosen = (
        one for one in later() if (one.label in SHEETS and one.group in SET_ASIDE) or is_early_paper(one)
    )
    return [(example, laid_lines(sampler_of(example))) for example in chosen]


def real_laid_lines() -> None:
    for label in SHEETS:
        found = [
            laid is not None for one, laid in real_sheets() if one.label == label and one.group in SET_ASIDE
        ]
        print(f"Laid lines on {label}, set aside: {proportion(sum(found), len(found))}")
    leaves = defaultdict(list)
    for example, laid in real_sheets():
        if laid and example.label == "paper":
            leaves[example.ref.record["object"], example.group in SET_ASIDE].append(laid)
    for is_aside, name in ((True, "set aside"), (False, "development")):
        own = (found for (_, aside), found in leaves.items() if aside == is_aside)
        pairs = [pair for found in own for pair in combinations(found, 2)]
        print(f"Two leaves of one manuscript, {name}, within 5%:")
        print("  laid lines", agreeing([(one.spacing_px, other.spacing_px) for one, other in pairs]))
        print(
            "  chain lines",
            agreeing([(one.chain_spacing_px, other.chain_spacing_px) for one, other in pairs]),
        )


def lines_of_writing() -> None:
    """Against the median distance between the baselines that each page's own repository gives in ALTO."""
    examples = [example for example in later() if example.ref.record.get("line_spacing")]
    pairs = [(line_spacing(sampler_of(one)), float(one.ref.record["line_spacing"])) for one in examples]
    print(f"Line spacing given: {proportion(sum(all(pair) for pair in pairs), len(pairs))}")
    print(f"  within 5% {agreeing(pairs)}; within 10% {agreeing(pairs, 0.1)}")


def main() -> None:
    cv2.setNumThreads(0)
    run_parts(simulated_moulds, real_laid_lines, lines_of_writing)


if __name__ == "__main__":
    main()
