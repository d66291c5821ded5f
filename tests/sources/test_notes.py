from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from loopback.documents import batch_files, encoded, write_files, zipped

from foliolens.sources.listing import list_pages
from foliolens.sources.locations import read_bytes
from foliolens.sources.notes import OUTPUT_MARK, ListingNotes, Reason

PNG = encoded()
NAMES = st.builds(
    "{}{}{}{}".format,
    st.sampled_from(["", "a/", "masks/", "results/", ".git/"]),
    st.sampled_from(["leaf", "white", "White_12", "mask", "__ia_thumb", "leaf_mask", "F1s", "._leaf"]),
    st.sampled_from(["_VIS", "_IR", "_940nm", "_IR_raking", "-450", "-940", "_jp2", ""]),
    st.sampled_from([".png", ".png", ".jpg", ".jp2", ".nef", ".psd", ".txt", ".csv", ".hdr", ".001"]),
)


def listed(sources, subject="page", **options):
    skipped = []
    refs = list(list_pages(sources, subject, notes=ListingNotes(skipped.append), **options))
    return refs, dict(skipped)


@settings(max_examples=120)
@given(st.sets(NAMES, min_size=1, max_size=9), st.sampled_from(["page", "photograph", "capture"]))
def test_every_file_is_read_reported_or_counted(tmp_path_factory, names, subject):
    folder = write_files(tmp_path_factory.mktemp("any"), dict.fromkeys(names, PNG))
    refs, skipped = listed([str(folder)], subject)
    read = {ref.location for ref in refs} | {band.location for ref in refs for band in ref.bands}
    # One failure asks for the wavelengths of all the pictures in its folder that state none.
    asked = {Path(ref.location).parent for ref in refs if "not stated" in (ref.error or "")}
    for file in (folder / name for name in names):
        is_counted = str(file) in skipped or str(file.parent) in skipped
        assert (str(file) in read) != is_counted or (file.parent in asked and not is_counted)


@settings(max_examples=40)
@given(st.sets(NAMES, min_size=1, max_size=6), st.data())
def test_unpacking_any_part_of_an_archive_changes_no_page(tmp_path_factory, names, data):
    files = {name: PNG + name.encode() for name in {*names, "first.png"}}
    unpacked = {"first.png", *data.draw(st.sets(st.sampled_from(sorted(names))))}
    whole = write_files(tmp_path_factory.mktemp("whole"), files)
    part = write_files(tmp_path_factory.mktemp("part"), {f"all/{name}": files[name] for name in unpacked})
    (part / "all.zip").write_bytes(zipped(files))
    pages = [[read_bytes(ref.location) for ref in listed([str(folder)])[0]] for folder in (whole, part)]
    assert pages[0] == pages[1]


def test_the_summary_gives_each_reason_with_its_count(tmp_path):
    files = ["a.png", "a.nef", "notes.txt", "notes.docx", "marks.xlsx", "~$marks.xlsx", "Thumbs.db"]
    write_files(tmp_path / "s", dict.fromkeys(files, PNG))
    notes = ListingNotes()
    assert len(list(list_pages(["s"], "page", notes=notes))) == 1
    assert notes.summary() == [
        f"Skipped: 2 {Reason.HIDDEN}; 2 {Reason.NO_PICTURE}; 1 {Reason.REPEAT}; 1 {Reason.TABLE}."
    ]


def test_a_picture_without_a_suffix_is_known_by_its_content(tmp_path):
    write_files(tmp_path / "s", {"Scan 1": PNG, "reel.0002": PNG, "MS 12 f.3r": PNG, "README": b"Scans"})
    refs, skipped = listed(["s"])
    assert ([ref.source for ref in refs], skipped) == (
        ["s/MS 12 f.3r", "s/reel.0002", "s/Scan 1"],
        {"s/README": Reason.NO_PICTURE},
    )


def test_what_a_batch_holds_beside_its_pages_is_counted(tmp_path):
    write_files(tmp_path, batch_files(frames=["0007", None]))
    refs, skipped = listed(["data"], dates=("1859", "1859"))
    issue = {Path(source).name: reason for source, reason in skipped.items() if "1860" not in source}
    assert (len(refs), issue["0001.jp2"], issue["0007.pdf"]) == (1, Reason.TARGET, Reason.REPEAT)
    assert issue["1859022101.xml, page 2"] == Reason.NO_IMAGE
    assert [reason for source, reason in skipped.items() if "1860" in source] == [Reason.OUTSIDE_DATES] * 5


@pytest.mark.parametrize("sources", [["s"], ["s/**/*.png"], ["s/a.png", "s/crops"]])
def test_foliolenss_own_output_is_read_only_where_it_is_itself_the_source(tmp_path, sources):
    marks = {f"crops/{OUTPUT_MARK}": b"1.png\n", OUTPUT_MARK: b"found-a.png\n"}
    write_files(tmp_path / "s", {"a.png": PNG, "found-a.png": PNG, "crops/1.png": PNG} | marks)
    refs, skipped = listed(sources)
    assert ([ref.source for ref in refs], set(skipped.values())) == (["s/a.png"], {Reason.OUTPUT})
    assert [ref.source for ref in listed(["s/crops"])[0]] == ["s/crops/1.png"]
