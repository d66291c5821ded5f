"""Reads with a model of format 1, whose network and regressions were fitted to tiles of another form.

Such a model has two regressions. One reads the bare surface, with the ink filled in. The other reads views
with the writing left in; it can tip a near tie or withhold the answer, but never overrules.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from foliolens.evidence.material import MaterialEvidence
from foliolens.findings import UNDETERMINED, Box, Finding
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Pixels, Raster
from foliolens.learning.models import Model
from foliolens.material.classifier import UNFAMILIAR, Calibration, Classifier, Head, KnownLooks, stored
from foliolens.material.description import Description
from foliolens.material.fibres import fibres_in
from foliolens.material.sampling import CLOSE, FAR, TILE, WIDE, Sample, Sampler
from foliolens.material.screening import COVERED, LEAST_ROUGHNESS, NoTextureError
from foliolens.material.spectrum import power_spectrum, spectral_features
from foliolens.material.surface import BareSurface, Floats, bare_surface

# A stored model is right only with these very values.
_WIDE_WINDOWS, _WIDE_VIEWS = 5, 2
_TYPICAL_ROUGHNESS, _FAINTEST_ROUGHNESS = 0.03, 0.006
_LOOK_WIDTH = 384
_NEAR_TIE = 0.5


@dataclass(frozen=True)
class FirstFormatReader:
    network: Network
    surface: Classifier
    view: Head
    view_share: float
    """The weight of the views' vote, beside the surface's."""

    @staticmethod
    def of(model: Model) -> "FirstFormatReader":
        fitted = model.metadata["calibration"]
        calibration = Calibration(fitted["surface_gain"], fitted["least_score"], fitted["farthest"])
        surface, view = (stored(model, part, Head) for part in ("surface", "view"))
        known = stored(model, "known", KnownLooks)
        classifier = Classifier(tuple(model.metadata["labels"]), surface, known, calibration)
        share = fitted["view_gain"] / fitted["surface_gain"]
        return FirstFormatReader(Network(model.arrays["network"]), classifier, view, share)

    def read(self, sampler: Sampler) -> Finding[MaterialEvidence]:
        description, views = self._describe(sampler)
        alone = self.surface.classify(sampler.fragment, description)
        head = self.surface.head
        swayed = Head(head.weights, head.bias + self.view_share * self.view(views).mean(axis=0))
        both = replace(self.surface, head=swayed).classify(sampler.fragment, description)
        finding = replace(both, evidence=replace(both.evidence, samples=alone.evidence.samples))
        proposed, first = alone.evidence.ranking[0], both.evidence.ranking[0].label
        support = next(one.score for one in alone.evidence.ranking if one.label == first)
        if support >= _NEAR_TIE * proposed.score or both.reason == UNFAMILIAR:
            return finding
        reason = f"the bare surface suggests {proposed.label}, but its look with the writing suggests {first}"
        return replace(finding, label=UNDETERMINED, reason=reason)

    def _describe(self, sampler: Sampler) -> tuple[Description, Floats]:
        wide = [sampler.cut(box, WIDE) for box in sampler.windows(WIDE, _WIDE_WINDOWS)]
        samples = [*wide, *{close.box: close for close in map(_barest_part, wide)}.values()]
        surfaces = {
            index: surface
            for index, surface in enumerate(map(bare_surface, samples))
            if surface and surface.roughness >= LEAST_ROUGHNESS
        }
        if not surfaces:
            raise NoTextureError(COVERED)
        learnt = self._features([_surface_tile(one) for one in surfaces.values()])
        spectra = [power_spectrum(one.relief) for one in surfaces.values()]
        tiles = [_view_tile(one.grey, one.surface) for one in wide[:_WIDE_VIEWS]]
        for box in sampler.windows(FAR, 1):
            grey = sampler.grey(box, sampler.scale)
            tiles.append(_view_tile(grey, sampler.fragment.mask(box, grey.shape)))
        views = self._features(tiles)
        description = Description(
            boxes=[samples[index].box for index in surfaces],
            textures=np.hstack([learnt, [spectral_features(power) for power in spectra]]),
            shares=np.array([one.share for one in surfaces.values()], np.float32),
            looks=views[:, -_LOOK_WIDTH:],
            fibres=fibres_in(spectra),
        )
        return description, views

    def _features(self, tiles: Sequence[Floats]) -> Floats:
        turned = (np.ascontiguousarray(np.rot90(tile, index)) for index, tile in enumerate(tiles))
        return np.vstack([self.network(2 * tile[None, None])[0] for tile in turned])


def _barest_part(sample: Sample) -> Sample:
    """The tile of a wide sample that has the least ink and the fewest holes."""
    rows, columns = sample.grey.shape
    height, width = min(rows, TILE), min(columns, TILE)
    sums = cv2.integral((sample.surface & ~sample.ink).astype(np.uint8))
    strips = sums[height:] - sums[:-height]
    bare = strips[:, width:] - strips[:, :-width]
    top, left = np.unravel_index(bare.argmax(), bare.shape)
    part = Box(int(left), int(top), width, height)
    x, y, w, h = Raster(sample.grey, columns / sample.box.w, rows / sample.box.h).to_page(part)
    box = Box(sample.box.x + x, sample.box.y + y, w, h)
    return Sample(box, CLOSE, sample.grey[part.slices], sample.surface[part.slices], sample.ink[part.slices])


def _surface_tile(surface: BareSurface) -> Floats:
    spread = np.sqrt(max(surface.roughness, _FAINTEST_ROUGHNESS) * _TYPICAL_ROUGHNESS)
    return np.asarray(np.tanh(surface.relief / (3 * spread)), np.float32)


def _view_tile(grey: Pixels, surface: Mask) -> Floats:
    level = max(float(np.percentile(grey[surface], 70)), 1.0) if surface.any() else 255.0
    relative = np.where(surface, grey / np.float32(level), np.float32(1))
    side = min(relative.shape)
    top, left = ((length - side) // 2 for length in relative.shape)
    square = relative[top : top + side, left : left + side]
    tile = cv2.resize(square, (TILE, TILE), interpolation=cv2.INTER_AREA)
    return np.asarray(np.clip(1.2 * (tile - 0.8), -1, 1), np.float32)
