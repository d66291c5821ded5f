"""What a page's image dictionaries say of masks and colours (ISO 32000-1, 8.9.5 and 8.9.6)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pikepdf

Size = tuple[int, int]

FORM_DEPTH = 3
_PLAIN_COLOURS = ("/DeviceGray", "/DeviceRGB", "/CalGray", "/CalRGB", "/ICCBased")
_DRAWN_NAME = re.compile(rb"/[^\s/<>\[\]()]+(?=\s+Do\b)")
_FEW_RESOURCES = 8


@dataclass(frozen=True)
class StoredImage:
    size: Size
    finest_size: Size
    """Its own, or its mask's if that is larger."""
    is_plain: bool
    """Whether the page shows its samples as they are: no mask, no inversion, and grey or RGB."""


def stored_images(page: Any) -> list[StoredImage]:
    """Of a `pikepdf.Page`. Empty where the dictionaries are too damaged to tell."""
    try:
        return [_described(image) for image in _images(page.obj, page.obj, 0)]
    except (pikepdf.PdfError, AttributeError, LookupError, TypeError, ValueError):
        return []


def _images(holder: Any, parent: Any, depth: int) -> Iterator[Any]:
    owner = holder if "/Resources" in holder else parent
    resources = owner.Resources.get("/XObject", {})
    # Some writers list the images of all pages on each, so of many only those that are drawn count.
    names = resources.keys() if len(resources) <= _FEW_RESOURCES else _drawn_names(holder)
    for stored in (resources[name] for name in names if name in resources):
        if stored.get("/Subtype") == "/Image":
            yield stored
        elif depth < FORM_DEPTH:
            yield from _images(stored, owner, depth + 1)


def _drawn_names(holder: Any) -> set[str]:
    contents = holder.get("/Contents", holder)
    streams = contents if isinstance(contents, pikepdf.Array) else [contents]
    commands = b"\n".join(stream.read_bytes() for stream in streams)
    return {str(pikepdf.Object.parse(name)) for name in _DRAWN_NAME.findall(commands)}


def _described(image: Any) -> StoredImage:
    masks = [image[key] for key in ("/Mask", "/SMask") if key in image]
    sizes = [(int(one.Width), int(one.Height)) for one in (image, *masks) if isinstance(one, pikepdf.Stream)]
    colours = image.get("/ColorSpace", "/DeviceRGB")  # JPEG 2000 may state its own.
    decode = [float(number) for number in image.get("/Decode", ())]
    is_plain = (
        not masks
        and not image.get("/ImageMask", False)
        and str(colours[0] if isinstance(colours, pikepdf.Array) else colours) in _PLAIN_COLOURS
        and decode == [0, 1] * (len(decode) // 2)
    )
    return StoredImage(sizes[0], max(sizes, key=lambda size: size[0] * size[1]), is_plain)
