"""The one XML parser: it loads no other file, expands no entity and reaches no network."""

import gzip
import io
import math
import re
from collections.abc import Iterable

from lxml import etree

from foliolens.errors import UnreadableError
from foliolens.sources.limits import MAX_XML_BYTES, check_parts, check_size
from foliolens.sources.locations import explained, read_bytes

Element = etree._Element


def read_xml(location: str, recover: bool = False) -> Element:
    """`recover` keeps what can be read of a file that is whole, but not well-formed."""
    return parse_xml(read_document(location), recover)


def read_document(location: str) -> bytes:
    """The bytes of an XML file, which may be compressed with gzip, as the BnF's are."""
    document = read_bytes(location, MAX_XML_BYTES)
    if document.startswith(b"\x1f\x8b"):
        with explained(location):
            document = gzip.GzipFile(fileobj=io.BytesIO(document)).read(MAX_XML_BYTES + 1)
        check_size(len(document), MAX_XML_BYTES)
    return document


def parse_xml(document: bytes, recover: bool = False) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_blank_text=True, recover=recover)
    check_parts(document, b"<=&")
    try:
        root: Element | None = etree.fromstring(document, parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"the XML is broken or cut off: {error.msg}") from error
    if root is None:
        raise UnreadableError("the file holds no XML")
    if (
        recover
        and parser.error_log
        and not re.search(rf"</(\w+:)?{re.escape(kind_of(root))}\s*>".encode(), document)
    ):
        raise UnreadableError("the XML is cut off")
    return root


def kind_of(element: Element) -> str:
    """The tag without its namespace, which varies between versions of every format here."""
    return element.tag.rpartition("}")[2]


def text_at(element: Element, *tags: str) -> str:
    """The text of the first element reached by descending through these tags, in any namespace."""
    found: Iterable[Element] = [element]
    for tag in tags:
        found = [below for one in found for below in one.iterdescendants(f"{{*}}{tag}")]
    return next((" ".join((one.text or "").split()) for one in found), "")


def number(text: str | None) -> float | None:
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if math.isfinite(value) and abs(value) < 1e12 else None
