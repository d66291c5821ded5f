"""Finds the pieces of writing support in a photograph."""

from foliolens.material.fragments.finding import find_fragments, fragment_from_region, search_plate
from foliolens.material.fragments.fragment import Fragment, Plate
from foliolens.material.fragments.kmeans import find_fragments_by_kmeans

__all__ = [
    "Fragment",
    "Plate",
    "find_fragments",
    "find_fragments_by_kmeans",
    "fragment_from_region",
    "search_plate",
]
