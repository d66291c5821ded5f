from pathlib import Path

import pytest
from loopback.documents import alto, batch_files, encoded, tarred, write_files, zipped

from foliolens.sources.listing import list_pages
from foliolens.sources.locations import exists
from foliolens.sources.notes import ListingNotes, Reason
from foliolens.sources.opening import open_page, read_lines

PAGES = {f"box/{number}.png": encoded(size=(60 + number, 80)) for number in (1, 2, 3)}


def widths(source, subject="page"):
    return [ref.error or open_page(ref).width for ref in list_pages([source], subject)]


@pytest.mark.parametrize(("name", "compression"), [("a.tar", ""), ("a.tar.gz", "gz"), ("a.TBZ2", "bz2")])
def test_a_tar_file_is_read_like_a_folder(tmp_path, name, compression):
    write_files(tmp_path / "s", {name: tarred(PAGES | {"./box/1.xml": alto()}, compression)})
    assert widths("s") == [61, 62, 63]
    (ref,) = list_pages([f"s/{name}/box/1.png"], "page")
    assert read_lines(ref, 61, 80)[0].text == "A line of verse"
    assert exists(ref.location) and not exists(ref.location.replace("1.png", "4.png"))


@pytest.mark.parametrize("kept", [100, 1024, 1100, 1700, 3072])
def test_a_tar_file_that_is_cut_off_anywhere_is_reported(kept):
    Path("a.tar").write_bytes(tarred(PAGES)[:kept])
    (failure,) = widths("a.tar")
    assert "damaged or cut off" in failure


@pytest.mark.parametrize("unpacked_in", ["s/scans/box", "s/box", "s/scans", "s/scans (1)"])
@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_that_is_partly_unpacked_gives_each_page_once(tmp_path, unpacked_in, pack):
    write_files(
        tmp_path, {f"s/scans.{pack.__name__[:3]}": pack(PAGES), f"{unpacked_in}/2.png": PAGES["box/2.png"]}
    )
    assert widths("s") == [61, 62, 63]
    assert len(list(list_pages(list(map(str, Path("s").iterdir())), "page"))) == 3


def test_a_file_whose_unpacking_broke_off_comes_from_the_archive_and_an_edited_one_comes_too(tmp_path):
    unpacked = {"box/1.png": PAGES["box/1.png"], "box/2.png": PAGES["box/2.png"][:40], "box/3.png": encoded()}
    write_files(tmp_path / "s", {"scans.zip": zipped(PAGES)} | unpacked)
    skipped = []
    refs = list_pages(["s"], "page", notes=ListingNotes(skipped.append))
    assert {ref.source: open_page(ref).width for ref in refs} == {
        "s/box/1.png": 61,
        "s/scans.zip/box/2.png": 62,
        "s/scans.zip/box/3.png": 63,
        "s/box/3.png": 60,
    }
    assert sorted(skipped) == [("s/box/2.png", Reason.REPEAT), ("s/scans.zip/box/1.png", Reason.REPEAT)]


def test_a_partly_unpacked_capture_or_batch_is_read_whole(tmp_path):
    bands = {"a_VIS.png": encoded(), "a_IR.png": encoded(shade=90)}
    write_files(tmp_path / "s", {"a.zip": zipped(bands), "a/a_VIS.png": bands["a_VIS.png"]})
    assert [len(ref.bands) for ref in list_pages(["s"], "capture")] == [2]
    batch = batch_files()
    write_files(tmp_path / "t/b", {name: content for name, content in batch.items() if "1860" not in name})
    Path("t/b.zip").write_bytes(zipped(batch))
    assert widths("t") == [60] * 4


def test_another_file_of_a_members_name_and_size_is_no_copy_of_it(tmp_path):
    light, dark = encoded("TIFF"), encoded("TIFF", shade=50)
    write_files(tmp_path, {"s/scans.zip": zipped({"1.tif": light}), "s/scans/1.tif": dark})
    assert len(light) == len(dark) and widths("s") == [60, 60]


def test_an_archive_in_an_archive_is_read_but_no_deeper():
    inner = zipped(PAGES | {"deeper.zip": zipped(PAGES)})
    Path("outer.tar").write_bytes(tarred({"inner.zip": inner}))
    too_deep, *pages = widths("outer.tar")
    assert "unpack the outer one" in too_deep and pages == [61, 62, 63]
    assert widths("outer.tar/inner.zip/box/3.png") == [63]


def test_an_archive_at_a_web_address_is_read_without_downloading_it(server):
    server.honours_ranges = True
    url = server.serve("/a.tar", tarred({"padding": bytes(3_000_000)} | PAGES))
    assert widths(url) == widths(server.serve("/a.zip", zipped(PAGES))) == [61, 62, 63]
    assert server.sent_bytes < 1_000_000


def test_captures_are_found_in_an_archive_that_lies_in_a_folder(tmp_path):
    write_files(tmp_path, {"s/a.zip": zipped({"a_VIS.png": encoded(), "a_IR.png": encoded()})})
    assert [len(ref.bands) for ref in list_pages(["s"], "capture")] == [2]


def test_an_archive_of_another_kind_is_reported(tmp_path):
    write_files(tmp_path, {"s/more.7z": b"7z"})
    assert widths("s") == [".7z files are not read; unpack it first"]


@pytest.mark.parametrize(
    ("name", "advice"),
    [("a.zip.001", "unpack it"), ("a.tif.gz", "unpack it"), ("a.jpg.part", "not finished")],
)
def test_a_picture_or_archive_that_is_split_compressed_or_half_downloaded_is_reported(tmp_path, name, advice):
    write_files(tmp_path / "s", {name: b"", "notes.txt.gz": b""})
    (failure,) = widths("s")
    assert advice in failure
