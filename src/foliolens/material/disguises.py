"""Samples in another class's script, turned, or at half the resolution: training must see through these."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Pixels
from foliolens.learning.inkmask import find_ink
from foliolens.material.description import Description, describe
from foliolens.material.sampling import WIDE, Sample, Sampler, barest_part
from foliolens.material.screening import NoTextureError
from foliolens.material.surface import Floats, from_log_brightness, lighting, log_brightness, widen

_PLACES = 7
_OVERWRITTEN_SHARE = 0.7
_TURNED_SHARE = 0.35
_SCRIPTS_KEPT = 8
_WRITTEN_SHARE = (0.04, 0.35)  # Of a sample whose script is worth lending.


class Disguiser:
    """Describes each fragment a second time, in disguise, and keeps its script for the other classes."""

    def __init__(self, seed: int = 0) -> None:
        self._rng = np.random.default_rng(seed)
        self._scripts: defaultdict[str, deque[Floats]] = defaultdict(lambda: deque(maxlen=_SCRIPTS_KEPT))

    def describe(
        self, label: str, sampler: Sampler, samples: Sequence[Sample], network: Network
    ) -> Description | None:
        least, most = _WRITTEN_SHARE
        written = [one for one in samples if one.span == WIDE and least < one.ink.mean() < most]
        self._scripts[label].extend(lift_script(one.grey, one.ink & one.surface) for one in written[:1])
        foreign = [script for other, kept in self._scripts.items() if other != label for script in kept]
        halved = replace(sampler, scale=sampler.scale / 2)
        wide = [self._sample(reading, foreign) for reading in (sampler, halved, sampler)]
        disguised = [*wide, *map(barest_part, wide[:2])]
        try:
            return describe(halved, disguised, network)
        except NoTextureError:
            return None

    def _sample(self, sampler: Sampler, scripts: Sequence[Floats]) -> Sample:
        rng, windows = self._rng, sampler.windows(WIDE, _PLACES)
        box = windows[rng.integers(len(windows))]
        grey = sampler.grey(box, sampler.scale)
        surface = sampler.fragment.mask(box, grey.shape)
        if scripts and rng.random() < _OVERWRITTEN_SHARE:
            grey = write_over(grey, scripts[int(rng.integers(len(scripts)))])
        if rng.random() < _TURNED_SHARE:
            grey, surface = _turned(grey, surface, rng.uniform(0, 90))
        return Sample(box, WIDE, grey, surface, find_ink(grey))


def lift_script(grey: Pixels, ink: Mask) -> Floats:
    """The writing without its support, as the log of how much it darkens each pixel."""
    brightness = log_brightness(grey)
    darkening = np.minimum(brightness - lighting(brightness, ~widen(ink)), 0)
    return np.asarray(darkening * cv2.GaussianBlur(widen(ink, 1).astype(np.float32), (0, 0), 0.7), np.float32)


def write_over(pixels: Pixels, script: Floats) -> Pixels:
    """Grey or RGB. The script repeats where it is the smaller."""
    rows, columns = pixels.shape[:2]
    spread = script[np.arange(rows) % script.shape[0]][:, np.arange(columns) % script.shape[1]]
    return from_log_brightness(log_brightness(pixels) + (spread if pixels.ndim == 2 else spread[..., None]))


def _turned(grey: Pixels, surface: Mask, degrees: float) -> tuple[Pixels, Mask]:
    rows, columns = grey.shape
    turn = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, 1.0)
    turned = cv2.warpAffine(grey, turn, (columns, rows), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    return np.asarray(turned, np.uint8), cv2.warpAffine(surface.astype(np.uint8), turn, (columns, rows)) > 0
