"""The shots of a Specim camera: `N/capture/N.hdr`, `N/results/REFLECTANCE_N.hdr`, references and previews."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.capture import Capture
from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.captures import envi
from foliolens.sources.captures.cubes import Cube, cube_capture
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
# Cameras take about 100 lines of a reference.
_MOST_LINES_AVERAGED = 200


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
    with_data = {start for _, name, start in own if suffix_of(name) in envi.DATA_SUFFIXES}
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
        elif suffix in (".hdr", *envi.DATA_SUFFIXES) and start in ("", _REFLECTANCE):
            found.claims[source] = None if (part, start) == (home, best) else Reason.REPEAT
        elif part.name.lower() == "results" and start.endswith("_") and not start.startswith(_REFLECTANCE):
            found.claims[source] = Reason.DERIVED
    found.previews = sorted(previews, key=previews.__getitem__)
    return found


def with_references(capture: Capture, header: Path) -> Capture:
    """A raw cube with the `WHITEREF_N` and `DARKREF_N` beside it; any other cube as it is.

    Raw counts hold the sensor's offset, which outweighs the weak infrared and makes carbon ink seem to fade.
    """
    doubts, references = list(capture.doubts), {}
    for start in ("WHITEREF_", "DARKREF_"):
        if (path := header.with_name(start + header.name)).is_file():
            try:
                references[start] = _mean_line(path, capture)
            except UnreadableError as error:
                doubts.append(f"{path.name} was not used, so the ink may seem too pale: {error}")
    white, dark = references.get("WHITEREF_"), references.get("DARKREF_")
    return replace(capture, doubts=tuple(doubts), white=white, dark=dark)


def _mean_line(header: Path, capture: Capture) -> Capture:
    """The camera scans line by line, so a reference's lines all show the same pixels of its sensor."""
    bands = [band.name.removesuffix(" nm") for band in capture.bands]
    whole = cube_capture(envi.open_envi(header, envi.read_header(header)), bands)
    if whole.width != capture.width or not {b.name for b in whole.bands} >= {b.name for b in capture.bands}:
        raise UnreadableError("its width or its bands are not the shot's")
    assert whole.read_cube
    lines = Box(0, max(whole.height - _MOST_LINES_AVERAGED, 0) // 2, whole.width, _MOST_LINES_AVERAGED)
    line = whole.read_cube(range(len(whole.bands)), lines, 1).mean(axis=0, dtype=np.float32, keepdims=True)
    names = [band.name.removesuffix(" nm") for band in whole.bands]
    return cube_capture(Cube(line.shape, "yxb", line.dtype, line.__getitem__), names)
