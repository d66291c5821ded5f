"""The values that IIIF's versions spell differently: ids, types and labels."""

import html
import re
from typing import Any

from foliolens.sources.locations import is_web
from foliolens.sources.web.jsonvalues import Node, as_list, first_string, strings

_TAG = re.compile(r"<[^<>]*>")
_MOST_TEXT_CHARACTERS = 1000


def id_of(value: Any) -> str:
    """Of a node, or of the bare string that may stand for one."""
    return first_string(value.get("id") or value.get("@id") if isinstance(value, dict) else value)


def web_id(value: Any) -> str:
    """The first id that is an http or https address. No other kind is ever opened or shown as a link."""
    return next(filter(is_web, map(id_of, as_list(value))), "")


def type_of(node: Node) -> str:
    """`sc:Manifest` and `Manifest` are both `manifest`."""
    return first_string(node.get("type") or node.get("@type")).rpartition(":")[2].lower()


def api_and_level(service: Node) -> tuple[int | None, int | None]:
    """The Image API version and compliance level that a service or its `info.json` states."""
    signs = " ".join(
        text for key in ("@context", "type", "@type", "profile") for text in strings(service.get(key))
    )
    level = re.search(r"level([012])", signs)
    stated = re.search(r"(?:api/image/|ImageService)([123])", signs)
    version = int(stated[1]) if stated else 1 if "iiif/image-api" in signs else 3 if level else None
    return version, int(level[1]) if level else None


def text_of(label: Any) -> str:
    """Plain text, in English where there is a choice of languages."""
    by_language: dict[str, list[str]] = {}
    for item in as_list(label):
        if not isinstance(item, dict):
            item = {"none": str(item) if isinstance(item, int) else item}
        elif "@value" in item:
            item = {first_string(item.get("@language")) or "none": item["@value"]}
        for language, texts in item.items():
            by_language.setdefault(language.partition("-")[0], []).extend(strings(texts))
    chosen = by_language.get("en") or by_language.get("none") or next(iter(by_language.values()), [])
    # The specification takes a value for HTML only if it starts and ends with a tag.
    plain = [html.unescape(_TAG.sub(" ", text)) if text[:1] + text[-1:] == "<>" else text for text in chosen]
    return " ".join("; ".join(plain).split())[:_MOST_TEXT_CHARACTERS]
