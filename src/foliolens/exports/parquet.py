"""The rows of the CSV, typed, with text exactly as it was."""

from itertools import islice
from typing import BinaryIO

from foliolens.errors import UsageError
from foliolens.exports.rows import columns, finding_rows
from foliolens.output.files import Exported
from foliolens.output.wording import counted
from foliolens.runs.reviewed import reviewed_pages
from foliolens.runs.store import Run

_ROWS_PER_GROUP = 20_000


def write(run: Run, file: BinaryIO) -> Exported:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise UsageError("Parquet needs pyarrow: install foliolens with its `tables` extra") from error
    types = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
    named = columns(run.settings.analysis, run.record_names())
    schema = pyarrow.schema([(name, types[kind]) for name, kind in named.items()])
    rows = (row for page in reviewed_pages(run) for row in finding_rows(page.result))
    count = 0
    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        while group := list(islice(rows, _ROWS_PER_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))
            count += len(group)
    return Exported(counted(count, "row"))
