"""Notices when a web address gives another image than before, at the cost of no further request."""

from foliolens.analysis import AnyAnalysis, Sized
from foliolens.sources.locations import is_web
from foliolens.sources.refs import PageRef

_SIDE_PIXELS = 16
_SAME_WITHIN_GREY_LEVELS = 4  # Lets a server compress the same image anew.


def thumbnail_of(analysis: AnyAnalysis, ref: PageRef, subject: Sized) -> str:
    """Grey levels in hexadecimal. Empty for a page that is known by its content."""
    if not is_web(ref.location) or analysis.subject == "capture":
        return ""
    from foliolens.imaging.picture import Picture
    from foliolens.imaging.resizing import resized

    assert isinstance(subject, Picture)
    small = subject.grey(min(16 * _SIDE_PIXELS / max(subject.width, subject.height), 1), draft=True)
    return resized(small.pixels, _SIDE_PIXELS, _SIDE_PIXELS).tobytes().hex()


def differ(first: str, second: str) -> bool:
    """False where either thumbnail is empty."""
    levels = zip(bytes.fromhex(first), bytes.fromhex(second), strict=False)
    return any(abs(one - other) > _SAME_WITHIN_GREY_LEVELS for one, other in levels)
