from pathlib import Path

import pytest
from loopback.documents import alto, batch_files, encoded, tarred, zipped
from loopback.s3 import s3_store

from foliolens.errors import UnreadableError
from foliolens.sources.listing import list_pages
from foliolens.sources.locations import read_bytes
from foliolens.sources.opening import open_page, read_lines


@pytest.fixture(scope="module")
def store():
    with s3_store() as s3:
        files = {"p10.png": encoded(), "p2.png": encoded(), "p2.xml": alto(), "._p2.png": b"x"}
        files |= {
            "sub/a b#1.tif": encoded("TIFF", pages=2),
            "sub/z.zip": zipped({"z.png": encoded(size=(30, 30))}),
        }
        s3.pipe({f"scans/box/{name}": content for name, content in files.items()})
        s3.call_s3("put_object", Bucket="scans", Key="box/sub/", Body=b"")
        s3.pipe({f"scans/batch/{name}": content for name, content in batch_files(["1859-02-21"]).items()})
        yield s3


def listed(source):
    return list(list_pages([source], "page"))


def test_a_prefix_is_walked_like_a_folder(store):
    refs = listed("s3://scans/box/")
    assert [(ref.source.removeprefix("s3://scans/box/"), ref.page) for ref in refs] == [
        ("p2.png", 1),
        ("p10.png", 1),
        ("sub/a b#1.tif", 1),
        ("sub/a b#1.tif", 2),
        ("sub/z.zip/z.png", 1),
    ]
    assert [open_page(ref).width for ref in refs] == [60, 60, 60, 60, 30]
    assert read_lines(refs[0], 60, 80)[0].text == "A line of verse"
    assert refs[0].alto_fingerprint
    assert listed("s3://scans/box") == refs
    assert listed("s3://scans/box/*.png") == refs[:2]
    assert listed("s3://scans/box/p2.png") == refs[:1]


@pytest.mark.parametrize("source", ["s3://scans/batch", "s3://scans/batch/data/batch.xml"])
def test_a_batch_in_a_store_gives_its_issues_pages(store, source):
    assert [(Path(ref.source).name, ref.record["page_number"]) for ref in listed(source)] == [
        ("0007.jp2", "1"),
        ("0008.jp2", "2"),
    ]


def test_a_tar_file_and_a_set_of_bands_are_read_in_a_store(store):
    store.pipe({"scans/more/a.tar": tarred({"a.png": encoded()}), "scans/more/b_VIS.png": encoded()})
    store.pipe("scans/more/b_IR.png", encoded())
    assert [open_page(ref).width for ref in listed("s3://scans/more/a.tar")] == [60]
    assert [len(ref.bands) for ref in list_pages(["s3://scans/more/*.png"], "capture")] == [2]


def test_a_replaced_object_has_another_fingerprint(store):
    fingerprints = set()
    for content in (b"one", b"two"):
        store.pipe("scans/changing/a.png", content)
        fingerprints.add(listed("s3://scans/changing")[0].fingerprint)
    assert len(fingerprints) == 2


def test_an_objects_name_cannot_chain_to_a_local_file(store, tmp_path):
    (tmp_path / "own.png").write_bytes(encoded())
    with pytest.raises(UnreadableError, match="no such file"):
        read_bytes(f"s3://scans/a::file://{tmp_path}/own.png")


def test_a_missing_bucket_or_an_unknown_scheme_is_one_failure(store):
    assert "no such file" in listed("s3://absent/a")[0].error
    assert "Protocol not known" in listed("nonsense://a/b")[0].error
