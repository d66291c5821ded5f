"""What a page's image dictionaries say of masks and colours (ISO 32000-1, 8.9.5 and 8.9.6)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pypdf.generic import StreamObject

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
    profile: bytes = b""
    """ICC; only of a plain image."""


def images_on(page: Any) -> list[StoredImage]:
    """Of a `pypdf.PageObject`."""
    return [_described(image) for image in _images(page, page, 0)]


def _entry(dictionary: Any, key: str, default: Any) -> Any:
    """pypdf's own `get` leaves a reference to another object unresolved."""
    return dictionary[key] if key in dictionary else default  # noqa: SIM401


def _images(holder: Any, parent: Any, depth: int) -> Iterator[Any]:
    owner = holder if "/Resources" in holder else parent
    resources = _entry(owner["/Resources"], "/XObject", {})
    # Some writers list the images of all pages on each, so of many only those that are drawn count.
    names = resources if len(resources) <= _FEW_RESOURCES else _drawn_names(holder)
    for stored in (resources[name] for name in names if name in resources):
        if stored["/Subtype"] == "/Image":
            yield stored
        elif depth < FORM_DEPTH:
            yield from _images(stored, owner, depth + 1)


def _drawn_names(holder: Any) -> set[str]:
    commands = holder if isinstance(holder, StreamObject) else holder.get_contents()
    return {name.decode("latin-1") for name in _DRAWN_NAME.findall(commands.get_data())}


def _described(image: Any) -> StoredImage:
    masks = [image[key] for key in ("/Mask", "/SMask") if key in image]
    pictures = [one for one in (image, *masks) if isinstance(one, StreamObject)]
    sizes = [(int(_entry(one, "/Width", 0)), int(_entry(one, "/Height", 0))) for one in pictures]
    colours = _entry(image, "/ColorSpace", "/DeviceRGB")  # JPEG 2000 may state its own.
    decode = list(_entry(image, "/Decode", ()))
    is_plain = (
        not masks
        and (colours[0] if isinstance(colours, list) else colours) in _PLAIN_COLOURS
        and decode == [0, 1] * (len(decode) // 2)
    )
    has_profile = is_plain and isinstance(colours, list) and colours[0] == "/ICCBased"
    profile = colours[1].get_object().get_data() if has_profile else b""
    return StoredImage(sizes[0], max(sizes, key=lambda size: size[0] * size[1]), is_plain, profile)
