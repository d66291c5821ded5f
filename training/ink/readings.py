"""Simulated measurements of inks, for the network that gives the posterior over kinds.

They skip the pixels: each is what measuring a capture would give, with its errors drawn at random. That makes
them some ten thousand times cheaper than a capture.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from datasets.inks.cameras import (
    BLUE,
    GREEN,
    INFRARED,
    LIGHT_OF_PART,
    NEAR_INFRARED,
    RED,
    Cameras,
    draw_cameras,
)
from datasets.inks.spectra import (
    NM,
    Floats,
    Inks,
    draw_inks,
    draw_kinds,
    draw_supports,
    inked,
    is_blackened,
    log_uniform,
)
from foliolens.imaging.picture import Mask
from foliolens.ink.judging.families import KINDS
from foliolens.ink.judging.observations import VISIBLE, Observations

# How often frames are the wrong way round: where wavelengths are given in numbers, and where only names are.
# Numbers are doubted more readily where a surround can speak against them.
_SWAPPED_IF_STATED, _SWAPPED_IF_SURROUNDED, _SWAPPED_IF_NAMED = 0.002, 0.025, 0.15


def draw_readings(rng: Generator, count: int) -> tuple[Floats, NDArray[np.intp]]:
    """Features, and indexes into `KINDS`; somewhat fewer than `count`."""
    cameras, supports = draw_cameras(rng, count), draw_supports(rng, count)
    inks = _varied(rng, draw_inks(rng, draw_kinds(rng, supports)))
    sheen = rng.uniform(0.02, 0.05, (count, 1))
    white = _seen(cameras, supports) + sheen + cameras.black[:, LIGHT_OF_PART]
    thirds, clipped = _measured(rng, cameras, _densities(rng, inks, cameras, supports, sheen, white))
    dark = is_blackened(supports)
    stated = ~cameras.broad.all(axis=1)
    shown = cameras.colour & (rng.random(count) < 0.7)
    roles = np.stack([stated, shown, *_clues(rng, cameras, white, dark)], axis=1)
    roles[~cameras.present[:, INFRARED]] = (1, 0, 0, np.nan)

    visible_parts = cameras.present[:, VISIBLE].sum(axis=1)
    pair = (
        ((visible_parts == 1) | cameras.colour)
        & cameras.present[:, INFRARED]
        & ~cameras.present[:, NEAR_INFRARED]
    )
    share = np.select(
        [~stated, np.isnan(roles[:, 3])], [_SWAPPED_IF_NAMED, _SWAPPED_IF_STATED], _SWAPPED_IF_SURROUNDED
    )
    swapped = pair & ~shown & (rng.random(count) < share)
    visible = (thirds * cameras.present)[..., VISIBLE].sum(axis=2) / visible_parts
    # A swap matters where it makes carbon seem to fade, or any other ink seem not to.
    infrared, lasting = thirds[1, :, INFRARED], np.isin(inks.kinds, ("carbon", "mixed"))
    matters = np.where(lasting, visible[1] < 0.65 * infrared, infrared < 0.7 * visible[1])
    thirds[:, swapped, VISIBLE] = thirds[:, swapped, INFRARED, None] * rng.lognormal(
        0, 0.06, (swapped.sum(), 4)
    )
    thirds[:, swapped, INFRARED] = visible[:, swapped]
    roles[swapped, 2:] *= -1

    seen = Observations(
        cameras.present,
        cameras.nm,
        thirds[1],
        clipped,
        thirds[2] - thirds[0],
        cameras.broad,
        cameras.eight_bit,
        roles,
    )
    kinds = np.where(swapped & matters, "swapped", inks.kinds)
    # One who photographs a paint seldom does so in grey, or leaves out the blue.
    paints = np.select([(visible_parts == 1) | ~cameras.present[:, BLUE], ~cameras.colour], [0.15, 0.5], 1)
    kept = (inks.kinds != "coloured") | (rng.random(count) < paints)
    kept &= (thirds[1] * cameras.present).max(axis=1) > 0.07
    return seen.features()[kept], (kinds[kept, None] == np.array(list(KINDS))).argmax(axis=1)


def _varied(rng: Generator, inks: Inks) -> Inks:
    """Real tannin inks vary more than the simulator's, and an odd one must not be taken for a paint."""
    count, knots = len(inks.kinds), np.arange(400, 1101, 100)
    waves = rng.normal(0, 0.2, (count, len(knots))) @ np.exp(-0.5 * ((NM - knots[:, None]) / 70) ** 2)
    odd = np.isin(inks.kinds, ("iron-gall", "mixed")) & (rng.random(count) < 0.5)
    # Plant inks and dyes may vanish wholly in the infrared.
    vanishing = (inks.kinds == "iron-gall") & (rng.random(count) < 0.2)
    fading = np.logaddexp(0, (NM - rng.uniform(680, 860, (count, 1))) / 30)
    changes = waves * odd[:, None] - fading * vanishing[:, None]
    return replace(inks, absorption=inks.absorption * np.exp(changes).astype(np.float32))


def _seen(cameras: Cameras, spectra: Floats) -> Floats:
    return np.asarray((cameras.response @ spectra[:, :, None].astype(np.float32))[..., 0])


def _densities(
    rng: Generator, inks: Inks, cameras: Cameras, supports: Floats, sheen: Floats, white: Floats
) -> Floats:
    """Of the thin, the middle and the thick third of the strokes, before any tone curve: (3, inks, parts)."""
    count = len(supports)
    flow = rng.uniform(-0.15, 0.5, (count, 1)).clip(0)
    fill = rng.uniform(0, 0.25, (count, 1))
    cover = 1 - rng.random((count, 1)) * np.where(rng.random((count, 1)) < 0.25, 0.65, 0.1)
    # What is left of a difference in focus or place, once the frames are matched.
    rough = np.where(rng.random((count, 1)) < 0.04, 0.25, 0.03)
    cover = cover * np.exp(-np.abs(rng.normal(0, rough, (count, 2))))[:, LIGHT_OF_PART]
    gloss = sheen * (rng.lognormal(0, 0.2, (count, 1)) - 1)
    # A pencil draft, or a stain, under some of the ink.
    beneath = (rng.random((count, 1)) < 0.05) * rng.uniform(0, 0.25, (count, 1))
    thirds = []
    for step in (-1, 0, 1):
        absorption = inks.absorption * np.exp(step * flow) + beneath * (1 + step) * (
            inks.absorption.max(axis=1, keepdims=True) > 1
        )
        change = _seen(cameras, inked(supports, absorption, inks.hiding[:, None]) - supports) + gloss
        covered = cover ** np.exp(-step * fill / np.maximum(1 - cover, 0.25))
        thirds.append(-np.log(np.maximum(1 + covered * change / white, 0.01)))
    return np.array(thirds)


def _measured(rng: Generator, cameras: Cameras, thirds: Floats) -> tuple[Floats, Mask]:
    """After the camera's colour processing, clipping and tone curve, with the errors of measuring."""
    count = len(cameras.present)
    grey = thirds[..., : RED + 1].mean(axis=2, keepdims=True)
    thirds[..., : RED + 1] = grey + cameras.saturation[:, None] * (thirds[..., : RED + 1] - grey)
    clipped = rng.random((count, 6)) < np.where(cameras.colour[:, None], (0.02, 0.06, 0.22, 0, 0, 0.03), 0.03)
    thirds = np.where(clipped, np.maximum(thirds - 0.08 - rng.exponential(0.25, (count, 6)), 0), thirds)
    # A tone curve is steeper in the shadows than in the highlights, or the reverse.
    bend = cameras.eight_bit[:, :1] * rng.normal(0.03, 0.08, (count, 1))
    thirds = thirds * cameras.gamma[:, LIGHT_OF_PART] * np.exp(bend * (thirds.clip(0, 3) - 1))
    # Processed bands are often stretched one by one.
    share = np.where(rng.random((count, 1)) < 0.08, 0.1, 0.02)
    thirds = thirds * rng.lognormal(0, share, (count, 6)) + rng.normal(0, 0.012, (count, 6))
    spread = rng.exponential(0.04, (count, 1)) + np.abs(thirds[1]) * rng.exponential(0.04, (count, 1))
    thirds += (
        np.array([-1, 0, 1])[:, None, None] * spread * rng.normal(0.6, 0.6, (count, 2))[:, LIGHT_OF_PART]
    )
    return np.clip(thirds, -0.4, 3.35), clipped


def _clues(rng: Generator, cameras: Cameras, white: Floats, dark: Mask) -> tuple[Floats, Floats]:
    """`RoleClues.mottle` and `lightening`."""
    count = len(dark)
    neutral = rng.random(count) < np.where(dark, 0.25, 0.35)
    mottle = np.where(neutral, rng.normal(0, 0.2, count), rng.normal(np.where(dark, -0.6, -0.25), 0.5))
    mottle += np.log(cameras.gamma[:, 1] / cameras.gamma[:, 0])
    # Some dyed cloths, wood and leather are light in the infrared too.
    lighter = np.where(rng.random(count) < 0.04, rng.uniform(0.3, 2, count), rng.normal(-0.1, 0.25, count))
    spectra = log_uniform(rng, 0.01, 0.6, (count, 1)) * np.exp(lighter[:, None] * (NM - 550) / 400)
    surround = _seen(cameras, np.minimum(spectra, 1)) + cameras.black[:, LIGHT_OF_PART]
    contrast = np.log(white / surround) * cameras.gamma[:, LIGHT_OF_PART]
    distance = np.where(cameras.present[:, VISIBLE], np.abs(np.arange(4) - GREEN + 0.1), np.inf)
    lightening = contrast[:, INFRARED] - contrast[np.arange(count), distance.argmin(axis=1)]
    surrounded = rng.random(count) < np.where(dark, 0.75, 0.2)
    return mottle, np.where(surrounded, lightening + rng.normal(0, 0.1, count), np.nan)
