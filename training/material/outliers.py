"""Synthetic things that are no writing support: heaps of objects, pebbles, masonry, cloth, metal, granite."""

import cv2
import numpy as np
from numpy.random import Generator

from foliolens.imaging.picture import Pixels
from foliolens.synthetic.noise import Field, blurred, cloud_noise, smooth_noise, warped

SIDE = 640
_SHAPE = (SIDE, SIDE)


def outlier(rng: Generator) -> Pixels:
    """Grey. Each kind gives log brightness, to which light, grain and a lens are added."""
    kinds = (
        _scene,
        _scene,
        _heap,
        _heap,
        _blades,
        _pebbles,
        _masonry,
        _cloth,
        _cloth,
        _metal,
        _granite,
        _lumps,
    )
    tones = kinds[rng.integers(len(kinds))](rng)
    tones = tones - tones.mean() + rng.uniform(0, 0.2) * cloud_noise(rng, _SHAPE, 400, 0.45)
    grey = blurred(rng.uniform(70, 190) * np.exp(tones), rng.uniform(0.3, 1.1))
    return np.clip(grey + rng.uniform(0, 3) * rng.standard_normal(_SHAPE), 0, 255).astype(np.uint8)


def _between(rng: Generator, least: float, most: float) -> float:
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))


def _grain(rng: Generator) -> Field:
    if rng.random() < 0.3:
        return warped(rng, smooth_noise(rng, _SHAPE, _between(rng, 1.5, 6), _between(rng, 8, 60)), 120, 25)
    return cloud_noise(rng, _SHAPE, _between(rng, 3, 120), rng.uniform(0.4, 0.9))


def _shapes(rng: Generator, count: int, least: float, most: float) -> Field:
    """Dead leaves: shapes that hide each other, which has the statistics of everyday photographs."""
    owner = np.zeros(_SHAPE, np.int32)
    for number, size in enumerate(
        sorted((_between(rng, least, most) for _ in range(count)), reverse=True), 1
    ):
        box = (tuple(rng.uniform(0, SIDE, 2)), (size, size * _between(rng, 0.08, 1)), rng.uniform(0, 180))
        if rng.random() < 0.5:
            cv2.ellipse(owner, box, (number,), cv2.FILLED)
        else:
            cv2.fillConvexPoly(owner, cv2.boxPoints(box).astype(np.int32), (number,))

    def each(spread: float) -> Field:
        return rng.normal(0, spread, count + 1).astype(np.float32)[owner]

    tones = each(rng.uniform(0.2, 0.7)) + each(0.25) * smooth_noise(rng, _SHAPE, most / 3)
    tones += sum(each(_between(rng, 0.01, 0.15)) * _grain(rng) for _ in range(2))
    return warped(rng, tones, _between(rng, 15, 150), rng.uniform(0, 6))


def _scene(rng: Generator) -> Field:
    tones, focus = _shapes(rng, int(_between(rng, 10, 200)), 10, 600), smooth_noise(rng, _SHAPE, 300)
    return np.asarray(tones + np.clip(focus, 0, 1) * (blurred(tones, _between(rng, 1, 8)) - tones))


def _heap(rng: Generator) -> Field:
    return _shapes(rng, int(_between(rng, 500, 5000)), 5, _between(rng, 30, 200))


def _blades(rng: Generator) -> Field:
    tones, length = np.full(_SHAPE, -1, np.float32), _between(rng, 12, 120)
    for start in rng.uniform(0, SIDE, (int(2e5 / length), 2)):
        end = start + rng.normal(0, length / 2, 2)
        cv2.line(tones, start.astype(int), end.astype(int), (rng.normal(0, 0.35),), int(rng.integers(1, 4)))
    return warped(rng, tones, 30, 3)


def _pebbles(rng: Generator) -> Field:
    size = _between(rng, 9, 80)
    seeds = (rng.random(_SHAPE) > 1 / size**2).astype(np.uint8)
    distance, owner = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5)
    height = blurred(-np.square(distance / size), 1)
    tones = rng.normal(0, rng.uniform(0.05, 0.4), owner.max() + 1).astype(np.float32)[owner] + height
    return warped(rng, tones + _shaded(height, rng.uniform(0, 0.3)) + 0.06 * _grain(rng), size, size / 8)


def _masonry(rng: Generator) -> Field:
    tall = _between(rng, 14, 120)
    down, across = np.indices(_SHAPE, np.float32) / np.float32(tall)
    across = across / rng.uniform(1, 3) + np.floor(down) * rng.choice([0, 0.5])
    joint = np.minimum(down % 1, 2 * (across % 1)) < rng.uniform(0.06, 0.2)
    tones = rng.normal(0, rng.uniform(0.02, 0.25), (80, 80))[down.astype(int), across.astype(int)]
    tones = np.where(joint, rng.choice([-1, 1]) * rng.uniform(0.3, 0.9), tones) + 0.06 * _grain(rng)
    return warped(rng, tones.astype(np.float32), 20, rng.uniform(0, 1))


def _cloth(rng: Generator) -> Field:
    pitch, twill = _between(rng, 3, 18), int(rng.choice([2, 2, 3, 4]))
    down, across = np.indices(_SHAPE, np.float32) / np.float32(pitch)
    weft, warp = np.abs(np.sin(np.pi * down)), np.abs(np.sin(np.pi * across))
    over = (np.floor(down) + np.floor(across)) % twill == 0
    threads = np.where(over, weft + rng.uniform(0, 0.6), warp) * _between(rng, 0.12, 0.8)
    slubs = smooth_noise(rng, _SHAPE, pitch, 20 * pitch) + smooth_noise(rng, _SHAPE, 20 * pitch, pitch)
    tones = threads + rng.uniform(0, 0.04) * slubs + rng.uniform(0, 0.04) * _grain(rng)
    return warped(rng, tones.astype(np.float32), 60, rng.uniform(0, 2))


def _metal(rng: Generator) -> Field:
    brushed = _between(rng, 0.02, 0.12) * smooth_noise(rng, _SHAPE, 1, _between(rng, 60, 600))
    return np.asarray(brushed + 0.2 * smooth_noise(rng, _SHAPE, 900, 200))


def _granite(rng: Generator) -> Field:
    crystals = (np.tanh(4 * (cloud_noise(rng, _SHAPE, _between(rng, 2, 14)) + cut)) for cut in (-0.8, 0, 1))
    return np.asarray(_between(rng, 0.1, 0.4) * sum(crystals))


def _lumps(rng: Generator) -> Field:
    """Rough stone or clay in raking light."""
    height = cloud_noise(rng, _SHAPE, _between(rng, 15, 120), rng.uniform(0.35, 0.6))
    return _shaded(np.abs(height) if rng.random() < 0.5 else height, _between(rng, 0.2, 0.5))


def _shaded(height: Field, strength: float) -> Field:
    slope = np.gradient(height, axis=0)
    return np.asarray(strength * slope / slope.std(), np.float32)
