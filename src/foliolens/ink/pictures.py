"""Pictures of a capture, for people."""

from dataclasses import replace

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.capture import Capture
from foliolens.imaging.picture import Pixels
from foliolens.ink.bands import read_frames
from foliolens.ink.planes import Plane, normalised, resized
from foliolens.ink.registration import register
from foliolens.ink.scene import Scene

# Lifts the dark tones of a linear camera without washing out a photograph.
_GAMMA = 0.7


def natural_colour(scene: Scene) -> Pixels:
    """Each colour is scaled to the support, so the support shows white. Grey where colours are missing."""
    return _composite([_visible(scene, name) for name in ("red", "green", "blue")])


def false_colour(scene: Scene) -> Pixels:
    """As on colour infrared film: infrared shows as red, red as green and green as blue."""
    longest = list(scene.parts.values())[-1]
    return _composite([longest, _visible(scene, "red"), _visible(scene, "green")])


def band_preview(capture: Capture, index: int, longest_side: int = 2000) -> Pixels:
    """One band in the first one's frame: grey, or RGB for a colour photograph."""
    chosen = [index] if index == 0 or capture.read_cube else [0, index]
    pair = replace(capture, bands=tuple(capture.bands[i] for i in chosen), read_cube=None)
    frame = register(read_frames(pair, Box(0, 0, pair.width, pair.height)))[-1].frame
    scale = min(1.0, longest_side / max(pair.width, pair.height))
    shape = max(round(pair.height * scale), 1), max(round(pair.width * scale), 1)
    # The three colours share one scale, which keeps the photograph's own balance.
    planes = np.split(normalised(np.vstack(frame.planes)), len(frame.planes))
    picture = _composite([resized(plane, shape) for plane in planes])
    return picture if len(planes) == 3 else picture[..., 0]


def _visible(scene: Scene, name: str) -> Plane:
    for part in (name, "green", "red", "blue"):
        if part in scene.parts:
            return scene.parts[part]
    return next(iter(scene.parts.values()))


def _composite(planes: list[Plane]) -> Pixels:
    return np.asarray(255 * np.clip(0.95 * np.dstack(planes), 0, 1) ** _GAMMA, np.uint8)
