"""Saves each fragment of a result as a mask and as a transparent cut-out."""

import io
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from foliolens.findings import Finding, PageResult
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.material.fragments import Fragment, find_fragments, find_fragments_by_kmeans


def save_cutouts(
    result: PageResult[Any], picture: Picture, folder: Path, stem: str = "fragment"
) -> list[Path]:
    """Writes `STEM-N.png` (RGBA) and `STEM-N-mask.png` (white is surface), both the size of finding N's box.

    A file that is already there is never changed: a different picture gets the next free name.
    """
    surfaces = surfaces_of(result, picture)
    paths = []
    for number, (finding, surface) in enumerate(zip(result.findings, surfaces, strict=True), start=1):
        pixels = picture.crop(finding.box)
        opacity = surface.mask(finding.box, pixels.shape)
        folder.mkdir(parents=True, exist_ok=True)
        paths.append(_save_new(folder, f"{stem}-{number}", np.dstack([pixels, opacity * np.uint8(255)])))
        paths.append(_save_new(folder, f"{stem}-{number}-mask", opacity))
    return paths


def surfaces_of(result: PageResult[Any], picture: Picture) -> list[Fragment]:
    """A result keeps outlines but no holes, so its fragments are found again and known by their outlines."""
    if not result.findings:
        return []
    find = find_fragments_by_kmeans if "-published@" in result.model else find_fragments
    by_outline = {fragment.outline: fragment for fragment in find(picture)}
    return [by_outline.get(finding.outline or ()) or inside_outline(finding) for finding in result.findings]


def inside_outline(finding: Finding[Any]) -> Fragment:
    """Without its holes, which a result does not keep."""
    box = finding.box
    if not finding.outline:
        return Fragment.filling(box)
    coverage = np.zeros((box.h, box.w), np.uint8)
    cv2.fillPoly(coverage, [np.array(finding.outline, np.int32)], (255,), offset=(-box.x, -box.y))
    return Fragment(box, coverage)


def _save_new(folder: Path, name: str, image: Pixels | Mask) -> Path:
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, "PNG", compress_level=1)
    content = buffer.getvalue()
    copies = count(2)
    path = folder / f"{name}.png"
    while True:
        try:
            with path.open("xb") as file:
                file.write(content)
            return path
        except FileExistsError:
            if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
                return path
            path = folder / f"{name}.{next(copies)}.png"
