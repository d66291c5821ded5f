"""What a report calls an object: by its shelfmark or title where the source gives one, never by a path."""

import re
from typing import Any

from foliolens.findings import PageResult
from foliolens.sources.dates import iso_date

_IN_NAMES = ("Shelfmark", "Title", "Capture", "File", "Date", "Page number", "Folio", "Label", "Side")


def object_name(result: PageResult[Any]) -> str:
    """Such as `MS 12, verso` or `Evening Star, 1859-02-21, page 3`; failing those, the file's name."""
    record = result.record
    name = record.get("shelfmark") or record.get("title") or record.get("capture") or file_name(result)
    date = None if record.get("shelfmark") else record.get("date")
    number = record.get("page_number") or (str(result.page) if result.page > 1 else "")
    leaf = record.get("folio") or record.get("label") or (number and f"page {number}")
    return ", ".join(filter(None, (name, date, leaf, record.get("side"))))


def particulars(result: PageResult[Any]) -> list[tuple[str, str]]:
    """What else the source says of a page, and its file: the names and values that its name leaves out."""
    name = f", {object_name(result)}, "
    said = {label_name(key).capitalize(): value for key, value in result.record.items() if key != "link"}
    return [
        (key, value)
        for key, value in (said | {"File": file_name(result)}).items()
        if value and not (key in _IN_NAMES and re.search(f", (page )?{re.escape(value)}, ", name))
    ]


def order_of(result: PageResult[Any]) -> tuple[str, ...]:
    """Sorts by shelfmark; or by title, and then by date however that is written."""
    record = result.record
    if record.get("title") and not record.get("shelfmark"):
        return record["title"], iso_date(record.get("date", "")), object_name(result)
    return (object_name(result),)


def file_name(result: PageResult[Any]) -> str:
    return last_name(result.source)


def last_name(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]


def label_name(label: str) -> str:
    return label.replace("_", " ")
