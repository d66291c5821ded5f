"""Bi-Gaussian binarization, which the paper applies to pages and to snippets alike."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Mask, Pixels

_LEVELS = np.arange(256.0)
_POWERS = np.stack([np.ones(256), _LEVELS, _LEVELS**2], axis=1)
_MAX_ROUNDS = 40
_SETTLED_LEVELS = 0.05
# Grey levels. The white of a bitonal scan is a single level, on which a Gaussian would collapse.
_MIN_DEVIATION = 4.0
# Grey levels. Two curves closer than this describe the grain of blank paper, not print.
MIN_SEPARATION = 8.0


@dataclass(frozen=True)
class Gaussian:
    weight: float
    mean: float
    deviation: float

    def log_density(self, levels: NDArray[np.float64]) -> NDArray[np.float64]:
        """Of this curve's part of the mixture, so its weight is included."""
        peak = float(np.log(self.weight / (self.deviation * np.sqrt(2 * np.pi))))
        return peak - ((levels - self.mean) / self.deviation) ** 2 / 2


def fit_two_gaussians(grey: Pixels) -> tuple[Gaussian, Gaussian]:
    """The print's curve and the paper's, by maximum likelihood.

    The fit starts from the pixels below and above the average intensity.
    """
    shares = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel() / np.float64(grey.size)
    moments = shares @ _POWERS
    is_print = (moments[1] > _LEVELS).astype(np.float64)
    previous = np.inf
    for _ in range(_MAX_ROUNDS):
        print_moments = (shares * is_print) @ _POWERS
        if not 1e-6 < print_moments[0] < 1 - 1e-6:
            return _from_moments(moments / 2), _from_moments(moments / 2)
        dark, light = _from_moments(print_moments), _from_moments(moments - print_moments)
        if abs(dark.mean - previous) < _SETTLED_LEVELS:
            break
        previous = dark.mean
        is_print = (1 + np.tanh((dark.log_density(_LEVELS) - light.log_density(_LEVELS)) / 2)) / 2
    return (dark, light) if dark.mean <= light.mean else (light, dark)


def _from_moments(moments: NDArray[np.float64]) -> Gaussian:
    weight, total, squares = moments.tolist()
    mean = total / weight
    return Gaussian(weight, mean, max(squares / weight - mean**2, _MIN_DEVIATION**2) ** 0.5)


def mixture_centre(dark: Gaussian, light: Gaussian) -> float:
    """The paper's weighted centre, with equal weights: the curves' own would only give back the average."""
    return (dark.mean + light.mean) / 2


def binarize(grey: Pixels) -> Mask:
    """True for the object pixels: those darker than the centre of the fitted mixture."""
    dark, light = fit_two_gaussians(grey)
    if light.mean - dark.mean < MIN_SEPARATION:
        return np.zeros(grey.shape, np.bool_)
    return grey < int(np.ceil(mixture_centre(dark, light)))
