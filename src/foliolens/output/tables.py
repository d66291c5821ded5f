"""CSV as Excel opens it, in which text stays text."""

import codecs
import csv
import pickle
import re
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import BinaryIO

Value = str | int | float | None

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_FORMULA_AFTER_SEPARATOR = re.compile(r"(;)(?=[=+@-])")
_EXCEL_CELL_CHARACTERS = 32_000  # Past 32,767 Excel spills the rest into the next row. Apostrophes add a few.


def _as_text(value: Value) -> Value:
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r")):
        value = f"'{value}"
    # Where Excel's list separator is the semicolon, a formula may also start after one.
    return _FORMULA_AFTER_SEPARATOR.sub(r"\1'", value)


def _parts(row: dict[str, Value]) -> dict[str, Value]:
    """The cells that each text needs which is too long for one."""
    parts: dict[str, Value] = {}
    for name, text in row.items():
        if isinstance(text, str) and len(text) > _EXCEL_CELL_CHARACTERS:
            for part, start in enumerate(range(0, len(text), _EXCEL_CELL_CHARACTERS), 1):
                parts[f"{name}_part_{part}" if start else name] = text[start : start + _EXCEL_CELL_CHARACTERS]
    return parts


def write_rows(file: BinaryIO, names: Iterable[str], rows: Iterable[dict[str, Value]]) -> int:
    """Writes a header and then the rows, and returns how many rows there were.

    The columns are `names`, then any others that the rows have. A text that Excel cannot hold in one cell
    goes on in `NAME_part_2` and so on, which come last.
    """
    header: dict[str, Value] = dict.fromkeys(names)
    continued: dict[str, Value] = {}
    count = 0
    with TemporaryFile() as held:  # Only the last row settles the header.
        for row in rows:
            parts = _parts(row)
            header |= row
            continued |= parts
            pickle.dump(row | parts, held)
            count += 1
        header |= continued
        held.seek(0)
        file.write(codecs.BOM_UTF8)  # Without it Excel reads the file in a legacy encoding.
        writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"))
        writer.writerow(map(_as_text, header))
        for row in (pickle.load(held) for _ in range(count)):
            writer.writerow([_as_text(row.get(name)) for name in header])
    return count
