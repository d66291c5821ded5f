"""A shot of a Specim camera: `N/capture/N.hdr`, `N/results/REFLECTANCE_N.hdr`, references and previews."""

from contextlib import suppress

from foliolens.errors import UnreadableError
from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.captures.envi import DATA_SUFFIXES
from foliolens.sources.local.files import stem_of, suffix_of
from foliolens.sources.local.folders import Folder
from foliolens.sources.local.walk import Claims
from foliolens.sources.notes import Reason
from foliolens.sources.refs import PageRef

_PARTS = ("results", "capture", "metadata")
_REFERENCES = ("WHITEREF_", "DARKREF_", "WHITEDARKREF_")
_REFLECTANCE = "REFLECTANCE_"
_PREVIEWS = ("", _REFLECTANCE, "RGBBACKGROUND_", "RGBSCENE_", "RGBVIEWFINDER_")


def claim_shot(folder: Folder, claims: Claims) -> PageRef | None:
    """The header of the shot's best cube: the camera's reflectance if it made one, or else the raw counts.

    Claims the shot's other files. None for a folder that is no shot.
    """
    parts = [folder.folder(name) for name in folder.contents.folders if name.lower() in _PARTS]
    with suppress(UnreadableError):
        files = [(part, name) for part in (folder, *parts) for name in part.contents.files] if parts else []
        cubes = [
            (part, name)
            for part, name in files
            if part is not folder and suffix_of(name) == ".hdr" and not name.startswith(_REFERENCES)
        ]
        shots = {stem_of(name).removeprefix(_REFLECTANCE) for _, name in cubes}
        is_specim = any(
            part.name.lower() == "capture" or name.startswith(_REFLECTANCE) for part, name in cubes
        )
        if len(shots) != 1 or not is_specim:
            return None
        (shot,) = shots
        home, header = min(cubes, key=lambda cube: not cube[1].startswith(_REFLECTANCE))
        for part, name in files:
            stem, source = stem_of(name), part.source_of(name)
            if suffix_of(name) in IMAGE_SUFFIXES:
                if stem in [start + shot for start in _PREVIEWS]:
                    claims[source] = Reason.THUMBNAIL
            elif stem in [start + shot for start in _REFERENCES]:
                claims[source] = Reason.REFERENCE
            elif (part, f"{stem}.hdr") in cubes and suffix_of(name) in (".hdr", *DATA_SUFFIXES):
                claims[source] = None if (part, stem) == (home, stem_of(header)) else Reason.REPEAT
        return home.file(header)
    return None
