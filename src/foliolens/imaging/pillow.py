"""JPEG, PNG, WebP, BMP, GIF, HEIC, AVIF and PNM, and images that are already in Pillow."""

from collections.abc import Callable
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, ImageFile

from foliolens.errors import UnreadableError
from foliolens.imaging.damage import dead_tail_warnings, ends_in_zeros
from foliolens.imaging.files import ENDS_EARLY, File, FileRanges, read_span, stream_of
from foliolens.imaging.picture import Samples
from foliolens.imaging.profiles import cmyk_to_rgb
from foliolens.imaging.stored import Request, StoredPicture, check_size, halvings

# A plug-in's own class. `Image.open` refuses real scans unless a process-wide limit is lifted.
Opener = Callable[[BinaryIO], ImageFile.ImageFile]

_KEPT_MODES = ("L", "LA", "RGB", "RGBA", "I", "F", "I;16", "I;16L", "I;16B", "I;16N")
_PNG_DEPTH_OFFSET = 24
_END_OF_JPEG = b"\xff\xd9"
_END_MARKERS = {"JPEG": _END_OF_JPEG, "PNG": b"IEND"}
_FORMATS_WITHOUT_END_MARKER = ("WEBP", "AVIF", "HEIF", "GIF")
_ANIMATED_FORMATS = ("WEBP", "AVIF", "GIF", "PNG")
_LOST_GREY = 128  # What libjpeg gives for blocks that it has no data for.
_ADOBE_RGB_INDEX = "R03"  # DCF 2.0: a camera that is set to Adobe RGB says so here, and embeds no profile.
_SRGB_GAMMA_RANGE = (0.43, 0.48)  # What PNG writers state for ordinary pictures: 1/2.2, rounded.
_D65, _SRGB_PRIMARIES = (0.3127, 0.329, 1.0), (0.64, 0.33, 1.0, 0.3, 0.6, 1.0, 0.15, 0.06, 1.0)  # As x, y, Y.


def samples_of(image: Image.Image) -> Samples:
    """Grey or RGB at the image's depth, with alpha where it has any."""
    if image.mode == "CMYK" and (rgb := cmyk_to_rgb(np.asarray(image), profile_of(image))) is not None:
        return rgb
    if image.mode == "LAB":
        from PIL import ImageCms

        profiles = ImageCms.createProfile("LAB"), ImageCms.createProfile("sRGB")
        image = ImageCms.buildTransform(*profiles, "LAB", "RGB").apply(image)
    elif image.has_transparency_data and image.mode in ("1", "L", "P", "PA", "RGB", "RGBa"):
        image = image.convert("RGBA")
    elif image.mode not in _KEPT_MODES:
        image = image.convert("L" if image.mode == "1" else "RGB")
    samples = np.asarray(image)
    return samples.astype(samples.dtype.newbyteorder("="), copy=False)


def profile_of(image: Image.Image) -> bytes:
    """The ICC profile that the file embeds, or one for the colours that it states in another way."""
    if embedded := image.info.get("icc_profile"):
        return bytes(embedded)
    gamma = image.info.get("gamma")
    if gamma and "srgb" not in image.info and not _SRGB_GAMMA_RANGE[0] < gamma < _SRGB_GAMMA_RANGE[1]:
        if Image.getmodebase(image.mode) == "L":
            return bytes(imagecodecs.cms_profile("gray", gamma=1 / gamma))
        return bytes(
            imagecodecs.cms_profile("rgb", whitepoint=_D65, primaries=_SRGB_PRIMARIES, gamma=1 / gamma)
        )
    exif = Image.Image.getexif(image)
    is_stated = ExifTags.IFD.Interop in exif.get_ifd(ExifTags.IFD.Exif)
    if (
        is_stated
        and exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == _ADOBE_RGB_INDEX
    ):
        return bytes(imagecodecs.cms_profile("adobergb"))
    return b""


def orientation_of(image: Image.Image) -> int:
    # PNG's own `getexif` decodes the whole image first.
    tag = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    return tag if isinstance(tag, int) else 1


def resolution_of(image: Image.Image) -> tuple[float, float]:
    info: dict[Any, Any] = image.info
    across, down = info.get("jfif_density") or info.get("dpi") or info.get("aspect") or (1, 1)
    return float(across), float(down)


def frame_of(image: Image.Image, index: int) -> Image.Image:
    """A copy of one frame. The image stays at the frame that it stood at."""
    before = image.tell()
    try:
        image.seek(index)
        return image.copy()
    finally:
        image.seek(before)


class LoadedPicture(StoredPicture):
    """An image that the caller opened with Pillow."""

    def __init__(self, image: Image.Image) -> None:
        check_size(*image.size)
        image.load()  # A TIFF turns itself upright as it loads.
        super().__init__(image.size, orientation_of(image), resolution_of(image))
        self._image, self.profile = image, profile_of(image)

    def _read(self, request: Request) -> Samples:
        return samples_of(self._image)


class PillowPicture(StoredPicture):
    def __init__(self, file: File, opener: Opener, page: int = 1, orientation: int | None = None) -> None:
        self._file, self._opener, self._page = file, opener, page
        with stream_of(file) as stream:
            image = self._open(stream)
            check_size(*image.size)
            self.mode, self._format, self.profile = image.mode, image.format or "", profile_of(image)
            self._check_end(stream)
            if orientation is None:
                super().__init__(image.size, orientation_of(image), resolution_of(image))
            else:
                super().__init__(image.size, orientation)
            if self._format in _ANIMATED_FORMATS and getattr(image, "is_animated", False):
                self._warn(("the file is an animation, and only its first frame was read",))

    def _check_end(self, stream: BinaryIO) -> None:
        """Decoders of these formats make a picture out of zeros. `stream` stands at the end of the header."""
        start = stream.tell()
        file = FileRanges(stream)
        if self._format in _END_MARKERS:
            if ends_in_zeros(file, start, file.size) and _END_MARKERS[self._format] not in read_span(
                file, start, file.size
            ):
                raise UnreadableError(ENDS_EARLY)
        elif self._format in _FORMATS_WITHOUT_END_MARKER and ends_in_zeros(file, 0, file.size):
            self._warn(
                ("the file ends in zeros, so some of the picture may be lost; was its copy interrupted?",)
            )
        stream.seek(start)

    def _tail_warnings(self, samples: Samples) -> tuple[str, ...]:
        return dead_tail_warnings(samples[::-1] if self._format == "BMP" else samples)  # BMP is bottom up.

    def _open(self, stream: BinaryIO) -> ImageFile.ImageFile:
        image = self._opener(stream)
        if self._page > 1 or image.format == "HEIF":  # HEIC opens at its primary image, not its first.
            image.seek(self._page - 1)
        return image

    def _read(self, request: Request) -> Samples:
        with stream_of(self._file) as stream:
            return samples_of(self._open(stream))


class JpegPicture(PillowPicture):
    most_halvings = 3

    def _request(self, scale: float, colour: bool, draft: bool) -> Request:
        return Request(halvings(scale, self.most_halvings), colour and self.mode != "L")

    def _read(self, request: Request) -> Samples:
        samples = self._reduced(self._file, request.halved, request.colour)
        if (samples[-1, -1] == _LOST_GREY).all() and self._stops_short():
            raise UnreadableError(ENDS_EARLY)
        return samples

    def _reduced(self, file: File, halved: int, colour: bool) -> Samples:
        with stream_of(file) as stream:
            image = self._open(stream)
            size = max(image.width >> halved, 1), max(image.height >> halved, 1)
            image.draft(None if colour else "L", size)
            return samples_of(image)

    def _stops_short(self) -> bool:
        """A cut-off JPEG that was given its end marker decodes without complaint, but only such a one
        changes when more data comes before the marker."""
        with stream_of(self._file) as stream:
            body = stream.read().rstrip(b"\0").removesuffix(_END_OF_JPEG)
        endings = _END_OF_JPEG, bytes(range(255)) + _END_OF_JPEG
        as_it_is, longer = (self._reduced(body + end, self.most_halvings, False) for end in endings)
        return not np.array_equal(as_it_is, longer)


class PngPicture(PillowPicture):
    def _read(self, request: Request) -> Samples:
        with stream_of(self._file) as stream:
            self._open(stream).verify()  # Decoding skips the checksums of the picture's data.
            stream.seek(0)
            image = self._open(stream)
            stream.seek(_PNG_DEPTH_OFFSET)
            if stream.read(1) != b"\x10" or image.mode == "I;16":
                return samples_of(image)
            stream.seek(0)  # Pillow drops the low byte of 16-bit colour.
            return np.asarray(imagecodecs.png_decode(stream.read()))
