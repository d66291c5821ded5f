"""IIIF Presentation 3: annotation pages, and derived manifests whose canvases list them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import groupby, islice
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from foliolens.errors import UnreadableError, UsageError
from foliolens.exports.rows import details
from foliolens.findings import Finding
from foliolens.imaging.resizing import resized, within
from foliolens.jsonlines import to_json
from foliolens.output.files import Exported, file_stem, write_file
from foliolens.output.pictures import encoded
from foliolens.output.wording import counted
from foliolens.registry import analysis_named
from foliolens.runs.reviewed import reviewed_pages
from foliolens.runs.store import Run, StoredPage
from foliolens.sources.refs import PageRef

Node = dict[str, Any]

_CONTEXT = {"@context": "http://iiif.io/api/presentation/3/context.json"}
_IMAGE_API = {"@context": "http://iiif.io/api/image/3/context.json", "protocol": "http://iiif.io/api/image"}
_WHOLE_IMAGE = "full/max/0/default.jpg"
_CANVASES_PER_MANIFEST = 1000
# A viewer loads the copy whole. Newspaper type is legible from the first of these heights.
_LEAST_COPY_PIXELS, _MOST_COPY_PIXELS = 3000, 6000


def _label(text: str) -> Node:
    return {"none": [text]}


def _plain(text: str) -> str:
    """Viewers take a value that looks like markup for HTML, whatever its format says."""
    return escape(text, quote=False) if "<" in text else text


def _uri(address: str) -> str:
    return quote(address, errors="replace", safe="%/:=&?~#+!$,;'@()*[]")


@dataclass
class _Publisher:
    """Writes IIIF files into a folder, with ids under the address where it will be served."""

    run: Run
    folder: Path
    base: str
    failures: list[str] = field(default_factory=list)

    def publish(self, name: str, kind: str, content: Node) -> Node:
        """Writes a resource of this type, and returns a reference to it."""
        reference = {"id": f"{self.base}/{quote(name)}", "type": kind}
        write_file(self.folder / name, to_json(_CONTEXT | reference | content))
        return reference

    def canvases(self, pages: Iterable[StoredPage]) -> Iterator[Node]:
        """A page that needs a copy of its image is left out unless it has something to show."""
        for page in pages:
            result = page.result
            try:
                if result.error:
                    raise UnreadableError(result.error)
                if result.findings or result.warnings or page.ref.canvas:
                    yield self._canvas(page)
            except UnreadableError as error:
                self.failures.append(f"{page.ref.source}: {error}")

    def _canvas(self, page: StoredPage) -> Node:
        result, name, original = page.result, file_stem(page.ref), page.ref.canvas
        assert result.width and result.height
        address, width, height = f"{self.base}/canvas/{quote(name)}", result.width, result.height
        if original and original.region is None and original.id.startswith("http") and "#" not in original.id:
            address = _uri(original.id)
            if original.width and original.height:
                width, height = original.width, original.height
        painting = {
            "id": f"{self.base}/painting/{quote(name)}/1",
            "type": "Annotation",
            "motivation": "painting",
        }
        painting_page = {"id": f"{self.base}/painting/{quote(name)}", "type": "AnnotationPage"}
        record = result.record
        words = record.get("label") or ", ".join(filter(None, (record.get("title"), record.get("date"))))
        facts = [*record.items(), *(("warning", warning) for warning in result.warnings)]
        canvas = {
            "id": address,
            "type": "Canvas",
            "label": _label(words or page.ref.source.replace("\\", "/").rpartition("/")[2]),
            "width": width,
            "height": height,
            "metadata": [{"label": _label(key), "value": _label(_plain(value))} for key, value in facts],
            "items": [
                painting_page | {"items": [painting | {"body": self._image(page, name), "target": address}]}
            ],
        }
        if result.findings:
            across, down = width / result.width, height / result.height
            items = [
                _annotation(
                    result.analysis,
                    f"{self.base}/annotations/{quote(name)}/{number}",
                    finding,
                    address,
                    across,
                    down,
                )
                for number, finding in enumerate(result.findings, 1)
            ]
            canvas["annotations"] = [
                self.publish(f"annotations/{name}.json", "AnnotationPage", {"items": items})
            ]
        return canvas

    def _image(self, page: StoredPage, name: str) -> Node:
        """What is painted on the page's canvas."""
        ref = page.ref
        if not ref.service and not ref.canvas:
            return self._copy(page, name)
        if ref.part is None:
            return _served_image(ref) | {"width": page.result.width, "height": page.result.height}
        selector = {"type": "ImageApiSelector", "region": ref.part.region, "rotation": ref.part.rotation}
        address = f"{self.base}/part/{quote(name)}"
        return {"id": address, "type": "SpecificResource", "source": _served_image(ref), "selector": selector}

    def _copy(self, page: StoredPage, name: str) -> Node:
        """Writes a JPEG of a page that no server holds."""
        _, picture = self.run.settings.analysis.view(page.result, self.run.open(page), "", _LEAST_COPY_PIXELS)
        pixels = picture.colour(min(_LEAST_COPY_PIXELS / max(picture.width, picture.height), 1)).pixels
        pixels = within(pixels, _MOST_COPY_PIXELS, _MOST_COPY_PIXELS)
        if picture.pixel_aspect != 1:  # The canvas has the page's own proportions.
            pixels = resized(pixels, len(pixels) * picture.width / picture.height, len(pixels))
        write_file(self.folder / "images" / name / _WHOLE_IMAGE, encoded(pixels, "JPEG"))
        # An image service of one tile, because Mirador 3 opens a plain image zoomed far in.
        service = {"id": f"{self.base}/images/{quote(name)}", "type": "ImageService3", "profile": "level0"}
        size = {"width": pixels.shape[1], "height": pixels.shape[0]}
        info = _IMAGE_API | service | size | {"tiles": [size | {"scaleFactors": [1]}]}
        write_file(self.folder / "images" / name / "info.json", to_json(info))
        image = {"id": f"{service['id']}/{_WHOLE_IMAGE}", "type": "Image", "format": "image/jpeg"}
        return image | size | {"service": [service]}


def _served_image(ref: PageRef) -> Node:
    if not ref.service:
        return {"id": _uri(ref.location), "type": "Image"}
    base, version = _uri(ref.service), ref.service_version or 2
    # The lowest level is true of every server; viewers read the real one in info.json.
    service = {"id": base, "type": "ImageService3", "profile": "level0"}
    if version < 3:
        service = {"@id": base, "@type": f"ImageService{version}", "profile": "level0"}
    whole = f"{base}/full/{'max' if version == 3 else 'full'}/0/default.jpg"
    return {
        "id": _uri(ref.canvas.image if ref.canvas else "") or whole,
        "type": "Image",
        "service": [service],
    }


def _annotation(
    analysis: str, address: str, finding: Finding[Any], canvas: str, across: float, down: float
) -> Node:
    place = finding.box.scaled(across, down)
    text = analysis_named(analysis).text(finding.evidence).body
    lines = [f"{finding.label}, score {finding.score:.2f}", text or details(analysis, finding), finding.note]
    return {
        "id": address,
        "type": "Annotation",
        "motivation": "commenting",
        "body": [
            {"type": "TextualBody", "purpose": "tagging", "value": _plain(finding.label)},
            {"type": "TextualBody", "format": "text/plain", "value": _plain("\n".join(filter(None, lines)))},
        ],
        "target": f"{canvas}#xywh={place.x},{place.y},{max(place.w, 1)},{max(place.h, 1)}",
    }


def write(run: Run, folder: Path, base_url: str) -> Exported:
    """A manifest for each source manifest, and for each thousand other pages."""
    base = urlsplit(base_url)
    if base.scheme not in ("http", "https") or not base.netloc or base.query or base.fragment:
        raise UsageError(f"--base-url must be the http or https address of a folder, not {base_url!r}")
    publisher, manifests, count = _Publisher(run, folder, _uri(base_url.rstrip("/"))), list[Node](), 0
    for source, pages in groupby(
        reviewed_pages(run), lambda page: page.ref.canvas and page.ref.canvas.manifest
    ):
        canvases = publisher.canvases(pages)
        while items := list(islice(canvases, _CANVASES_PER_MANIFEST)):
            titles = [fact["value"] for fact in items[0]["metadata"] if fact["label"] == _label("title")]
            label = titles[0] if source and titles else _label(f"foliolens: {run.settings.analysis.name}")
            name = f"manifest-{len(manifests) + 1}.json" if manifests else "manifest.json"
            content = {"label": label, "summary": _label(f"Findings of {run.model_id}"), "items": items}
            manifests.append(publisher.publish(name, "Manifest", content) | {"label": label})
            count += len(items)
    if len(manifests) > 1:
        publisher.publish("collection.json", "Collection", {"label": _label("foliolens"), "items": manifests})
    return Exported(f"{counted(len(manifests), 'manifest')} of {counted(count, 'page')}", publisher.failures)
