"""The pages of an item on loc.gov, from its `?fo=json`. Its IIIF manifest is reported to meet a challenge."""

import re
from dataclasses import replace

from foliolens.sources.locations import is_web
from foliolens.sources.packages.ndnp import page_record
from foliolens.sources.refs import SERVICE_SUFFIX, CanvasRef, PageRef
from foliolens.sources.web.client import fetch_json
from foliolens.sources.web.jsonvalues import (
    Node,
    as_list,
    first_node,
    first_string,
    nodes,
    positive_int,
    strings,
)

SITE = "https://www.loc.gov"
SERVICE = re.compile(r"(?P<site>https?://[^/]+)/image-services/iiif/(?P<id>[^/#?]+)")
_IMAGE_TYPES = ("image/jp2", "image/jpeg", "image/tiff", "image/png", "image/gif")


def is_newspaper(reply: Node) -> bool:
    item = first_node(reply.get("item"))
    said = " ".join(
        text for key in ("original_format", "partof_collection") for text in strings(item.get(key))
    )
    return "newspaper" in said.lower() or "chronicling america" in said.lower()


def item_pages(reply: Node, source: str, address: str) -> list[PageRef]:
    """A page for each list in `resources[].files`, which holds the versions of one image."""
    item = first_node(reply.get("item"))
    fields = {"title": "title", "date": "date", "shelfmark": "call_number"}
    record = {key: text for key, field in fields.items() if (text := first_string(item.get(field)))}
    versions = [nodes(files) for one in nodes(reply.get("resources")) for files in as_list(one.get("files"))]
    pages = []
    for number, files in enumerate(versions, 1):
        service, image = _service(files), _largest_image(files)
        location = service + SERVICE_SUFFIX if service else image
        texts = (_url(file) for file in files if first_string(file.get("mimetype")) == "text/xml")
        page = PageRef(
            source,
            location or address,
            number,
            record | {"link": address, "page_number": str(number)},
            alto=next(filter(None, texts), None),
            service=service,
            canvas=CanvasRef("", address),
            error=None if location else "loc.gov lists no image of this page",
        )
        pages.append(page)
    return pages if any(not page.error for page in pages) else []


def issue_pages(lccn: str, date: str, edition: str) -> list[PageRef]:
    """The pages of one issue of a newspaper, as its search would give them. Raises UnreadableError."""
    address = f"{SITE}/item/{lccn}/{date}/ed-{edition}/"
    reply = fetch_json(f"{address}?fo=json")
    item = first_node(reply.get("item"))
    title = first_string(item.get("newspaper_title") or item.get("partof_title") or item.get("title"))
    pages = []
    for page in item_pages(reply, address, address):
        record = page_record(title, lccn, date, edition, str(page.page))
        pages.append(replace(page, source=record["link"], page=1, record=record, canvas=None))
    return pages


def _url(file: Node) -> str:
    url = first_string(file.get("url"))
    url = f"https:{url}" if url.startswith("//") else url
    return url if is_web(url) else ""


def _service(files: list[Node]) -> str | None:
    addresses = [first_string(file.get("info")) for file in files] + list(map(_url, files))
    return next((match[0] for match in map(SERVICE.match, addresses) if match), None)


def _largest_image(files: list[Node]) -> str:
    def rank(file: Node) -> tuple[int, int]:
        return -(positive_int(file.get("width")) or 0), _IMAGE_TYPES.index(file["mimetype"])

    images = [file for file in files if file.get("mimetype") in _IMAGE_TYPES and _url(file)]
    return _url(min(images, key=rank)) if images else ""
