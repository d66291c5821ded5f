"""Laid lines: the fine, even ribbing that a paper mould's wires leave, and no skin has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Mask, Pixels
from foliolens.material.measuring.patches import PATCH, Patch, barest_patches, mean_spectrum
from foliolens.material.measuring.peaks import Peak, clearest_peak, prominence_of
from foliolens.material.sampling import Sampler

PATCHES, COARSE_PATCHES = 32, 10
"""At the working scale, and at half of it, which shows the broad lines of a close-up."""
LEAST_STRENGTH = 5.0
"""Of lines that are reported. In development, 1 parchment in 70 and 2 in 3 early papers lay above it."""
NOISE_STRENGTH = 4.0
"""About the most that a surface without lines gives."""
_NEVER_LAID = ("parchment", "papyrus", "palm_leaf")
_IN_STEP = 0.9  # Coherence, from 0 to 1. A real sheet's lines wander too much to reach it.
_LEAST_PATCHES_IN_STEP = 4
_GROUND_PATCHES, _MIDDLE_PATCHES = 8, 6
_MOUNT = 0.25  # Of the shorter side: the widest mount that is noticed.
_NEAR = 0.45  # Of the sheet's side: about the diagonal of a large repair.
_FADED = 0.25  # Of the peak's prominence.
_FINE_STEPS = 16  # To a cycle, in the search for a sensor's exact frequency.


@dataclass(frozen=True)
class Ribbing:
    """The clearest set of even lines on a bare surface, however faint."""

    strength: float
    """The prominence of their peak, times the root of the number of patches."""
    degrees: float
    """Anticlockwise from horizontal."""
    spacing: float
    """Page pixels."""
    patch: Box
    """Where they show best, in page pixels."""
    is_perfect: bool
    """They follow the rows or columns of pixels exactly, as the banding of a scanner or of resizing does."""
    is_local: bool = False
    """They do not show far from that patch, as with a repair, or not in the middle, as with a mount."""

    def shows_a_mould(self, label: str) -> bool:
        """Whether to report them as laid lines, on a fragment that was given this label."""
        is_ruled_out = label != "paper" if self.is_perfect or self.is_local else label in _NEVER_LAID
        return self.strength >= LEAST_STRENGTH and not is_ruled_out


def find_ribbing(sampler: Sampler) -> Ribbing | None:
    """None where no surface is bare."""
    fine = _ribbing_at(sampler, sampler.scale, PATCHES)
    if fine is None or fine.is_perfect:
        return fine
    return _ribbing_at(sampler, sampler.scale / 2, COARSE_PATCHES, fine.strength) or fine


def _ribbing_at(sampler: Sampler, scale: float, count: int, to_beat: float = -math.inf) -> Ribbing | None:
    """None where no surface is bare, or the strength is no more than `to_beat`."""
    box = sampler.fragment.box
    grey = sampler.grey(box, scale)
    surface = sampler.fragment.mask(box, grey.shape)
    if not (patches := list(barest_patches(grey, surface, count))):
        return None
    peak = clearest_peak(patches, scale)
    strength = peak.prominence * math.sqrt(_effective_count(patches))
    is_perfect = strength >= LEAST_STRENGTH and _is_in_step(patches, peak)
    if is_perfect and _shows_on_ground(sampler, scale, peak):
        strength = 0.0
    if strength <= to_beat:
        return None
    best = max(patches, key=lambda patch: patch.spectrum[round(peak.down), round(peak.across)])
    x, y, w, h = best.box.scaled(1 / scale, 1 / scale)
    on_page = Box(box.x + x, box.y + y, w, h).intersection(box)
    is_local = _fades_away(peak, best, patches, _NEAR * math.sqrt(grey.size)) or (
        strength > NOISE_STRENGTH and not _crosses_middle(peak, grey, surface)
    )
    return Ribbing(strength, peak.degrees, peak.spacing / scale, on_page, is_perfect, is_local)


def _fades_away(peak: Peak, best: Patch, patches: Sequence[Patch], reach: float) -> bool:
    """Whether the patches more than `reach` pixels from the best one lack the peak."""
    far = [patch for patch in patches if math.dist(patch.box[:2], best.box[:2]) > reach]
    return bool(far) and _share_in(far, peak) < _FADED


def _crosses_middle(peak: Peak, grey: Pixels, surface: Mask) -> bool:
    """Whether the peak shows in the middle of the sheet too. The barest patches may all lie on a mount."""
    middle = Box(0, 0, *grey.shape[::-1]).widened(-_MOUNT * min(grey.shape)).slices
    patches = list(barest_patches(grey[middle], surface[middle], _MIDDLE_PATCHES))
    return bool(patches) and _share_in(patches, peak) >= _FADED


def _share_in(patches: Sequence[Patch], peak: Peak) -> float:
    """Of the peak's prominence."""
    spectrum = mean_spectrum(patches, [patch.spectrum for patch in patches])
    return prominence_of(peak, spectrum) / max(peak.prominence, 1e-6)


def _effective_count(patches: Sequence[Patch]) -> float:
    """Patches with little bare surface count for less."""
    weights = np.square([patch.share for patch in patches])
    return float(weights.sum() ** 2 / np.square(weights).sum())


def _is_in_step(patches: Sequence[Patch], peak: Peak) -> bool:
    """Whether one exact wave, along the rows or the columns, runs through all the patches."""
    aside, cycles = sorted((abs(peak.across), abs(peak.down)))
    if aside > 1 or len(patches) < _LEAST_PATCHES_IN_STEP:
        return False
    is_level = abs(peak.down) > abs(peak.across)
    profiles = np.array([patch.relief.sum(axis=int(is_level)) for patch in patches])
    starts = np.array([patch.box.y if is_level else patch.box.x for patch in patches])
    steps = _FINE_STEPS * math.ceil(np.ptp(starts) / PATCH + 1)
    turns = -2j * np.pi * np.linspace(cycles - 0.5, cycles + 0.5, steps) / PATCH
    waves = (profiles @ np.exp(np.outer(np.arange(PATCH), turns))) * np.exp(np.outer(starts, turns))
    return bool(np.abs(waves.sum(axis=0)).max() > _IN_STEP * np.abs(waves).sum(axis=0).max())


def _shows_on_ground(sampler: Sampler, scale: float, peak: Peak) -> bool:
    rows, columns = sampler.page.pixels.shape
    page = sampler.page.to_page(Box(0, 0, columns, rows))
    grey = sampler.grey(page, scale)
    patches = list(barest_patches(grey, ~sampler.fragment.silhouette(page, grey.shape), _GROUND_PATCHES))
    return bool(patches) and _share_in(patches, peak) > 1 / 2
