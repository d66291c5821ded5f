"""A IIIF server that is as strict as the specifications allow: it refuses what its level does not offer.

with IiifServer() as server:
    manifest_url = server.manifest("book", [server.image("p1", pixels)])
"""

import io
import math
import re
from dataclasses import dataclass

from PIL import Image

from loopback.server import Reply, Server, json_reply

_IMAGE_REQUEST = re.compile(r"(.+)/([^/]+)/([^/]+)/0/(default|native)\.jpg")


@dataclass
class ServedImage:
    base: str
    pixels: Image.Image
    version: int = 2
    level: int = 2
    tile: int | None = None
    """With scale factors 1, 2, 4 and 8."""
    listed_factors: tuple = ()
    """The whole image is listed in `sizes` at these reductions."""
    max_width: int | None = None
    max_area: int | None = None
    hidden_cap: int | None = None
    """Longer sides are shrunk to this without a word."""
    hidden_scale: float = 1.0
    """No region is given at more than this share of its size."""

    def service(self):
        if self.version == 3:
            return {"id": self.base, "type": "ImageService3", "profile": f"level{self.level}"}
        if self.version == 1:
            profile = f"http://library.stanford.edu/iiif/image-api/1.1/compliance.html#level{self.level}"
            return {"@id": self.base, "profile": profile}
        return {"@id": self.base, "profile": f"http://iiif.io/api/image/2/level{self.level}.json"}

    def info(self):
        info = self.service() | {"width": self.pixels.width, "height": self.pixels.height}
        caps = {key: cap for key, cap in (("maxWidth", self.max_width), ("maxArea", self.max_area)) if cap}
        if self.version > 1:
            info["@context"] = f"http://iiif.io/api/image/{self.version}/context.json"
            info |= caps if self.version == 3 else {"profile": [info["profile"], caps]}
        if self.tile:
            info["tiles"] = [{"width": self.tile, "scaleFactors": [1, 2, 4, 8]}]
        sizes = (_reduced(self.pixels.size, factor) for factor in self.listed_factors)
        return info | {"sizes": [{"width": width, "height": height} for width, height in sizes]}

    def render(self, region, size, quality):
        if quality != ("native" if self.version == 1 else "default"):
            return Reply(b"wrong quality", 400)
        if self.level == 0 and (region, size) not in self._static_files():
            return Reply(b"no such file", 404)
        x, y, w, h = (0, 0, *self.pixels.size) if region == "full" else map(int, region.split(","))
        if size == ("max" if self.version == 3 else "full"):
            width, height = w, h
        elif match := re.fullmatch(r"(\d+),(\d+)" if self.version == 3 else r"(\d+),()", size):
            width, height = int(match[1]), int(match[2] or max(round(int(match[1]) * h / w), 1))
        else:
            return Reply(b"wrong size", 400)
        too_large = max(width, height) > (self.max_width or math.inf) or width * height > (
            self.max_area or math.inf
        )
        if too_large or width > w or height > h or x + w > self.pixels.width or y + h > self.pixels.height:
            return Reply(b"too large", 400)
        shrink = min(1, (self.hidden_cap or math.inf) / max(width, height), self.hidden_scale * w / width)
        final = max(round(width * shrink), 1), max(round(height * shrink), 1)
        encoded = io.BytesIO()
        self.pixels.crop((x, y, x + w, y + h)).resize(final, Image.Resampling.BOX).save(
            encoded, "JPEG", quality=92
        )
        return Reply(encoded.getvalue(), headers={"Content-Type": "image/jpeg"})

    def _static_files(self):
        width, height = self.pixels.size

        def spelt(size):
            if size == (width, height):
                return "max" if self.version == 3 else "full"
            return f"{size[0]},{size[1]}" if self.version == 3 else f"{size[0]},"

        files = {("full", spelt(_reduced((width, height), factor))) for factor in self.listed_factors}
        for factor in (1, 2, 4, 8) if self.tile else ():
            step = self.tile * factor
            for x in range(0, width, step):
                for y in range(0, height, step):
                    w, h = min(step, width - x), min(step, height - y)
                    region = "full" if (w, h) == (width, height) else f"{x},{y},{w},{h}"
                    files.add((region, spelt(_reduced((w, h), factor))))
        return files or {("full", spelt((width, height)))}


def _reduced(size, factor):
    return math.ceil(size[0] / factor), math.ceil(size[1] / factor)


class IiifServer(Server):
    def __init__(self):
        super().__init__()
        self._images = {}

    def image(self, name, pixels, prefix="/iiif/", **traits):
        """`pixels` is an array or a PIL image; `traits` are ServedImage's fields."""
        picture = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
        image = self._images[prefix + name] = ServedImage(self.url + prefix + name, picture, **traits)
        return image

    def manifest(self, name, pages, version=3, canvas_scale=1, **fields):
        """Each page is a served image, or for a Choice a mapping of labels to them. Gives the address."""
        path = f"/{name}/manifest.json"
        build = _canvas_3 if version == 3 else _canvas_2
        canvases = [
            build(f"{self.url}/{name}/canvas/{n}", n, page, canvas_scale) for n, page in enumerate(pages, 1)
        ]
        document = {"@context": f"http://iiif.io/api/presentation/{version}/context.json"}
        if version == 3:
            document |= {
                "id": self.url + path,
                "type": "Manifest",
                "label": {"en": [name]},
                "items": canvases,
            }
        else:
            sequences = [{"@type": "sc:Sequence", "canvases": canvases}]
            document |= {
                "@id": self.url + path,
                "@type": "sc:Manifest",
                "label": name,
                "sequences": sequences,
            }
        return self.serve(path, document | fields)

    def answer(self, path):
        if path.endswith("/info.json") and (image := self._images.get(path.removesuffix("/info.json"))):
            reply = json_reply(image.info())
        elif (match := _IMAGE_REQUEST.fullmatch(path)) and match[1] in self._images:
            reply = self._images[match[1]].render(*match.groups()[1:])
        else:
            return super().answer(path)
        reply.headers["Access-Control-Allow-Origin"] = "*"
        return reply


def _layers(page, scale):
    layers = page if isinstance(page, dict) else {"": page}
    width, height = next(iter(layers.values())).pixels.size
    return layers, {"width": round(width * scale), "height": round(height * scale)}


def _canvas_3(canvas_id, number, page, scale):
    layers, size = _layers(page, scale)
    bodies = [
        {"id": f"{image.base}/full/max/0/default.jpg", "type": "Image", "service": [image.service()]}
        | ({"label": {"en": [label]}} if label else {})
        for label, image in layers.items()
    ]
    body = {"type": "Choice", "items": bodies} if isinstance(page, dict) else bodies[0]
    painting = {"id": f"{canvas_id}/a", "type": "Annotation", "motivation": "painting", "target": canvas_id}
    items = [{"id": f"{canvas_id}/p", "type": "AnnotationPage", "items": [painting | {"body": body}]}]
    return {"id": canvas_id, "type": "Canvas", "label": {"none": [f"f. {number}"]}, **size, "items": items}


def _canvas_2(canvas_id, number, page, scale):
    layers, size = _layers(page, scale)
    bodies = [
        {"@id": f"{image.base}/full/full/0/default.jpg", "@type": "dctypes:Image", "service": image.service()}
        | ({"label": label} if label else {})
        for label, image in layers.items()
    ]
    body = (
        {"@type": "oa:Choice", "default": bodies[0], "item": bodies[1:]}
        if isinstance(page, dict)
        else bodies[0]
    )
    images = [{"@type": "oa:Annotation", "motivation": "sc:painting", "on": canvas_id, "resource": body}]
    return {"@id": canvas_id, "@type": "sc:Canvas", "label": f"f. {number}", **size, "images": images}
