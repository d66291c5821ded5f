"""All three analyses on synthetic documents, ending in pictures of what was found."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from foliolens.api import find_verse, identify_ink, identify_material
from foliolens.errors import UsageError
from foliolens.exports.rows import details
from foliolens.results import Result
from foliolens.synthetic.fragments import plate
from foliolens.synthetic.inks import demo_capture
from foliolens.synthetic.newspaper import newspaper_page

_NOTICE_NAME = "SYNTHETIC.txt"
_NOTICE = (
    "`foliolens demo` generated these documents. They are synthetic, and it replaces them on each run.\n"
)


def run_demo(folder: Path) -> Iterator[str]:
    """Fills the folder, and gives lines of commentary as it goes."""
    if folder.exists() and any(folder.iterdir()) and not (folder / _NOTICE_NAME).exists():
        raise UsageError(f"{folder} holds other files; give the demo a folder of its own with -o")
    bands = folder / "synthetic-leaf"
    bands.mkdir(parents=True, exist_ok=True)
    (folder / _NOTICE_NAME).write_text(_NOTICE)
    yield "These documents are synthetic: they show how foliolens works, not how accurate it is."

    page, (pixels, poems) = folder / "synthetic-newspaper.png", newspaper_page(seed=0)
    Image.fromarray(pixels).save(page, compress_level=1)
    yield from _told(find_verse(page), f"{len(poems)} poems among prose", folder)

    photograph, (pixels, pieces) = folder / "synthetic-plate.jpg", plate(seed=0)
    Image.fromarray(pixels).save(photograph, quality=95)
    yield from _told(identify_material(photograph), ", ".join(piece.label for piece in pieces), folder)

    capture = demo_capture(seed=0)
    for band, samples in capture.bands.items():
        Image.fromarray(np.asarray(samples)).save(bands / f"leaf_{band}nm.tif")
    yield from _told(identify_ink(bands), ", ".join(capture.truth), folder)


def _told(result: Result[Any], truth: str, folder: Path) -> Iterator[str]:
    picture = folder / f"found-{result.analysis}.png"
    result.figure().savefig(picture)
    yield f"\nfoliolens {result.analysis} {result.source}"
    yield f"  made with: {truth}"
    for finding in result.findings:
        yield f"  found:     {finding.label:<13} {finding.score:.2f}  {details(result.analysis, finding)}"
    for warning in result.warnings:
        yield f"  warning:   {warning}"
    yield f"  picture:   {picture}"
