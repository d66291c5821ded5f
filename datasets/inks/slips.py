"""What goes wrong when captures are made and saved, done to a sound capture."""

from collections.abc import Callable, Mapping
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from datasets.inks import shapes
from foliolens.imaging.capture import Band
from foliolens.imaging.picture import Samples

Bands = Mapping[str, Samples]

GRADIENT = 0.3
SHIFT_PIXELS = 20
JPEG_QUALITY = 85


def exposed(bands: Bands, rng: Generator) -> Bands:
    """Bands at a quarter and at four times in turn, or as near to that as stops short of clipping."""
    start = rng.integers(2)

    def scaled(band: Samples, factor: float) -> Samples:
        return np.rint(band * min(factor, np.iinfo(band.dtype).max / float(band.max()))).astype(band.dtype)

    return {
        name: scaled(band, (0.25, 4.0)[(start + at) % 2]) for at, (name, band) in enumerate(bands.items())
    }


def unevenly_lit(bands: Bands, rng: Generator) -> Bands:
    """Each band is lit from a side of its own."""

    def lit(band: Samples) -> Samples:
        angle = rng.uniform(0, 2 * np.pi)
        ramp = np.add.outer(
            np.arange(band.shape[0]) * np.sin(angle), np.arange(band.shape[1]) * np.cos(angle)
        )
        light = 1 - GRADIENT * (ramp - ramp.min()) / np.ptp(ramp)
        return np.rint(band * (light if band.ndim == 2 else light[..., None])).astype(band.dtype)

    return {name: lit(band) for name, band in bands.items()}


def shifted(bands: Bands, rng: Generator) -> Bands:
    """Every band but the first moves in a direction of its own, leaving a black margin."""

    def moved(band: Samples) -> Samples:
        angle = rng.uniform(0, 2 * np.pi)
        x, y = np.rint(SHIFT_PIXELS * np.array([np.cos(angle), np.sin(angle)]))
        return np.asarray(cv2.warpAffine(band, np.array([[1, 0, x], [0, 1, y]]), band.shape[1::-1]))

    return {name: moved(band) if at else band for at, (name, band) in enumerate(bands.items())}


def all_three(bands: Bands, rng: Generator) -> Bands:
    return shifted(exposed(unevenly_lit(bands, rng), rng), rng)


def as_jpeg(bands: Bands, rng: Generator) -> Bands:
    """Exposed for its bright parts, gamma-encoded and compressed. An 8-bit band is only compressed."""

    def saved(band: Samples) -> Samples:
        if band.dtype != np.uint8:
            band = np.rint(255 * np.clip(band / np.percentile(band, 99.8), 0, 1) ** (1 / 2.2)).astype(
                np.uint8
            )
        _, file = cv2.imencode(".jpg", band, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
        return np.asarray(cv2.imdecode(file, cv2.IMREAD_UNCHANGED))

    return {name: saved(band) for name, band in bands.items()}


def named_pair(bands: Bands) -> dict[str, Samples]:
    """The visible band nearest the green and the longest infrared one, as `VIS` and `IR`."""
    visible = [name for name in bands if _band(name).light == "visible"]
    green = min(visible, key=lambda name: abs((_band(name).wavelength_nm or 550) - 550))
    return {"VIS": bands[green], "IR": bands[[name for name in bands if _is_infrared(name)][-1]]}


def swapped(bands: Bands, rng: Generator) -> Bands:
    return dict(zip(("IR", "VIS"), named_pair(bands).values(), strict=True))


def in_grey(bands: Bands) -> Bands:
    return {name: cv2.cvtColor(b, cv2.COLOR_RGB2GRAY) if b.ndim == 3 else b for name, b in bands.items()}


def swapped_in_grey(bands: Bands, rng: Generator) -> Bands:
    return in_grey(swapped(bands, rng))


def given_twice(bands: Bands, rng: Generator) -> Bands:
    return dict.fromkeys(("VIS", "IR"), swapped_in_grey(bands, rng)[rng.choice(("VIS", "IR"))])


def magnified(bands: Bands, rng: Generator, times: float = 1.25) -> Bands:
    def larger(band: Samples) -> Samples:
        x, y = rng.uniform(0.45, 0.55, 2) * band.shape[1::-1]
        zoom = cv2.getRotationMatrix2D((x, y), 0, times)
        return np.asarray(cv2.warpAffine(band, zoom, band.shape[1::-1]))

    return _in_infrared(bands, larger)


def out_of_focus(bands: Bands, rng: Generator) -> Bands:
    """By 0.5 to 1.2% of the frame."""
    share = rng.uniform(0.005, 0.012)
    return _in_infrared(bands, lambda b: cv2.GaussianBlur(b, (0, 0), share * np.sqrt(np.prod(b.shape[:2]))))


def black_offset(bands: Bands, rng: Generator) -> Bands:
    """A third of the infrared's brightness is the sensor's own."""
    return _in_infrared(bands, lambda b: ((2.0 * b + np.percentile(b, 90)) / 3).astype(b.dtype))


def worm_eaten(bands: Bands, rng: Generator) -> Bands:
    """The track shows a black ground, in the same part of every frame."""
    track = shapes.tracks(rng, (400, 400), 1, rng.uniform(6, 12), 12, 0.35)

    def eaten(band: Samples) -> Samples:
        through = cv2.GaussianBlur(cv2.resize(track, band.shape[1::-1]), (0, 0), 0.8)
        through = through if band.ndim == 2 else through[..., None]
        return np.asarray(band + through * (0.08 * np.percentile(band, 90) - band), band.dtype)

    return {name: eaten(band) for name, band in bands.items()}


def _band(name: str) -> Band:
    return Band.of(name, 0, 0, lambda window, step: np.empty(0))


def _is_infrared(name: str) -> bool:
    return _band(name).light == "infrared"


def _in_infrared(bands: Bands, change: Callable[[Samples], Samples]) -> Bands:
    return {name: change(band) if _is_infrared(name) else band for name, band in bands.items()}


SLIPS: dict[str, Callable[[Bands, Generator], Bands]] = {
    "gamma-encoded JPEG": as_jpeg,
    "exposure, lighting and shift": all_three,
    "infrared magnified": magnified,
    "infrared magnified too far": partial(magnified, times=1.8),
    "infrared out of focus": out_of_focus,
    "black offset": black_offset,
    "worm track": worm_eaten,
    "swapped": swapped,
    "swapped, in grey": swapped_in_grey,
    "one frame twice": given_twice,
}
