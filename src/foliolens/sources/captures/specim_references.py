"""The white and dark references that a Specim camera saves with a raw shot."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.capture import Capture
from foliolens.sources.captures import envi
from foliolens.sources.captures.cubes import Cube, cube_capture

# Cameras take about 100 lines of a reference.
_MOST_LINES_AVERAGED = 200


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
