"""The default way to find fragments."""

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Picture
from foliolens.material.fragments.edges import sharpened_surface
from foliolens.material.fragments.fragment import Fragment, Plate
from foliolens.material.fragments.pieces import separate_pieces
from foliolens.material.fragments.survey import survey_of


def find_fragments(picture: Picture, network: Network | None = None) -> list[Fragment]:
    """The pieces in a photograph, largest first; at least one. `network` replaces the shipped one."""
    return search_plate(picture, network).fragments


def search_plate(picture: Picture, network: Network | None = None) -> Plate:
    """As `find_fragments`, with what was left out."""
    survey = survey_of(picture, network)
    return separate_pieces(sharpened_surface(survey), survey)


def fragment_from_region(picture: Picture, box: Box) -> Fragment:
    """A fragment marked by hand: all of the box that lies on the page counts as surface."""
    inside = box.clipped(picture.width, picture.height)
    if inside.area == 0:
        raise UnreadableError(
            f"the region {box.x},{box.y},{box.w},{box.h} lies outside the image, which is "
            f"{picture.width} x {picture.height} pixels"
        )
    return Fragment.filling(inside)
