"""The real training pages, scaled by the gauge and evened."""

from collections.abc import Sequence
from pathlib import Path

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Picture
from foliolens.sources.opening import open_page
from foliolens.sources.tables.examples import Example
from foliolens.verse.contrast import even_ink, rescale
from foliolens.verse.maps import SECOND_PITCH
from foliolens.verse.scaling import pitch_within, read_print
from training.verse.column import Kind, Mark
from training.verse.sheets import Sheet, save_sheets


def prepare_sheets(examples: Sequence[Example], gauge: Network, folder: Path) -> None:
    """Periodical pages without verse are plain prose, of which there is enough."""
    useful = [example for example in examples if example.boxes or example.ref.record["set"] == "newspaper"]
    sheets = [_sheet(example, open_page(example.ref), gauge) for example in useful]
    save_sheets([sheet for sheet in sheets if sheet], folder)


def _sheet(example: Example, picture: Picture, gauge: Network) -> Sheet | None:
    scan = read_print(picture, gauge, wanted_pitch=SECOND_PITCH)
    if scan.print is None:
        return None
    factor = min(SECOND_PITCH / scan.print.pitch, 1)
    pitch, grey = scan.print.pitch * factor, rescale(scan.raster.pixels, factor)
    boxes = [
        Box(*(round(value * factor) for value in scan.raster.from_page(box))) for box in example.boxes or ()
    ]
    marks = [Mark(Kind.VERSE, box, pitch_within(grey, box, pitch, gauge)) for box in boxes]
    return Sheet(even_ink(grey, pitch), pitch, marks, example.fold, example.ref.record["set"] == "newspaper")
