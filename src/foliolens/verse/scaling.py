"""Decodes a page no larger than its print needs."""

from dataclasses import dataclass, replace

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Picture, Pixels, Raster
from foliolens.verse.gauge import Print, measure_print

_FIRST_LONG_SIDE, _LEAST_PITCH = 1500, 5.3
"""Pixels of the first decode, and pixels a line under which the page is decoded larger. A broadsheet of 250
lines then has 6 a line."""
_COARSE_LONG_SIDE, _LEAST_COARSE_PITCH = 800, 3.1
"""The same where a place can be decoded larger on its own. On the labelled pages the first look lost no poems
down to 3.7 pixels a line, and about 1 in 137 at 3.3."""
_SURE_LONG_SIDE = 2800
"""Pixels. If no lines are seen at this size, there are none."""
_MOST_DECODES, _NEXT_SIZE, _ROUNDING = 3, 1.9, 0.95
_LEAST_CLOSE_PITCH = 7.0
"""Pixels a line under which a doubtful place is decoded larger."""
_LOCAL_RANGE = (0.6, 2.4)
"""How far the pitch of one place is believed to stand from the page's."""


@dataclass(frozen=True)
class Scan:
    """A page, a grey decode of it, and what the gauge saw in that."""

    picture: Picture
    raster: Raster
    """Dark print on light, also where the page is a negative."""
    print: Print | None
    """In the raster's pixels; None where no lines were seen."""

    @property
    def scale(self) -> float:
        return min(self.raster.scale_x, self.raster.scale_y, 1.0)

    def is_coarse(self, pitch: float) -> bool:
        """Whether print of this pitch would read better from a larger decode."""
        return pitch < _LEAST_CLOSE_PITCH and self.scale < 1

    def sharper(self, window: Box, pitch: float, wanted_pitch: float = _LEAST_CLOSE_PITCH) -> Pixels:
        """A window of the raster whose print has this pitch, decoded at `wanted_pitch` or more."""
        wanted = min(self.scale * wanted_pitch / pitch, 1.0)
        grey = self.picture.grey_crop(self.raster.to_page(window), wanted, draft=True)
        return 255 - grey if self.print and self.print.negative else grey


def read_print(picture: Picture, gauge: Network, wanted_pitch: float | None = None) -> Scan:
    """The page at `wanted_pitch` pixels a line or more, if it has that; by default, as small as will do."""
    long_side, least_pitch = (
        (_COARSE_LONG_SIDE, _LEAST_COARSE_PITCH)
        if picture.decodes_parts
        else (_FIRST_LONG_SIDE, _LEAST_PITCH)
    )
    wanted_pitch = wanted_pitch or least_pitch
    asked = min(long_side / max(picture.width, picture.height), 1.0)
    for _ in range(_MOST_DECODES):
        raster = picture.grey(asked, draft=True)
        seen = measure_print(raster.pixels, gauge)
        scale = min(raster.scale_x, raster.scale_y)
        is_enough = seen.pitch >= wanted_pitch if seen else max(raster.pixels.shape) >= _SURE_LONG_SIDE
        if is_enough or not _ROUNDING * asked < scale < 1:  # A server may hold the larger sizes back.
            break
        asked = min(scale * (wanted_pitch / seen.pitch if seen else _NEXT_SIZE), 1.0)
    if seen and seen.negative:
        raster = replace(raster, pixels=255 - raster.pixels)
    return Scan(picture, raster, seen)


def pitch_within(grey: Pixels, box: Box, page_pitch: float, gauge: Network) -> float:
    """Pixels a line inside a box. Poems are often set smaller, or more openly, than the rest of the page."""
    inside = grey[box.clipped(grey.shape[1], grey.shape[0]).slices]
    seen = measure_print(inside, gauge, most_tiles=8) if inside.size else None
    least, most = _LOCAL_RANGE
    return page_pitch if seen is None else min(max(seen.pitch, least * page_pitch), most * page_pitch)
