"""Opens a user's ink mask."""

from pathlib import Path

from foliolens.errors import UnreadableError, UsageError
from foliolens.imaging.capture import Capture
from foliolens.imaging.depth import to_8_bit, to_grey
from foliolens.imaging.picture import Mask, Picture
from foliolens.imaging.reader import open_picture


def read_mask(path: Path | str) -> Mask:
    """True on ink, which is black. Tools write masks of 0 and 1 both ways, so there the rarer is ink."""
    try:
        samples = open_picture(Path(path)).samples()
        ink = to_grey(to_8_bit(samples)) < 128
        return ~ink if samples.max() == 1 and ink.mean() > 0.5 else ink
    except UnreadableError as error:
        raise UsageError(f"cannot read the mask {path}: {error}") from error


def open_mask(path: Path | str | None, subject: Picture | Capture) -> Mask | None:
    """The ink mask for a picture or capture; None for no path. A mask of another size is refused."""
    if path is None:
        return None
    ink = read_mask(path)
    if ink.shape != (subject.height, subject.width):
        raise UnreadableError(
            f"the mask {path} is {ink.shape[1]} x {ink.shape[0]} pixels, "
            f"but the image is {subject.width} x {subject.height}"
        )
    return ink
