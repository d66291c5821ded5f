"""The pages under any IIIF document. Collections are walked lazily, each member once."""

from collections.abc import Iterator
from dataclasses import replace

from foliolens.errors import UnreadableError
from foliolens.sources.dates import DateRange
from foliolens.sources.locations import is_web
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.refs import SERVICE_SUFFIX, PageRef
from foliolens.sources.remote.iiif.manifests import BandReader, date_of, manifest_pages
from foliolens.sources.remote.iiif.terms import id_of, type_of, web_id
from foliolens.sources.web.client import fetch_json
from foliolens.sources.web.jsonvalues import Node, as_list, first_node

# A server can make up new collections without end. Real ones reach a manifest within a few steps.
MAX_COLLECTIONS_WITHOUT_MANIFEST = 1000

_MEMBER_KEYS = ("items", "members", "collections", "manifests", "first", "next")


def document_pages(
    document: Node, origin: PageRef, dates: DateRange, read_band: BandReader | None = None
) -> Iterator[Listed]:
    """`origin` is the document's own place: a manifest, a collection or an image's `info.json`."""
    if _is_collection(document):
        return _collection_pages(document, origin, dates, read_band)
    if _is_manifest(document):
        return manifest_pages(document, origin, read_band)
    return iter([_image_page(document, origin)])


def _is_collection(document: Node) -> bool:
    return type_of(document) == "collection" or any(key in document for key in ("manifests", "collections"))


def _is_manifest(document: Node) -> bool:
    return type_of(document) == "manifest" or "sequences" in document


def _image_page(document: Node, origin: PageRef) -> PageRef:
    stated = web_id(document).removesuffix(SERVICE_SUFFIX).rstrip("/")
    asked_directly = is_web(origin.location) and origin.location.endswith(SERVICE_SUFFIX)
    service = origin.location.removesuffix(SERVICE_SUFFIX) if asked_directly else stated
    if (
        service
        and "width" in document
        and (asked_directly or "profile" in document or "protocol" in document)
    ):
        return PageRef(origin.source, service + SERVICE_SUFFIX, service=service)
    kind = f"a IIIF {type_of(document)}" if type_of(document) and "@context" in document else "JSON"
    return replace(origin, error=f"this is {kind}, not a IIIF manifest, collection or info.json")


def _collection_pages(
    collection: Node, origin: PageRef, dates: DateRange, read_band: BandReader | None
) -> Iterator[Listed]:
    # Hashes, since one collection has three million members. Both lists are stacks.
    seen = {hash(origin.location), hash(id_of(collection))}
    waiting = _members(collection)
    fruitless = 0
    while waiting:
        member = waiting.pop()
        address = id_of(member)
        if address and hash(address) in seen:
            continue
        seen.add(hash(address))
        if not dates.holds(date_of(member)):
            yield Note(address or origin.source, Reason.OUTSIDE_DATES)
            continue
        record = {"date": date_of(member)} if date_of(member) else {}
        # What is not a web address must not become a location, which would be taken for a path.
        location = address if is_web(address) else f"{origin.location}#member-{len(seen)}"
        place = PageRef(address or origin.source, location, record=record)
        try:
            document = _resolved(member, address)
        except UnreadableError as error:
            yield replace(place, error=str(error))
            continue
        if _is_manifest(document):
            fruitless = 0
            yield from manifest_pages(document, place, read_band)
        elif not _is_collection(document):
            yield _image_page(document, place)
        elif (fruitless := fruitless + 1) > MAX_COLLECTIONS_WITHOUT_MANIFEST:
            yield replace(origin, error=f"{fruitless - 1:,} collections in a row hold no manifest; gave up")
            return
        else:
            waiting += _members(document)


def _members(collection: Node) -> list[Node]:
    """Last first. A member may be a bare address."""
    members = [member for key in _MEMBER_KEYS for member in as_list(collection.get(key)) if member]
    return [first_node(member) or {"id": member} for member in reversed(members)]


def _resolved(member: Node, address: str) -> Node:
    """A collection may hold its sub-collections in full; all else is fetched."""
    if _is_collection(member) and any(member.get(key) for key in _MEMBER_KEYS):
        return member
    if not is_web(address):
        raise UnreadableError("the collection's member has no http or https address")
    return fetch_json(address)
