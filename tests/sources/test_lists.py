import unicodedata
from pathlib import Path

import pytest
from loopback.documents import encoded, landscape, workbook, write_files

from foliolens.sources.listing import list_pages
from foliolens.sources.notes import ListingNotes, Reason

CLEAN = "file,shelfmark,side,Box no\nscans/a.png,MS 1,recto,7\nscans/b é.png,MS 2,verso,8\n"


@pytest.fixture(autouse=True)
def scans(tmp_path):
    files = {"scans/a.png": encoded(), "scans/b é.png": encoded(), "book.tif": encoded("TIFF", pages=3)}
    write_files(tmp_path / "job", files)


def listed(content, name="list.csv", subject="page"):
    Path("job", name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(list_pages([f"job/{name}"], subject))


def test_a_tables_other_columns_travel_with_its_pages():
    assert [(ref.source, ref.record, ref.error) for ref in listed(CLEAN)] == [
        ("job/scans/a.png", {"shelfmark": "MS 1", "side": "recto", "Box no": "7"}, None),
        ("job/scans/b é.png", {"shelfmark": "MS 2", "side": "verso", "Box no": "8"}, None),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("file,shelfmark", "File , Shelfmark"),
        CLEAN.replace("file", "Path").replace("/", "\\"),
        "Survey of poems,\nSource,Library of Congress\n" + CLEAN,
        "File,Survey of 1999\n" + CLEAN.replace("file", "path"),
        CLEAN.replace("a.png", "A.PNG").replace("é.png", "é"),
        "Survey of the strongroom,,,\n\n" + CLEAN.replace("7\n", "7\n,,,\n\n"),
    ],
)
@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
def test_a_table_as_people_save_it_gives_the_clean_result(saved, name):
    assert listed(saved, name) == listed(CLEAN)


@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
def test_a_bare_list_needs_no_header(name, server):
    url = f"{server.url}/iiif/x/full/600,/0/default.jpg"
    refs = listed(f'"scans\\a.png"\r\n\r\n# from find:\njob/scans/b é.png\n{url}\nscans/Thumbs.db\n', name)
    assert [(ref.source, ref.error) for ref in refs] == [
        ("job/scans/a.png", None),
        ("job/scans/b é.png", None),
        (url, None),
    ]
    assert not server.requests


def test_a_row_describes_every_page_of_a_folder_or_manifest(server):
    manifest = server.manifest("Theirs", [server.image("p", landscape(20, 20))])
    refs = listed(f"file,url,title\nscans,,Ours\n,{manifest},Mine\n")
    assert [ref.record["title"] for ref in refs] == ["Ours", "Ours", "Mine"]
    assert refs[2].record["label"] == "f. 1"


def test_a_page_column_picks_a_page_only_where_the_file_has_several():
    refs = listed("file,page\nbook.tif,2.0\nscans/a.png,214\nbook.tif,9\n")
    assert [(ref.page, ref.error) for ref in refs] == [
        (2, None),
        (1, None),
        (4, "`page` is '9', but the file's pages are 1 to 3"),
    ]


def test_accents_find_their_file_in_either_unicode_form():
    assert listed(unicodedata.normalize("NFD", CLEAN)) == listed(CLEAN)


def test_a_date_filter_reads_written_dates_and_counts_those_in_doubt():
    dates = ["1 January 1867", "18560510", "1890-3-7", "1/2/1860", "1/2/1900", "n.d.", ""]
    Path("job/list.csv").write_text("file,date\n" + "".join(f"scans/a.png,{date}\n" for date in dates))
    refs = list_pages(["job/list.csv"], "page", dates=("1860", "1870"), notes=(notes := ListingNotes()))
    assert [ref.record["date"] for ref in refs] == ["1 January 1867", "1/2/1860", "n.d.", ""]
    assert notes.counts == {Reason.OUTSIDE_DATES: 3, Reason.AMBIGUOUS_DATE: 2, Reason.UNDATED: 2}
    assert "2 with no date" in notes.summary()[1]


@pytest.mark.parametrize(
    "lines", ["scans\nimage\nbook.tif", "image\nscans\nbook.tif", "gone.png\nimage\nscans\nbook.tif"]
)
def test_a_folder_named_like_a_column_is_no_header(lines):
    write_files(Path("job/image"), {"c.png": encoded()})
    assert len([ref for ref in listed(lines, "list.txt") if not ref.error]) == 6


@pytest.mark.parametrize("title", ["Star, The", '"Star', '"Star" of the East'])
def test_a_stray_comma_or_quote_fails_its_own_row_alone(title):
    refs = listed(f'file,title\nscans/a.png,{title}\nscans/b é.png,Post\nscans/a.png,"Sun, The"\n')
    assert refs[0].error and refs[0].source.endswith("list.csv, line 2")
    assert [(ref.record["title"], ref.error) for ref in refs[1:]] == [("Post", None), ("Sun, The", None)]


def test_a_workbook_reads_as_its_table_does_over_all_its_sheets():
    saved = workbook(
        About=[["Source", "The strongroom"], ["Made by", "the studio"]],
        Box7=[["Survey"], [], ["File", "Shelfmark", "Side", "Box no"], ["scans/a.png", "MS 1", "recto", 7.0]],
        Box8=[["", "Side", "Shelf mark", "File", "Box no"], ["", "verso", "MS 2", "scans/b é.png", 8]],
    )
    assert listed(saved, "list.xlsx") == listed(CLEAN)
    assert [ref.source for ref in listed(workbook(A=[["scans/a.png"], ["book.tif"]]), "list.xlsx")][:2] == [
        "job/scans/a.png",
        "job/book.tif",
    ]


def test_a_workbook_named_with_its_folder_describes_the_files_that_it_names():
    write_files(Path("job/scans"), {"box/c.png": encoded(), "box/d.png": encoded()})
    rows = [["Photograph", "Shelfmark"], ["a.png", "MS 1"], ["C", ""], ["e.png", "MS 3"]]
    Path("marks.xlsx").write_bytes(workbook("B2:B3", Sheet=rows))
    refs = list_pages(["job/scans", "marks.xlsx"], "photograph")
    assert [(ref.source, ref.record.get("shelfmark"), bool(ref.error)) for ref in refs] == [
        ("job/scans/a.png", "MS 1", False),
        ("job/scans/box/c.png", "MS 1", False),
        ("e.png", "MS 3", True),
        ("job/scans/b é.png", None, False),
        ("job/scans/box/d.png", None, False),
    ]


def test_bad_rows_fail_alone_and_keep_their_record():
    refs = listed("file,shelfmark\ngone.png,MS 1\n,MS 2\nlist.csv,MS 3\nscans/a.png,MS 4\n")
    assert [ref.record["shelfmark"] for ref in refs] == ["MS 1", "MS 2", "MS 3", "MS 4"]
    for ref, cause in zip(refs, ["no such file", "has no `file`", "not in another list"], strict=False):
        assert cause in ref.error
    assert refs[3].error is None
    assert len({ref.key for ref in refs}) == 4


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("shelfmark,side\nMS 1,recto\n", "no header row with a column `file`"),
        (CLEAN.encode("cp1252"), "save it as 'CSV UTF-8'"),
        (b"PK\x03\x04rest", "workbook"),
        ("", "empty"),
        ("file,side\n", "empty"),
    ],
)
def test_an_unusable_list_names_the_cause(content, cause):
    (ref,) = listed(content)
    assert cause in ref.error


def test_a_bare_name_finds_its_file_below_the_table_only_if_no_other_has_it():
    write_files(Path("job"), {"scans/box/c.png": encoded(), "old/a.png": encoded()})
    assert [(ref.source, bool(ref.error)) for ref in listed("file,side\nc.png,r\na.png,v\n")] == [
        ("job/scans/box/c.png", False),
        ("job/a.png", True),
    ]


def test_a_row_outside_the_dates_keeps_its_file_out_of_a_named_folder_too():
    Path("job/list.csv").write_text("file,date\nscans/a.png,1800\n")
    refs = list_pages(["job/scans", "job/list.csv"], "page", dates=("1860", None))
    assert [ref.source for ref in refs] == ["job/scans/b é.png"]


def test_a_capture_with_a_missing_band_fails_whole():
    (ref,) = listed("file,capture,band_nm\nscans/a.png,c,445\ngone.png,c,924\n", subject="capture")
    assert "gone.png: there is no such file" in ref.error


def test_rows_of_one_capture_are_its_bands():
    (ref,) = listed(
        "file,capture,Band nm,side\nscans/a.png,c,445,r\nscans/b é.png,c,924,r\n", subject="capture"
    )
    assert [band.band for band in ref.bands] == ["445", "924"]
    assert ref.record == {"capture": "c", "side": "r"}


def test_the_column_of_files_is_known_by_its_cells_whatever_its_name():
    (ref,) = listed("Bestand 2020,,\nSignatur,Datei,Datum\nMS 1,scans/a.png,1.3.1867\n")
    assert (ref.source, ref.error) == ("job/scans/a.png", None)
    assert ref.record == {"Signatur": "MS 1", "Datum": "1.3.1867", "date": "1.3.1867"}


def test_a_table_without_a_header_loses_no_first_row_in_silence():
    (ref,) = listed("scans/a.png,MS 1\nbook.tif,MS 2\n")
    assert "has no header row" in ref.error


def test_a_frame_number_that_a_workbook_stripped_of_its_zeros_is_found():
    write_files(Path("job"), {"scans/0007.png": encoded()})
    (ref,) = listed(workbook(Frames=[["file", "side"], [7, "recto"]]), "frames.xlsx")
    assert (ref.source, ref.error) == ("job/scans/0007.png", None)


def test_a_name_that_fits_two_files_is_a_failure_that_names_them():
    for box in ("a", "b"):
        Path("photos", box).mkdir(parents=True)
        Path("photos", box, "1.jpg").touch()
    Path("list.csv").write_text("file,shelfmark\n1.jpg,MS 1\n")
    failed, *loose = list_pages(["photos", "list.csv"], "page")
    assert "2 files fit this name, such as photos/a/1.jpg and photos/b/1.jpg" in failed.error
    assert [ref.record for ref in loose] == [{}, {}]
