"""Opens what the ink options name, and reads a capture with them."""

from dataclasses import replace
from pathlib import Path

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.capture import Capture, picture_band
from foliolens.imaging.masks import open_mask
from foliolens.imaging.reader import IMAGE_SUFFIXES, count_pages, open_picture
from foliolens.ink.checking.aligned import AlignedBands, align_bands, window_around
from foliolens.ink.evidence import InkEvidence
from foliolens.ink.identify import Inks, identify_inks
from foliolens.ink.judging.posteriors import Library
from foliolens.ink.options import InkOptions
from foliolens.sources.captures import as_capture, open_capture
from foliolens.sources.refs import PageRef


def read_inks(capture: Capture, options: InkOptions, library: Library | None = None) -> Inks:
    """All three stages, with the region, mask and references that the options name."""
    bands = open_aligned(capture, options, options.region)
    return identify_inks(bands, library, options.region, open_mask(options.mask, capture))


def read_box(
    capture: Capture, box: Box, options: InkOptions, like: InkEvidence | None = None
) -> InkEvidence | None:
    """The main ink in a box, or the one whose curve is most `like` another's. None where there is no ink."""
    if not box.clipped(capture.width, capture.height).area:
        return None
    found = [ink.finding.evidence for ink in read_inks(capture, replace(options, region=box)).inks]
    known = {point.band: point.opacity for point in like.opacity} if like else {}

    def unlikeness(evidence: InkEvidence) -> float:
        return sum(abs(point.opacity - known.get(point.band, point.opacity)) for point in evidence.opacity)

    return min(found, key=unlikeness, default=None)


def open_labelled(ref: PageRef, options: InkOptions) -> Capture:
    """A label table gives a cube's wavelengths in its row."""
    return open_capture(ref, (not ref.bands and ref.record.get("band_nm")) or options.wavelengths)


def open_aligned(capture: Capture, options: InkOptions, region: Box | None) -> AlignedBands:
    """The first stage, for a window around the region."""
    if region is not None and not region.clipped(capture.width, capture.height).area:
        raise UnreadableError(
            f"the region {','.join(map(str, region))} lies outside the capture's "
            f"{capture.width} x {capture.height} pixels"
        )
    white, dark = (
        _reference(getattr(options, role), role, capture) or getattr(capture, role)
        for role in ("white", "dark")
    )
    return align_bands(capture, window_around(region, capture), white, dark)


def _reference(location: str | None, role: str, capture: Capture) -> Capture | None:
    """A capture with the same bands, in the same order where its files do not say; or one image for all."""
    if location is None:
        return None
    path = Path(location)
    try:
        if path.suffix.lower() in IMAGE_SUFFIXES and count_pages(path) == 1:
            return Capture((picture_band("VIS", open_picture(path)),))
        try:
            return as_capture(path)
        except UnreadableError:
            return as_capture(path, [band.name.removesuffix(" nm") for band in capture.bands])
    except UnreadableError as error:
        raise type(error)(f"the {role} reference: {error}") from error
