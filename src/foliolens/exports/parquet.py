"""The rows of the CSV, typed, with text exactly as it was."""

from itertools import islice
from typing import BinaryIO

from foliolens.errors import UsageError
from foliolens.exports.table import RunTable
from foliolens.output.files import Exported
from foliolens.output.wording import counted
from foliolens.runs.store import Run

_ROWS_PER_GROUP = 20_000


def write(run: Run, file: BinaryIO) -> Exported:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise UsageError("Parquet needs pyarrow: install foliolens with its `tables` extra") from error
    types = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64(), bool: pyarrow.bool_()}
    count = 0
    with RunTable(run) as table:
        schema = pyarrow.schema([(name, types[kind]) for name, kind in table.columns.items()])
        rows = table.rows()
        with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
            while group := list(islice(rows, _ROWS_PER_GROUP)):
                writer.write_table(pyarrow.Table.from_pylist(group, schema))
                count += len(group)
    return Exported(counted(count, "row"))
