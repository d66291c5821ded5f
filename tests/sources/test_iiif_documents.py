import copy
import json
import re
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from loopback.documents import alto, encoded, landscape
from loopback.iiif import IiifServer
from loopback.server import Reply

from foliolens.errors import UnreadableError
from foliolens.sources.captures import open_capture
from foliolens.sources.captures.names import parse_band
from foliolens.sources.listing import list_pages
from foliolens.sources.opening import open_page, read_lines
from foliolens.sources.refs import PageRef
from foliolens.sources.remote.iiif import collections
from foliolens.sources.remote.iiif.manifests import manifest_pages

PAGE = landscape(60, 80)


def listed(source, subject="page", **options):
    return list(list_pages([str(source)], subject, **options))


def manifest_of(*bodies, **canvas):
    annotations = [body if "body" in body else {"body": body} for body in bodies]
    return {
        "type": "Manifest",
        "items": [{"width": 60, "height": 80, "items": [{"items": annotations}], **canvas}],
    }


@pytest.mark.parametrize("version", [2, 3])
def test_canvases_are_pages_at_the_images_own_size(server, version):
    images = [server.image(name, PAGE, version=version) for name in "ab"]
    url = server.manifest("Book", images, version, canvas_scale=0.5, navDate="1864-05-01T00:00:00Z")
    ref = listed(url)[1]
    assert (ref.source, ref.page, ref.service) == (url, 2, images[1].base)
    assert ref.record == {"title": "Book", "date": "1864-05-01", "label": "f. 2", "page_number": "2"}
    assert (ref.canvas.manifest, ref.canvas.width, ref.service_version) == (url, 30, version)
    assert open_page(ref).grey().pixels.shape == (80, 60)


@pytest.mark.parametrize("version", [2, 3])
def test_choice_layers_are_bands_for_ink_only(server, version):
    labels = ["Colour", "Transcription", "450nm, Deep Blue", "940nm, Infrared"]
    layers = {label: server.image(str(n), PAGE // (n + 1)) for n, label in enumerate(labels)}
    url = server.manifest("m", [layers], version)
    (page,), (capture,) = listed(url), listed(url, "capture")
    assert (page.service, page.bands) == (layers["Colour"].base, ())
    blue, infrared = open_capture(capture).bands
    assert (blue.wavelength_nm, infrared.wavelength_nm) == (450, 940)
    assert infrared.read(None, 1).mean() == pytest.approx(PAGE.mean() / 4, abs=2)


def test_an_unlabelled_default_layer_is_the_visible_band(server):
    url = server.manifest("m", [{"Natural light": server.image("a", PAGE), "IR": server.image("b", PAGE)}])
    assert [band.band for band in listed(url, "capture")[0].bands] == ["VIS", "IR"]


def test_a_body_without_a_service_is_fetched_whole_and_linked_alto_is_read(server):
    text = {"id": server.serve("/a.xml", alto()), "profile": "http://www.loc.gov/standards/alto/v3/alto.xsd"}
    login = {"id": f"{server.url}/login", "profile": "http://iiif.io/api/auth/1/login"}
    document = manifest_of({"id": server.serve("/a", encoded()), "service": login}, seeAlso=[text])
    document["items"].insert(0, {"label": "A missing leaf"})
    (ref,) = listed(server.serve("/m", document))
    assert (ref.page, open_page(ref).width) == (2, 60)
    assert read_lines(ref, 60, 80)[0].text == "A line of verse"


def test_parts_of_a_canvas_and_insets_are_pages(server):
    left = {"body": {"id": f"{server.url}/l.jpg"}, "target": "c#xywh=0,0,30,80"}
    right = {"body": {"id": f"{server.url}/r.jpg"}, "target": {"selector": {"value": "xywh=30,0,30,80"}}}
    parts = listed(server.serve("/m", manifest_of(left, right)))
    assert [ref.canvas.region for ref in parts] == [(0, 0, 30, 80), (30, 0, 30, 80)]
    whole, inset = listed(server.serve("/m", manifest_of(left, {"id": f"{server.url}/all.jpg"})))
    assert (whole.location, whole.canvas.region) == (f"{server.url}/all.jpg", None)
    assert (inset.location, inset.canvas.region) == (f"{server.url}/l.jpg", (0, 0, 30, 80))


def test_collections_are_walked_lazily_through_pages_and_loops(server):
    books = [server.manifest(name, [server.image(name, PAGE)]) for name in "abc"]
    top = f"{server.url}/top"
    server.serve(
        "/2",
        {"@type": "sc:Collection", "members": [books[2], {"@id": books[0]}, top], "next": f"{server.url}/1"},
    )
    server.serve(
        "/1", {"manifests": [{"@id": books[0]}, f"{server.url}/gone", books[1]], "next": f"{server.url}/2"}
    )
    server.serve("/top", {"@id": top, "@type": "sc:Collection", "first": f"{server.url}/1"})
    pages = list_pages([top], "page")
    assert next(pages).source == books[0]
    assert len(server.requests) == 3
    assert [(ref.source, ref.error) for ref in pages] == [
        (f"{server.url}/gone", "the server answered 404 Not Found"),
        (books[1], None),
        (books[2], None),
    ]
    assert len(set(server.requests)) == len(server.requests)


def test_manifests_outside_the_dates_are_not_fetched(server):
    books = {year: server.manifest(year, [server.image(year, PAGE)]) for year in ("1850", "1860")}
    items = [
        {"id": url, "type": "Manifest", "navDate": f"{year}-01-01T00:00:00Z"} for year, url in books.items()
    ]
    (ref,) = listed(server.serve("/c", {"type": "Collection", "items": items}), dates=("1855", None))
    assert ref.record["date"] == "1860-01-01"
    assert server.requests == ["/c", "/1860/manifest.json"]


def test_an_endless_chain_of_collections_is_given_up(server, monkeypatch):
    monkeypatch.setattr(collections, "MAX_COLLECTIONS_WITHOUT_MANIFEST", 5)
    for step in range(20):
        server.serve(f"/{step}", {"type": "Collection", "items": [f"{server.url}/{step + 1}"]})
    assert "gave up" in listed(f"{server.url}/0")[0].error
    assert len(server.requests) == 7


def test_an_image_service_can_be_named_itself(server):
    base = server.image("p", PAGE).base
    server.serve("/iiif/p", Reply(status=303, headers={"Location": "/iiif/p/info.json"}))
    assert [ref.service for url in (base, f"{base}/info.json") for ref in listed(url)] == [base, base]


@pytest.mark.parametrize("name", ["p", "p.jp2", "p.tif", "p.jpg"])
@pytest.mark.parametrize("at_base", [Reply(status=400), Reply(b"<html>A viewer</html>")], ids=["400", "html"])
def test_a_service_is_found_where_its_base_address_does_not_redirect(server, name, at_base):
    base = server.image(name, PAGE).base
    server.serve(f"/iiif/{name}", at_base)
    assert [open_page(ref).width for ref in listed(base)] == [60]


@pytest.mark.parametrize(
    "selected",
    [
        {"selector": {"type": "ImageApiSelector", "region": "30,20,30,40"}},
        {"selector": {"@type": "iiif:ImageApiSelector", "region": "pct:50,25,50,50"}},
        {"selector": {"type": "FragmentSelector", "value": "xywh=30,20,30,40"}},
        {"selector": {"type": "ImageApiSelector", "region": "30,20,30,40", "rotation": "90"}},
    ],
)
def test_a_canvas_that_shows_a_region_is_that_region(server, selected):
    source = {"service": server.image("spread", PAGE).service()}
    (ref,) = listed(
        server.serve("/m", manifest_of({"type": "SpecificResource", "source": source, **selected}))
    )
    expected = np.rot90(PAGE[20:60, 30:], -("rotation" in selected["selector"]))
    assert np.abs(open_page(ref).colour().pixels.astype(int) - expected).mean() < 3


@pytest.mark.parametrize(
    "marked",
    [
        {"seeAlso": "{}/ocr/alto/1"},
        {"seeAlso": ["{}/palo-alto/mods", {"id": "{}/1", "format": "text/plain", "profile": "ALTO v2"}]},
        {"rendering": [{"id": "{}/1", "format": "application/octet-stream", "label": "ALTO"}]},
        {"seeAlso": ["{}/record.json", {"@id": "{}/ocr/alto/1", "format": "application/xml+alto"}]},
        {
            "seeAlso": [
                {"id": "{}/mods", "format": "text/xml"},
                {"id": "{}/1", "label": {"en": ["METS-ALTO XML"]}},
            ]
        },
        {"rendering": [{"id": "{}/alto.txt", "format": "text/plain"}, {"id": "{}/1", "format": "text/xml"}]},
        {"annotations": [{"items": [{"body": {"id": "{}/1", "format": "application/alto+xml"}}]}]},
    ],
)
def test_alto_is_found_however_the_manifest_marks_it(server, marked):
    marked = json.loads(json.dumps(marked).replace("{}", server.url))
    (ref,) = listed(server.serve("/m", manifest_of({"id": f"{server.url}/a.jpg"}, **marked)))
    assert ref.alto.endswith("/1")


@pytest.mark.parametrize(
    "spelling", ["{}", "file://{}", "zip://a.png::{}", "simplecache::file://{}", "own.png"]
)
def test_a_remote_document_cannot_name_a_local_file(server, tmp_path, spelling):
    Path("own.png").write_bytes(encoded())
    local = spelling.format(tmp_path / "own.png")
    honest = {"id": server.serve("/a.png", encoded()), "label": "VIS"}
    layers = {"type": "Choice", "items": [honest, {"id": local, "label": "IR"}]}
    documents = [
        manifest_of({"id": local}),
        manifest_of({"service": {"id": local}}),
        {"type": "Collection", "items": [local]},
        {"id": local, "width": 60, "height": 80, "profile": "level0"},
        manifest_of({"id": server.serve("/moved", Reply(status=302, headers={"Location": local}))}),
    ]
    for document in documents:
        (ref,) = listed(server.serve("/m", document))
        assert ref.location.startswith(server.url)
        with pytest.raises(UnreadableError):
            open_page(ref)
    linked = manifest_of(layers, seeAlso={"id": local, "profile": "alto"}, homepage={"id": local})
    (ref,) = listed(server.serve("/m", linked), "capture")
    assert (ref.alto, ref.bands, ref.record.get("link")) == (None, (), None)


def _paths(value, path=()):
    yield path
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, child in children:
        yield from _paths(child, (*path, key))


@pytest.fixture(scope="module")
def sound_manifests():
    with IiifServer() as server:
        pages = [{"VIS": server.image("a", PAGE), "IR": server.image("b", PAGE)}]
        for version in (2, 3):
            server.manifest(str(version), pages, version, metadata=[{"label": "Date", "value": "1900"}])
        return [json.loads(reply.body) for reply in server.routes.values()]


@settings(max_examples=300)
@given(data=st.data())
def test_no_wrong_value_in_a_manifest_raises_or_spoils_the_reference(sound_manifests, data):
    document = copy.deepcopy(data.draw(st.sampled_from(sound_manifests)))
    *parents, last = data.draw(st.sampled_from(list(_paths(document))[1:]))
    node = document
    for key in parents:
        node = node[key]
    node[last] = data.draw(
        st.sampled_from([None, 0, -1.5, 1e999, "", "rdf:nil", "\ud800", [], [[]], {}, {"a": {}}])
    )
    refs = [
        ref for ref in manifest_pages(document, PageRef("m", "m"), parse_band) if isinstance(ref, PageRef)
    ]
    assert refs
    assert msgspec.json.decode(msgspec.json.encode(refs), type=list[PageRef]) == refs


@pytest.mark.parametrize(
    ("name", "count", "title"),
    [
        ("manifest2-dlcs-vis-ir-uv", 19, "Codex Xolotl"),
        ("manifest2-gallica", 5, "BnF, département"),
        ("manifest2-hamilton-multispectral", 1, "Letter from Alexander"),
        ("manifest2-loc", 55, "Holland"),
        ("manifest2-nlw", 12, "Yr ardd"),
        ("manifest2-no-canvas-size", 1, ""),
        ("manifest3-cookbook-choice", 1, "John Dee"),
        ("manifest3-cookbook-tagging", 1, "Picture of Göttingen"),
        ("manifest3-riksarkivet", 1, "Lantmäteristyrelsen"),
        ("manifest3-wellcome", 10, "[Report 1960]"),
    ],
)
def test_real_manifests_give_a_service_for_each_canvas(data, name, count, title):
    refs = listed(data / f"formats/iiif/{name}.json")
    assert len({ref.key for ref in refs if ref.service and not ref.error}) == len(refs) == count
    assert refs[0].record.get("title", "").startswith(title)


def test_real_multispectral_manifests_give_their_bands(data):
    (letter,) = listed(data / "formats/iiif/manifest2-hamilton-multispectral.json", "capture")
    assert [band.band for band in letter.bands][::8] == ["365", "590", "940"]
    codex = listed(data / "formats/iiif/manifest2-dlcs-vis-ir-uv.json", "capture")[0]
    assert [band.band for band in codex.bands] == ["VIS", "IR", "UV"]


@pytest.mark.parametrize(
    ("name", "members"),
    [("collection2-bsb-paged", 1), ("collection2-nls", 20), ("collection3-northwestern", 11)],
)
def test_each_member_of_a_real_collection_is_asked_for(data, server, name, members):
    text = (data / f"formats/iiif/{name}.json").read_text()
    refs = listed(server.serve("/c", re.sub(r"https?:\\?/\\?/", f"{server.url}/", text).encode()))
    assert len(refs) == len(set(server.requests)) - 1 == members


def test_an_annotation_page_is_named_as_no_source(data):
    assert "not a IIIF manifest" in listed(data / "formats/iiif/annotationpage3-cookbook.json")[0].error
