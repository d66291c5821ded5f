import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback.documents import workbook

from foliolens.errors import UsageError
from foliolens.findings import Box
from foliolens.learning.tables import read_table
from foliolens.training import read_examples

CLEAN = 'file,label,group,fold,boxes\nä.png,verse,Star,1,"[[1, 2, 30, 40]]"\nb.png,other,Sun,2,[]\n'
AS_SAVED = {
    "semicolons": CLEAN.replace(",", ";").replace("; ", ", ").replace(";1;", ";1,0;").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows lines": CLEAN.replace("\n", "\r\n").encode(),
    "letter case": CLEAN.replace("file,label", " File , LABEL").replace("verse", "Verse").encode(),
    "title and empty rows": ("My pages, 1859,,,\n,,,,\n" + CLEAN.replace("\nb", "\n,,,,\n\nb")).encode(),
    "workbook": workbook(
        Labels=[
            ["file", "label", "group", "fold", "boxes"],
            ["ä.png", "verse", "Star", 1, "1,2,30,40"],
            ["b.png", "other", "Sun", 2.0, "[]"],
        ]
    ),
    "separator hint": ("sep=,\n" + CLEAN).encode(),
}


def read(tmp_path, content, analysis="verse"):
    (tmp_path / "labels.csv").write_bytes(content)
    return read_examples(tmp_path / "labels.csv", analysis)


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_as_people_save_it_reads_like_the_clean_one(tmp_path, form):
    examples = read(tmp_path, AS_SAVED[form])
    assert [(e.ref.location, e.label, e.group, e.fold, e.boxes) for e in examples] == [
        (str(tmp_path / "ä.png"), "verse", "Star", 1, (Box(1, 2, 30, 40),)),
        (str(tmp_path / "b.png"), "other", "Sun", 2, ()),
    ]


@pytest.mark.parametrize(
    "content, cause",
    [
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (b"PK\x03\x04workbook", "workbook"),
        (b"", "no header row"),
        (b"file,kind\na.png,verse", "no column `label`"),
        (b"file,label,Label\na.png,verse,other", "two columns"),
        (b"file,label,boxes\na.png,verse,1,2,3,4", "line 2: more cells"),
        (b'file,label,boxes\na.png,verse,"1,2,3"', "line 2: `boxes`"),
        (b'file,label\n"a.png,verse\nb.png,other', "quote"),
        (b"file,label\na.png,verse\na.png,other", "labelled differently"),
        (b"file,label\na.png,Gedicht\nb.png,other", "Gedicht"),
    ],
)
def test_an_unusable_table_names_the_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, content)


def test_a_label_table_finds_files_as_a_list_does_and_takes_1_0_for_1(tmp_path):
    (tmp_path / "e\u0301.png").touch()
    first, second = read(tmp_path, "file,label\n\u00e9.png,1\nb.png,1.0\n".encode())
    assert (first.ref.error, first.label, second.label) == (None, "verse", "verse")


def test_rows_of_one_capture_are_its_bands(tmp_path):
    table = (
        b"capture;file;band_nm;label\nA;a1.tif;445,5;Carbon\na;a2.tif;ir;carbon.\nB;b1.tif;940 nm;Iron gall\n"
    )
    first, second = read(tmp_path, table, "ink")
    assert (first.label, [band.band for band in first.ref.bands]) == ("carbon", ["445.5", "IR"])
    assert (second.label, second.group, second.ref.bands[0].band) == ("Iron gall", "B", "940")


def test_a_folder_inside_a_class_is_one_group(tmp_path):
    for name in ("Palm leaf/a.jpg", "paper/codex/1r.jpg", "paper/codex/1v.jpg", "paper/._1r.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    examples = read_examples(tmp_path, "material")
    assert [example.label for example in examples] == ["palm_leaf", "paper", "paper"]
    assert examples[0].group != examples[1].group == examples[2].group


CELLS = st.text('ab ,;\t"\né', max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_comes_back(tmp_path_factory, rows, delimiter):
    text, path = io.StringIO(), tmp_path_factory.getbasetemp() / "any.csv"
    csv.writer(text, delimiter=delimiter).writerows([("file", "note"), *rows])
    path.write_bytes(text.getvalue().encode())
    assert [row.cells for row in read_table(path, ["file"]).rows()] == rows


def test_a_comma_that_could_mean_thousands_is_not_guessed(tmp_path):
    (tmp_path / "t.csv").write_text('a,b\n"1,234","0,234"\n')
    (row,) = read_table(tmp_path / "t.csv").rows()
    assert row.number(row.get("b")) == 0.234
    with pytest.raises(UsageError, match="thousands"):
        row.number(row.get("a"))
