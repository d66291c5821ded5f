"""Blocks become poems, and poems a bibliography."""

import csv
import json
from dataclasses import replace
from types import SimpleNamespace

import jsonschema
import pytest
from lxml import etree

import foliolens
from datasets import GATHERED
from foliolens.findings import Box, Finding, PageResult
from foliolens.registry import analysis_named
from foliolens.sources.refs import PageRef
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.poems import assemble, poems_on_page
from tests.recorded import record_run

VERSE = analysis_named("verse")
TEI = {"t": "http://www.tei-c.org/ns/1.0"}
OPENING, CLOSE = (
    "The ferry leaves at six,\n  And noses out to sea;",
    "The pilot trims his wicks,\n  And takes his tea.",
)


def block(x, y, text=CLOSE, **evidence):
    return Finding("verse", 0.9, Box(x, y, 200, 100), VerseEvidence(2, 1, text=text, **evidence))


def result(number, *findings, source=None, **record):
    record = {"title": "Évening <Star>", "date": "21 Feb 1859", "page_number": str(number)} | record
    return PageResult(
        source=source or f"{number}.png", width=1000, height=1500, analysis="verse", model="m",
        record={name: value for name, value in record.items() if value}, findings=findings,
    )  # fmt: skip


def poems(*results):
    return list(assemble(SimpleNamespace(result=one, identity=one.source) for one in results))


BEGUN = block(750, 1380, OPENING, poem_title="THE FERRY.", heading="THE FERRY.", closes_page=True)
ENDED = block(20, 60, opens_page=True, author="Ann van Dyke, Jr.", signature="Ann van Dyke, Jr.")


def test_a_poem_runs_on_to_the_next_page():
    other, ferry = poems(result(1, block(20, 500), BEGUN), result(2, ENDED))
    assert (len(other.parts), ferry.title, ferry.author) == (1, "THE FERRY.", "Ann van Dyke, Jr.")
    assert (ferry.text, ferry.lines, ferry.first_line) == (
        f"{OPENING}\n{CLOSE}",
        4,
        "The ferry leaves at six,",
    )


@pytest.mark.parametrize(
    "after",
    [
        result(3, ENDED),
        result(2, ENDED, date="22 Feb 1859"),
        result(2, block(20, 60)),
        result(2, block(20, 60, opens_page=True, heading="TEA.", poem_title="TEA.")),
        result(2, block(20, 60, "Row on,\nRow on.", opens_page=True)),
        result(2, block(20, 60, opens_page=True, continues=False)),
    ],
    ids=[
        "a page between",
        "another issue",
        "not at the head",
        "a title",
        "another metre",
        "parted in review",
    ],
)
def test_what_parts_two_pages(after):
    assert len(poems(result(1, BEGUN), after)) == 2


@pytest.mark.parametrize(("name", "count"), [("scan_010.jp2", 1), ("scan_012.jp2", 2), ("other_010.jp2", 2)])
def test_loose_scans_follow_each_other_by_their_numbers(name, count):
    pages = ((BEGUN, "scan_009.jp2"), (ENDED, name))
    assert len(poems(*(result(1, found, source=file, page_number="") for found, file in pages))) == count


def test_a_running_head_is_no_new_title():
    head = block(20, 60, opens_page=True, heading="The Ferry", poem_title="The Ferry")
    assert len(poems(result(1, BEGUN), result(2, head))) == 1


def test_a_person_joins_and_parts_blocks():
    left, under, right = block(20, 100), block(20, 600), block(250, 100)

    def decided(found, continues):
        return replace(found, evidence=VERSE.corrected(found.evidence, {"continues": continues}))

    joined = VERSE.linked([left, under, decided(right, True)])
    assert poems_on_page(joined) == [[0, 2], [1]]
    assert poems_on_page(VERSE.linked([*joined[:2], decided(joined[2], False)])) == [[0], [1], [2]]
    assert poems_on_page(VERSE.linked([decided(under, True), left])) == [[1, 0]]
    assert len(poems(result(1, left), result(2, decided(right, True)))) == 1


def test_an_id_outlasts_another_box_other_text_and_other_findings():
    [before] = poems(result(1, block(400, 700)))
    _, after = poems(result(1, block(20, 100), block(403, 698, None)))
    assert before.id == after.id != poems(result(2, block(400, 700)))[0].id
    assert len({poem.id for poem in poems(result(1, block(400, 700), block(400, 701)))}) == 2


def test_a_crop_holds_the_whole_heading():
    frame = Box(380, 100, 260, 700)
    assert VERSE.crop_box(block(400, 700, frame=frame)).intersection(frame) == frame


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bibliography")
    hostile = block(20, 100, "I.\n\n=1+1 <b>\x01\nAnd so.\n\nCHORUS.", author="H. B.", credit="Exchange")
    results = [
        result(1, hostile, block(20, 500, None, text_reason="too faint"), BEGUN),
        result(2, ENDED),
        replace(result(3), warnings=("the print is too small",)),
        replace(result(4), status="error", error="the file ends early"),
        result(5, date="1860"),
    ]
    for one in results:
        (folder / one.source).write_text(one.source)
    refs = [PageRef(one.source, str(folder / one.source), record=one.record) for one in results]
    run = record_run(folder / "run", zip(refs, results, strict=True))
    for name in VERSE.own_formats:
        foliolens.export(run, name, folder / name)
    return folder


def rows(path):
    return list(csv.DictReader(path.open(encoding="utf-8-sig", newline="")))


def test_the_table_has_a_row_for_each_poem_and_none_for_warnings(exported):
    hostile, unread, ferry = rows(exported / "poems")
    assert hostile["first_line"].startswith("'=1+1") and unread["text_reason"] == "too faint"
    assert [ferry[name] for name in ("poem_title", "pages", "blocks", "lines")] == [
        "THE FERRY.",
        "1-2",
        "2",
        "4",
    ]


def test_counts_are_by_title_and_year(exported):
    names = "year", "pages", "poems", "lines", "pages_failed"
    counts = [[row[name] for name in names] for row in rows(exported / "counts")]
    assert counts == [["1859", "3", "3", "8", "1"], ["1860", "1", "0", "0", "0"]]


def test_tei_ties_stanzas_to_zones(exported):
    root = etree.parse(exported / "tei")
    ferry = root.findall(".//t:div", TEI)[2]
    [stanza] = ferry.findall("t:lg", TEI)
    assert [etree.QName(child).localname for child in stanza] == ["l", "l", "pb", "l", "l"]
    assert stanza[1].get("rend") == "indent1" and ferry.find(".//t:date", TEI).get("when") == "1859-02-21"
    zones = [root.xpath("id($name)", name=name[1:])[0] for name in ferry.get("facs").split()]
    assert [(zone.get("ulx"), zone.get("lry")) for zone in zones] == [("750", "1480"), ("20", "160")]


def test_csl_has_names_and_dates_as_zotero_takes_them(exported):
    hostile, _, ferry = json.loads((exported / "csl").read_text("utf-8"))
    assert ferry["author"] == [{"given": "Ann", "family": "van Dyke", "suffix": "Jr."}]
    assert (ferry["title"], ferry["issued"]) == ("THE FERRY", {"date-parts": [[1859, 2, 21]]})
    assert hostile["author"] == [{"literal": "H. B."}]


def test_tei_and_csl_pass_their_own_schemas(exported):
    schemas = GATHERED / "verse" / "schemas"
    if not schemas.is_dir():
        pytest.skip("the schemas come from `python -m datasets verse/schemas`")
    etree.RelaxNG(file=str(schemas / "tei_all.rng")).assertValid(etree.parse(exported / "tei"))
    files = exported / "csl", schemas / "csl-data.json"
    jsonschema.validate(*(json.loads(file.read_text("utf-8")) for file in files))
