"""What a report calls an object: by its shelfmark or title where the source gives one, never by a path."""

import re
from typing import Any

from foliolens.findings import PageResult
from foliolens.sources.dates import iso_date


def object_name(result: PageResult[Any]) -> str:
    """Such as `MS 12, verso` or `Evening Star, 1859-02-21, page 3`; failing those, the file's name."""
    record = result.record
    name = record.get("shelfmark") or record.get("title") or record.get("capture") or file_name(result)
    date = None if record.get("shelfmark") else record.get("date")
    number = record.get("page_number") or (str(result.page) if result.page > 1 else "")
    leaf = record.get("folio") or record.get("label") or (number and f"page {number}")
    return ", ".join(filter(None, (name, date, leaf, record.get("side"))))


def order_of(result: PageResult[Any]) -> tuple[str, ...]:
    """Sorts by shelfmark; or by title, and then by date however that is written."""
    record = result.record
    if record.get("title") and not record.get("shelfmark"):
        return record["title"], iso_date(record.get("date", "")), object_name(result)
    return (object_name(result),)


def file_name(result: PageResult[Any]) -> str:
    return re.split(r"[/\\]", result.source.rstrip("/\\"))[-1]


def label_name(label: str) -> str:
    return label.replace("_", " ")
