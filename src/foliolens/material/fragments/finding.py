"""The default way to find fragments."""

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.picture import Picture
from foliolens.material.fragments.fragment import Fragment
from foliolens.material.fragments.kmeans import find_fragments_by_kmeans


def find_fragments(picture: Picture) -> list[Fragment]:
    """The pieces in a photograph, largest first."""
    return find_fragments_by_kmeans(picture)


def fragment_from_region(picture: Picture, box: Box) -> Fragment:
    inside = box.clipped(picture.width, picture.height)
    if inside.area == 0:
        raise UnreadableError(
            f"the region {tuple(box)} lies outside the image of {picture.width} x {picture.height}"
        )
    return Fragment.filling(inside)
