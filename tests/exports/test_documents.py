import json
from dataclasses import replace
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

import foliolens
from foliolens.exports.pictures import with_margin
from foliolens.findings import Box, Finding
from foliolens.imaging.picture import ArrayPicture
from foliolens.material.evidence import MaterialEvidence
from foliolens.sources.refs import CanvasRef, ImagePart, PageRef
from foliolens.training import read_examples
from foliolens.verse.analysis import VerseAnalysis
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.turning import TurnedPicture, turned_box


def xml_schema(data, name):
    folder = data / "formats" / "schemas"
    schema = etree.parse(folder / name)
    for imported in schema.findall("{*}import"):
        imported.set("schemaLocation", (folder / "xlink.xsd").as_uri())
    return etree.XMLSchema(schema)


@pytest.fixture(scope="module")
def material_run(make_run, page, tmp_path_factory):
    ref, result = page
    fragment = Finding("hair side", 0.8, Box(0, 0, 90, 90), MaterialEvidence(), ((0, 0), (90, 5), (40, 90)))
    result = replace(result, analysis="material", findings=(fragment,))
    return make_run(tmp_path_factory.mktemp("run"), [(ref, result)], "material")


@pytest.mark.parametrize("kind, schema", [("alto", "alto-4-4.xsd"), ("page", "page-2019-07-15.xsd")])
def test_layout_files_pass_the_official_schema(data, run, material_run, tmp_path, kind, schema):
    foliolens.export(run, kind, tmp_path / "verse")
    foliolens.export(material_run, kind, tmp_path / "material")
    files, checker = list(tmp_path.rglob("*.xml")), xml_schema(data, schema)
    assert len(files) == 3
    for file in files:
        checker.assertValid(etree.parse(file))


@pytest.mark.parametrize("kind", ["alto", "page"])
def test_layout_files_come_back_as_training_labels(run, page, tmp_path, kind):
    assert foliolens.export(run, kind, tmp_path).failures == ["cut.jp2: the file ends early"]
    (example,) = [example for example in read_examples(tmp_path, "verse") if example.label == "verse"]
    assert Path(example.ref.location).samefile(page[0].location)
    assert example.boxes == tuple(finding.box for finding in page[1].findings)


@settings(max_examples=16)
@given(st.sampled_from(["alto", "page"]), st.integers(1, 8), st.integers(0, 60), st.integers(0, 60))
def test_a_box_comes_back_from_a_layout_file_whatever_the_images_orientation(
    make_run, page, tmp_path_factory, kind, orientation, x, y
):
    folder, tags, box = tmp_path_factory.mktemp("layout"), Image.Exif(), Box(x, y, 29, 17)
    tags[274] = orientation
    Image.new("L", (150, 90)).save(path := folder / "a.jpg", exif=tags, dpi=(200, 100))
    width, height = (90, 150) if orientation > 4 else (150, 90)
    result = replace(page[1], width=width, height=height, findings=(replace(page[1].findings[0], box=box),))
    foliolens.export(make_run(folder / "run", [(PageRef(str(path), str(path)), result)]), kind, folder / kind)
    assert [example.boxes for example in read_examples(folder / kind, "verse")] == [(box,)]


def served_page(result, version, width=500, height=700):
    canvas = CanvasRef(
        f"https://example.org/canvas/{version}", f"https://example.org/m{version}", width, height
    )
    service = f"https://example.org/image/{version}"
    return PageRef(
        canvas.manifest, f"{service}/info.json", service=service, service_version=version, canvas=canvas
    ), result


def test_a_canvas_that_shows_part_of_an_image_keeps_its_selector(make_run, page, tmp_path):
    ref, result = served_page(page[1], 3)
    run = make_run(tmp_path / "run", [(replace(ref, part=ImagePart("9,0,500,700")), result)])
    foliolens.export(run, "iiif", tmp_path / "site")
    manifest = json.loads((tmp_path / "site/manifest.json").read_bytes())
    body = manifest["items"][0]["items"][0]["items"][0]["body"]
    assert body["selector"] == {"type": "ImageApiSelector", "region": "9,0,500,700", "rotation": "0"}
    assert body["source"]["service"][0]["id"] == ref.service


def test_iiif_passes_the_official_schema_for_local_and_served_pages(data, make_run, page, tmp_path):
    run = make_run(tmp_path / "run", [page, served_page(page[1], 2), served_page(page[1], 3)])
    foliolens.export(run, "iiif", tmp_path / "site", base_url="https://example.org/my poems/")
    checker = jsonschema.Draft7Validator(json.loads((data / "formats/schemas/iiif_3_0.json").read_text()))
    files = [file for file in (tmp_path / "site").rglob("*.json") if file.name != "info.json"]
    assert len(files) == 7
    for file in files:
        checker.validate(json.loads(file.read_bytes()))
        assert b"<script" not in file.read_bytes()


@given(st.integers(100, 9000), st.integers(100, 9000), st.integers(0, 1000), st.integers(0, 1000))
def test_annotations_are_in_canvas_units(make_run, page, tmp_path_factory, width, height, x, y):
    folder, result = tmp_path_factory.mktemp("iiif"), page[1]
    result = replace(result, findings=(replace(result.findings[0], box=Box(x, y, 300, 200)),))
    foliolens.export(
        make_run(folder / "run", [served_page(result, 3, width, height)]), "iiif", folder / "site"
    )
    (annotations,) = (folder / "site" / "annotations").iterdir()
    canvas, place = json.loads(annotations.read_bytes())["items"][0]["target"].split("#xywh=")
    expected = np.multiply((x, y, 300, 200), (width / result.width, height / result.height) * 2)
    assert canvas == "https://example.org/canvas/3"
    assert np.abs(np.array(place.split(","), int) - expected).max() <= 1


def test_crops_are_at_full_resolution_and_take_in_the_heading(run, page, tmp_path):
    foliolens.export(run, "crops", tmp_path)
    box, (first, _) = page[1].findings[0].box, sorted(tmp_path.glob("*.png"))
    crop, poem = np.asarray(Image.open(first)), np.asarray(Image.open(page[0].location))[box.slices]
    above = min(round(box.h / 2), box.y)
    side = (crop.shape[1] - box.w) // 2
    assert any(
        np.array_equal(crop[top : top + box.h, side : side + box.w], poem)
        for top in range(above - 1, above + 2)
    )
    assert first.name in (tmp_path / "crops.csv").read_text("utf-8-sig")


def test_a_page_whose_image_was_replaced_is_not_cropped(make_run, page, tmp_path):
    run = make_run(tmp_path / "run", [(page[0], replace(page[1], width=77))])
    assert "has changed" in foliolens.export(run, "crops", tmp_path / "crops").failures[0]
    assert not list((tmp_path / "crops").glob("*.png"))


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_the_crop_of_a_turned_poem_takes_in_its_heading(turns):
    upright = ArrayPicture(np.zeros((900, 700), np.uint8))
    poem = Finding("verse", 0.9, Box(200, 300, 240, 160), VerseEvidence(lines=8))
    evidence = replace(poem.evidence, turn_degrees=90 * turns)
    stored = replace(poem, box=turned_box(poem.box, -turns, upright), evidence=evidence)
    expected = turned_box(with_margin(VerseAnalysis(), poem, upright), -turns, upright)
    assert with_margin(VerseAnalysis(), stored, TurnedPicture(upright, 4 - turns)) == expected
