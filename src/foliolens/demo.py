"""All three analyses on synthetic documents, with pictures of what was found and a group of each kind."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from foliolens.api import find_verse, identify_ink, identify_material, scan
from foliolens.errors import UsageError
from foliolens.exports.rows import details
from foliolens.groups.api import group
from foliolens.groups.view import Groups
from foliolens.imaging.picture import Pixels
from foliolens.results import Result
from foliolens.runs.store import Run
from foliolens.synthetic.fragments import BLACK_GROUND, Piece, plate
from foliolens.synthetic.inks import demo_capture, demo_spots
from foliolens.synthetic.newspaper import newspaper_page

_NOTICE_NAME = "SYNTHETIC.txt"
_NOTICE = (
    "`foliolens demo` generated these documents. They are synthetic, and it replaces them on each run.\n"
)
_ISSUES = """\
file,title,date
issue-1.png,The Synthetic Gazette,1859-02-21
issue-2.png,The Synthetic Gazette,1861-11-04
"""
_GROUND_MARGIN = 80
"""Pixels of ground around a piece that is photographed by itself."""


def run_demo(folder: Path) -> Iterator[str]:
    """Fills the folder, and gives lines of commentary as it goes."""
    if folder.exists() and any(folder.iterdir()) and not (folder / _NOTICE_NAME).exists():
        raise UsageError(f"{folder} holds other files; give the demo a folder of its own with -o")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _NOTICE_NAME).write_text(_NOTICE)
    yield "These documents are synthetic: they show how foliolens works, not how accurate it is."
    yield from _verse(folder)
    yield from _material(folder)
    yield from _ink(folder)
    yield f"\nTo see a run's groups side by side: foliolens review {folder / 'runs' / 'verse'}"


def _verse(folder: Path) -> Iterator[str]:
    page, (pixels, poems) = folder / "synthetic-newspaper.png", newspaper_page(seed=0)
    _save(pixels, page)
    yield from _findings(find_verse(page), f"{len(poems)} poems among prose", folder)
    issues = folder / "synthetic-issues"
    for number in (1, 2):
        _save(newspaper_page(seed=number)[0], issues / f"issue-{number}.png")
    (issues / "issues.csv").write_text(_ISSUES)
    yield from _groups(issues / "issues.csv", "verse", "two issues that print the same two poems", folder)


def _material(folder: Path) -> Iterator[str]:
    photograph, (pixels, pieces) = folder / "synthetic-plate.jpg", plate(seed=0)
    _save(pixels, photograph)
    yield from _findings(identify_material(photograph), ", ".join(piece.label for piece in pieces), folder)
    halves = folder / "synthetic-pieces"
    for piece in pieces:
        for name, half in zip(("top", "bottom"), _halves(pixels, piece), strict=True):
            _save(half, halves / f"{piece.label}-{name}.jpg")
    yield from _groups(halves, "material", "those fragments, each cut in two", folder)


def _ink(folder: Path) -> Iterator[str]:
    leaf, capture = folder / "synthetic-leaf", demo_capture(seed=0)
    _save_bands(capture.bands, leaf, "leaf")
    yield from _findings(identify_ink(leaf), ", ".join(capture.truth), folder)
    spots = folder / "synthetic-spots"
    for name, bands in demo_spots().items():
        _save_bands(bands, spots / name, name)
    yield from _groups(spots, "ink", "a text in iron-gall ink, and a note and a correction in carbon", folder)


def _save(pixels: Any, path: Path) -> None:
    path.parent.mkdir(exist_ok=True, parents=True)
    options: dict[str, dict[str, Any]] = {".png": {"compress_level": 1}, ".jpg": {"quality": 95}}
    Image.fromarray(np.asarray(pixels)).save(path, **options.get(path.suffix, {}))


def _save_bands(bands: Mapping[str, Any], folder: Path, stem: str) -> None:
    for band, samples in bands.items():
        _save(samples, folder / f"{stem}_{band}nm.tif")


def _halves(photograph: Pixels, piece: Piece) -> Iterator[Pixels]:
    """The top and the bottom of a piece, each alone on the ground."""
    for half in np.array_split(photograph[piece.box.slices], 2):
        rows, columns = half.shape[:2]
        ground = np.full((rows + 2 * _GROUND_MARGIN, columns + 2 * _GROUND_MARGIN, 3), BLACK_GROUND, np.uint8)
        ground[_GROUND_MARGIN:-_GROUND_MARGIN, _GROUND_MARGIN:-_GROUND_MARGIN] = half
        yield ground


def _findings(result: Result[Any], truth: str, folder: Path) -> Iterator[str]:
    picture = folder / f"found-{result.analysis}.png"
    result.figure().savefig(picture)
    yield f"\nfoliolens {result.analysis} {result.source}"
    yield f"  made with: {truth}"
    for finding in result.findings:
        yield f"  found:     {finding.label:<13} {finding.score:.2f}  {details(result.analysis, finding)}"
    for warning in result.warnings:
        yield f"  warning:   {warning}"
    yield f"  picture:   {picture}"


def _groups(source: Path, analysis: str, truth: str, folder: Path) -> Iterator[str]:
    run = folder / "runs" / analysis
    yield f"\nfoliolens {analysis} {source} --run {run}\nfoliolens group {run}"
    yield f"  made with: {truth}"
    failures = [result.error for result in scan(source, analysis, run=run, jobs=1, redo=True) if result.error]
    warnings = group(run).warnings
    with Run(run) as opened, Groups(opened) as groups:
        for found in groups.largest(groups.count()):
            members = groups.members(found.id)
            opening = "".join(f'"{line}" in ' for line in members[0].text.splitlines()[:1])
            yield f"  group:     {opening}{', '.join(Path(each.page.result.source).name for each in members)}"
    for warning in (*failures, *warnings):
        yield f"  warning:   {warning}"
