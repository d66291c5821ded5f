"""The one XML parser: it loads no other file, expands no entity and reaches no network."""

import io
import math

from lxml import etree

from foliolens.errors import UnreadableError
from foliolens.sources.limits import MAX_XML_BYTES
from foliolens.sources.locations import read_bytes

Element = etree._Element


def read_xml(location: str) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, remove_blank_text=True)
    try:
        return etree.parse(io.BytesIO(read_bytes(location, MAX_XML_BYTES)), parser).getroot()
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"the XML is broken or cut off: {error.msg}") from error


def kind_of(element: Element) -> str:
    """The tag without its namespace, which varies between versions of every format here."""
    return element.tag.rpartition("}")[2]


def text_at(element: Element, *tags: str) -> str:
    """The text of the first element reached by descending through these tags, in any namespace."""
    return " ".join((element.findtext("." + "".join(f"//{{*}}{tag}" for tag in tags)) or "").split())


def number(text: str | None) -> float | None:
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if math.isfinite(value) and abs(value) < 1e12 else None
