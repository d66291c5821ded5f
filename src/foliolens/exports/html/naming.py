"""What a report calls an object: by its shelfmark or title where the source gives one, never by a path."""

import re
from typing import Any

from foliolens.findings import PageResult


def object_name(result: PageResult[Any]) -> str:
    """Such as `MS 12, verso` or `Evening Star, 1859-02-21, page 3`; failing those, the file's name."""
    record = result.record
    name = record.get("shelfmark") or record.get("title") or file_name(result)
    date = None if record.get("shelfmark") else record.get("date")
    number = record.get("page_number") or (str(result.page) if result.page > 1 else "")
    leaf = record.get("folio") or record.get("label") or (number and f"page {number}")
    return ", ".join(filter(None, (name, date, leaf, record.get("side"))))


def file_name(result: PageResult[Any]) -> str:
    return re.split(r"[/\\]", result.source.rstrip("/\\"))[-1]


def label_name(label: str) -> str:
    return label.replace("_", " ")
