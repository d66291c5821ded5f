"""The marks of a simulated paper mould."""

import numpy as np
from numpy.random import Generator

from foliolens.synthetic.noise import Field, Shape, smooth_noise

_CHAIN_WIDTH = 0.5  # Laid spacings.
_CHAIN_DEPTH = 2.5  # Times that of the laid lines.
_WANDER = 0.25  # Laid spacings, over some 500 pixels.


def mould_marks(
    rng: Generator, shape: Shape, degrees: float, laid_spacing: float, chain_spacing: float | None = None
) -> Field:
    """A field to add to a sheet's log brightness, with laid lines of amplitude 1. Spacings are in pixels.

    The laid lines run at `degrees` anticlockwise from horizontal, and wander a little, as real ones do.
    """
    down, across = np.indices(shape, np.float32)
    cos, sin = np.float32(np.cos(np.radians(degrees))), np.float32(np.sin(np.radians(degrees)))
    turns = (across * sin + down * cos) / np.float32(laid_spacing) + _WANDER * smooth_noise(rng, shape, 500)
    marks = np.sin(np.float32(2 * np.pi) * turns)
    if chain_spacing:
        offset = (across * cos - down * sin) % chain_spacing - chain_spacing / 2
        marks -= _CHAIN_DEPTH * np.exp(-0.5 * np.square(offset / (_CHAIN_WIDTH * laid_spacing)))
    return np.asarray(marks, np.float32)
