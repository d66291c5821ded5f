"""TEI P5: a `div` for each poem with its `lg` and `l`, tied to zones on the pages' images."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, Protocol
from urllib.parse import quote

from lxml import etree
from lxml.builder import ElementMaker

from foliolens.analysis import ReviewedPage
from foliolens.findings import Box
from foliolens.imaging.picture import Picture
from foliolens.output.files import Exported
from foliolens.output.markup import xml_text
from foliolens.output.wording import counted
from foliolens.sources.dates import iso_date
from foliolens.sources.locations import scheme_of
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.exports.citing import RunPoem, VerseRun, group_of, pages_of, provenance
from foliolens.verse.poems import assemble, ends_stanza
from foliolens.verse.reading.names import is_label
from foliolens.verse.reading.stanzas import INDENT, stanzas_of

NAMESPACE = "http://www.tei-c.org/ns/1.0"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_URL_SIGNS = "%/:?=&,!~@+;"


class _Maker(Protocol):
    def __getattr__(self, tag: str) -> Callable[..., etree._Element]: ...


# Elements are made with no namespace and written inside the root, whose default namespace they then have.
E: _Maker = ElementMaker()


def write(run: VerseRun, file: BinaryIO) -> Exported:
    """Streams the run twice, as TEI puts all the facsimile before the text."""
    count = 0
    with etree.xmlfile(file, encoding="utf-8") as xml:
        xml.write_declaration()
        with xml.element(f"{{{NAMESPACE}}}TEI", nsmap={None: NAMESPACE}):
            xml.write("\n", _header(), pretty_print=True)
            surfaces = (_surface(page) for page in run.pages() if page.result.findings)
            if (first := next(surfaces, None)) is not None:
                with xml.element("facsimile"):
                    xml.write("\n", first, pretty_print=True)
                    for surface in surfaces:
                        xml.write(surface, pretty_print=True)
            with xml.element("text"), xml.element("body"):
                for poem in assemble(run.pages()):
                    xml.write("\n", _division(poem), pretty_print=True)
                    count += 1
                if not count:
                    xml.write(E.p("No poems were found."))
    return Exported(counted(count, "poem"))


def _header() -> etree._Element:
    description = E.fileDesc(
        E.titleStmt(E.title("Poems")),
        E.publicationStmt(E.p("Unpublished. Exported from foliolens.")),
        E.sourceDesc(E.p("Images of printed pages. Each poem gives its own source.")),
    )
    return E.teiHeader(description)


def _zone_id(page: ReviewedPage[VerseEvidence, Picture], index: int) -> str:
    return f"zone-{hashlib.sha256(page.ref.key.encode()).hexdigest()[:12]}-{index + 1}"


def _corners(box: Box) -> dict[str, str]:
    return {"ulx": str(box.x), "uly": str(box.y), "lrx": str(box.right), "lry": str(box.bottom)}


def _surface(page: ReviewedPage[VerseEvidence, Picture]) -> etree._Element:
    ref, result = page.ref, page.result
    if ref.service:
        address = f"{ref.service}/full/{'max' if ref.service_version == 3 else 'full'}/0/default.jpg"
    else:
        address = ref.location if scheme_of(ref.location) else Path(ref.location).absolute().as_uri()
    zones = (
        E.zone({_ID: _zone_id(page, index)}, _corners(found.box), type="verse")
        for index, found in enumerate(result.findings)
    )
    whole = _corners(Box(0, 0, result.width or 0, result.height or 0))
    return E.surface(whole, E.graphic(url=quote(address, _URL_SIGNS)), *zones, n=str(result.page))


def _division(poem: RunPoem) -> etree._Element:
    zones = [f"#{_zone_id(page, index)}" for page, index in poem.parts]
    division = E.div({_ID: poem.id}, type="poem", facs=" ".join(zones))
    if poem.title:
        division.append(E.head(xml_text(poem.title)))
    if poem.author:
        division.append(E.byline(E.docAuthor(xml_text(poem.author))))
    division.extend([_citation(poem), E.note(xml_text(provenance(poem)), type="reading")])
    notes = (("credit", poem.credit), *(("review", block.note) for block in poem.blocks))
    division.extend(E.note(xml_text(text), type=kind) for kind, text in notes if text)
    division.extend(_stanzas(poem, zones))
    return division


def _citation(poem: RunPoem) -> etree._Element:
    record, citation = poem.record, E.bibl()
    if title := record.get("title"):
        citation.append(E.title(xml_text(title), level="j"))
    group, name = group_of(poem)
    if name:
        citation.append(E.title(xml_text(name), type="uniform"))
    if date := record.get("date"):
        citation.append(E.date(xml_text(date), {"when": when} if (when := iso_date(date)) else {}))
    if pages := pages_of(poem):
        citation.append(E.biblScope(xml_text(pages), unit="page"))
    numbers = {**{name: record.get(name) for name in ("lccn", "shelfmark")}, "URI": record.get("link")}
    numbers["reprint-group"] = group
    numbers["image"] = poem.parts[0][0].result.source
    citation.extend(E.idno(xml_text(value), type=kind) for kind, value in numbers.items() if value)
    return citation


def _stanzas(poem: RunPoem, zones: list[str]) -> list[etree._Element]:
    """A `cb`, or on a new page a `pb`, marks where each later block begins."""
    written: list[etree._Element] = []
    open_stanza, last_page = None, poem.parts[0][0]
    for number, ((page, index), zone) in enumerate(zip(poem.parts, zones, strict=True)):
        text = page.result.findings[index].evidence.text or ""
        if number:
            mark = E.cb(facs=zone) if page is last_page else E.pb(facs=zone)
            (written if open_stanza is None or not text else open_stanza).append(mark)
        if not text.strip():
            written.append(E.gap(reason="unread", facs=zone))
            open_stanza = None
        for lines in _labelled_stanzas(text):
            if open_stanza is None:
                written.append(open_stanza := E.lg(type="stanza", facs=zone))
            open_stanza.extend(map(_line, lines))
            last, open_stanza = open_stanza, None
        if text.strip() and not ends_stanza(text):
            open_stanza = last
        last_page = page
    return written


def _labelled_stanzas(text: str) -> Iterator[list[str]]:
    """A number or "Chorus" that stands alone goes with the stanza under it."""
    waiting: list[str] = []
    for lines in stanzas_of(text):
        waiting += lines
        if not all(map(is_label, waiting)):
            yield waiting
            waiting = []
    if waiting:
        yield waiting


def _line(line: str) -> etree._Element:
    steps = (len(line) - len(line.lstrip())) // len(INDENT)
    words = xml_text(line.strip())
    return E.l(E.label(words)) if is_label(words) else E.l(words, {"rend": f"indent{steps}"} if steps else {})
