"""A simulated reference set in the shape of Kokla et al.'s, and a synthetic page for the demo."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import product

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from foliolens.imaging.capture import Capture, array_capture
from foliolens.imaging.picture import Mask
from foliolens.synthetic.ink_optics import SURFACE_REFLECTANCE, Recipe, Support, layered, wavelengths_of
from foliolens.synthetic.noise import Field, Shape, blurred, cloud_noise, smooth_noise
from foliolens.synthetic.script import handwriting

INKS = {
    "carbon": Recipe(soot=0.30),
    "copper-gall": Recipe(copper_tannate=0.20, tannin=0.05),
    "fourna": Recipe(iron_tannate=0.20, copper_tannate=0.08, tannin=0.08),
    "iron-gall": Recipe(iron_tannate=0.32, tannin=0.03),
    "mixed": Recipe(soot=0.16, iron_tannate=0.14, tannin=0.02),
    "type-a": Recipe(iron_tannate=0.12, tannin=0.04),
    "type-b": Recipe(tannin=0.14),
    "type-c": Recipe(copper_tannate=0.08, tannin=0.07),
}
RED_RUBRIC = Recipe(vermilion=0.45)
AGED_IRON_GALL = Recipe(iron_tannate=0.17, tannin=0.15)
LAYERS = range(1, 11)
PEN_WIDTHS = {"quill": 3.0, "penna": 4.0, "calamus": 6.0}
CASES = ("lower", "upper")
TEST_HANDS = (1, 2, 3, 4)

PAPER_BANDS = ("VIS", "IR")
"""The paper's camera: one grey image in visible light and one in the infrared."""
LED_BANDS = ("450", "550", "650", "780", "940")
DEMO_BANDS = ("450", "500", "550", "600", "650", "730", "850", "940")

RAG_PAPER = Support("rag paper", 0.55, 0.85, 440, 0.02)
UNSEEN_SUPPORTS = (
    Support("browned paper", 0.25, 0.78, 520, 0.03),
    Support("parchment", 0.28, 0.72, 490, 0.04),
    Support("dark parchment", 0.12, 0.60, 600, 0.05),
    Support("papyrus", 0.12, 0.68, 560, 0.06),
)

_SAMPLE_SHAPE = (160, 240)
# A linear 12-bit sensor, on which white gives three quarters of the range.
_FULL_SCALE, _WHITE_LEVEL = 4095, 3072
_ELECTRONS_PER_LEVEL, _READ_NOISE_LEVELS = 4.0, 3.0
_LENS_BLUR_PIXELS = 0.6
# No two dips of the pen are alike: the deviation of each colourant's amount, as a share of it.
_BATCH_SPREAD = 0.06
_UNSEEN_EXPOSURES = (0.4, 1.3)
_UNSEEN_GRADIENT = 0.3

Bands = dict[str, NDArray[np.uint16]]


@dataclass(frozen=True)
class InkSample:
    """One simulated script, in one ink."""

    ink: str
    layer: int
    pen: str
    case: str
    hand: int
    """0 wrote the model images."""
    support: str
    bands: Bands
    mask: Mask
    """True on the writing."""

    @property
    def name(self) -> str:
        return f"{self.ink}_hand{self.hand}_layer{self.layer}_{self.pen}_{self.case}"

    @property
    def capture(self) -> Capture:
        return array_capture(self.bands)


@dataclass(frozen=True)
class DemoCapture:
    bands: Bands
    truth: dict[str, Mask]
    """Where the `carbon`, `non-carbon` (iron-gall) and `coloured` (red) writing is."""

    @property
    def capture(self) -> Capture:
        return array_capture(self.bands)


def model_images(bands: Sequence[str] = PAPER_BANDS) -> Iterator[InkSample]:
    """480 references by one hand on one paper: 8 inks x 10 layers x 3 pens x 2 cases."""
    for ink, layer, pen, case in product(INKS, LAYERS, PEN_WIDTHS, CASES):
        yield write_sample(ink, layer, pen, case, bands=bands)


def other_hands(bands: Sequence[str] = PAPER_BANDS, *, unseen: bool = False) -> Iterator[InkSample]:
    """192 test scripts: 4 hands x 8 inks x 3 pens x 2 cases, from 2 to 9 layers thick.

    With `unseen`, each is on another support than the references, under its own exposure and uneven light.
    """
    rng = np.random.default_rng(2006)
    for hand, ink, pen, case in product(TEST_HANDS, INKS, PEN_WIDTHS, CASES):
        yield write_sample(ink, int(rng.integers(2, 10)), pen, case, hand, bands, unseen=unseen)


def write_sample(
    ink: str,
    layer: int,
    pen: str = "quill",
    case: str = "lower",
    hand: int = 0,
    bands: Sequence[str] = PAPER_BANDS,
    *,
    unseen: bool = False,
) -> InkSample:
    rng = np.random.default_rng(
        [list(INKS).index(ink), layer, list(PEN_WIDTHS).index(pen), CASES.index(case), hand]
    )
    style = np.random.default_rng([hand, CASES.index(case)])
    height = style.uniform(22, 28) * (1.25 if case == "upper" else 1)
    width = PEN_WIDTHS[pen] * style.uniform(0.85, 1.15)
    covered = handwriting(style, _SAMPLE_SHAPE, height, width, cursive=case == "lower", margin=6)
    amounts = np.array(astuple(INKS[ink]))
    recipe = Recipe(*(amounts * rng.lognormal(0, _BATCH_SPREAD, len(amounts))).tolist())
    writing = [(recipe, layer * _film(rng, covered, width))]
    support = UNSEEN_SUPPORTS[rng.integers(len(UNSEEN_SUPPORTS))] if unseen else RAG_PAPER
    mottle = 1 + support.mottle * cloud_noise(rng, _SAMPLE_SHAPE, 32, 0.8)
    light = _uneven_light(rng, _SAMPLE_SHAPE, _UNSEEN_GRADIENT if unseen else 0.02)
    exposures = (np.exp(rng.uniform(*np.log(_UNSEEN_EXPOSURES))) if unseen else 1.0 for _ in bands)
    pictures = {
        band: _photograph(rng, _reflectance(band, support, mottle, writing) * light * np.float32(exposure))
        for band, exposure in zip(bands, exposures, strict=True)
    }
    return InkSample(ink, layer, pen, case, hand, support.name, pictures, covered > 0.5)


def demo_capture(seed: int = 0) -> DemoCapture:
    """A parchment leaf in eight bands: a red heading, a text in iron-gall ink and a note in carbon ink."""
    rng = np.random.default_rng(seed)
    shape = (720, 900)
    passages = {
        "coloured": (RED_RUBRIC, 6, np.s_[20:140, 130:770], 40, 7.0, False),
        "non-carbon": (AGED_IRON_GALL, 5, np.s_[140:530, 60:840], 22, 4.0, False),
        "carbon": (INKS["carbon"], 7, np.s_[550:690, 260:840], 24, 3.5, True),
    }
    writing, truth = [], {}
    for label, (recipe, layers, place, height, width, cursive) in passages.items():
        covered = np.zeros(shape, np.float32)
        rows, columns = covered[place].shape
        covered[place] = handwriting(rng, (rows, columns), height, width, cursive=cursive, margin=20)
        writing.append((recipe, layers * _film(rng, covered, width)))
        truth[label] = covered > 0.5
    return DemoCapture(_on_parchment(rng, writing), truth)


def demo_spots() -> dict[str, Bands]:
    """Five small captures in the demo's bands, by name: three of one iron-gall ink, and two of carbon."""
    spots = {
        "text-thin": (AGED_IRON_GALL, 4),
        "text": (AGED_IRON_GALL, 5),
        "text-thick": (AGED_IRON_GALL, 7),
        "note": (INKS["carbon"], 7),
        "correction": (INKS["carbon"], 5),
    }
    captures = {}
    for seed, (name, (recipe, layers)) in enumerate(spots.items()):
        rng = np.random.default_rng([seed, len(spots)])
        covered = handwriting(rng, _SAMPLE_SHAPE, 30, 6, cursive=False, margin=10)
        captures[name] = _on_parchment(rng, [(recipe, layers * _film(rng, covered, 6))])
    return captures


def _on_parchment(rng: Generator, writing: Sequence[tuple[Recipe, Field]]) -> Bands:
    rows, columns = writing[0][1].shape
    support = Support("parchment", 0.30, 0.76, 480, 0.035)
    mottle = 1 + support.mottle * cloud_noise(rng, (rows, columns), 200, 0.75)
    light = _uneven_light(rng, (rows, columns), 0.15)
    return {
        band: _photograph(rng, _reflectance(band, support, mottle, writing) * light) for band in DEMO_BANDS
    }


def _film(rng: Generator, covered: Field, pen_width: float) -> Field:
    """Thickness in layers: thin at a stroke's edge, and varying as the pen fills and runs dry."""
    profile = covered * blurred(covered, pen_width / 3)
    flow = 0.2 * smooth_noise(rng, covered.shape, 30) + 0.1 * smooth_noise(rng, covered.shape, 3)
    return np.asarray(profile * np.exp(flow), np.float32)


def _reflectance(
    band: str, support: Support, mottle: Field, writing: Sequence[tuple[Recipe, Field]]
) -> Field:
    total = np.zeros_like(mottle)
    for nm in wavelengths_of(band):
        ground = mottle * np.float32(support.reflectance(nm))
        for recipe, layers in writing:
            ground = layered(recipe, layers, ground, nm)
        total += SURFACE_REFLECTANCE + (1 - SURFACE_REFLECTANCE) * ground
    return total / np.float32(len(wavelengths_of(band)))


def _uneven_light(rng: Generator, shape: Shape, fall: float) -> Field:
    """Falls by the share `fall` from one side to the other."""
    angle = rng.uniform(0, 2 * np.pi)
    ramp = np.add.outer(np.arange(shape[0]) * np.sin(angle), np.arange(shape[1]) * np.cos(angle))
    return np.asarray(1 - fall * (ramp - ramp.min()) / np.ptp(ramp), np.float32)


def _photograph(rng: Generator, radiance: Field) -> NDArray[np.uint16]:
    levels = _WHITE_LEVEL * blurred(radiance, _LENS_BLUR_PIXELS)
    noise = np.sqrt(levels / _ELECTRONS_PER_LEVEL + _READ_NOISE_LEVELS**2)
    noisy = levels + noise * rng.standard_normal(levels.shape, np.float32)
    return np.asarray(np.clip(np.rint(noisy), 0, _FULL_SCALE), np.uint16)
