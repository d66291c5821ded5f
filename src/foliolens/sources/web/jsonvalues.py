"""Lenient reading of other people's JSON, where a value may be missing, single, a list or ill-typed."""

import json
from typing import Any

from foliolens.errors import UnreadableError
from foliolens.sources.limits import check_parts

Node = dict[str, Any]


def parse_json(text: bytes) -> Node:
    check_parts(text, b"{[,")
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"the JSON is broken or cut off: {error}") from error
    if not isinstance(document, dict):
        raise UnreadableError("the JSON holds no object with named fields")
    return document


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def nodes(value: Any) -> list[Node]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def first_node(value: Any) -> Node:
    return value if isinstance(value, dict) else next(iter(nodes(value)), {}) if value else {}


def strings(value: Any) -> list[str]:
    """JSON can spell half a surrogate pair, which no file or database will store."""
    return [item.encode(errors="replace").decode() for item in as_list(value) if isinstance(item, str)]


def first_string(value: Any) -> str:
    if isinstance(value, str) and value.isascii():
        return value.strip()
    return next(iter(strings(value)), "").strip() if value else ""


def positive_int(value: Any) -> int | None:
    try:
        number = round(float(value))
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 < number < 2**53 else None
