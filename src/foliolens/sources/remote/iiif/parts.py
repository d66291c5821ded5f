"""The part of an image that a canvas shows, as a page of its own."""

import re

import numpy as np

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.picture import ArrayPicture, CroppedPicture, Picture
from foliolens.sources.refs import ImagePart

_REGION = re.compile("(pct:)?" + ", ?".join([r"(\d{1,9}(?:\.\d+)?)"] * 4))
_QUARTER_TURNS = {"0": 0, "90": 1, "180": 2, "270": 3, "360": 0}


def part_of(whole: Picture, part: ImagePart) -> Picture:
    """Raises UnreadableError for a part that lies outside the image, or is turned by an odd angle."""
    box = _box(part.region, whole.width, whole.height).clipped(whole.width, whole.height)
    turns = _QUARTER_TURNS.get(part.rotation.removeprefix("!").removesuffix(".0"))
    if not box.area:
        raise UnreadableError(f"the canvas shows the region {part.region}, which lies outside its image")
    if turns is None:
        raise UnreadableError(
            f"the canvas turns its image by {part.rotation} degrees; only quarter turns are read"
        )
    picture, is_mirrored = CroppedPicture(whole, box), part.rotation.startswith("!")
    if not turns and not is_mirrored:
        return picture
    samples = picture.samples()
    turned = np.rot90(samples[:, ::-1] if is_mirrored else samples, -turns)
    return ArrayPicture(np.ascontiguousarray(turned), whole.profile)


def _box(region: str, width: int, height: int) -> Box:
    if region == "full":
        return Box(0, 0, width, height)
    if region == "square":
        side = min(width, height)
        return Box((width - side) // 2, (height - side) // 2, side, side)
    if not (match := _REGION.fullmatch(region)):
        raise UnreadableError(f"the canvas shows the region {region!r}, which is not valid")
    across, down = (width / 100, height / 100) if match[1] else (1, 1)
    x, y, w, h = map(float, match.groups()[1:])
    return Box.from_edges(x * across, y * down, (x + w) * across, (y + h) * down)
