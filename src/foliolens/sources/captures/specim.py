"""The shots of a Specim camera: `N/capture/N.hdr`, `N/results/REFLECTANCE_N.hdr`, references and previews."""

from contextlib import suppress
from dataclasses import dataclass, field

from foliolens.errors import UnreadableError
from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.captures import cube_files
from foliolens.sources.local.folders import Folder
from foliolens.sources.local.names import stem_of, suffix_of
from foliolens.sources.local.walk import Claims
from foliolens.sources.notes import Reason
from foliolens.sources.refs import PageRef

_PARTS = ("results", "capture", "metadata")
_REFERENCES = ("WHITEREF_", "DARKREF_", "WHITEDARKREF_")
_REFLECTANCE = "REFLECTANCE_"
# The first two are made from the cube; the others come from the viewfinder.
_PREVIEWS = ("", _REFLECTANCE, "RGBSCENE_", "RGBBACKGROUND_", "RGBVIEWFINDER_")


@dataclass
class Shot:
    cube: PageRef
    """The header of the camera's reflectance if it made one, or else of the raw counts."""
    claims: Claims = field(default_factory=dict)
    previews: list[str] = field(default_factory=list)
    """The `source` of each of its colour pictures, best first."""


def find_shots(folder: Folder) -> list[Shot]:
    """Those whose files lie in this folder, or in its `capture` and `results`."""
    parts = [folder, *(folder.folder(name) for name in folder.contents.folders if name.lower() in _PARTS)]
    with suppress(UnreadableError):
        files = [(part, name) for part in parts for name in part.contents.files]
        headers = [(part, stem_of(name)) for part, name in files if suffix_of(name) == ".hdr"]
        names = [
            stem.removeprefix(_REFLECTANCE)
            for part, stem in headers
            if stem.startswith(_REFLECTANCE)
            or (part is not folder and part.name.lower() == "capture" and not stem.startswith(_REFERENCES))
        ]
        return [_shot(name, files) for name in dict.fromkeys(names)]
    return []


def _shot(shot: str, files: list[tuple[Folder, str]]) -> Shot:
    """Other results that are named after the shot, such as `SAM_N`, are the camera's classifications."""
    own = [
        (part, name, stem_of(name).removesuffix(shot)) for part, name in files if stem_of(name).endswith(shot)
    ]
    with_data = {start for _, name, start in own if suffix_of(name) in cube_files.DATA_SUFFIXES}
    cubes = [one for one in own if suffix_of(one[1]) == ".hdr" and one[2] in ("", _REFLECTANCE)]
    home, header, best = min(cubes, key=lambda cube: (cube[2] not in with_data, cube[2] != _REFLECTANCE))
    found = Shot(home.file(header))
    previews = {}
    for part, name, start in own:
        source, suffix = part.source_of(name), suffix_of(name)
        if suffix in IMAGE_SUFFIXES and start in _PREVIEWS:
            found.claims[source], previews[source] = Reason.THUMBNAIL, _PREVIEWS.index(start)
        elif start in _REFERENCES:
            found.claims[source] = Reason.REFERENCE
        elif suffix in (".hdr", *cube_files.DATA_SUFFIXES) and start in ("", _REFLECTANCE):
            found.claims[source] = None if (part, start) == (home, best) else Reason.REPEAT
        elif part.name.lower() == "results" and start.endswith("_") and not start.startswith(_REFLECTANCE):
            found.claims[source] = Reason.DERIVED
    found.previews = sorted(previews, key=previews.__getitem__)
    return found
