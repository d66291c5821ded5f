"""What eScriptorium and kraken need of ALTO and PAGE, and names that no export may trip over."""

import io
import os

import numpy as np
import pytest
from imaging.pictures import GREY, error_of, saved, tiff
from lxml import etree
from matplotlib.figure import Figure
from PIL import Image
from recorded import record_run

import foliolens
from foliolens.figures import save
from foliolens.figures.text import add_title
from foliolens.findings import Box, Finding, PageResult
from foliolens.sources.refs import PageRef
from foliolens.verse.evidence import VerseEvidence

POEM = Finding("verse", 0.9, Box(10, 20, 30, 40), VerseEvidence(lines=4))


def run_of(folder, files, page=1):
    pages = []
    for name, content in files.items():
        (path := folder / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        result = PageResult(
            source=name, page=page, width=128, height=96, analysis="verse", model="m", findings=(POEM,)
        )
        pages.append((PageRef(name, str(path), page), result))
    return record_run(folder / "run", pages)


def named_pictures(folder):
    roots = [etree.parse(file).getroot() for file in sorted(folder.glob("*.xml"))]
    return [root.findtext(".//{*}fileName") or root.find("{*}Page").get("imageFilename") for root in roots]


@pytest.mark.parametrize(
    "kind, schema, points",
    [
        ("alto", "http://www.loc.gov/standards/alto/v4/alto.xsd", "10 20 40 20 40 60 10 60"),
        ("page", "/PAGE/gts/pagecontent/2019-07-15/pagecontent.xsd", "10,20 40,20 40,60 10,60"),
    ],
)
def test_a_file_has_what_escriptorium_asks_for(tmp_path, kind, schema, points):
    foliolens.export(run_of(tmp_path, {"scans/p1.jpg": saved(GREY, "JPEG")}), kind, tmp_path / kind)
    root = etree.parse(next((tmp_path / kind).glob("*.xml"))).getroot()
    assert root.get("{http://www.w3.org/2001/XMLSchema-instance}schemaLocation").endswith(schema)
    assert root.xpath("//@POINTS | //@points") == [points]
    assert named_pictures(tmp_path / kind) == ["p1.jpg"]
    assert (tmp_path / kind / "p1.jpg").samefile(tmp_path / "scans/p1.jpg")


def turned_jpeg():
    tags = Image.Exif()
    tags[274] = 3
    return saved(GREY[::-1, ::-1], "JPEG", exif=tags)


@pytest.mark.parametrize(
    "name, content, page",
    [
        ("book.pdf", saved(GREY, "PDF"), 1),
        ("reel.tif", saved(~GREY, "TIFF", save_all=True, append_images=[Image.fromarray(GREY)]), 2),
        ("deep.tif", tiff(GREY.astype(np.uint16) * 257), 1),
        ("turned.jpg", turned_jpeg(), 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_named_picture_opens_as_the_page(tmp_path, name, content, page):
    foliolens.export(run_of(tmp_path, {name: content}, page), "alto", tmp_path / "alto")
    (picture,) = named_pictures(tmp_path / "alto")
    assert error_of(np.asarray(Image.open(tmp_path / "alto" / picture).convert("L")), GREY) < 2


def test_scans_of_one_name_keep_their_own_pictures(tmp_path):
    files = {"a/1.png": saved(GREY, "PNG"), "b/1.png": saved(~GREY, "PNG")}
    foliolens.export(run_of(tmp_path, files), "page", tmp_path / "out")
    assert {(tmp_path / "out" / name).read_bytes() for name in named_pictures(tmp_path / "out")} == {
        *files.values()
    }


def test_no_scan_is_lost_to_an_export_into_its_folder_or_one_that_it_was_moved_to(tmp_path):
    content = saved(GREY, "PNG")
    run = run_of(tmp_path, {"scans/1.png": content})
    foliolens.export(run, "alto", tmp_path / "scans", overwrite=True)
    foliolens.export(run, "alto", tmp_path / "out")
    (tmp_path / "scans/1.png").replace(moved := tmp_path / "out/1.png")
    foliolens.export(run, "alto", tmp_path / "out", overwrite=True)
    assert not moved.is_symlink() and moved.read_bytes() == content


def test_the_links_of_an_earlier_export_go_with_it(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        run = run_of(tmp_path / name, {f"{name}.png": saved(GREY, "PNG")})
        foliolens.export(run, "alto", tmp_path / "out", overwrite=True)
    assert [file.name for file in (tmp_path / "out").glob("*.png")] == ["b.png"]


@pytest.mark.parametrize("kind", ["alto", "page", "iiif", "crops", "csv"])
def test_no_file_name_breaks_an_export(tmp_path, kind):
    names = ["\U00020000" * 62 + ".png", "x" * 251 + ".png", "US$_1 & <US$_2>\x01.png"]
    run = run_of(tmp_path, {name: saved(GREY + number, "PNG") for number, name in enumerate(names)})
    assert not foliolens.export(run, kind, tmp_path / ("o" * 255)).failures
    if kind in ("alto", "page"):
        assert all(
            (tmp_path / ("o" * 255) / name).exists() for name in named_pictures(tmp_path / ("o" * 255))
        )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name", ["US$_1_and_US$_2.png", r"a\$^$$.png", "folder/" * 600, os.fsdecode(b"\xe9\t")]
)
def test_no_file_name_breaks_a_figure_or_runs_off_it(name):
    figure = Figure((6, 3), layout="constrained")
    figure.subplots()
    add_title(figure, name, "a warning " * 50)
    save(figure, io.BytesIO(), dpi=30)
    assert figure.texts[0].get_window_extent().width < figure.bbox.width
