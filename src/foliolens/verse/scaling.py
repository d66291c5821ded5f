"""Decodes a page no larger than its print needs."""

from dataclasses import dataclass, replace

from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Picture, Pixels, Raster
from foliolens.verse.gauge import Print, measure_print

_FIRST_LONG_SIDE = 1500
"""Pixels. A broadsheet of 250 lines then has 6 a line, which the gauge reads well."""
_LEAST_PITCH, _LEAST_CLOSE_PITCH = 5.3, 7.0
"""Pixels a line under which a larger decode is worth its cost: of the page, and of one place on it."""
_LOCAL_RANGE = (0.6, 2.4)
"""How far the pitch of one place is believed to stand from the page's."""


@dataclass(frozen=True)
class Scan:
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

    def view(self, window: Box, pitch: float, sharper: bool) -> tuple[Pixels, float]:
        """The pixels of a window of the raster, and their pitch."""
        if not sharper:
            return self.raster.pixels[window.slices], pitch
        wanted = min(self.scale * _LEAST_CLOSE_PITCH / pitch, 1.0)
        grey = to_grey(self.picture.crop(self.raster.to_page(window), wanted))
        return 255 - grey if self.print and self.print.negative else grey, pitch * len(grey) / window.h


def read_print(picture: Picture, gauge: Network, wanted_pitch: float = _LEAST_PITCH) -> Scan:
    """At `wanted_pitch` or more, where the file holds that much."""
    raster = picture.grey(min(_FIRST_LONG_SIDE / max(picture.width, picture.height), 1.0), draft=True)
    seen = measure_print(raster.pixels, gauge)
    scale = min(raster.scale_x, raster.scale_y)
    if scale < 1 and (seen is None or seen.pitch < wanted_pitch):
        more = 1.9 if seen is None else wanted_pitch / seen.pitch
        raster = picture.grey(min(scale * more, 1.0), draft=True)
        seen = measure_print(raster.pixels, gauge)
    if seen and seen.negative:
        raster = replace(raster, pixels=255 - raster.pixels)
    return Scan(picture, raster, seen)


def pitch_within(grey: Pixels, box: Box, page_pitch: float, gauge: Network) -> float:
    """Poems are often set smaller, or more openly, than the rest of the page."""
    inside = grey[box.clipped(grey.shape[1], grey.shape[0]).slices]
    seen = measure_print(inside, gauge, most_tiles=8) if inside.size else None
    least, most = _LOCAL_RANGE
    return page_pitch if seen is None else min(max(seen.pitch, least * page_pitch), most * page_pitch)
