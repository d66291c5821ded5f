import os
import pickle
from pathlib import Path

import pytest
from loopback.documents import alto, encoded, write_files, zipped

from foliolens.errors import LimitError, UnreadableError
from foliolens.sources import limits
from foliolens.sources.listing import list_pages
from foliolens.sources.local import files
from foliolens.sources.locations import read_bytes
from foliolens.sources.opening import open_page, read_lines

PNG = encoded()


def listed(*sources, subject="page"):
    return list(list_pages(sources, subject))


def names(*sources):
    return [ref.source for ref in listed(*sources)]


def make_zip(path, members):
    Path(path).write_bytes(zipped(members))


def test_pages_come_in_counting_order_without_clutter_or_sidecars(tmp_path):
    clutter = ["Thumbs.db", "._p2.png", ".thumbs/a.png", "@eaDir/p2.png/t.jpg", "p2.xmp", "notes.txt"]
    write_files(tmp_path / "scans", dict.fromkeys(["p10.PNG", "p2.png", "box/é 1.png", *clutter], PNG))
    refs = listed("scans")
    assert [ref.source for ref in refs] == ["scans/p2.png", "scans/p10.PNG", "scans/box/é 1.png"]
    assert refs[0].location == str(tmp_path / "scans/p2.png")
    assert pickle.loads(pickle.dumps(refs)) == refs


def test_what_a_shell_star_adds_is_no_page(tmp_path):
    write_files(
        tmp_path, {"a.png": PNG, "a.xml": alto(), "a.txt": b"OCR text", "a.png.md5": b"0", "Thumbs.db": b"x"}
    )
    assert [(ref.source, ref.error) for ref in listed(*sorted(os.listdir()))] == [("a.png", None)]  # noqa: PTH208


def test_sources_that_overlap_give_each_page_once(tmp_path):
    write_files(tmp_path, {"s/box/a.png": PNG, "s/odd.bak": PNG, "s/.hidden/b.png": PNG})
    assert names("s/box/a.png", "s", "./s/", "s/box", "s/odd.bak", "s/.hidden") == [
        "s/box/a.png",
        "s/odd.bak",
        "s/.hidden/b.png",
    ]


def test_links_give_each_folder_once(tmp_path):
    write_files(tmp_path, {"scans/real/a.png": PNG, "elsewhere/b.png": PNG, "unrelated/c.png": PNG})
    links = {"scans/real/loop": "..", "scans/above": "..", "scans/alias": "real", "scans/self": "self"}
    links |= {"scans/out": "../elsewhere", "scans/out2": "../elsewhere", "elsewhere/back": "../scans"}
    for link, target in links.items():
        Path(link).symlink_to(target)
    assert names("scans") == ["scans/out/b.png", "scans/real/a.png"]
    assert names("scans/**/*.png") == names("scans")


def test_a_bad_source_is_one_failure_and_the_rest_go_on(tmp_path):
    write_files(tmp_path, {"scans/a.png": PNG, "scans/cut.tif": b"", "empty/notes.txt": b""})
    Path("scans/dangling.png").symlink_to("nowhere")
    os.mkfifo("scans/pipe.png")
    errors = {ref.source: ref.error for ref in listed("missing.png", "empty", "", "*.gif", "scans")}
    assert errors == {
        "missing.png": "there is no such file or folder",
        "empty": "no pages are found here",
        "": "the path is empty",
        "*.gif": "nothing matches this pattern",
        "scans/a.png": None,
        "scans/cut.tif": "the file is empty",
        "scans/dangling.png": "there is no such file or folder",
        "scans/pipe.png": "this is not an ordinary file",
    }
    with pytest.raises(UnreadableError, match="no such file"):
        open_page(listed("missing.png")[0])


def test_a_named_file_is_tried_whatever_its_suffix(tmp_path):
    write_files(tmp_path, {"scan.0001": encoded("TIFF", pages=2), "scan [1].png": PNG, "scan 1.png": PNG})
    assert [ref.page for ref in listed("scan.0001")] == [1, 2]
    assert names("scan [1].png") == ["scan [1].png"]
    assert open_page(listed((tmp_path / "scan 1.png").as_uri())[0]).width == 60


def test_every_page_of_a_tiff_or_pdf_is_listed_and_opens_as_itself(tmp_path):
    write_files(tmp_path / "s", {"a.tif": encoded("TIFF", pages=3), "b.pdf": encoded("PDF", pages=2)})
    refs = listed("s")
    assert [ref.page for ref in refs] == [1, 2, 3, 1, 2]
    assert [open_page(ref).grey().pixels[5, 5] for ref in refs[:3]] == [200, 190, 180]


def test_a_file_with_too_many_pages_is_refused_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_PAGES_PER_FILE", 2)
    write_files(tmp_path, {"a.tif": encoded("TIFF", pages=3)})
    assert [ref.error for ref in listed("a.tif")] == ["the file has 3 pages; the limit is 2"]


def test_a_pdf_is_left_out_only_where_it_repeats_a_jp2(tmp_path):
    jp2 = encoded("JPEG2000")
    write_files(
        tmp_path / "s",
        {"a.jp2": jp2, "a.pdf": encoded("PDF"), "b.jp2": jp2, "b.pdf": encoded("PDF", pages=2)},
    )
    assert names("s") == names("s/*") == ["s/a.jp2", "s/b.jp2", "s/b.pdf", "s/b.pdf"]


def test_a_raw_file_yields_to_its_jpeg_and_an_unread_format_is_reported(tmp_path):
    write_files(tmp_path / "s", {"a.NEF": encoded("TIFF"), "a.jpg": PNG, "b.jxl": b"x"})
    for sources in (["s"], ["s/a.NEF", "s/a.jpg", "s/b.jxl"]):
        assert [(ref.source, ref.error) for ref in listed(*sources)] == [
            ("s/a.jpg", None),
            ("s/b.jxl", ".jxl files are not read; save the picture as TIFF or JPEG"),
        ]


def test_a_changed_file_has_another_fingerprint(tmp_path):
    before = listed(str(write_files(tmp_path, {"a.png": PNG})))[0]
    after = listed(str(write_files(tmp_path, {"a.png": encoded(size=(90, 90))})))[0]
    assert before.key == after.key
    assert before.fingerprint != after.fingerprint


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("s/*.png", ["s/a.png", "s/b.PNG"]),
        ("s/*/*.png", ["s/1901/c.png"]),
        ("s/**/?.png", ["s/a.png", "s/b.PNG", "s/1901/c.png", "s/1901/may/d.png"]),
        ("s/19*", ["s/1901/c.png", "s/1901/may/d.png"]),
        ("**/may/*", ["s/1901/may/d.png"]),
        ("s/**", ["s/a.png", "s/b.PNG", "s/1901/c.png", "s/1901/may/d.png"]),
        ("box [2]/*.png", ["box [2]/e.png"]),
    ],
)
def test_patterns_match_files_and_folders(tmp_path, pattern, expected):
    paths = [
        "s/a.png",
        "s/b.PNG",
        "s/._a.png",
        "s/notes.md",
        "s/1901/c.png",
        "s/1901/may/d.png",
        "box [2]/e.png",
    ]
    write_files(tmp_path, dict.fromkeys(paths, PNG))
    assert names(pattern) == expected


def test_zip_members_are_pages_with_their_alto():
    members = {
        "b/2.png": PNG,
        "b/2.xml": alto(),
        "b\\10::x%.tif": encoded("TIFF", pages=2),
        "__MACOSX/b/._2.png": b"x",
    }
    make_zip("scans.zip", members)
    refs = listed("scans.zip")
    assert [(ref.source, ref.page) for ref in refs] == [
        ("scans.zip/b/2.png", 1),
        ("scans.zip/b/10::x%.tif", 1),
        ("scans.zip/b/10::x%.tif", 2),
    ]
    assert open_page(refs[2]).grey().pixels[0, 0] == 190
    assert read_lines(refs[0], 60, 80)[0].text == "A line of verse"
    assert listed("scans.zip/b/2.png") == refs[:1]
    assert listed("scans.zip/b") == refs
    assert "no such file" in listed("scans.zip/c/2.png")[0].error


def test_a_replaced_zip_is_read_afresh():
    make_zip("a.zip", {"a.png": PNG})
    open_page(listed("a.zip")[0])
    make_zip("a.zip", {"a.png": encoded(size=(200, 300))})
    assert open_page(listed("a.zip")[0]).width == 200


def test_a_member_cannot_name_a_file_outside_its_zip(tmp_path):
    write_files(tmp_path, {"outside.png": encoded(size=(9, 9)), "s/keep": b""})
    make_zip("s/a.zip", {"../outside.png": PNG, str(tmp_path / "outside.png"): PNG})
    assert [open_page(ref).width for ref in listed("s/a.zip")] == [60, 60]


def test_broken_zip_files_name_their_fault():
    make_zip("good.zip", {"a.png": PNG, "inner.zip": b"PK"})
    whole = Path("good.zip").read_bytes()
    Path("cut.zip").write_bytes(whole[:-30])
    Path("damaged.zip").write_bytes(whole[:50] + bytes(10) + whole[60:])
    assert "damaged or cut off" in listed("cut.zip")[0].error
    assert "damaged or cut off" in listed("good.zip")[1].error
    with pytest.raises(UnreadableError, match="damaged or cut off"):
        open_page(listed("damaged.zip")[0])


def test_archives_past_a_limit_are_refused_unread(monkeypatch):
    make_zip("bomb.zip", {"a.png": bytes(3_000_000), "d/" * 2000 + "b.png": PNG})
    monkeypatch.setattr(limits, "PACKING_RATIO_FROM_BYTES", 1_000_000)
    bomb, deep = listed("bomb.zip")
    assert "deeper than the limit" in deep.error
    with pytest.raises(LimitError, match="times its packed size"):
        open_page(bomb)
    with pytest.raises(LimitError, match="limit of 2 MB"):
        read_bytes(bomb.location, 2_000_000)
    monkeypatch.setattr(limits, "MAX_ARCHIVE_MEMBERS", 1)
    make_zip("many.zip", {"a.png": PNG, "b.png": PNG})
    assert "more than the limit" in listed("many.zip")[0].error


def test_the_first_page_comes_before_later_folders_are_read(tmp_path):
    write_files(tmp_path, {"s/1/a.png": PNG, "s/2/b.png": PNG})
    pages = list_pages(["s"], "page")
    next(pages)
    write_files(tmp_path, {"s/2/c.png": PNG})
    assert [ref.source for ref in pages] == ["s/2/b.png", "s/2/c.png"]


def test_a_folder_of_bands_is_one_subject_for_material_and_ink(tmp_path):
    write_files(tmp_path, {f"s/leaf/leaf_{nm}nm.png": PNG for nm in (450, 550, 650, 940)})
    assert len(listed("s")) == 4
    for subject, source in (("photograph", "s"), ("capture", "s"), ("capture", "s/leaf/*.png")):
        (ref,) = listed(source, subject=subject)
        assert [band.band for band in ref.bands] == ["450", "550", "650", "940"]
