"""A capture made ready to measure: reduced, flat-fielded, checked and registered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.capture import Capture
from foliolens.imaging.picture import Mask
from foliolens.ink.channels import PARTS, Channel, spectral_parts
from foliolens.ink.checking.faults import capture_fault, is_all_noise, roles_shown
from foliolens.ink.checking.reading import Frame, read_frames, working_pixels
from foliolens.ink.checking.registration import Placement, Transform, moved, register, stretch
from foliolens.ink.evidence import BandAlignment
from foliolens.ink.planes import EDGE_PIXELS, Plane, grown, normalised, resized, resized_mask, shrunk

# Glare covers less of a frame than this; more is an overexposed support. From the microscope captures.
_MOST_GLARE_SHARE = 0.1


@dataclass(frozen=True)
class AlignedBands:
    """Planes on one grid, which covers `window` of the capture's first band."""

    window: Box
    channels: tuple[Channel, ...]
    planes: tuple[Plane, ...]
    clipped: tuple[Mask, ...]
    """For each plane, where the sensor was saturated."""
    aligned: tuple[bool, ...]
    valid: Mask
    """Where every band holds a measurement."""
    alignments: tuple[BandAlignment, ...]
    fault: str | None = None
    """Why the bands are not what they are called."""
    roles_shown: bool = False
    """Their colours show which frame is the visible one."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.valid.shape

    @property
    def has_both_lights(self) -> bool:
        return {"visible", "infrared"} <= {channel.light for channel in self.channels}

    @cached_property
    def members(self) -> dict[str, list[int]]:
        """Channel indexes for blue, green, red and infrared. The nearest part stands in for a missing one."""
        parts = spectral_parts(self.channels) or {"blue": list(range(len(self.channels)))}
        visible = [name for name in parts if "infrared" not in name] or list(parts)

        def nearest(wanted: str) -> str:
            return min(visible, key=lambda name: abs(PARTS.index(name) - PARTS.index(wanted)))

        colours = {wanted: parts[nearest(wanted)] for wanted in ("blue", "green", "red")}
        return colours | {"infrared": list(parts.values())[-1]}

    @property
    def other_members(self) -> list[list[int]]:
        """Channel indexes for each part of the spectrum that `members` leaves out, ultraviolet first."""
        ultraviolet = [index for index, channel in enumerate(self.channels) if channel.light == "ultraviolet"]
        parts = [ultraviolet, *spectral_parts(self.channels).values()]
        return [members for members in parts if members and members not in self.members.values()]

    @property
    def pictures(self) -> dict[str, Plane]:
        """A picture for each of `members`."""
        return {name: self.picture(members) for name, members in self.members.items()}

    def picture(self, members: Sequence[int]) -> Plane:
        """The mean of these channels, in which the bright parts are 1 whatever the exposure."""
        key = tuple([index for index in members if self.aligned[index]] or members)
        if key not in self._made:
            total = normalised(self.planes[key[0]])
            for index in key[1:]:
                total += normalised(self.planes[index])
            self._made[key] = total / np.float32(len(key)) if len(key) > 1 else total
        return self._made[key]

    @cached_property
    def _made(self) -> dict[tuple[int, ...], Plane]:
        return {}

    def reduced(self, shape: tuple[int, ...]) -> "AlignedBands":
        """The same on a smaller grid."""
        if shape == self.shape:
            return self
        return replace(
            self,
            planes=tuple(resized(plane, shape) for plane in self.planes),
            clipped=tuple(resized_mask(mask, shape) for mask in self.clipped),
            valid=resized_mask(self.valid, shape),
        )

    def to_capture(self, box: Box) -> Box:
        """From this grid's pixels to the capture's."""
        x, y = self.window.w / self.shape[1], self.window.h / self.shape[0]
        left, top = self.window.x, self.window.y
        return Box.from_edges(left + box.x * x, top + box.y * y, left + box.right * x, top + box.bottom * y)

    def within(self, region: Box | None) -> Mask:
        """The valid pixels of a region given in the capture's coordinates; all of them for None."""
        if region is None:
            return self.valid
        x, y = self.shape[1] / self.window.w, self.shape[0] / self.window.h
        box = region._replace(x=region.x - self.window.x, y=region.y - self.window.y).scaled(x, y)
        inside = np.zeros(self.shape, np.bool_)
        inside[box.clipped(self.shape[1], self.shape[0]).slices] = True
        return inside & self.valid

    def fitted(self, mask: Mask) -> Mask:
        """A mask of the whole capture, on this grid."""
        return resized_mask(np.ascontiguousarray(mask[self.window.slices]), self.shape)


def window_around(region: Box | None, capture: Capture) -> Box:
    """What to read for a region: all of a small capture, and of a large one enough to keep full detail."""
    whole = Box(0, 0, capture.width, capture.height)
    if region is None or whole.area <= working_pixels(capture):
        return whole

    def span(start: int, length: int, limit: int) -> tuple[int, int]:
        wanted = min(max(length, int(working_pixels(capture) ** 0.5)), limit)
        return int(np.clip(start - (wanted - length) // 2, 0, limit - wanted)), wanted

    (x, w), (y, h) = span(region.x, region.w, whole.w), span(region.y, region.h, whole.h)
    return Box(x, y, w, h)


def align_bands(
    capture: Capture, window: Box | None = None, white: Capture | None = None, dark: Capture | None = None
) -> AlignedBands:
    """Reads a window of the capture, or all of it. `white` and `dark` are reference captures."""
    window = window or window_around(None, capture)
    frames = read_frames(capture, window, white, dark)
    is_cube = capture.read_cube is not None
    fault, shown = capture_fault(frames, is_cube), roles_shown(frames)
    bands = _laid_over(frames, register(frames, one_grid=is_cube), window)
    return replace(bands, fault=fault, roles_shown=shown)


def align_as_stored(
    capture: Capture, alignments: Sequence[BandAlignment], size: tuple[int, int], shape: tuple[int, int]
) -> AlignedBands:
    """Bands as a result laid them, on a grid of that shape, for pictures. They are not checked again.

    `size` is the width and height of the result's first band, which `capture` need not hold.
    """
    transforms = stored_transforms(alignments, size, shape)
    # Frames are reduced by whole factors, so the next finer one is asked for.
    factor = max(int(np.sqrt(capture.width * capture.height / (shape[0] * shape[1]))), 1)
    pixels = capture.width * capture.height / factor**2 + 1
    frames = read_frames(capture, window_around(None, capture), pixels=pixels)
    placements = [Placement(transforms.get(frame.name, np.eye(3)), True) for frame in frames]
    return _laid_over(frames, placements, Box(0, 0, *size), shape)


def stored_transforms(
    alignments: Sequence[BandAlignment], size: tuple[int, int], shape: tuple[int, ...]
) -> dict[str, Transform]:
    """By band name, for a capture of that width and height when it is drawn on a grid of that shape."""
    to_capture = stretch(shape, size[::-1])
    return {
        one.band: np.linalg.inv(to_capture) @ np.reshape([*one.transform, 0, 0, 1], (3, 3)) @ to_capture
        for one in alignments
        if one.transform
    }


def _laid_over(
    frames: list[Frame],
    placements: Sequence[Placement],
    window: Box,
    shape: tuple[int, ...] | None = None,
) -> AlignedBands:
    """Empties `frames` as it goes, so that no band is in memory twice."""
    shape = shape or frames[0].valid.shape
    valid = np.full(shape, not is_all_noise(frames))
    pairs = [(moved(frames.pop(0), at.transform, shape), at) for at in placements]
    for frame, _ in pairs:
        if frame.valid.any():  # A dead band, such as a cube's water-absorption band, does not blank the rest.
            valid &= frame.valid & ~_glare(frame)
    return AlignedBands(
        window,
        channels=tuple(channel for frame, _ in pairs for channel in frame.channels),
        planes=tuple(plane for frame, _ in pairs for plane in frame.planes),
        clipped=tuple(mask for frame, _ in pairs for mask in frame.clipped),
        aligned=tuple(at.aligned for frame, at in pairs for _ in frame.channels),
        valid=valid,
        alignments=tuple(_alignment(frame, at, window) for frame, at in pairs),
    )


def _glare(frame: Frame) -> Mask:
    """Small patches that are clipped in every colour."""
    white: Mask = np.all(frame.clipped, axis=0)
    if not white.any() or white.mean() > _MOST_GLARE_SHARE:
        return np.zeros_like(white)
    return grown(shrunk(white, 1), 2 * EDGE_PIXELS)


def _alignment(frame: Frame, placement: Placement, window: Box) -> BandAlignment:
    to_capture = stretch(frame.valid.shape, (window.h, window.w))
    to_capture[:2, 2] += window[:2]
    transform = to_capture @ placement.transform @ np.linalg.inv(to_capture)
    centre = np.array([window.x + window.w / 2, window.y + window.h / 2, 1])
    x, y = (np.round(transform @ centre - centre, 2)[:2] + 0.0).tolist()  # Adding 0 turns -0.0 into 0.0.
    rows = np.round(transform[:2], 6).ravel() + 0.0
    return BandAlignment(frame.name, placement.aligned, (x, y), tuple(rows.tolist()))
