"""Laid lines, chain lines and the spacing of the writing, on simulated moulds and on real leaves."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, product

import cv2
import numpy as np
from numpy.random import Generator

from foliolens.findings import Box, Finding
from foliolens.imaging.picture import ArrayPicture
from foliolens.learning.metrics import Estimate, proportion
from foliolens.material.description import working_sampler
from foliolens.material.evidence import LaidLines, MaterialEvidence
from foliolens.material.fragments import Fragment
from foliolens.material.measuring.laid import find_ribbing
from foliolens.material.measuring.record import laid_lines_of
from foliolens.material.sampling import Sampler
from foliolens.material.whole_object import SHEETS
from foliolens.sources.tables.examples import Example
from foliolens.synthetic.moulds import mould_marks
from foliolens.synthetic.noise import cloud_noise, smooth_noise
from foliolens.synthetic.script import handwriting

AGREEMENT = 0.05
MOULDS, SHEET = 40, (1700, 1250)
_MOULD_DEPTH = 0.005  # Log brightness: a grey level, under grain three times as strong.
_FAINT_DEPTH = 0.002


def laid_lines(sampler: Sampler) -> LaidLines | None:
    """As they are reported where the support is undetermined."""
    ribbing = find_ribbing(sampler)
    return laid_lines_of(sampler, ribbing) if ribbing and ribbing.shows_a_mould("") else None


def agreeing(pairs: list[tuple[float | None, float | None]], within: float = AGREEMENT) -> Estimate:
    """Among the pairs that have both values."""
    ratios = [max(pair) / min(pair) for pair in pairs if all(pair)]
    return proportion(sum(ratio <= 1 + within for ratio in ratios), len(ratios))


def _moulded(rng: Generator, degrees: float, spacing: float, chain: float, depth: float) -> Sampler:
    """A written sheet, saved as a JPEG."""
    tones = depth * mould_marks(rng, SHEET, degrees, spacing, chain)
    tones += 0.014 * smooth_noise(rng, SHEET, 1.6) + 0.012 * cloud_noise(rng, SHEET, 400)
    turn = cv2.getRotationMatrix2D((SHEET[1] / 2, SHEET[0] / 2), degrees, 1.0)
    ink = cv2.warpAffine(handwriting(rng, SHEET, 22, 2.5, cursive=True, margin=170), turn, SHEET[::-1])
    grey = 210 * np.exp(tones) * (1 - 0.7 * ink)
    jpeg = cv2.imencode(".jpg", grey.clip(0, 255).astype(np.uint8), (cv2.IMWRITE_JPEG_QUALITY, 85))[1]
    picture = ArrayPicture(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return working_sampler(picture, Fragment.filling(Box(0, 0, *SHEET[::-1])))


def simulated_moulds() -> None:
    rng, laid, chains, turns = np.random.default_rng(0), [], [], []
    for _ in range(MOULDS):
        degrees, spacing = rng.uniform(0, 180), np.exp(rng.uniform(np.log(4), np.log(30)))
        chain = rng.uniform(18, 30) * spacing
        if found := laid_lines(_moulded(rng, degrees, spacing, chain, _MOULD_DEPTH)):
            laid.append((found.spacing_px, spacing))
            chains.append((found.chain_spacing_px, chain))
            turns.append(abs((found.degrees - degrees + 90) % 180 - 90))
    print(
        f"Simulated moulds: found {proportion(len(laid), MOULDS)}; worst direction {max(turns):.1f} degrees"
    )
    print(
        f"  laid spacing within 2% {agreeing(laid, 0.02)}; chain spacing within 2% {agreeing(chains, 0.02)}"
    )


def moulds_on_jpegs_grid() -> None:
    """Faint ones, along the rows or the columns of pixels, and within 3% of 8 or 4 pixels apart."""
    rng, pairs = np.random.default_rng(1), []
    for degrees, near in [*product((0, 90), (8, 4))] * 5:
        spacing = near * rng.uniform(0.97, 1.03)
        found = laid_lines(_moulded(rng, degrees + rng.uniform(-1, 1), spacing, 25 * spacing, _FAINT_DEPTH))
        pairs.append((found and found.spacing_px, spacing))
    share = proportion(sum(map(all, pairs)), len(pairs))
    print(f"Simulated moulds on JPEG's grid: found {share}; spacing within 2% {agreeing(pairs, 0.02)}")


def show_measurements(title: str, answers: Sequence[tuple[Example, Finding[MaterialEvidence]]]) -> None:
    """The true spacing of the writing is the median distance between the baselines of a page's ALTO."""
    print(title)
    for label in SHEETS:
        found = [bool(answer.evidence.laid_lines) for example, answer in answers if example.label == label]
        print(f"  laid lines on {label}: {proportion(sum(found), len(found))}")
    leaves = defaultdict(list)
    for example, answer in answers:
        if answer.evidence.laid_lines and example.label == "paper":
            leaves[example.ref.record["object"]].append(answer.evidence.laid_lines)
    pairs = [pair for found in leaves.values() for pair in combinations(found, 2)]
    laid = agreeing([(one.spacing_px, other.spacing_px) for one, other in pairs])
    chains = agreeing([(one.chain_spacing_px, other.chain_spacing_px) for one, other in pairs])
    print(f"  two leaves of one manuscript within 5%: laid lines {laid}; chain lines {chains}")
    spacings = [
        (answer.evidence.line_spacing_px, float(known))
        for example, answer in answers
        if (known := example.ref.record.get("line_spacing"))
    ]
    given = proportion(sum(map(all, spacings)), len(spacings))
    print(f"  spacing of the writing: given {given}; within 5% {agreeing(spacings)}")
