"""Opens a user's ink mask."""

from pathlib import Path

from foliolens.errors import UnreadableError, UsageError
from foliolens.imaging.capture import Capture
from foliolens.imaging.picture import Mask, Picture
from foliolens.imaging.reader import open_picture


def read_mask(path: Path | str) -> Mask:
    """True where the picture is black, which marks ink."""
    try:
        picture = open_picture(Path(path))
        picture.pixel_aspect = 1.0
        return picture.grey().pixels < 128
    except UnreadableError as error:
        raise UsageError(f"cannot read the mask {path}: {error}") from error


def open_mask(path: Path | str | None, subject: Picture | Capture) -> Mask | None:
    """None for no path. A mask of another size belongs to another picture, and is refused."""
    if path is None:
        return None
    ink = read_mask(path)
    if ink.shape != (subject.height, subject.width):
        raise UnreadableError(
            f"the mask {path} is {ink.shape[1]} x {ink.shape[0]} pixels, "
            f"but the image is {subject.width} x {subject.height}"
        )
    return ink
