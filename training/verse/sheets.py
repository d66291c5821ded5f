"""A training page, and a folder of them that is small enough to take to another machine."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from training.verse.column import Kind, Mark

WEBP_QUALITY = 30
_INDEX = "pages.json"


@dataclass(frozen=True)
class Sheet:
    """A page as `even_ink` gives it, real or synthetic."""

    ink: Pixels
    pitch: float
    marks: list[Mark]
    fold: int | None = None
    """None for a synthetic page."""
    newspaper: bool = True


def save_sheets(sheets: Sequence[Sheet], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, sheet in enumerate(sheets):
        cv2.imwrite(str(folder / f"{number}.webp"), sheet.ink, [cv2.IMWRITE_WEBP_QUALITY, WEBP_QUALITY])
    index = [(sheet.pitch, sheet.marks, sheet.fold, sheet.newspaper) for sheet in sheets]
    (folder / _INDEX).write_text(json.dumps(index))


def load_sheets(folder: Path) -> list[Sheet]:
    return [
        Sheet(
            cv2.imread(str(folder / f"{number}.webp"), cv2.IMREAD_GRAYSCALE),
            pitch,
            [Mark(Kind(kind), Box(*box), line_pitch) for kind, box, line_pitch in marks],
            fold,
            newspaper,
        )
        for number, (pitch, marks, fold, newspaper) in enumerate(json.loads((folder / _INDEX).read_text()))
    ]
