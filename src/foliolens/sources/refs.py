"""The page reference: all that a worker, an export or the review app needs to open a page again.

Runs store references as JSON, so a new field needs a default.
"""

from dataclasses import dataclass, field
from typing import Literal

SubjectKind = Literal["page", "photograph", "capture"]
"""What an analysis reads. A photograph is a page, or a folder of bands made into one colour picture."""

SERVICE_SUFFIX = "/info.json"
"""A web address that ends so stands for a IIIF image service."""


@dataclass(frozen=True)
class ImagePart:
    """The part of an image that a IIIF canvas shows. The page's size and boxes are then the part's."""

    region: str = "full"
    """As the Image API spells it: `x,y,w,h` in pixels, `pct:x,y,w,h`, `square` or `full`."""
    rotation: str = "0"
    """Degrees clockwise, after a `!` where the image is mirrored first."""


@dataclass(frozen=True)
class BandRef:
    location: str
    band: str
    """A wavelength in nanometres, or `VIS`, `IR` or `UV`."""
    page: int = 1
    part: ImagePart | None = None


@dataclass(frozen=True)
class CanvasRef:
    """Where a page stands in a IIIF manifest."""

    id: str
    manifest: str
    width: int | None = None
    height: int | None = None
    region: tuple[int, int, int, int] | None = None
    """Where the image lies on the canvas, as x, y, w, h in canvas units; None where it covers it all."""
    image: str = ""
    """The address that the manifest gives for the image itself."""


@dataclass(frozen=True)
class PageRef:
    source: str
    """The path or URL as the user gave it, joined with the path below it."""
    location: str
    """The same place in a form that opens from any working directory: an absolute path or a URL."""
    page: int = 1
    record: dict[str, str] = field(default_factory=dict)
    fingerprint: str = ""
    """Changes when the content does (size and time, or an ETag), so that a resumed run redoes the page."""
    alto: str | None = None
    """Location of the page's ALTO text."""
    bands: tuple[BandRef, ...] = ()
    """The files of a capture. Empty where `location` is itself a cube or a multi-page TIFF."""
    service: str | None = None
    """Base address of a IIIF image service."""
    service_version: int | None = None
    """Of the Image API, where the manifest says."""
    canvas: CanvasRef | None = None
    error: str | None = None
    """Why the page is already known to be unreadable."""
    part: ImagePart | None = None
    alto_page: int | None = None
    """Which page of the ALTO file this is, where that differs from its page in the image's file."""
    alto_fingerprint: str = ""
    """Changes when the ALTO does. Given only for an object store, whose listing states it."""
    lasting_key: str = ""
    """Set by a run; it stays the same when the page moves."""
    served: dict[str, tuple[str, str, str]] = field(default_factory=dict)
    """Set by a run: the time, ETag and length of the page's files on the web when it was read, by address."""

    @property
    def key(self) -> str:
        """Tells pages apart, and names the files that are made from one."""
        return self.lasting_key or f"{self.location}#{self.page}"
