"""CSV as Excel opens it, in which text stays text."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import BinaryIO

Value = str | int | float | None

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_FORMULA_AFTER_SEPARATOR = re.compile(r"(;)(?=[=+@-])")
_EXCEL_CELL_CHARACTERS = 32_000  # Past 32,767 Excel spills the rest into the next row.


def _as_text(value: Value) -> Value:
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r")):
        value = f"'{value}"
    # Where Excel's list separator is the semicolon, a formula may also start after one.
    value = _FORMULA_AFTER_SEPARATOR.sub(r"\1'", value)
    return value if len(value) <= _EXCEL_CELL_CHARACTERS else f"{value[:_EXCEL_CELL_CHARACTERS]}\u2026"


def write_rows(file: BinaryIO, names: Iterable[str], rows: Iterable[dict[str, Value]]) -> int:
    """Writes a header of `names` and then the rows, and returns how many rows there were."""
    names, count = list(names), 0
    file.write(codecs.BOM_UTF8)  # Without it Excel reads the file in a legacy encoding.
    writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"))
    writer.writerow(map(_as_text, names))
    for row in rows:
        writer.writerow([_as_text(row.get(name)) for name in names])
        count += 1
    return count
