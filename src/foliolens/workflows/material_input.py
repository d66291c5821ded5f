"""What both material methods read: a photograph, or spectral bands made into a colour composite."""

from pathlib import Path

from foliolens.errors import UnreadableError
from foliolens.imaging.picture import Mask, Picture
from foliolens.imaging.reader import read_mask
from foliolens.sources.opening import open_page
from foliolens.sources.refs import PageRef


def open_subject(ref: PageRef) -> Picture:
    if not ref.bands:
        return open_page(ref)
    from foliolens.imaging.composite import colour_composite
    from foliolens.sources.captures import open_capture

    return colour_composite(open_capture(ref))


def read_ink_mask(path: Path | str, picture: Picture) -> Mask:
    """True on ink. A mask of another size belongs to another picture, and is refused."""
    ink = read_mask(path)
    if ink.shape != (picture.height, picture.width):
        raise UnreadableError(
            f"the mask {path} is {ink.shape[1]} x {ink.shape[0]} pixels, "
            f"but the image is {picture.width} x {picture.height}"
        )
    return ink
