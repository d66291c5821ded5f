"""A row for each finding, as Excel opens it."""

from typing import BinaryIO

from foliolens.exports.table import RunTable
from foliolens.output.files import Exported
from foliolens.output.tables import write_rows
from foliolens.output.wording import counted
from foliolens.runs.store import Run


def write(run: Run, file: BinaryIO) -> Exported:
    with RunTable(run) as table:
        return Exported(counted(write_rows(file, table.columns, table.rows()), "row"))
