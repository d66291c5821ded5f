from dataclasses import replace

from lxml import html
from PIL import Image
from recorded import record_run

import foliolens
from foliolens.exports.html import entries, overview
from foliolens.findings import Box, Finding, PageResult
from foliolens.material.evidence import LaidLines, MaterialEvidence, SampleVote
from foliolens.sources.local.folders import local_file
from foliolens.synthetic.inks import write_sample
from foliolens.verse.evidence import VerseEvidence

BOX = Box(5, 5, 40, 40)
POEM = """The ferryman has shipped his oar,
The lamps are lit along the shore,
And every boat that left at noon
Comes homeward underneath the moon."""


def report_on(run, tmp_path):
    foliolens.export(run, "html", path := tmp_path / "report.html")
    return html.fromstring(path.read_bytes())


def words(element):
    return " ".join(element.text_content().split())


def made_run(tmp_path, analysis, pages, **options):
    """`pages` are pairs of a record and findings."""
    made = []
    for number, (record, findings) in enumerate(pages):
        Image.new("L", (60, 60 + number), 200).save(path := tmp_path / f"scan{number}.png")
        ref = replace(local_file(str(path), str(path)), record=record)
        about = {"width": 60, "height": 60 + number, "analysis": analysis, "model": f"{analysis}-default@1"}
        made.append((ref, PageResult(source=ref.source, record=record, findings=findings, **about)))
    return record_run(tmp_path / "run", made, analysis, **options)


def poems_by_date(tmp_path, *dates, **options):
    poem = Finding("verse", 0.9, BOX, VerseEvidence(text=POEM))
    return made_run(tmp_path, "verse", [({"title": "Star", "date": d}, (poem,)) for d in dates], **options)


def test_it_stands_alone_and_keeps_users_text_as_text(run, page, tmp_path):
    report = report_on(run, tmp_path)
    outside = [source[:23] for source in report.xpath("//@src | //@href") if not source.startswith("#")]
    assert outside == ["data:image/jpeg;base64,"] * len(page[1].findings)
    assert not report.xpath("//script | //h3/b | //td//b")
    for expected in (page[1].record["title"], "1859", "verse-default@test", "ends early", "too small"):
        assert expected in words(report)


def test_it_opens_in_plain_words_and_lists_objects_by_shelfmark(tmp_path):
    paper = Finding("paper", 0.995, BOX, MaterialEvidence())
    unknown = Finding("undetermined", 0.6, BOX, MaterialEvidence(), reason="out of focus")
    pages = [({"shelfmark": "MS 10"}, (paper,)), ({"shelfmark": "MS 9", "side": "verso"}, (unknown,))]
    report = report_on(made_run(tmp_path, "material", [*pages, ({}, (paper,))]), tmp_path)
    assert "examined 3 photographs, and found 3 fragments: 2 paper and 1 undetermined." in words(report)
    assert [[words(cell) for cell in row][1:] for row in report.xpath("//table[@id='contents']/tr")] == [
        ["MS 9, verso", "undetermined", ""],
        ["MS 10", "paper", "over 99%"],
        ["scan2.png", "paper", "over 99%"],
    ]
    assert report.xpath("//h3/text()") == ["MS 9, verso", "MS 10", "scan2.png"]
    assert "pulped fibres" in words(report) and "out of focus" in words(report)
    assert str(tmp_path) not in words(report)
    assert {link[1:] for link in report.xpath("//a/@href")} == set(report.xpath("//section/@id"))


def test_the_pieces_of_a_plate_are_outlined_and_numbered_as_in_the_table(tmp_path):
    vote = SampleVote(Box(10, 10, 20, 20), "paper", 0.9)
    evidence = MaterialEvidence(samples=(vote,), laid_lines=LaidLines(90, 4, BOX))
    corners = (5, 5), (45, 5), (45, 45)
    pieces = (Finding("paper", 0.9, BOX, evidence, corners),) * 2
    report = report_on(made_run(tmp_path, "material", [({"shelfmark": "P. 1"}, pieces)]), tmp_path)
    assert [words(row[1]) for row in report.xpath("//*[@id='contents']/tr")] == [
        "P. 1 fragment 1 of 2",
        "P. 1 fragment 2 of 2",
    ]
    assert report.xpath("//*[@class='plan']//b/text()") == ["1", "2"]
    assert report.xpath("//*[@class='plan']//polygon/@points") == ["5,5 45,5 45,45"] * 2
    captions = report.xpath("//*[@id='n2']//figcaption/text()")
    assert [caption.partition(",")[0] for caption in captions] == ["The surface", "Laid lines"]


def test_an_ink_is_shown_in_both_lights_and_called_screening(tmp_path):
    (tmp_path / "leaf").mkdir()
    for nm, band in write_sample("iron-gall", 6, bands=("550", "940")).bands.items():
        Image.fromarray(band).save(tmp_path / "leaf" / f"leaf_{nm}nm.png")
    list(foliolens.scan(tmp_path / "leaf", "ink", run=tmp_path / "run", jobs=1))
    report = report_on(tmp_path / "run", tmp_path)
    assert report.xpath("//*[@class='crops']//figcaption/text()") == ["550 nm", "940 nm"]
    (_, visible), (_, infrared) = (
        map(int, at.split(",")) for at in report.find(".//polyline").get("points").split()
    )
    assert visible < infrared, "the curve falls, and y counts down"
    assert "screening" in words(report.find(".//aside")) and "By title" not in words(report)


def test_poems_are_charted_over_time_and_reprints_listed(tmp_path):
    run = poems_by_date(tmp_path, "1 January 1867", "18670510", "1869-3-7", "")
    list(foliolens.group(run))
    report = report_on(run, tmp_path)
    assert [words(bar).partition(" on")[0] for bar in report.xpath("//rect")] == [
        "1867: 2 poems",
        "1868: 0 poems",
        "1869: 1 poem",
    ]
    listed = [words(link).removeprefix("Star, ") for link in report.xpath("//*[@id='contents']//a")]
    assert listed == ["Star", "1 January 1867", "18670510", "1869-3-7"]
    assert len(report.xpath("//section[@class='group']//li")) == 4


def test_many_years_of_a_title_are_counted_together(tmp_path, monkeypatch):
    monkeypatch.setattr(overview, "_MOST_TITLE_YEARS", 2)
    report = report_on(poems_by_date(tmp_path, "1860", "1864", "1862"), tmp_path)
    assert [words(cell) for cell in report.xpath("//*[@id='counts']/tr/td")] == [
        "Star",
        "1860 to 1864",
        "3",
        "3",
    ]


def test_a_long_report_stops_at_its_limits_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "PICTURE_BYTES", 1)
    monkeypatch.setattr(overview, "DESCRIBED_RECORDS", 2)
    monkeypatch.setattr(overview, "LISTED_RECORDS", 3)
    report = report_on(poems_by_date(tmp_path, *map(str, range(1860, 1865)), finish=False), tmp_path)
    assert [len(report.xpath(kind)) for kind in ("//img", "//article", "//*[@id='contents']/tr")] == [1, 2, 3]
    assert "found 5 poems" in words(report) and "size limit" in words(report) and "cut short" in words(report)
