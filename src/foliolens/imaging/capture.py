"""Several spectral bands of one object, each read on request."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.light import BROAD_BANDS, Light, light_at
from foliolens.imaging.picture import ArrayPicture, Picture, Samples


@dataclass(frozen=True)
class Band:
    name: str
    """As shown to users: `924 nm`, `VIS`, `IR`."""
    wavelength_nm: float | None
    """None for a broad band, such as a colour photograph or a microscope's infrared frame."""
    light: Light
    width: int
    height: int
    read: Callable[[Box | None, int], Samples]
    """`read(window, step)`: every `step`-th pixel of the window, or of the whole band, at the file's own
    depth; (rows, columns) or (rows, columns, RGB). Nothing is kept: a band file is decoded on each call."""
    warnings: Callable[[], tuple[str, ...]] = tuple
    """What limited the reads so far, such as a server that held back resolution."""
    profile: bytes = b""
    """The file's ICC profile, for showing it. Measurements take the samples as they are."""

    @staticmethod
    def of(band: str, width: int, height: int, read: Callable[[Box | None, int], Samples]) -> "Band":
        """`band` is a wavelength in nanometres, or `VIS`, `IR` or `UV`."""
        if band in BROAD_BANDS:
            return Band(band, None, BROAD_BANDS[band], width, height, read)
        return Band(f"{float(band):g} nm", float(band), light_at(float(band)), width, height, read)


@dataclass(frozen=True)
class Capture:
    """Bands in the order given. They may differ in size and need not be aligned; boxes are in the first's
    pixels."""

    bands: tuple[Band, ...]
    doubts: tuple[str, ...] = ()
    """The warnings that were known when it was opened."""
    read_cube: Callable[[Sequence[int], Box | None, int], Samples] | None = None
    """Only for a cube, whose bands share one grid: `read_cube(band indexes, window, step)` gives (rows,
    columns, bands) in one pass over the file, where reading band by band would take a pass for each."""
    white: "Capture | None" = None
    dark: "Capture | None" = None
    """The references that the camera saved with raw counts. Those that the user gives replace them."""

    @property
    def width(self) -> int:
        return self.bands[0].width

    @property
    def height(self) -> int:
        return self.bands[0].height

    @property
    def warnings(self) -> tuple[str, ...]:
        of_bands = (f"band {band.name}: {warning}" for band in self.bands for warning in band.warnings())
        return (*self.doubts, *of_bands)


def picture_band(band: str, picture: Picture) -> Band:
    """A picture as the band of this name, which is as for `Band.of`."""

    def read(window: Box | None, step: int) -> Samples:
        return _grey_or_rgb(picture.read_window(window, step))

    plain = Band.of(band, picture.width, picture.height, read)
    return replace(plain, warnings=lambda: picture.warnings, profile=picture.profile)


def array_capture(bands: Mapping[str, Samples]) -> Capture:
    """A capture in memory; the keys are as for `Band.of`."""
    return Capture(tuple(picture_band(band, ArrayPicture(array)) for band, array in bands.items()))


def _grey_or_rgb(samples: Samples) -> Samples:
    if samples.dtype == np.bool_:
        samples = samples.astype(np.uint8) * np.uint8(255)
    if samples.ndim == 3 and samples.shape[2] in (2, 4):
        # What is transparent becomes clipped white, so that it is never taken for ink.
        white = np.iinfo(samples.dtype).max if samples.dtype.kind in "iu" else np.nan
        samples = np.where(samples[..., -1:] == 0, samples.dtype.type(white), samples[..., :-1])
    return samples[..., 0] if samples.ndim == 3 and samples.shape[2] == 1 else samples
