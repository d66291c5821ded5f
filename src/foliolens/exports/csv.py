"""A row for each finding, as Excel opens it."""

from typing import BinaryIO

from foliolens.exports.rows import columns, finding_rows
from foliolens.output.files import Exported
from foliolens.output.tables import write_rows
from foliolens.output.wording import counted
from foliolens.runs.reviewed import reviewed_pages
from foliolens.runs.store import Run


def write(run: Run, file: BinaryIO) -> Exported:
    rows = (row for page in reviewed_pages(run) for row in finding_rows(page.result))
    return Exported(
        counted(write_rows(file, columns(run.settings.analysis, run.record_names()), rows), "row")
    )
