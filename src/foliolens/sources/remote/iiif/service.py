"""What an image service offers (Image API 1 to 3, levels 0 to 2), and which requests give a region."""

import math
from dataclasses import dataclass

from foliolens.errors import LimitError, UnreadableError
from foliolens.findings import Box
from foliolens.sources.remote.iiif.terms import api_and_level
from foliolens.sources.web.jsonvalues import Node, as_list, first_node, nodes, positive_int, strings

Size = tuple[int, int]

# 500 megapixels in tiles of 256 pixels.
MAX_TILES = 8000
_UNLIMITED = 2**53


@dataclass(frozen=True)
class Request:
    region: Box
    size: Size


@dataclass(frozen=True)
class Service:
    base: str
    version: int
    width: int
    height: int
    any_size: bool
    any_region: bool
    max_width: int = _UNLIMITED
    max_height: int = _UNLIMITED
    max_area: int = _UNLIMITED
    sizes: tuple[Size, ...] = ()
    """Of the whole image, smallest first."""
    tilings: tuple[tuple[int, Size], ...] = ()
    """Scale factor and tile size, finest first."""

    @staticmethod
    def from_info(base: str, info: Node) -> "Service":
        width, height = positive_int(info.get("width")), positive_int(info.get("height"))
        if not width or not height:
            raise UnreadableError("the image service's info.json gives no width and height")
        version, level = api_and_level(info)
        details = first_node(info.get("profile")) | info
        features = strings(details.get("supports")) + strings(info.get("extraFeatures"))
        max_width = positive_int(details.get("maxWidth")) or _UNLIMITED
        return Service(
            base,
            version or 2,
            width,
            height,
            any_size=bool(level) or ("sizeByWh" if version == 3 else "sizeByW") in features,
            any_region=bool(level) or "regionByPx" in features,
            max_width=max_width,
            max_height=positive_int(details.get("maxHeight")) or max_width,
            max_area=positive_int(details.get("maxArea")) or _UNLIMITED,
            sizes=tuple(sorted(size for node in nodes(info.get("sizes")) if (size := _size(node)))),
            tilings=_tilings(info),
        )

    @property
    def whole(self) -> Box:
        return Box(0, 0, self.width, self.height)

    def url(self, request: Request) -> str:
        """In canonical form, the only one that a level 0 server has files for."""
        region = "full" if request.region == self.whole else ",".join(map(str, request.region))
        if request.size == (self.width, self.height):
            size = "max" if self.version == 3 else "full"
        else:
            size = f"{request.size[0]},{request.size[1] if self.version == 3 else ''}"
        return f"{self.base}/{region}/{size}/0/{'native' if self.version == 1 else 'default'}.jpg"

    def plan(self, box: Box, scale: float) -> list[Request]:
        """Requests that cover the box at no less than `scale`, or else as finely as the service allows."""
        if self.any_size and self.any_region:
            request = Request(box, _scaled(box, scale))
            return [request] if self._allows(request.size) else self._own_tiles(box, scale)
        sizes = [*self.sizes, (self.width, self.height)]
        if self.any_size:
            sizes.append(_scaled(self.whole, min(scale, self._largest_scale())))
        # Each offer: its scale, and the tiling that gives it or None for a whole image of that size.
        offers: list[tuple[float, Size, int | None]] = [
            (1 / factor, size, factor) for factor, size in self.tilings
        ]
        # A level 0 server should have the full size, but those that list tiles seldom do.
        offers += [
            (size[0] / self.width, size, None)
            for size in sizes
            if self._allows(size) and (size in self.sizes or self.any_size or not self.tilings)
        ]
        if not offers:
            offers = [(1.0, (self.width, self.height), None)]
        enough = [offer for offer in offers if offer[0] + 1 / self.width >= scale]
        best = min(offer[0] for offer in enough) if enough else max(offer[0] for offer in offers)
        alike = [offer for offer in offers if abs(offer[0] - best) <= 1 / self.width]
        _, size, factor = alike[-1] if box == self.whole else alike[0]
        if factor is None:
            return [Request(self.whole, size)]
        return self._tiles(self.whole, box, (size[0] * factor, size[1] * factor), 1 / factor)

    def _allows(self, size: Size) -> bool:
        return size[0] <= self.max_width and size[1] <= self.max_height and size[0] * size[1] <= self.max_area

    def _largest_scale(self) -> float:
        by_area = math.sqrt(self.max_area / (self.width * self.height))
        return min(self.max_width / self.width, self.max_height / self.height, by_area) - 2 / min(
            self.whole[2:]
        )

    def _own_tiles(self, box: Box, scale: float) -> list[Request]:
        """Even tiles just under the cap, with room for the server's rounding."""
        side = min(self.max_width, self.max_height, math.isqrt(self.max_area))
        reach = max((side * 0.99 - 2) / scale, 1)
        step = tuple(math.ceil(length / math.ceil(length / reach)) for length in (box.w, box.h))
        return self._tiles(box, box, (step[0], step[1]), scale)

    @staticmethod
    def _tiles(grid: Box, box: Box, step: Size, scale: float) -> list[Request]:
        """Those tiles of a grid that touch the box."""
        columns = range(box.x - (box.x - grid.x) % step[0], box.right, step[0])
        rows = range(box.y - (box.y - grid.y) % step[1], box.bottom, step[1])
        if len(columns) * len(rows) > MAX_TILES:
            raise LimitError(f"the image would take more than the limit of {MAX_TILES:,} tiles")
        regions = (Box(x, y, *step).intersection(grid) for y in rows for x in columns)
        return [Request(region, _scaled(region, scale)) for region in regions]


def _scaled(region: Box, scale: float) -> Size:
    """Rounded up, as the specification's notes on tiles do, and never above the native size."""
    width, height = (min(max(math.ceil(length * scale - 1e-9), 1), length) for length in (region.w, region.h))
    return width, height


def _size(node: Node) -> Size | None:
    width, height = positive_int(node.get("width")), positive_int(node.get("height"))
    return (width, height) if width and height else None


def _tilings(info: Node) -> tuple[tuple[int, Size], ...]:
    version_1 = {"width": info.get("tile_width"), "scaleFactors": info.get("scale_factors")}
    tilings = {}
    for tile in nodes(info.get("tiles")) or [version_1 | {"height": info.get("tile_height")}]:
        size = _size(tile | {"height": tile.get("height") or tile.get("width")})
        for factor in map(positive_int, as_list(tile.get("scaleFactors"))):
            if size and factor:
                tilings[factor] = size
    return tuple(sorted(tilings.items()))
