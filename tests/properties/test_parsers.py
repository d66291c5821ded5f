"""Each parser of ours returns what was written, and gives our own error for anything else."""

import datetime
import io
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from typer import BadParameter

from foliolens.cli.flags import parse_box
from foliolens.errors import FoliolensError, UsageError
from foliolens.learning.models import load_model
from foliolens.sources.captures import as_capture
from foliolens.sources.captures.grouping import group_pictures
from foliolens.sources.captures.names import parse_band
from foliolens.sources.captures.spectra import read_spectra
from foliolens.sources.captures.wavelengths import parse_wavelengths
from foliolens.sources.dates import DateRange
from foliolens.sources.listing import list_pages
from foliolens.sources.opening import open_page, read_lines
from foliolens.sources.refs import PageRef
from foliolens.training import read_examples
from foliolens.verse.inputs.layouts import read_verse_regions

BOXES = st.tuples(st.integers(0, 9999), st.integers(0, 9999), st.integers(1, 9999), st.integers(1, 9999))
NANOMETRES = st.lists(st.integers(350, 1700), min_size=2, max_size=8, unique=True).map(sorted)
ODD_WORDS = st.sampled_from(
    [
        "",
        "0",
        "-1",
        "1e999",
        "nan",
        "9" * 400,
        "²",
        "٣",
        "{",
        "}",
        "{a,b}",
        '"',
        "<",
        ",",
        ";",
        ":",
        "\n",
        "\0",
        "x",
    ]
)
ENVI = "ENVI\nsamples = 4\nlines = 3\nbands = 2\ndata type = 1\ninterleave = bsq\nheader offset = 0\n"
ENVI += "bbl = {1, 1}\ndata ignore value = 7\nwavelength units = nm\nwavelength = {450, 950}\n"
LIBRARY = "ENVI\nfile type = ENVI Spectral Library\nsamples = 3\nlines = 2\nbands = 1\ndata type = 1\n"
LIBRARY += "interleave = bsq\nreflectance scale factor = 100\nwavelength = {450, 650, 950}\n"
LIBRARY += "spectra names = {a, b}\n"
ALTO = """<alto><Tags><OtherTag ID="v" LABEL="MainZone-Lg"/></Tags>
<Layout><Page WIDTH="40" HEIGHT="30" PHYSICAL_IMG_NR="1"><TextBlock TAGREFS="v" HPOS="1" VPOS="2" WIDTH="30"
HEIGHT="20"><TextLine HPOS="1" VPOS="2" WIDTH="30" HEIGHT="5"><String CONTENT="a"/></TextLine>
</TextBlock></Page></Layout></alto>"""
PAGE = """<PcGts><Page imageFilename="a.png" imageWidth="40" imageHeight="30">
<TextRegion type="MainZone-Lg"><Coords points="1,2 30,20"/></TextRegion></Page></PcGts>"""
LABELS = 'file,label,boxes,fold,page,band_nm,capture\na.png,verse,"[[1, 2, 30, 20]]",1,1,450,c\n'


def read_alto(path):
    assert len(read_lines(PageRef("a", "a", alto=str(path)), 40, 30)) <= 1
    return read_verse_regions(path)


READERS = {
    "envi": ("a.hdr", ENVI, lambda path: as_capture(path).bands[0].read(None, 1).size),
    "envi library": ("a.hdr", LIBRARY, read_spectra),
    "spectra": ("a.csv", "wavelength,soot\n450,0.04\n950,0.05\n", read_spectra),
    "verse labels": ("a.csv", LABELS, lambda path: read_examples(path, "verse")),
    "ink labels": ("a.csv", LABELS, lambda path: read_examples(path, "ink")),
    "list": ("a.csv", LABELS, lambda path: [open_page(ref) for ref in list_pages([str(path)], "page")]),
    "alto": ("a.xml", ALTO, read_alto),
    "page": ("a.xml", PAGE, read_verse_regions),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parsed")
    Image.new("L", (40, 30)).save(folder / "a.png")
    (folder / "a.raw").write_bytes(bytes(range(24)))
    return folder


@pytest.mark.parametrize("name", READERS)
@given(draws=st.data())
def test_an_odd_value_or_a_cut_gives_an_answer_or_our_own_error(folder, name, draws):
    file, text, read = READERS[name]
    (folder / file).write_text(text)
    assert read(folder / file)
    word = draws.draw(st.sampled_from(list(re.finditer(r"[\d.]+|\{.*\}", text))))
    odd = text[: word.start()] + draws.draw(ODD_WORDS) + text[word.end() :]
    for spoilt in (odd, text[: word.start()]):
        (folder / file).write_text(spoilt, "utf-8")
        with suppress(FoliolensError):
            read(folder / file)


@given(st.integers(0, 3000), st.binary(min_size=1, max_size=4))
def test_a_damaged_model_is_refused_or_gives_only_its_own_arrays(folder, place, junk):
    sound = Path(__file__).parents[1] / "stored" / "0.1.0" / "models" / "ink-published.npz"
    content = bytearray(sound.read_bytes())
    place %= len(content)
    content[place : place + len(junk)] = junk
    (folder / "model").write_bytes(content)
    with suppress(UsageError):
        for name, array in load_model(folder / "model").arrays.items():
            assert np.array_equal(array, load_model(sound).arrays[name])


@given(st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_a_damaged_archive_gives_its_page_or_an_error(tmp_path_factory, folder, place, junk):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("a.png"), (folder / "a.png").read_bytes())
    content = bytearray(packed.getvalue())
    place %= len(content)
    content[place : place + len(junk)] = junk
    (path := tmp_path_factory.mktemp("zip") / "a.zip").write_bytes(content)
    [ref] = list_pages([str(path)], "page")
    with suppress(FoliolensError):
        assert np.array_equal(open_page(ref).samples(), np.zeros((30, 40)))


@given(BOXES, st.sampled_from(["{},{},{},{}", "[{}, {}, {}, {}]", "{} {} {} {}", "({},{},{},{})"]))
def test_a_box_is_read_as_written_in_a_flag_and_in_a_table(folder, box, form):
    (folder / "boxes.csv").write_text(f'file,label,boxes\na.png,verse,"{form.format(*box)}"')
    assert (parse_box(form.format(*box)),) == read_examples(folder / "boxes.csv", "verse")[0].boxes == (box,)


@given(NANOMETRES, st.sampled_from([",", ", ", ";", " "]), st.sampled_from(["", "nm", " nm"]))
def test_wavelengths_are_read_as_written(bands, separator, unit):
    assert parse_wavelengths(separator.join(f"{band}{unit}" for band in bands)) == tuple(map(str, bands))


@given(NANOMETRES, st.sampled_from(["f12r_{}nm.tif", "{} nm leaf.PNG", "MS-4 {}NM.jpg"]), st.randoms())
def test_band_files_in_any_order_are_one_capture(bands, form, random):
    [found] = group_pictures([form.format(band) for band in random.sample(bands, len(bands))]).sets
    assert (found.bands, found.files) == (tuple(map(str, bands)), tuple(map(form.format, bands)))


@given(st.dates(datetime.date(1000, 1, 1)), st.dates(datetime.date(1000, 1, 1)), st.sampled_from([4, 7, 10]))
def test_a_year_month_or_day_holds_just_its_own_days(day, other, length):
    named = str(day)[:length]
    dates = DateRange.parse(named, named)
    assert dates.holds(str(day)) and dates.holds(str(other)) == str(other).startswith(named)


@given(
    st.lists(ODD_WORDS | st.sampled_from(["450", "nm", "IR", "1859", "-", "_", "."]), max_size=7).map("".join)
)
def test_odd_text_in_a_flag_or_a_name_gives_an_answer_or_our_own_error(text):
    for parse in (parse_box, parse_wavelengths, lambda text: DateRange.parse(text, None)):
        with suppress(UsageError, BadParameter):
            parse(text)
    assert (band := parse_band(text)) is None or parse_wavelengths(band) == (band,)
