"""The pages of a IIIF manifest, Presentation 2 or 3."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from foliolens.sources.dates import iso_date, read_date
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.refs import SERVICE_SUFFIX, BandRef, CanvasRef, ImagePart, PageRef
from foliolens.sources.remote.iiif.terms import api_and_level, id_of, text_of, type_of, web_id
from foliolens.sources.web.jsonvalues import (
    Node,
    as_list,
    first_node,
    first_string,
    nodes,
    positive_int,
)

Region = tuple[int, int, int, int]
BandReader = Callable[[str], str | None]

_REGION = re.compile(r"xywh=(?:pixel:)?" + ",".join([r"(\d{1,9})(?:\.\d+)?"] * 4))
_ALTO = re.compile(r"(?<![a-z])alto|alto(?![a-z])", re.IGNORECASE)
_MAY_BE_XML = re.compile(r"xml|octet-stream", re.IGNORECASE)
_SHELFMARK_LABELS = {
    "shelfmark",
    "shelf mark",
    "call number",
    "classmark",
    "reference code",
    "signatur",
    "cote",
}
_DATE_LABELS = {"date", "date issued", "issue date", "publication date", "date of issue", "datum"}
_OTHER_MEDIA = (
    "sound",
    "audio",
    "video",
    "movingimage",
    "text",
    "textualbody",
    "contentastext",
    "dataset",
    "model",
)


@dataclass(frozen=True)
class _Image:
    label: str
    location: str
    """Empty where the manifest gives no web address."""
    service: str | None
    region: Region | None
    version: int | None
    address: str
    part: ImagePart | None


def manifest_pages(manifest: Node, origin: PageRef, read_band: BandReader | None) -> Iterator[Listed]:
    """`origin` is the manifest's own place. With `read_band`, labelled layers become a page's bands."""
    record = origin.record | _manifest_record(manifest)
    canvases = nodes(manifest.get("items") or first_node(manifest.get("sequences")).get("canvases"))
    found = False
    for number, canvas in enumerate(canvases, 1):
        width, height = positive_int(canvas.get("width")), positive_int(canvas.get("height"))
        described = {"label": text_of(canvas.get("label")), "date": date_of(canvas), "link": _link(canvas)}
        page_record = record | _filled(described) | {"page_number": str(number)}
        stacks = _stacks(canvas, width, height)
        if not stacks:
            yield Note(f"{origin.source}, page {number}", Reason.NO_IMAGE)
        # Over layers, an inset is one more way to show the page, such as a PCA of one word. Over a single
        # image it may be a flap, or a miniature that was cut out.
        if len(stacks) > 1 and len(stacks[0]) > 1 and stacks[0][0].region is None:
            yield Note(f"{origin.source}, page {number}, insets", Reason.DERIVED)
            del stacks[1:]
        for layers in stacks:
            found, image = True, layers[0]
            yield PageRef(
                origin.source,
                image.location or origin.location,
                number,
                page_record,
                alto=_alto(canvas) if image.region is None else None,
                bands=_bands(layers, read_band) if read_band else (),
                service=image.service,
                service_version=image.version,
                canvas=CanvasRef(id_of(canvas), origin.location, width, height, image.region, image.address),
                error=None if image.location else "the canvas's image has no http or https address",
                part=image.part,
            )
    if not found:
        yield replace(origin, record=record, error="the manifest has no images")


def date_of(node: Node) -> str:
    return iso_date(first_string(node.get("navDate")))


def _manifest_record(manifest: Node) -> dict[str, str]:
    record = {"title": text_of(manifest.get("label")), "date": date_of(manifest), "link": _link(manifest)}
    for entry in nodes(manifest.get("metadata")):
        label = text_of(entry.get("label")).lower().strip(" :")
        if label in _SHELFMARK_LABELS:
            record.setdefault("shelfmark", text_of(entry.get("value")))
        elif label in _DATE_LABELS and not record["date"]:
            written = text_of(entry.get("value"))
            record["date"] = (len(read_date(written)) == 1 and iso_date(written)) or written
    return _filled(record)


def _filled(record: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in record.items() if value}


def _link(node: Node) -> str:
    return web_id(node.get("homepage") or node.get("related"))


def _alto(canvas: Node) -> str | None:
    """The link that is most plainly called ALTO, or else one to XML of no stated kind, which may be ALTO."""
    pages = nodes(canvas.get("annotations")) + nodes(canvas.get("otherContent"))
    notes = [note for page in pages for note in nodes(page.get("items") or page.get("resources"))]
    linked = [
        canvas.get("seeAlso"),
        canvas.get("rendering"),
        *(n.get("body") or n.get("resource") for n in notes),
    ]
    links = (first_node(link) or {"id": link} for links in linked for link in as_list(links))
    ranked = [(sureness, web_id(link)) for link in links if web_id(link) and (sureness := _as_alto(link))]
    return max(ranked, key=lambda link: link[0])[1] if ranked else None


def _as_alto(link: Node) -> int:
    """How surely a link leads to ALTO; 0 where it does not."""
    media, address = text_of(link.get("format")), web_id(link)
    profile = text_of(link.get("profile") or link.get("conformsTo"))
    if _ALTO.search(f"{media} {profile} {type_of(link)}"):
        return 4
    if media and not _MAY_BE_XML.search(media):
        return 0
    if _ALTO.search(text_of(link.get("label"))):
        return 3
    if _ALTO.search(address.split("/", 3)[-1]):
        return 2
    return int(not profile and (media in ("text/xml", "application/xml") or address.endswith(".xml")))


def _stacks(canvas: Node, width: int | None, height: int | None) -> list[list[_Image]]:
    """The layers of each page on a canvas, the default one first.

    Images over the whole canvas are layers of one page. It comes first, and then each part that has
    an image of its own.
    """
    annotations = nodes(canvas.get("images"))
    annotations += [item for page in nodes(canvas.get("items")) for item in nodes(page.get("items"))]
    stacks: dict[Region | None, list[_Image]] = {}
    for annotation in annotations:
        region = _region(annotation.get("target") or annotation.get("on"))
        if region == (0, 0, width, height):
            region = None
        for body in _choices(annotation.get("body") or annotation.get("resource")):
            stacks.setdefault(region, []).append(_image(body, region))
    return [stacks[region] for region in sorted(stacks, key=bool)]


def _choices(body: Any) -> list[Node]:
    images = []
    for node in nodes(body):
        is_choice = type_of(node) == "choice"
        options = [item for key in ("default", "item", "items") for item in nodes(node.get(key))]
        images += options if is_choice else [node]
    return [image for image in images if type_of(image) not in _OTHER_MEDIA]


def _image(body: Node, region: Region | None) -> _Image:
    label, part = text_of(body.get("label")), _part(body)
    if type_of(body) == "specificresource":
        whole = body.get("source") or body.get("full")
        body = {"service": body.get("service")} | (first_node(whole) or {"id": whole})
    image = web_id(body).partition("#")[0]
    for service in as_list(body.get("service")):
        version, _ = api_and_level(first_node(service))
        # A body may also list services for logging in or searching, which have a profile or type.
        is_other = not version and any(key in first_node(service) for key in ("profile", "type", "@type"))
        if not is_other and (address := web_id(service).removesuffix(SERVICE_SUFFIX).rstrip("/")):
            return _Image(label, address + SERVICE_SUFFIX, address, region, version, image, part)
    return _Image(label, image, None, region, None, image, part)


def _part(body: Node) -> ImagePart | None:
    """From an ImageApiSelector, a FragmentSelector, or a fragment in the image's address."""
    selector = first_node(body.get("selector"))
    stated = first_string(selector.get("value")) or id_of(body.get("source") or body).partition("#")[2]
    fragment = stated.removeprefix("xywh=").replace("pixel:", "").replace("percent:", "pct:")
    region = first_string(selector.get("region")) or (fragment if stated.startswith("xywh=") else "full")
    part = ImagePart(region, text_of(selector.get("rotation")) or "0")
    return None if part == ImagePart() else part


def _region(target: Any) -> Region | None:
    selector = first_node(first_node(target).get("selector"))
    match = _REGION.search(first_string(selector.get("value")) or id_of(target).partition("#")[2])
    return (int(match[1]), int(match[2]), int(match[3]), int(match[4])) if match else None


def _bands(layers: list[_Image], read_band: BandReader) -> tuple[BandRef, ...]:
    """The first layer of each band. An unnamed default layer is what a viewer shows: the visible one."""
    named = [(read_band(layer.label), layer) for layer in layers if layer.location]
    if named and named[0][0] is None and {band for band, _ in named} <= {None, "IR", "UV"}:
        named[0] = "VIS", named[0][1]
    bands: dict[str, BandRef] = {}
    for band, layer in named:
        if band:
            bands.setdefault(band, BandRef(layer.location, band, part=layer.part))
    return tuple(bands.values()) if len(bands) > 1 else ()
