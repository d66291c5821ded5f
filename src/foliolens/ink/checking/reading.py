"""From a capture of any size and depth to grey planes of a working size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.capture import Band, Capture
from foliolens.imaging.light import Light
from foliolens.imaging.picture import Mask, Samples
from foliolens.ink.channels import BROAD_NM, COLOUR_NM, Channel
from foliolens.ink.planes import NEGLIGIBLE_SHARE, Plane, resized, resized_mask, shrunk, survey

# Memory budgets: pixels, and pixels times bands. Twelve bands of 39 MP are read at a fifth of their width.
_WORKING_PIXELS = 2_500_000
_WORKING_SAMPLES = 20_000_000
_WORKING_CUBE_SAMPLES = 48_000_000
# Ink spectra are smooth, so a cube's bands are averaged over 10 nm, or more where that leaves too many.
_BIN_NM = 10
_MOST_BINS = 64
# The highest value of 8 to 16-bit sensors, also as shifted to the top of a 16-bit word.
_FULL_SCALES = (255, 1023, 4095, 16383, 65472, 65520, 65532, 65535)


@dataclass(frozen=True)
class Frame:
    """The planes that came from one exposure, and so move together."""

    name: str
    channels: tuple[Channel, ...]
    planes: tuple[Plane, ...]
    clipped: tuple[Mask, ...]
    """For each plane, where the sensor was saturated."""
    valid: Mask
    """False where the file holds no measurement."""
    tint: tuple[float, float] = (1.0, 1.0)
    """The mean red and blue of a colour photograph, each over its green."""

    @property
    def light(self) -> Light:
        return self.channels[0].light


def read_frames(
    capture: Capture,
    window: Box,
    white: Capture | None = None,
    dark: Capture | None = None,
    pixels: float | None = None,
) -> list[Frame]:
    """The window of every band, reduced to at most `pixels` and flat-fielded where references are given.

    One band at a time is in memory at its full size.
    """
    bins = _bins(capture)
    frames = list(_read(capture, bins, window, pixels or working_pixels(capture)))
    if dark is None and white is None:
        return frames
    darks = _references(dark, "dark", capture, bins, window, frames)
    whites = _references(white, "white", capture, bins, window, frames)
    return [_flat_fielded(*three) for three in zip(frames, whites, darks, strict=True)]


def working_pixels(capture: Capture) -> float:
    """The most pixels that are analysed; a larger window is reduced."""
    samples = _WORKING_SAMPLES if capture.read_cube is None else _WORKING_CUBE_SAMPLES
    return min(_WORKING_PIXELS, samples / binned_count(capture))


def binned_count(capture: Capture) -> int:
    """How many frames `read_frames` gives."""
    return len(_bins(capture))


def _bins(capture: Capture) -> list[list[int]]:
    """Band indexes to average. Only a cube's bands are known to lie on one grid."""
    wavelengths = [band.wavelength_nm or BROAD_NM[band.light] for band in capture.bands]
    if capture.read_cube is None or len(wavelengths) <= _MOST_BINS:
        return [[index] for index in range(len(wavelengths))]
    width = _BIN_NM * max(1, np.ceil((max(wavelengths) - min(wavelengths)) / _BIN_NM / _MOST_BINS))
    bins: dict[float, list[int]] = {}
    for index, nm in enumerate(wavelengths):
        bins.setdefault(nm // width, []).append(index)
    return list(bins.values())


def _read(capture: Capture, bins: Sequence[Sequence[int]], window: Box, pixels: float) -> Iterator[Frame]:
    if capture.read_cube is not None:
        yield from _read_cube(capture, bins, window, pixels)
        return
    for (index,) in bins:
        band = capture.bands[index]
        own = _scaled(window, band.width / capture.width, band.height / capture.height)
        factor = int(np.ceil(np.sqrt(own.area / pixels)))
        # Every second pixel, averaged two by two, is nearly as smooth as all of them at a quarter the cost.
        step = max(1, factor // 2)
        part = None if own.area == band.width * band.height else own
        # The samples are given no name, which would keep them in memory while the next band is decoded.
        yield _frame(band, band.read(part, step), (max(own.h // factor, 1), max(own.w // factor, 1)))


def _read_cube(
    capture: Capture, bins: Sequence[Sequence[int]], window: Box, pixels: float
) -> Iterator[Frame]:
    """In strips of rows, so that memory follows the working size and not the cube's."""
    assert capture.read_cube is not None
    step = int(np.ceil(np.sqrt(window.area / pixels)))
    shape = (-(-window.h // step), -(-window.w // step))
    rows = max(1, _WORKING_CUBE_SAMPLES // (2 * shape[1] * len(capture.bands)))
    binned: Samples | None = None
    for top in range(0, shape[0], rows):
        strip = Box(window.x, window.y + top * step, window.w, rows * step).intersection(window)
        samples = capture.read_cube(range(len(capture.bands)), strip, step)
        if binned is None:
            binned = np.empty((len(bins), *shape), samples.dtype)
        for plane, members in zip(binned, bins, strict=True):
            mean = samples[..., members[0]] if len(members) == 1 else samples[..., members].mean(axis=2)
            plane[top : top + rows] = mean
        del samples, mean  # Or two strips would be in memory at once.
    assert binned is not None
    for plane, members in zip(binned, bins, strict=True):
        band = capture.bands[members[0]]
        if len(members) > 1:
            nm = round(float(np.mean([capture.bands[index].wavelength_nm or 0 for index in members])))
            band = replace(band, name=f"{nm} nm", wavelength_nm=float(nm))
        yield _frame(band, plane, shape)


def _scaled(box: Box, x: float, y: float) -> Box:
    scaled = box.scaled(x, y)
    return scaled if scaled.area else Box(int(box.x * x), int(box.y * y), max(scaled.w, 1), max(scaled.h, 1))


def _frame(band: Band, samples: Samples, shape: tuple[int, int]) -> Frame:
    colours = [samples] if samples.ndim == 2 else [samples[..., index] for index in range(samples.shape[2])]
    planes = [_reduced(colour, shape) for colour in colours]
    clipped = [resized_mask(_saturated(colour), shape) for colour in colours]
    valid = shrunk(resized_mask(_measured(samples), shape), 1)
    broad, tint, eight_bit = band.wavelength_nm is None, _tint(planes), samples.dtype == np.uint8
    if broad and band.light == "visible" and len(planes) == 3 and not np.array_equal(planes[0], planes[2]):
        channels = tuple(
            Channel(f"{band.name} {name}", nm, True, eight_bit) for name, nm in COLOUR_NM.items()
        )
        return Frame(band.name, channels, tuple(planes), tuple(clipped), valid, tint)
    # A colour camera records one band three times over: the colours that are least clipped are kept.
    shares = [float(mask.mean()) for mask in clipped]
    kept = [index for index, share in enumerate(shares) if share <= min(shares) + NEGLIGIBLE_SHARE]
    plane = planes[kept[0]] if len(kept) == 1 else np.mean([planes[index] for index in kept], axis=0)
    channel = Channel(band.name, band.wavelength_nm or BROAD_NM[band.light], broad, eight_bit)
    any_clipped = reduce(np.logical_or, (clipped[index] for index in kept))
    return Frame(band.name, (channel,), (plane,), (any_clipped,), valid, tint)


def _tint(planes: Sequence[Plane]) -> tuple[float, float]:
    if len(planes) != 3:
        return 1.0, 1.0
    red, green, blue = (max(float(survey(plane).mean()), 1e-9) for plane in planes)
    return red / green, blue / green


def _reduced(samples: Samples, shape: tuple[int, int]) -> Plane:
    if samples.dtype != np.uint16:
        samples = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0, neginf=0)
    return resized(samples, shape)


def _saturated(samples: Samples) -> Mask:
    top = samples.max()
    if top in _FULL_SCALES or (samples.dtype.kind == "f" and top == 1):
        return np.asarray(samples == top)
    return np.zeros(samples.shape, np.bool_)


def _measured(samples: Samples) -> Mask:
    """Leaves out NaN, and the rows and columns of zeros with which software pads a shifted band."""
    cube = np.atleast_3d(samples)
    valid = np.isfinite(cube).all(axis=2) if samples.dtype.kind == "f" else np.ones(cube.shape[:2], np.bool_)
    if any(not edge.any() for edge in (cube[0], cube[-1], cube[:, 0], cube[:, -1])):
        for lines, axes in ((valid, (1, 2)), (valid.T, (0, 2))):
            filled = np.asarray(cube.any(axis=axes))
            lines[: filled.argmax()] = False
            lines[len(filled) - filled[::-1].argmax() :] = False
    return np.asarray(valid)


def _references(
    reference: Capture | None,
    role: str,
    capture: Capture,
    bins: Sequence[Sequence[int]],
    window: Box,
    frames: Sequence[Frame],
) -> Sequence[Frame | None]:
    """The reference's frame for each of the capture's. One of another size is stretched over the capture."""
    if reference is None:
        return [None] * len(frames)
    own = _scaled(window, reference.width / capture.width, reference.height / capture.height)
    pixels = working_pixels(capture)
    if len(reference.bands) == 1:
        return list(_read(reference, [[0]], own, pixels)) * len(frames)
    names = [band.name for band in reference.bands]
    if missing := [band.name for band in capture.bands if band.name not in names]:
        raise UnreadableError(f"the {role} reference lacks the capture's band {missing[0]}")
    matching = [[names.index(capture.bands[index].name) for index in members] for members in bins]
    if reference.read_cube is None:
        matching = [[members[len(members) // 2]] for members in matching]
    return list(_read(reference, matching, own, pixels))


def _flat_fielded(frame: Frame, white: Frame | None, dark: Frame | None) -> Frame:
    """(frame - dark) / (white - dark)."""

    def matching(reference: Frame, index: int) -> Plane:
        same_colours = len(reference.planes) == len(frame.planes)
        plane = reference.planes[index] if same_colours else np.mean(reference.planes, axis=0)
        return resized(plane, frame.valid.shape)

    planes, valid = [], frame.valid
    for index, plane in enumerate(frame.planes):
        black = np.float32(0) if dark is None else matching(dark, index)
        if np.mean(plane - black) <= 0 < np.mean(plane):
            raise UnreadableError(f"the dark reference is no darker than the capture at {frame.name}")
        plane = plane - black
        if white is not None:
            span = matching(white, index) - black
            if span.mean() <= 0:
                raise UnreadableError(f"the white reference is no brighter than the dark at {frame.name}")
            lit = span > NEGLIGIBLE_SHARE * span.mean()
            plane, valid = plane / np.where(lit, span, np.float32(np.inf)), valid & lit
        planes.append(plane)
    return replace(frame, planes=tuple(planes), valid=valid)
