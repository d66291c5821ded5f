"""A capture made ready to measure: reduced, flat-fielded and registered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.capture import Capture
from foliolens.imaging.picture import Mask
from foliolens.ink.bands import Frame, read_frames, working_pixels
from foliolens.ink.channels import Channel, spectral_parts
from foliolens.ink.evidence import BandAlignment
from foliolens.ink.lighting import doubt_about_lights
from foliolens.ink.planes import Plane, grown, normalised, resized_mask, shrunk
from foliolens.ink.registration import Registered, register

# Support to measure against, and features to align on, are taken from this far around a region.
_MARGIN_SHARE = 0.15
_MOST_GLARE_SHARE = 0.1
_STANDS_FOR = {"far red": "red", "near infrared": "infrared"}


@dataclass(frozen=True)
class Scene:
    """Planes on one grid, which covers `window` of the capture's first band."""

    window: Box
    channels: tuple[Channel, ...]
    planes: tuple[Plane, ...]
    clipped: tuple[Mask, ...]
    aligned: tuple[bool, ...]
    valid: Mask
    alignments: tuple[BandAlignment, ...]
    calibrated: bool
    """The planes are reflectances, from a white reference."""
    doubt: str | None = None
    """Why the bands may not be what they are called."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.valid.shape

    @cached_property
    def parts(self) -> dict[str, Plane]:
        """A picture of each part of the spectrum, free of exposure, from short waves to long."""
        parts = spectral_parts(self.channels) or {"ultraviolet": list(range(len(self.channels)))}
        # Whatever shows between the red and the infrared shows in one of them too.
        parts = {name: members for name, members in parts.items() if _STANDS_FOR.get(name) not in parts}
        return {name: self._picture(members) for name, members in parts.items()}

    def _picture(self, members: list[int]) -> Plane:
        members = [index for index in members if self.aligned[index]] or members
        total = normalised(self.planes[members[0]])
        for index in members[1:]:
            total += normalised(self.planes[index])
        return total / np.float32(len(members))

    def to_capture(self, box: Box) -> Box:
        x, y = self.window.w / self.shape[1], self.window.h / self.shape[0]
        left, top = self.window.x, self.window.y
        return Box.from_edges(left + box.x * x, top + box.y * y, left + box.right * x, top + box.bottom * y)

    def within(self, region: Box) -> Mask:
        """The pixels of a region given in the capture's coordinates."""
        x, y = self.shape[1] / self.window.w, self.shape[0] / self.window.h
        box = region._replace(x=region.x - self.window.x, y=region.y - self.window.y).scaled(x, y)
        inside = np.zeros(self.shape, np.bool_)
        inside[box.clipped(self.shape[1], self.shape[0]).slices] = True
        return inside

    def fitted(self, mask: Mask) -> Mask:
        """A mask of the whole capture, on this grid."""
        return resized_mask(np.ascontiguousarray(mask[self.window.slices]), self.shape)


def window_around(region: Box | None, capture: Capture) -> Box:
    """What to read for a region: all of a small capture, and of a large one enough to keep full detail."""
    whole = Box(0, 0, capture.width, capture.height)
    if region is None or whole.area <= working_pixels(capture):
        return whole

    def span(start: int, length: int, limit: int) -> tuple[int, int]:
        wanted = min(max(round(length * (1 + 2 * _MARGIN_SHARE)), int(working_pixels(capture) ** 0.5)), limit)
        return int(np.clip(start - (wanted - length) // 2, 0, limit - wanted)), wanted

    (x, w), (y, h) = span(region.x, region.w, whole.w), span(region.y, region.h, whole.h)
    return Box(x, y, w, h)


def prepare_scene(
    capture: Capture, window: Box | None = None, white: Capture | None = None, dark: Capture | None = None
) -> Scene:
    window = window or window_around(None, capture)
    bands = register(read_frames(capture, window, white, dark), one_grid=capture.read_cube is not None)
    return Scene(
        window,
        channels=tuple(channel for band in bands for channel in band.frame.channels),
        planes=tuple(plane for band in bands for plane in band.frame.planes),
        clipped=tuple(mask for band in bands for mask in band.frame.clipped),
        aligned=tuple(band.aligned for band in bands for _ in band.frame.channels),
        valid=_measured_by_all(bands),
        alignments=tuple(_alignment(band, window) for band in bands),
        calibrated=white is not None,
        doubt=doubt_about_lights([band.frame for band in bands]),
    )


def _measured_by_all(bands: list[Registered]) -> Mask:
    """A dead band, such as a cube's water-absorption band, does not blank the others."""
    valid = np.ones(bands[0].frame.valid.shape, np.bool_)
    for band in bands:
        if band.frame.valid.any():
            valid &= band.frame.valid & ~_glare(band.frame)
    return valid


def _glare(frame: Frame) -> Mask:
    """Small patches that are clipped in every colour. Where much is clipped, it is the support."""
    white: Mask = np.all(frame.clipped, axis=0)
    if not white.any() or white.mean() > _MOST_GLARE_SHARE:
        return np.zeros_like(white)
    return grown(shrunk(white, 1), 4)


def _alignment(band: Registered, window: Box) -> BandAlignment:
    rows, columns = band.frame.valid.shape
    centre = np.array([columns / 2, rows / 2, 1])
    x, y = (band.transform @ centre - centre)[:2] * (window.w / columns, window.h / rows)
    return BandAlignment(band.frame.name, band.aligned, (round(float(x), 2), round(float(y), 2)))
