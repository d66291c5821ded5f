import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback.documents import batch_files, encoded, mets, write_files

from foliolens.errors import UsageError
from foliolens.sources.listing import list_pages
from foliolens.sources.opening import open_page, read_lines

ISSUE = "all/batch_a/data/sn83045462/0028065419A/1859022101"


@pytest.fixture
def batch(tmp_path):
    return write_files(tmp_path / "all/batch_a", batch_files())


def pages(source, **options):
    refs = list_pages([str(source)], "page", **options)
    return [(Path(ref.source).name, ref.record.get("date"), ref.error) for ref in refs]


FIRST = [("0007.jp2", "1859-02-21", None), ("0008.jp2", "1859-02-21", None)]
SECOND = [("0007.jp2", "1860-01-02", None), ("0008.jp2", "1860-01-02", None)]


def test_a_page_has_its_issues_record_and_text(batch):
    ref = list(list_pages(["all"], "page"))[1]
    assert ref.source == f"{ISSUE}/0008.jp2"
    assert ref.record == {
        "title": "The Daily Example",
        "date": "1859-02-21",
        "lccn": "sn83045462",
        "edition": "1",
        "page_number": "2",
        "link": "https://www.loc.gov/resource/sn83045462/1859-02-21/ed-1/?sp=2",
    }
    assert read_lines(ref, 60, 80)[0].box == (10, 20, 30, 5)


@pytest.mark.parametrize(
    "below",
    ["..", "", "data", "data/batch.xml", "data/sn83045462", "data/sn83045462/0028065419A", "**/*.jp2"],
)
def test_any_level_of_a_batch_gives_each_page_once_and_no_target(batch, below):
    assert pages(batch / below) == FIRST + SECOND


def test_an_issue_its_mets_or_one_of_its_pages_can_be_named(batch):
    assert pages(ISSUE) == pages(f"{ISSUE}/1859022101.xml") == FIRST
    assert pages(f"{ISSUE}/*") == FIRST
    assert pages(f"{ISSUE}/0008.jp2") == FIRST[1:]


@pytest.mark.parametrize(("folder", "expected"), [(ISSUE, FIRST), ("all/batch_a/data", FIRST + SECOND)])
def test_a_shell_star_inside_a_batch_gives_each_page_once(batch, folder, expected):
    refs = list_pages(sorted(map(str, Path(folder).iterdir())), "page")
    assert [(Path(ref.source).name, ref.record.get("date"), ref.error) for ref in refs] == expected


def test_a_zipped_batch_gives_the_same_pages(batch):
    assert pages(shutil.make_archive("packed", "zip", batch)) == FIRST + SECOND


def test_folders_need_not_be_named_by_the_convention_if_the_batch_lists_them(tmp_path):
    listing = b"<batch><issue>one/mets.xml</issue></batch>"
    files = {"NAME_batch.xml": listing, "one/mets.xml": mets("1859-02-21", ["0007"]), "one/0007.jp2": b""}
    assert pages(write_files(tmp_path, files)) == FIRST[:1]


def test_a_print_reel_and_an_unfilmed_page_are_read(tmp_path):
    write_files(tmp_path, batch_files(dates=["1859-02-21"], frames=[None, "0007"], reel="print"))
    (ref,) = list_pages(["data"], "page")
    assert ref.record["page_number"] == "2"


def test_the_pdf_stands_in_for_a_missing_jp2_and_a_missing_page_fails(batch):
    for name in ("0007.jp2", "0008.jp2", "0008.pdf"):
        Path(ISSUE, name).unlink()
    assert pages(ISSUE) == [
        ("0007.pdf", "1859-02-21", None),
        ("0008.jp2", "1859-02-21", "the METS file lists this file, but it is missing"),
    ]


def test_missing_issues_are_one_failure_after_the_pages(batch):
    shutil.rmtree(ISSUE)
    *found, (name, _, error) = pages(batch)
    assert (found, name) == (SECOND, "batch.xml")
    assert error.startswith("1 of the batch's 2 issues are missing")
    assert pages(batch, dates=("1860", None)) == SECOND


def test_broken_mets_is_reported_and_its_images_are_still_read(batch):
    Path(ISSUE, "1859022101.xml").write_bytes(mets("1859-02-21", ["0007"])[:200])
    failure, *rest = pages(batch)
    assert "broken or cut off" in failure[2]
    assert rest == [("0007.jp2", None, None), ("0008.jp2", None, None), *SECOND]


def test_a_batch_cannot_name_files_outside_itself(tmp_path):
    outside = write_files(
        tmp_path / "outside", {"x.jp2": encoded("JPEG2000"), "m.xml": mets("1859-02-21", ["x"])}
    )
    listing = (
        f"<batch><issue>../outside/m.xml</issue><issue>{outside}/m.xml</issue><issue>i/m.xml</issue></batch>"
    )
    files = {
        "batch.xml": listing.encode(),
        "i/m.xml": mets("1859-02-21", ["../../outside/x", f"{outside}/x"]),
    }
    write_files(tmp_path / "batch", files)
    for source in ("batch", "batch/batch.xml"):
        assert [bool(error) for _, _, error in pages(source)] == [True, True, True]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [(("1860", None), SECOND), ((None, "1859-02"), FIRST), (("1859-02-21", "1860-01-02"), FIRST + SECOND)],
)
def test_dates_limit_a_batch(batch, dates, expected):
    assert pages(batch, dates=dates) == expected


@pytest.mark.parametrize("dates", [("01/02/1859", None), (None, "1859-02-30"), ("1860", "1859")])
def test_wrong_dates_are_refused_before_any_listing(dates):
    with pytest.raises(UsageError, match="date"):
        list_pages([], "page", dates=dates)


def test_real_batches_give_pages_in_mets_order_with_text_on_the_page(data):
    missing_image, missing_issues, first, second = list_pages([str(data / "formats/ndnp")], "page")
    assert missing_image.record["title"] == "The Evening star"
    assert "14 of the batch's 15 issues" in missing_issues.error
    assert [(Path(ref.source).name, ref.record["page_number"]) for ref in (first, second)] == [
        ("1292.jp2", "1"),
        ("1289.jp2", "2"),
    ]
    picture = open_page(second)
    heading = read_lines(second, picture.width, picture.height)[0]
    assert (heading.text, heading.box) == ("Page Two", (330, 241, 206, 43))


@given(st.floats(0.05, 0.98), st.sampled_from(["data/batch.xml", "data/sn*/*/1859022101/1859022101.xml"]))
def test_an_index_that_is_cut_off_anywhere_never_loses_pages_in_silence(tmp_path_factory, kept, name):
    index = next(write_files(tmp_path_factory.mktemp("batch"), batch_files()).glob(name))
    whole = index.read_bytes().strip()
    index.write_bytes(whole[: int(kept * len(whole))])
    assert any(error for _, _, error in pages(index))


@pytest.mark.parametrize(
    "ending", [b"\0" * 500, b"<!--" + b" signed" * 50 + b" -->"], ids=["padding", "comment"]
)
def test_a_whole_batch_file_with_a_slip_is_read_whatever_follows_its_end(batch, ending):
    index = batch / "data/batch.xml"
    sound = pages(index)
    index.write_bytes(index.read_bytes().replace(b"<reel>", b"<reel>&") + ending)
    assert pages(index) == sound and len(sound) == 4
