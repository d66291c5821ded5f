"""Makes the files that one list of sources names, and a table of their labels.

A list has the columns `file`, `repository`, `commit`, `path` and `licence`. `file` is relative to the list.
A picture is taken from its `page`, cut to `crop` (x,y,w,h) and resized to `width` by `height`, where these
are given; otherwise a file that keeps its suffix keeps its bytes. `mask` is made alike from `mask_path`.
"""

import csv
from collections.abc import Mapping
from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from datasets.origins import Origin
from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.reader import open_picture
from foliolens.output.files import write_file

Row = Mapping[str, str]

_RECIPE = ("page", "crop", "width", "height")
_QUALITY = 95


def build(sources: Path, table: Path, origin: Origin) -> list[str]:
    """Writes the files beside `table`, which lists those that were made. Returns a line for each other."""
    with sources.open(encoding="utf-8", newline="") as file:
        reader = csv.DictReader(file)
        rows, columns = list(reader), [name for name in reader.fieldnames or () if name != "page"]
    origin, made, missing = lru_cache(maxsize=1)(origin), [], []
    for row in rows:
        try:
            _make(row, row["path"], table.parent / row["file"], origin)
            if row.get("mask_path"):
                _make(row, row["mask_path"], table.parent / row["mask"], origin)
            made.append(row)
        except (OSError, UnreadableError) as error:
            missing.append(f"{row['file']}: {error}")
    table.parent.mkdir(parents=True, exist_ok=True)
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(made)
    return missing


def _make(row: Row, path: str, target: Path, origin: Origin) -> None:
    if target.exists():
        return
    content = origin(row["repository"], row["commit"], path)
    if any(map(row.get, _RECIPE)) or Path(path).suffix.lower() != target.suffix.lower():
        content = _remade(content, row, target.suffix.lower())
    write_file(target, content)


def _remade(content: bytes, row: Row, suffix: str) -> bytes:
    image = _decoded(content, int(row.get("page") or 1))
    if row.get("crop"):
        box = Box(*map(int, row["crop"].split(",")))
        image = image.crop((box.x, box.y, box.right, box.bottom))
    if row.get("width"):
        image = image.resize((int(row["width"]), int(row["height"])), Image.Resampling.LANCZOS)
    file, kind = BytesIO(), Image.registered_extensions()[suffix]
    lossy = {"quality": _QUALITY, "subsampling": 0} if kind in ("JPEG", "WEBP") else {}
    image.save(file, kind, **lossy)
    return file.getvalue()


def _decoded(content: bytes, page: int) -> Image.Image:
    """Upright. Spectral bands keep their 16 bits."""
    if content.startswith((b"II", b"MM")) and (band := Image.open(BytesIO(content))).mode.startswith("I;16"):
        return band
    pixels = open_picture(content, page).colour().pixels
    is_grey = np.array_equal(pixels[..., 0], pixels[..., 1]) and np.array_equal(
        pixels[..., 0], pixels[..., 2]
    )
    return Image.fromarray(pixels[..., 0] if is_grey else pixels)
