import io
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from in_process import EchoJob, findings, put, results, scan, write_note
from PIL import Image

from foliolens.errors import UnreadableError
from foliolens.runs import identity
from foliolens.runs.addresses import Relocation
from foliolens.runs.decisions import DecisionLog
from foliolens.runs.reviewed import decision_counts, reviewed_examples
from foliolens.runs.store import Run
from foliolens.runs.tally import Tally
from foliolens.settings import Settings
from foliolens.sources.refs import CanvasRef, PageRef

pytestmark = pytest.mark.usefixtures("here")
INK = EchoJob(settings=Settings.of("ink"))


def note_on(label, note="mine", run="run"):
    write_note(run, lambda result: result.findings[0].label == label, note)


def as_file():
    put("scans/a.png", "a")
    return EchoJob()


def in_zip():
    Path("scans").mkdir()
    with zipfile.ZipFile("scans/box.zip", "w") as archive:
        archive.writestr("a.png", "#a")
    return EchoJob()


def as_bands():
    put("scans/leaf_445nm.png", "visible")
    put("scans/leaf_924nm.png", "a")
    return INK


def as_cube(folder="scans", label="a"):
    put(f"{folder}/cube.raw", label)
    Path(folder, "cube.hdr").write_text("ENVI\nsamples = 1\nlines = 1\nbands = 2\ndata type = 1\n")
    return INK


def renamed():
    for file in list(Path("scans").iterdir()):
        file.rename(file.with_name(f"new-{file.name}"))
    return "scans"


def moved():
    return Path("scans").rename("elsewhere")


def copied():
    return shutil.copytree("scans", "backup", copy_function=shutil.copyfile)


def touched():
    for file in Path("scans").iterdir():
        os.utime(file, (1, 1))
    return "scans"


def linked():
    Path("link").symlink_to("scans")
    return "link"


@pytest.mark.parametrize("change", [renamed, moved, copied, touched, linked])
@pytest.mark.parametrize("make", [as_file, in_zip, as_bands, as_cube])
def test_a_page_stays_one_page_with_its_decisions_and_is_not_read_again(make, change):
    job = make()
    scan("run", "scans", job=job)
    note_on("a")
    source = change()
    for _ in range(2):
        assert scan("run", source, job=job) == []
    assert [found[1:] for found in findings("run")] == [("a", "mine")]
    with Run(Path("run")) as run:
        assert run.located(run.page(1))


@pytest.mark.parametrize("keep_original", [True, False])
@pytest.mark.parametrize("make", [as_file, in_zip, as_bands, as_cube])
def test_a_run_that_goes_with_its_images_needs_no_scan(make, keep_original, here):
    job = make()
    scan("run", "scans", job=job)
    note_on("a")
    before, laptop = findings("run"), here.parent / "deeper" / "laptop"
    shutil.copytree(here, laptop, copy_function=shutil.copyfile)
    os.chdir(laptop)
    if not keep_original:
        shutil.rmtree(here)
    with Run(Path("run")) as run:
        assert str(laptop) in run.located(run.page(1)).location
    assert scan("run", "scans", job=job) == []
    assert len(scan("run", "scans", job=job, redo=True)) == 1
    assert findings("run") == before


def test_a_run_that_moves_alone_keeps_to_its_own_images(here):
    scan("run", "scans", job=as_file())
    put("../other/scans/a.png", "b")
    os.chdir(Path("run").rename("../other/run").parent)
    scan("run", "scans")
    assert sorted(label for _, label, _ in findings("run")) == ["a", "b"]


def test_a_run_that_holds_its_own_images_may_be_renamed(here):
    put("drop/images/a.png", "a")
    scan("drop", here / "drop/images")
    with Run(Path("drop").rename("../renamed")) as run:
        assert run.page(1).result.source == str(here.parent / "renamed/images/a.png")
        assert run.located(run.page(1))


def test_a_run_from_windows_finds_its_images(here):
    put("scans/a.png", "a")
    relocation = Relocation.of([r"C:\Users\Ann\project\run"], here / "run")
    assert relocation.path(r"C:\Users\Ann\project\scans\a.png") == str(here / "scans" / "a.png")
    assert relocation.path(r"D:\scans\a.png") == r"D:\scans\a.png"


def test_a_mask_may_move_with_the_run_but_not_change(here):
    as_bands()
    put("mask.png", "mask")
    scan("run", "scans", job=EchoJob(settings=Settings.of("ink", mask="mask.png")))
    os.chdir(here.rename(here.with_name("laptop")))
    job = EchoJob(settings=Settings.of("ink", mask="mask.png"))
    assert scan("run", "scans", job=job) == []
    put("mask.png", "MASK")
    with pytest.raises(Exception, match="another mask or reference file"):
        scan("run", "scans", job=job)


@pytest.mark.parametrize("change", [renamed, moved])
@pytest.mark.parametrize("make", [as_file, in_zip])
def test_an_open_run_finds_an_image_that_has_moved_nearby(make, change):
    scan("run", "scans", job=make())
    with Run(Path("run")) as run:
        folder = change()
        assert str(Path(folder).absolute()) in run.located(run.page(1)).location


def test_cubes_with_one_header_are_two_pages():
    as_cube("scans/1", "a")
    assert len(scan("run", "scans", job=as_cube("scans/2", "b"))) == 2


def test_bands_whose_names_were_swapped_are_read_again_and_keep_their_decisions():
    as_bands()
    put("scans/leaf_850nm.png", "b")
    scan("run", "scans", job=INK)
    note_on("a")
    put("scans/leaf_850nm.png", "a")
    put("scans/leaf_924nm.png", "b")
    assert scan("run", "scans", job=INK) == ["scans"]
    assert [note for _, _, note in findings("run")] == ["mine"]


@pytest.mark.parametrize("band", [365, 445, 700])
def test_a_capture_that_gains_or_loses_a_band_replaces_itself(band):
    put("scans/leaf_850nm.png", "b")
    scan("run", "scans", job=as_bands())
    note_on("a")
    file = Path(f"scans/leaf_{band}nm.png")
    file.unlink() if file.exists() else put(file, "new")
    scan("run", "scans", job=INK)
    with Run(Path("run")) as run, DecisionLog(run) as log:
        [page] = run.pages()
        assert len(page.ref.bands) != 3 and log.earlier(page)


def test_renumbered_scans_take_their_decisions_along():
    for number in (1, 2, 3):
        put(f"scans/{number}.png", f"page {number}")
    scan("run", "scans")
    note_on("page 1")
    for old, new in ((3, 0), (2, 3), (1, 2), (0, 1)):
        Path(f"scans/{old}.png").rename(f"scans/{new}.png")
    assert scan("run", "scans") == []
    assert [found[1:] for found in findings("run")] == [
        ("page 3", None),
        ("page 1", "mine"),
        ("page 2", None),
    ]


def test_a_replaced_image_is_refused_though_its_size_and_time_are_kept():
    scan("run", "scans", job=as_file())
    note_on("a")
    then = Path("scans/a.png").stat()
    put("other.png", "b")
    os.utime("other.png", ns=(then.st_atime_ns, then.st_mtime_ns))
    Path("other.png").replace("scans/a.png")
    with Run(Path("run")) as run:
        assert run.has_changed(run.page(1)) and "has changed" in reviewed_examples(run)[0].ref.error
        with pytest.raises(UnreadableError, match="has changed"):
            run.open(run.page(1))
    scan("run", "scans")
    assert findings("run") == [("scans/a.png", "b", None)]
    with Run(Path("run")) as run, DecisionLog(run) as log:
        assert decision_counts(run) == {"not applied": 1} and log.earlier(run.page(1))
    put("scans/a.png", "a")
    scan("run", "scans")
    assert findings("run") == [("scans/a.png", "a", "mine")]


def test_changed_alto_is_read_and_touched_alto_is_not():
    scan("run", "scans", job=as_file())
    for text, read in (("<alto>1", 1), ("<alto>1", 0), ("<alto>22", 1)):
        Path("scans/a.xml").write_text(text)
        assert len(scan("run", "scans")) == read
        assert findings("run") == [("scans/a.png", f"a{text}", None)]


def test_a_copy_that_brings_alto_becomes_the_page_once():
    scan("run", "scans", job=as_file())
    Path(copied(), "a.xml").write_text("<alto>")
    assert [scan("run", "scans", "backup") for _ in range(2)] == [["backup/a.png"], []]
    assert findings("run") == [("backup/a.png", "a<alto>", None)]


def test_a_file_that_loses_pages_leaves_none_behind():
    for count in (3, 1):
        first, *others = (Image.new("L", (8, 8), shade) for shade in range(count))
        first.save("book.tif", save_all=True, append_images=others)
        scan("run", "book.tif")
        assert [result.page for result in results("run")] == list(range(1, count + 1))


def table(*rows):
    Path("pages.csv").write_text("\n".join(("file,lccn,date", *rows)))
    return "pages.csv"


def notes_by_date():
    return {result.record["date"]: result.findings[0].note for result in results("run")}


@pytest.mark.parametrize("second", ["a.png", "b.png"])
def test_a_placeholder_that_two_issues_list_stays_two_pages(second):
    put("a.png", "missing page")
    put("b.png", "missing page")
    rows = ["a.png,sn1,1859", f"{second},sn1,1860"]
    assert len(scan("run", table(*rows))) == 2
    write_note("run", lambda result: result.record["date"] == "1860", "mine")
    assert scan("run", table(*reversed(rows))) == []
    scan("run", table("a.png,sn1,1858", *rows), redo=True)
    assert notes_by_date() == {"1858": None, "1859": None, "1860": "mine"}


@pytest.mark.parametrize(
    ("second", "dates"),
    [
        (["c.png,1860", "a.png,1860"], ["1859", "1859", "1860", "1860"]),  # Another issue.
        (["b.png,1859", "a.png,1860", "c.png,1860"], ["1859", "1860", "1860"]),  # A corrected copy.
        (["b.png,1860", "a.png,1860"], ["1860", "1860"]),
        (["a.png,1860"], ["1859", "1860"]),
    ],
)
def test_a_later_table_either_shares_a_placeholder_or_corrects_its_record(second, dates):
    for name in "abc":
        put(f"{name}.png", name)
    for name, rows in [("first.csv", ["a.png,1859", "b.png,1859"]), *[("second.csv", second)] * 2]:
        Path(name).write_text("\n".join(("file,date", *rows)))
        scan("run", name)
    assert sorted(result.record["date"] for result in results("run")) == dates


def test_a_record_can_be_corrected_after_its_page_alone_was_read_again():
    put("a.png", "a")
    put("b.png", "b")
    scan("run", table("a.png,sn1,1859", "b.png,sn1,1860"))
    scan("run", "a.png", redo=True)
    scan("run", table("a.png,sn1,1858", "b.png,sn1,1860"))
    assert list(notes_by_date()) == ["1858", "1860"]


def test_a_placeholder_does_not_take_the_place_of_one_on_a_disk_that_is_gone():
    put("first/a.png", "missing page")
    scan("run", table("first/a.png,sn1,1859"))
    Path("first").rename("second")
    scan("run", table("second/a.png,sn1,1860"))
    assert list(notes_by_date()) == ["1859", "1860"]


def test_a_corrected_record_stays_one_page_and_a_bare_listing_erases_none():
    put("a.png", "a")
    scan("run", table("a.png,sn1,1859"))
    note_on("a")
    scan("run", table("a.png,sn1,1895"))
    assert scan("run", "a.png") == []
    assert notes_by_date() == {"1895": "mine"}


def test_two_tables_of_which_one_says_more_give_one_page_that_is_not_read_at_every_resume():
    put("a.png", "a")
    Path("short.csv").write_text("file,date\na.png,1859")
    sources = "short.csv", table("a.png,sn1,1859")
    scan("run", *sources)
    assert scan("run", *sources) == []
    assert [result.record for result in results("run")] == [{"lccn": "sn1", "date": "1859"}]


def test_copies_in_one_scan_are_read_once_and_stand_in_for_the_page():
    for name in "abc":
        put(f"scans/{name}.png", "same")
    tally = Tally()
    assert (scan("run", "scans", tally=tally), tally.copies) == (["scans/a.png"], 2)
    put("scans/a.png", "other")
    assert scan("run", "scans/a.png") == ["scans/a.png"]
    assert findings("run") == [("scans/a.png", "other", None), ("scans/b.png", "same", None)]


def test_canvases_that_show_one_image_are_pages_of_their_own():
    refs = [PageRef("m", "https://a.test/blank.jpg", canvas=CanvasRef(f"c{n}", "m")) for n in (1, 2)]
    assert len({content.digest for content in identity.contents_of(refs)}) == 2


def digest(path):
    return identity.image_digest(PageRef(path, str(Path(path).absolute())))


def test_large_files_that_differ_in_one_byte_are_two_images():
    content = bytearray(20_000_000)
    Path("a.tif").write_bytes(content)
    content[10_070_001] = 1
    Path("b.tif").write_bytes(content)
    assert digest("a.tif") != digest("b.tif")


@pytest.fixture
def jpeg_2000(monkeypatch):
    """Saves tiled noise, at a fixed rate and padded to one size."""
    monkeypatch.setattr(identity, "SAMPLED_FROM_BYTES", 0)
    noise = np.random.default_rng(0).integers(0, 256, (512, 512), np.uint8)

    def save(path, blot=None):
        pixels, file = noise.copy(), io.BytesIO()
        if blot:
            pixels[blot : blot + 4, blot : blot + 4] = 0
        Image.fromarray(pixels).save(file, "JPEG2000", tile_size=(128, 128), quality_layers=[2])
        Path(path).write_bytes(file.getvalue().ljust(140_000, b"\0"))
        return path

    return save


def test_jpeg_2000_is_known_by_a_few_bytes_that_show_a_blot_on_any_tile(jpeg_2000, monkeypatch):
    read, spans = identity.FileRanges.read, []
    monkeypatch.setattr(
        identity.FileRanges, "read", lambda file, wanted: spans.extend(wanted) or read(file, wanted)
    )
    digests = [digest(jpeg_2000("clean.jp2"))]
    assert sum(stop - start for start, stop in spans) < 140_000 / 10
    digests += [digest(jpeg_2000(f"{blot}.jp2", blot)) for blot in (150, 200, 300)]
    assert len(set(digests)) == 4
    with zipfile.ZipFile("box.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("clean.jp2")
    assert len(scan("run", "clean.jp2", "box.zip")) == 1


def test_jpeg_2000_files_that_differ_between_the_samples_are_two_pages(jpeg_2000):
    content = bytearray(Path(jpeg_2000("a.jp2")).read_bytes())
    content[70_000] ^= 1
    Path("b.jp2").write_bytes(content)
    assert digest("a.jp2") == digest("b.jp2")
    assert scan("run", ".") == ["./a.jp2", "./b.jp2"]
    assert scan("run", ".") == [] and len(results("run")) == 2


def test_jpeg_2000_that_is_changed_between_the_samples_is_read_again_and_keeps_its_decisions(jpeg_2000):
    content = bytearray(Path(jpeg_2000("a.jp2")).read_bytes())
    scan("run", ".")
    write_note("run", bool, "mine")
    content[70_000] ^= 1
    Path("a.jp2").write_bytes(content)
    os.utime("a.jp2", (1, 1))
    assert scan("run", ".") == ["./a.jp2"] and findings("run")[0][2] == "mine"
    Path("a.jp2").rename("b.jp2")
    assert scan("run", ".") == []
