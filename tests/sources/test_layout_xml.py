from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback.documents import alto, encoded, write_files

from foliolens.errors import LimitError, UnreadableError
from foliolens.findings import Box
from foliolens.sources.limits import MAX_XML_BYTES
from foliolens.sources.listing import list_pages
from foliolens.sources.opening import read_lines
from foliolens.sources.refs import PageRef
from foliolens.training import read_examples
from foliolens.verse.inputs.layouts import read_verse_regions


def lines_of(xml, size=(60, 80)):
    Path("a.xml").write_bytes(xml)
    return read_lines(PageRef("a.png", "a.png", alto="a.xml"), *size)


@pytest.mark.parametrize("source", ["s", "s/a.png", "s/*.png"])
def test_alto_beside_an_image_is_found(tmp_path, source):
    write_files(tmp_path, {"s/a.png": encoded(), "s/a.xml": alto()})
    (ref,) = list_pages([source], "page")
    assert [line.text for line in read_lines(ref, 60, 80)] == ["A line of verse"]


@given(st.integers(1, 40), st.integers(-50, 500), st.integers(0, 700))
def test_lines_land_on_the_same_pixels_whatever_the_unit(unit, x, y):
    xml = alto(page=(600 * unit, 800 * unit), box=(x * unit, y * unit, 100 * unit, 20 * unit))
    assert [line.box for line in lines_of(xml, (600, 800))] == [Box(x, y, 100, 20).clipped(600, 800)]


def test_a_hyphen_ends_its_line_and_words_place_a_line_that_has_no_box():
    xml = b"""<alto><Layout><Page WIDTH="60" HEIGHT="80"><TextLine>
      <String CONTENT="ever" HPOS="1" VPOS="2" WIDTH="10" HEIGHT="5"/>
      <String CONTENT="last" HPOS="20" VPOS="3" WIDTH="10" HEIGHT="5"/><HYP CONTENT="172"/>
      </TextLine><TextLine HPOS="nan"><String CONTENT="nowhere"/></TextLine></Page></Layout></alto>"""
    assert [(line.text, line.box) for line in lines_of(xml)] == [("ever last-", (1, 2, 29, 6))]


def test_a_sidecar_of_another_kind_is_no_text():
    assert lines_of(b"<mix><Page/></mix>") == []


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (alto()[:150], "broken or cut off"),
        (b"", "broken or cut off"),
        (b"<a>" * 5000, "broken or cut off"),
        (b"<a>" + b"<b/>" * 3_000_000, "limit of 3,000,000 parts"),
        (alto(page=(800, 600)), "turned or cropped"),
        (alto(page=("", "")), "no WIDTH"),
    ],
    ids=["cut", "empty", "deep", "crowded", "turned", "no size"],
)
def test_unusable_alto_names_the_cause(xml, cause):
    with pytest.raises(UnreadableError, match=cause):
        lines_of(xml)


def test_oversized_xml_is_refused_unread():
    with Path("a.xml").open("wb") as file:
        file.truncate(MAX_XML_BYTES + 1)
    with pytest.raises(LimitError, match="limit of 64 MB"):
        read_lines(PageRef("a", "a", alto="a.xml"), 1, 1)


def test_entities_neither_read_files_nor_grow(tmp_path):
    Path("private.txt").write_text("private.png")
    write_files(tmp_path, {"private.png": encoded()})
    head = f'<!DOCTYPE alto [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    Path("b.xml").write_text(head + verse_alto("&e;"))
    with pytest.raises(UnreadableError, match="the image b is not found"):
        read_verse_regions(Path("b.xml"))
    laughs = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(UnreadableError, match="broken"):
        lines_of(f"<!DOCTYPE alto [{laughs}]>".encode() + alto("&e10;"))


def verse_alto(image, number=1, label="MainZone-Lg", block='HPOS="20" VPOS="40" WIDTH="60" HEIGHT="80">'):
    return f"""<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Description>
      <sourceImageInformation><fileName>{image}</fileName></sourceImageInformation></Description>
      <Tags><OtherTag ID="v" LABEL="{label}"/><OtherTag ID="p" LABEL="MainZone-P"/></Tags>
      <Layout><Page PHYSICAL_IMG_NR="{number}" WIDTH="120" HEIGHT="160">
      <TextBlock TAGREFS="x v" {block}</TextBlock>
      <TextBlock TAGREFS="p" HPOS="0" VPOS="0" WIDTH="9" HEIGHT="9"/>
      </Page></Layout></alto>"""


def verse_page(image, number=1):
    return f"""<PcGts><Metadata><MetadataItem name="page" value="{number}"/></Metadata>
      <Page imageFilename="{image}" imageWidth="120" imageHeight="160">
      <TextRegion custom="readingOrder {{index:0;}} structure {{type:MainZone-Lg;}}">
      <Coords points="20,40 80,50 70,120"/></TextRegion>
      <TextRegion custom="structure {{type:MainZone-P;}}"><Coords points="0,0 9,9"/></TextRegion>
      </Page></PcGts>"""


@pytest.mark.parametrize(
    ("xml", "image", "page"),
    [
        (verse_alto("../a.png", number=1289), "a.png", 1),
        (verse_alto("C:\\scans\\a.png", label="MainZone:Lg#2"), "a.png", 1),
        (verse_alto("a.tif", block='><Shape><Polygon POINTS="20 40 80 40 80 120"/></Shape>'), "a.png", 1),
        (verse_alto("book.tif", number=2), "book.tif", 2),
        (verse_page("a.png"), "a.png", 1),
        (verse_page("book.tif", number=3), "book.tif", 3),
    ],
    ids=["relative", "another machine", "polygon", "alto page", "page", "page page"],
)
def test_verse_regions_come_in_the_images_pixels(tmp_path, xml, image, page):
    write_files(
        tmp_path, {"a.png": encoded(), "book.tif": encoded("TIFF", pages=3), "page/a.xml": xml.encode()}
    )
    ref, boxes = read_verse_regions(Path("page/a.xml"))
    assert (ref.location, ref.page, boxes) == (str(tmp_path / image), page, [(10, 20, 30, 40)])


@pytest.mark.parametrize("label", ["MainZone-Lg", "mainzone:lg#2"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_folder_of_layouts_is_known_by_any_spelling_of_the_verse_label(tmp_path, label, encoding):
    write_files(tmp_path, {"a.png": encoded(), "a.xml": verse_alto("a.png", label=label).encode(encoding)})
    assert [example.boxes for example in read_examples(tmp_path, "verse")] == [((10, 20, 30, 40),)]


def test_a_verse_region_off_the_image_is_an_error_not_a_page_without_verse(tmp_path):
    xml = verse_alto("a.png", block='HPOS="900" VPOS="40" WIDTH="60" HEIGHT="80">')
    write_files(tmp_path, {"a.png": encoded(), "a.xml": xml.encode()})
    with pytest.raises(UnreadableError, match="outside the image"):
        read_verse_regions(Path("a.xml"))


@pytest.mark.parametrize("name", ["verse.alto.xml", "verse.page.xml"])
def test_the_reference_exports_are_read(data, tmp_path, name):
    xml = (data / "formats/valid-output" / name).read_bytes()
    write_files(tmp_path, {name: xml, "0007.jp2": encoded(size=(1204, 1853))})
    assert read_verse_regions(tmp_path / name)[1] == [(20, 40, 160, 240)]
