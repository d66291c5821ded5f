"""`export --to bands`: each capture's registered bands, two pictures for reading, and its inks' spectra."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import tifffile

from foliolens.analysis import ReviewedPage, ReviewedRun
from foliolens.errors import UnreadableError
from foliolens.findings import PageResult
from foliolens.imaging.capture import Band, Capture
from foliolens.imaging.picture import Samples
from foliolens.ink.checking.aligned import align_as_stored, align_bands, stored_transforms
from foliolens.ink.checking.reading import binned_count
from foliolens.ink.checking.registration import Transform, stretch
from foliolens.ink.evidence import InkEvidence, alignments_of
from foliolens.ink.options import InkOptions
from foliolens.ink.pictures import false_colour, principal_components
from foliolens.output.files import Exported, file_stem, new_file, write_file
from foliolens.output.pictures import encoded
from foliolens.output.tables import Value, write_rows
from foliolens.output.wording import counted

# A memory budget: pixels times planes, for the pictures and for a pass over a cube.
_SAMPLES = 100_000_000
_OPENCV_TYPES = (np.uint8, np.uint16, np.int16, np.float32, np.float64)
_COLUMNS = (
    "finding",
    "label",
    "band",
    "wavelength_nm",
    "opacity",
    "low",
    "high",
    "edge",
    "density",
    "clipped",
)


def write(run: ReviewedRun[InkOptions, InkEvidence, Capture], folder: Path) -> Exported:
    """A folder for each capture that was read."""
    count, failures = 0, []
    for page in run.pages():
        if page.result.status == "ok":
            try:
                _write_capture(page, folder / file_stem(page.ref))
                count += 1
            except UnreadableError as error:
                failures.append(f"{page.ref.source}: {error}")
    return Exported(f"the bands of {counted(count, 'capture')}", failures)


def _write_capture(page: ReviewedPage[InkEvidence, Capture], folder: Path) -> None:
    capture = page.open()
    size = capture.width, capture.height
    alignments = alignments_of(page.result)
    if not any(one.transform for one in alignments):
        alignments = align_bands(capture).alignments
    transforms = stored_transforms(alignments, size, size[::-1])
    for band, samples in _read_bands(capture):
        registered = _registered(samples, transforms.get(band.name, np.eye(3)), size)
        with new_file(folder / f"band_{band.name.replace(' ', '')}.tif") as file:
            colours = "rgb" if registered.ndim == 3 else "minisblack"
            tifffile.imwrite(file, registered, photometric=colours, metadata=None, description=band.name)
    planes = binned_count(capture) + 2 * 3  # The bands, and two pictures of three colours.
    scale = min(1.0, math.sqrt(_SAMPLES / planes / math.prod(size)))
    shape = max(round(capture.height * scale), 1), max(round(capture.width * scale), 1)
    bands = align_as_stored(capture, alignments, size, shape)
    if {"visible", "infrared"} <= {channel.light for channel in bands.channels}:
        write_file(folder / "false-colour.png", encoded(false_colour(bands), "PNG"))
    write_file(folder / "principal-components.png", encoded(principal_components(bands), "PNG"))
    with new_file(folder / "spectra.csv") as file:
        write_rows(file, _COLUMNS, _spectra(page.result))


def _read_bands(capture: Capture) -> Iterator[tuple[Band, Samples]]:
    """A cube is read several bands at a time, since each read is a pass over its file."""
    if capture.read_cube is None:
        yield from ((band, band.read(None, 1)) for band in capture.bands)
        return
    at_once = max(_SAMPLES // (capture.width * capture.height), 1)
    for start in range(0, len(capture.bands), at_once):
        indexes = range(len(capture.bands))[start : start + at_once]
        cube = capture.read_cube(indexes, None, 1)
        yield from ((capture.bands[index], cube[..., at]) for at, index in enumerate(indexes))


def _registered(samples: Samples, transform: Transform, size: tuple[int, int]) -> Samples:
    """In the first band's frame, at the band's own depth; 0 where it does not reach."""
    transform = stretch(size[::-1], samples.shape) @ transform
    if np.allclose(transform, np.eye(3)):
        return samples
    plain = samples if samples.dtype in _OPENCV_TYPES else samples.astype(np.float64)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(
        cv2.warpAffine(np.ascontiguousarray(plain), transform[:2], size, flags=flags), samples.dtype
    )


def _spectra(result: PageResult[InkEvidence]) -> Iterator[dict[str, Value]]:
    for number, finding in enumerate(result.findings, 1):
        for point in finding.evidence.opacity:
            density = round(-math.log(max(1 - point.opacity, 1e-3)), 3)
            own: dict[str, Value] = {
                "finding": number,
                "label": finding.label,
                "density": density,
                "clipped": int(point.clipped),
            }
            yield vars(point) | own
