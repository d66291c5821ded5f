"""Each finding as a lossless image at full resolution, with a table of them."""

from collections.abc import Iterator
from pathlib import Path

from foliolens.errors import UnreadableError
from foliolens.exports.pictures import with_margin
from foliolens.exports.table import RunTable
from foliolens.output.files import Exported, file_stem, new_file, write_file
from foliolens.output.pictures import encoded
from foliolens.output.tables import Value, write_rows
from foliolens.output.wording import counted
from foliolens.runs.reviewed import reviewed_pages
from foliolens.runs.store import Run


def _save_crops(run: Run, table: RunTable, folder: Path, failures: list[str]) -> Iterator[dict[str, Value]]:
    analysis = run.settings.analysis
    for page in reviewed_pages(run):
        if not page.result.findings:
            continue
        try:
            _, picture = analysis.view(
                page.result, run.open(page), "", max(page.result.width or 1, page.result.height or 1)
            )
            boxes = [with_margin(analysis, finding, picture) for finding in page.result.findings]
            if 3 * sum(box.area for box in boxes) > picture.width * picture.height:
                picture.colour()  # The picture keeps this decode, which is cheaper than one for each crop.
            for box, row in zip(boxes, table.rows_of(page), strict=True):
                name = f"{file_stem(page.ref)}-{row['finding']}.png"
                write_file(folder / name, encoded(picture.crop(box), "PNG"))
                yield row | {"crop_file": name}
        except UnreadableError as error:
            failures.append(f"{page.ref.source}: {error}")


def write(run: Run, folder: Path) -> Exported:
    failures: list[str] = []
    with RunTable(run) as table, new_file(folder / "crops.csv") as file:
        count = write_rows(
            file, {"crop_file": str} | table.columns, _save_crops(run, table, folder, failures)
        )
    return Exported(counted(count, "crop"), failures)
