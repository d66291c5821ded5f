"""Pictures of a capture, for people."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from foliolens.imaging.capture import Capture
from foliolens.imaging.picture import Pixels
from foliolens.ink.channels import COLOUR_NM, band_for, reflectance_channels
from foliolens.ink.checking.aligned import AlignedBands, align_as_stored, align_bands
from foliolens.ink.evidence import BandAlignment
from foliolens.ink.planes import NEGLIGIBLE_SHARE, Plane, normalised, survey

# Lifts the dark tones of a linear camera without washing out a photograph. Chosen by eye.
_GAMMA = 0.7


def shown_bands(
    capture: Capture, alignments: Sequence[BandAlignment], longest_side: int, indexes: Sequence[int] = ()
) -> AlignedBands:
    """Bands in the first one's frame, as a result laid them, at most `longest_side` pixels long.

    Only those `indexes` are read; by default, the ones nearest to blue, green, red and the infrared. Where
    the result kept no transforms, they are aligned anew.
    """
    nearest = [band_for(capture, "visible", nm) for nm in COLOUR_NM.values()] + [
        band_for(capture, "infrared")
    ]
    chosen = list(dict.fromkeys(indexes or nearest))
    if capture.read_cube is None and not any(one.transform for one in alignments) and chosen != [0]:
        alignments = align_bands(_only(capture, list(dict.fromkeys([0, *chosen])))).alignments
    scale = min(1.0, longest_side / max(capture.width, capture.height))
    shape = max(round(capture.height * scale), 1), max(round(capture.width * scale), 1)
    return align_as_stored(_only(capture, chosen), alignments, (capture.width, capture.height), shape)


def band_preview(
    capture: Capture, index: int, longest_side: int = 2000, alignments: Sequence[BandAlignment] = ()
) -> Pixels:
    """One band in the first one's frame: grey, or RGB for a colour photograph."""
    planes = shown_bands(capture, alignments, longest_side, [index]).planes
    # The three colours share one scale, which keeps the photograph's own balance.
    picture = _composite(np.split(normalised(np.vstack(planes)), len(planes)))
    return picture if len(planes) == 3 else picture[..., 0]


def natural_colour(bands: AlignedBands) -> Pixels:
    """RGB, with each colour scaled so that the support shows white. Grey where colours are missing."""
    return _composite([bands.pictures[name] for name in ("red", "green", "blue")])


def infrared_picture(bands: AlignedBands) -> Pixels:
    """Grey, as RGB."""
    return _composite([bands.pictures["infrared"]] * 3)


def false_colour(capture: Capture | AlignedBands) -> Pixels:
    """RGB as on colour infrared film: infrared shows as red, red as green and green as blue.

    Ink that fades in the infrared comes out red, and carbon black. Takes a capture or its aligned bands.
    """
    bands = capture if isinstance(capture, AlignedBands) else align_bands(capture)
    return _composite([bands.pictures[name] for name in ("infrared", "red", "green")])


def painted(bands: AlignedBands, numbers: Pixels, colours: Sequence[str]) -> Pixels:
    """RGB: a pale copy of the page, with ink k of `numbers` in the k-th of these `#rrggbb` colours."""
    table = np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)
    pale = 175 + cv2.cvtColor(false_colour(bands), cv2.COLOR_RGB2GRAY)[..., None] // 4
    return np.where(numbers[..., None] > 0, table[(numbers - 1) % len(table)], pale)


def principal_components(bands: AlignedBands) -> Pixels:
    """The three strongest independent patterns of the bands' densities, as red, green and blue.

    Each is stretched to the full range, which brings out faint and erased writing. With two bands the second
    pattern fills both green and blue.
    """
    used = reflectance_channels(bands.channels) if len(bands.channels) > 3 else []
    planes = [bands.planes[index] for index in used] or bands.planes
    valid = bands.valid if bands.valid.any() else None
    samples = np.array([np.log(survey(normalised(plane), valid)) for plane in planes])
    samples -= samples.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(samples @ samples.T)[1].T[::-1][:3]
    # An axis has no sign of its own. This one keeps ink dark in the first pattern.
    axes = (axes * np.where(axes.sum(axis=1, keepdims=True) < 0, -1, 1)).astype(np.float32)
    patterns = np.zeros((len(axes), *bands.shape), np.float32)
    for plane, weights in zip(planes, axes.T, strict=True):
        patterns += weights[:, None, None] * np.log(normalised(plane))
    stretched, tail = [], NEGLIGIBLE_SHARE / 2
    for pattern in patterns:
        low, high = np.quantile(survey(pattern, valid), (tail, 1 - tail)).astype(np.float32)
        stretched.append(np.asarray(255 * np.clip((pattern - low) / ((high - low) or 1), 0, 1), np.uint8))
    return np.dstack((stretched + stretched[-1:] * 2)[:3])


def _only(capture: Capture, indexes: Sequence[int]) -> Capture:
    return replace(capture, bands=tuple(capture.bands[index] for index in indexes), read_cube=None)


def _composite(planes: Sequence[Plane]) -> Pixels:
    return np.asarray(255 * np.clip((1 - NEGLIGIBLE_SHARE) * np.dstack(planes), 0, 1) ** _GAMMA, np.uint8)
