"""Several bands of one scene, each read on request."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from foliolens.findings import Box
from foliolens.imaging.picture import Samples

Light = Literal["ultraviolet", "visible", "infrared"]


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


@dataclass(frozen=True)
class Capture:
    """Bands in the order given. They may differ in size and need not be aligned; boxes are in the first's
    pixels."""

    bands: tuple[Band, ...]
    warnings: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return self.bands[0].width

    @property
    def height(self) -> int:
        return self.bands[0].height
