import gzip
from pathlib import Path

import pytest
from loopback.documents import alto, encoded, mets, tarred, write_files, zipped

from foliolens.sources.listing import list_pages
from foliolens.sources.opening import open_page, read_lines

JP2 = encoded("JPEG2000")
ISSUE = """<dmdSec ID="A"><m:mods><m:titleInfo><m:title>An article</m:title></m:titleInfo></m:mods></dmdSec>
  <dmdSec ID="D"><m:mods><m:titleInfo><m:nonSort>Der</m:nonSort><m:title>Bote</m:title></m:titleInfo>
  <m:originInfo><m:dateIssued>01.08.1821</m:dateIssued></m:originInfo></m:mods></dmdSec>"""
GROUPS = {"Thumbnails": "small/{}.jpg", "Images": "file://./MASTER/{}.JP2", "Text": "file://./ALTO/{}.xml"}
EXPECTED = [({"title": "Der Bote", "date": "1821-08-01", "page_number": n}, f"Page {n}") for n in "12"]


def document(sections=ISSUE, groups=GROUPS, more=""):
    """Its pages stand in the wrong order, and have blocks that point at parts of their files."""
    files = "".join(
        f'<fileGrp USE="{use}">'
        + "".join(f'<file ID="{use}{n}"><FLocat x:href="{address.format(n)}"/></file>' for n in "12")
        + "</fileGrp>"
        for use, address in groups.items()
    )
    pages = ""
    for n in "21":
        areas = "<fptr><par>" + "".join(f'<area FILEID="{use}{n}"/>' for use in groups) + "</par></fptr>"
        pages += (
            f'<div ID="p{n}" ORDER="{n}" TYPE="CONTENT_PAGE">{areas}<div TYPE="pagearea">{areas}</div></div>'
        )
    return f"""<mets xmlns="http://www.loc.gov/METS/" xmlns:m="http://www.loc.gov/mods/v3"
      xmlns:x="http://www.w3.org/1999/xlink">{sections}<fileSec>{files}</fileSec>
      <structMap TYPE="PHYSICAL"><div DMDID="D">{pages}</div></structMap>{more}</mets>""".encode()


def package(name="issue-METS.xml", **changes):
    files = {name: document(**changes), "issue.pdf": encoded("PDF", pages=2)}
    for n in "12":
        files |= {f"MASTER/{n}.jp2": JP2, f"small/{n}.jpg": encoded(), f"ALTO/{n}.xml": alto(f"Page {n}")}
    return files


def pages(*sources):
    return [ref.error or (ref.record, read_lines(ref, 60, 80)[0].text) for ref in list_pages(sources, "page")]


@pytest.mark.parametrize(
    "source", [".", "issue", "issue/*", "issue/issue-METS.xml", "issue/MASTER", "**/*.jp2"]
)
def test_a_mets_package_gives_title_date_page_and_text_however_it_is_named(tmp_path, source):
    write_files(tmp_path / "issue", package())
    assert pages(source) == EXPECTED


def test_a_package_gives_each_page_once_under_a_shells_star_or_in_an_archive(tmp_path):
    write_files(tmp_path / "issue", package())
    Path("issue.zip").write_bytes(zipped(package()))
    assert pages(*map(str, Path("issue").iterdir())) == pages("issue.zip") == EXPECTED
    assert pages("issue.zip/issue-METS.xml") == EXPECTED


@pytest.mark.parametrize("unpacked", [["issue-METS.xml"], ["MASTER/2.jp2"], ["issue-METS.xml", "ALTO/1.xml"]])
def test_a_partly_unpacked_package_is_completed_from_its_archive(tmp_path, unpacked):
    files = package()
    write_files(
        tmp_path / "s", {"issue.zip": zipped(files)} | {f"issue/{name}": files[name] for name in unpacked}
    )
    assert pages("s") == EXPECTED


def test_a_packages_images_may_lie_in_an_archive_of_their_own(tmp_path):
    files = package()
    files["images.zip"] = zipped({name: files.pop(name) for name in ("MASTER/1.jp2", "MASTER/2.jp2")})
    assert pages(str(write_files(tmp_path / "issue", files))) == EXPECTED


@pytest.mark.parametrize(
    ("home", "source"),
    [("METS", "issue"), ("zz", "issue/zz/*.xml"), ("mets", "issue/MASTER")],
)
def test_a_mets_in_a_subfolder_names_files_beside_that_folder(tmp_path, home, source):
    groups = {use: "../" + address.removeprefix("file://./") for use, address in GROUPS.items()}
    files = package(f"{home}/issue.xml", groups=groups)
    del files["issue.pdf"]
    write_files(tmp_path / "issue", files)
    assert pages(source) == EXPECTED


def test_a_mets_that_is_met_after_its_images_does_not_give_them_again(tmp_path):
    files = {"zz/mets.xml": document(groups={"Images": "../{}.jp2"}), "1.jp2": JP2, "2.jp2": JP2}
    refs = list(list_pages([str(write_files(tmp_path / "s", files))], "page"))
    assert [ref.error is None for ref in refs] == [True, True, False, False]
    assert "name the METS file itself" in refs[-1].error


@pytest.mark.parametrize(
    ("described", "title"),
    [
        ("<title>1821/08/01 (Numéro 68)</title><relation>ark:/12148/cb1</relation>", "ark:/12148/cb1"),
        (
            """<m:mods><m:titleInfo><m:title>Nr. 68</m:title></m:titleInfo><m:relatedItem type="host">
            <m:titleInfo><m:title>Der Bote</m:title></m:titleInfo></m:relatedItem></m:mods>""",
            "Der Bote",
        ),
    ],
)
def test_the_title_is_the_papers_and_not_the_issues_number(tmp_path, described, title):
    issue = '<structMap TYPE="LOGICAL"><div TYPE="issue" DMDID="D"/></structMap>'
    write_files(tmp_path / "issue", package(sections=f'<dmdSec ID="D">{described}</dmdSec>', more=issue))
    assert {record["title"] for record, _ in pages("issue")} == {title}


def test_dublin_core_and_compressed_text_are_read_as_the_bnf_delivers_them(tmp_path):
    files = package(
        "manifest.xml", sections='<dmdSec ID="D"><title>Der Bote</title><date>1821/08/01</date></dmdSec>'
    )
    files |= {f"ALTO/{n}.xml.gz": gzip.compress(files.pop(f"ALTO/{n}.xml")) for n in "12"}
    assert pages(str(write_files(tmp_path / "issue", files))) == EXPECTED


def test_a_mets_that_describes_nothing_is_dated_by_its_name_as_at_rero(tmp_path):
    write_files(tmp_path / "data/BLB/18451228_01", package("18451228_01-METS.xml", sections=""))
    assert pages("data/*/*/*.xml")[0][0] == {"title": "BLB", "date": "1845-12-28", "page_number": "1"}


def test_converted_images_or_the_issues_pdf_stand_in_for_missing_ones_but_no_thumbnail(tmp_path):
    folder = write_files(tmp_path / "issue", package())
    (folder / "MASTER/1.jp2").rename(folder / "MASTER/1.j2k")
    (folder / "MASTER/2.jp2").unlink()
    assert [ref.source for ref in list_pages(["issue"], "page")] == ["issue/MASTER/1.j2k", "issue/issue.pdf"]
    assert pages("issue") == EXPECTED
    (folder / "issue.pdf").unlink()
    assert pages("issue")[1] == "the METS file lists this file, but it is missing"


def test_a_picture_that_the_mets_does_not_list_is_still_read(tmp_path):
    write_files(tmp_path / "issue", package() | {"MASTER/insert.jp2": JP2})
    assert [Path(ref.source).name for ref in list_pages(["issue"], "page")] == [
        "1.jp2",
        "2.jp2",
        "insert.jp2",
    ]


def test_each_issue_of_a_bound_volume_has_its_own_date(tmp_path):
    dates = "".join(f'<dmdSec ID="i{n}"><m:dateIssued>1821-08-0{n}</m:dateIssued></dmdSec>' for n in "12")
    issues = "".join(f'<div ID="l{n}" TYPE="issue" DMDID="i{n}"/>' for n in "12")
    links = "".join(f'<smLink x:from="l{n}" x:to="p{n}"/>' for n in "12")
    more = f'<structMap TYPE="LOGICAL"><div>{issues}</div></structMap><structLink>{links}</structLink>'
    write_files(tmp_path / "issue", package(sections=ISSUE + dates, more=more))
    assert [(record["title"], record["date"]) for record, _ in pages("issue")] == [
        ("Der Bote", "1821-08-01"),
        ("Der Bote", "1821-08-02"),
    ]


def test_addresses_in_a_mets_are_followed_only_where_it_is_named_itself(tmp_path, server):
    write_files(tmp_path / "s", {"mets.xml": document(groups={"DEFAULT": server.url + "/{}.jpg"})})
    assert [ref.location for ref in list_pages(["s/mets.xml"], "page")] == [
        f"{server.url}/{n}.jpg" for n in "12"
    ]
    assert pages("s") == ["no pages are found here"]


def test_an_ndnp_issue_outside_its_batch_is_known_by_its_content(tmp_path):
    write_files(tmp_path / "Star", {"issue.xml": mets("1859-02-21", ["7"]), "7.jp2": JP2, "7.xml": alto()})
    ((record, text),) = pages("Star")
    assert (record["title"], record["date"], text) == ("The Daily Example", "1859-02-21", "A line of verse")


BOOK = {f"poems_jp2/poems_000{n}.jp2": JP2 for n in (0, 1)}
DOWNLOAD = {
    "poems_meta.xml": b"<m><identifier>poems</identifier><title>Poems</title><date>1850</date></m>",
    "poems_orig_jp2.tar": tarred({"poems_orig_jp2/poems_orig_0000.jp2": JP2}),
    "poems.djvu": b"AT&T",
    "scandata.zip": zipped({"card.jpg": encoded()}),
    **dict.fromkeys(("poems.pdf", "poems_bw.pdf"), encoded("PDF", pages=2)),
    **dict.fromkeys(("__ia_thumb.jpg", "poems.gif", "poems_thumb.jpg", "poems.thumbs/1.jpg"), encoded()),
}


@pytest.mark.parametrize(
    "images",
    [
        {"poems_jp2.zip": zipped(BOOK)},
        {"poems_jp2.tar": tarred(BOOK)},
        BOOK,
        BOOK | {"poems_jp2.zip": zipped(BOOK)},
        {"poems_jp2.zip": zipped(BOOK), "poems_jp2/poems_0001.jp2": JP2},
        {Path(name).name: content for name, content in BOOK.items()},
    ],
    ids=["zip", "tar", "unpacked", "both", "partly unpacked", "flat"],
)
def test_an_internet_archive_download_gives_each_page_once(tmp_path, images):
    folder = write_files(tmp_path / "poems", DOWNLOAD | images)
    Path("all.zip").write_bytes(zipped(DOWNLOAD | images))
    for sources in (["poems"], ["all.zip"], [str(path) for path in folder.iterdir()]):
        refs = list(list_pages(sources, "page"))
        assert [(Path(ref.source).name, open_page(ref).width) for ref in refs] == [
            (Path(name).name, 60) for name in BOOK
        ]
        assert refs[0].record == {
            "title": "Poems",
            "date": "1850",
            "link": "https://archive.org/details/poems",
        }


def test_a_download_without_page_images_gives_its_best_pdf(tmp_path):
    write_files(tmp_path / "s", {name: content for name, content in DOWNLOAD.items() if "jp2" not in name})
    assert [ref.source for ref in list_pages(["s"], "page")] == ["s/poems.pdf"] * 2


@pytest.mark.parametrize(
    ("images", "failures"),
    [({"poems_jp2.zip": zipped(BOOK)[:99]}, 1), ({"poems_jp2/poems_0000.jp2": JP2}, 0)],
)
def test_the_pdf_stands_in_for_page_images_whose_download_broke_off(tmp_path, images, failures):
    refs = list(list_pages([str(write_files(tmp_path / "s", DOWNLOAD | images))], "page"))
    assert [Path(ref.source).name for ref in refs if not ref.error] == ["poems.pdf"] * 2
    assert sum(bool(ref.error) for ref in refs) == failures


def test_an_items_files_need_not_be_named_after_it(tmp_path):
    files = {name: DOWNLOAD[name] for name in ("poems_meta.xml", "__ia_thumb.jpg")}
    files |= dict.fromkeys(("Vol 1.pdf", "Vol 1_text.pdf"), encoded("PDF"))
    files |= dict.fromkeys(("cover.jpg", "cover_thumb.jpg"), encoded())
    refs = list_pages([str(write_files(tmp_path / "s", files))], "page")
    assert {Path(ref.source).name: ref.record["title"] for ref in refs} == {
        "cover.jpg": "Poems",
        "Vol 1.pdf": "Poems",
    }


def test_without_the_archives_own_files_a_pdf_is_no_copy_of_fewer_images(tmp_path):
    write_files(tmp_path / "s", {"poems.pdf": DOWNLOAD["poems.pdf"], "poems_jp2/1.jp2": JP2})
    assert [ref.source for ref in list_pages(["s"], "page")] == ["s/poems.pdf"] * 2 + ["s/poems_jp2/1.jp2"]
