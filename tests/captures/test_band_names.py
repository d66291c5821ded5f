import pytest

from foliolens.errors import UsageError
from foliolens.sources.captures.grouping import group_pictures
from foliolens.sources.captures.names import parse_band
from foliolens.sources.captures.wavelengths import parse_wavelengths, stated_wavelengths


@pytest.mark.parametrize(
    ("name", "band"),
    [
        ("Voynich_116v+MB940IR_012_F.tif", "940"),
        ("Codex_1r+MB0365UV_001_F.tif", "365"),
        ("102r-098v_Arch39r_Sinar_LED365_01_pack8.tif", "365"),
        ("198-Fg007-V-C01-R01-D30102011-T151109-LR475_002_F.tif", "475"),
        ("690_007_924nm.tif", "924"),
        ("leaf 405.5 NM.png", "405.5"),
        ("I32_black_VIS.bmp", "VIS"),
        ("Raking_ledger_IR.jpg", "IR"),
        ("VIS_transmission_of_mails.jpg", "VIS"),
        ("leafIR.png", "IR"),
        ("leaf_IR850.png", "850"),
        ("leaf_IR001.png", "IR"),
        ("940nm, Infrared", "940"),
        ("Visible", "VIS"),
        ("Visible, 400-700nm", "VIS"),
        ("UVF", "UV"),
    ],
)
def test_a_name_gives_its_band(name, band):
    assert parse_band(name) == band


@pytest.mark.parametrize(
    "name",
    [
        "Voynich_116v+TX940IR_030_F.tif",
        "Voynich_116v+RE870IR_020_F.tif",
        "Voynich_116v+WBUVB47_022_F.tif",
        "198-Fg007-V-C01-R01-D30102011-T151109-LR445 _ColorCalData_IAA.tif",
        "leaf_445nm_mask.png",
        "Transmitted infrared",
        "Raking light, 940 nm",
        "leaf_raking_from_left_30deg_940nm.tif",
        "leaf_IR_transmitted_2.tif",
        "F1s.png",
        "IMG_940.jpg",
        "page-0445.jpg",
        "fol_Ir.jpg",
        "DIRECTORY.png",
        "Davis_letter.png",
        "scroll_400-1000nm.tif",
    ],
)
def test_a_name_of_no_reflectance_band_gives_none(name):
    assert parse_band(name) is None


def test_wavelengths_take_lists_ranges_and_broad_bands():
    assert parse_wavelengths("vis, 445 nm;400:420:10 ir") == ("VIS", "445", "400", "410", "420", "IR")
    assert parse_wavelengths([445.0, "400:401:0.5"]) == ("445", "400", "400.5", "401")


@pytest.mark.parametrize(
    "text", ["red", "0.94", "400:720:0", "720:400:10", "400:725:10", "200:3000:0.001", "nan"]
)
def test_wrong_wavelengths_are_refused(text):
    with pytest.raises(UsageError):
        parse_wavelengths(text)


def test_a_header_states_wavelengths_in_any_unit_but_indexes_are_none():
    assert (
        stated_wavelengths(["0.45", "0.94"], "Micrometers")
        == stated_wavelengths([0.45, 0.94])
        == ("450", "940")
    )
    assert stated_wavelengths([1, 2, 3]) == stated_wavelengths([400, 500], "Index") == ()


def grouped(names, given=0):
    return [
        dict(zip(one.bands, one.files, strict=True)) if one.bands else one.files
        for one in group_pictures(names.split(), given).sets
    ]


def test_misha_numbers_are_bands_and_its_other_frames_are_left_out():
    names = "a-365.tif a-450.tif a-940.tif a-noise.tif a-true_color.tif"
    assert grouped(names) == [{"365": "a-365.tif", "450": "a-450.tif", "940": "a-940.tif"}]


@pytest.mark.parametrize(
    "names",
    ["IMG_450.jpg IMG_940.jpg", "book-445.jpg book-446.jpg book-940.jpg", "letter-1850.jpg letter-2010.jpg"],
)
def test_page_numbers_and_years_are_not_bands(names):
    assert grouped(names) == [tuple(names.split())]


def test_iaa_bands_join_although_their_times_differ():
    first, second = (
        f"198-Fg007-V-C01-R01-D30102011-T{rest}_F.tif" for rest in ("151109-LR445_001", "151201-LR924_012")
    )
    assert grouped(f"{first} {second}") == [{"445": first, "924": second}]


def test_running_numbers_beside_the_band_do_not_split_a_capture():
    assert len(grouped("a_445nm_001.tif a_924nm_012.tif")) == 1
    assert len(grouped("01_445nm.tif 02_640nm.tif 03_924nm.tif")) == 1


def test_bands_of_different_leaves_are_never_joined():
    assert len(grouped("leaf1_VIS.png leaf2_IR.png")) == len(grouped("a_VIS_recto.png a_IR_verso.png")) == 2
    assert grouped("a_IR_1.png a_IR_2.png a_VIS_1.png a_VIS_2.png") == [
        {"VIS": f"a_VIS_{n}.png", "IR": f"a_IR_{n}.png"} for n in (1, 2)
    ]
    assert len(grouped("leaf1_a.png leaf1_b.png leaf2_a.png leaf2_b.png", given=2)[0]) == 4


def test_references_and_masks_are_left_out_but_objects_with_such_names_are_not():
    names = "leaf_VIS.png leaf_IR.png white_VIS.png white_IR.png leaf_mask_IR.png"
    names += " mummy_mask_VIS.png dark_ink_VIS.png"
    assert [one.name for one in group_pictures(names.split()).sets] == ["leaf", "mummy_mask", "dark_ink"]
    assert len(grouped("white_VIS.png white_IR.png")) == 1


@pytest.mark.parametrize("word", ["leaf", "folio", "page", "psalter"])
def test_mishas_lamps_are_bands_after_any_word(word):
    lamps = (365, 385, 395, 420, 450, 470, 490, 520, 560, 590, 615, 630, 660, 730, 850, 940)
    assert grouped(" ".join(f"{word}-{nm}.tif" for nm in lamps)) == [
        {str(nm): f"{word}-{nm}.tif" for nm in lamps}
    ]


@pytest.mark.parametrize("name", ["IR_1_22", "Vis_Island", "Nir_David"])
def test_a_name_may_start_with_the_word_for_a_band(name):
    (found,), _ = group_pictures([f"{name}_VIS.png", f"{name}_IR.png"])
    assert (found.name, found.bands) == (name, ("VIS", "IR"))


@pytest.mark.parametrize("form", ["{}_{}.png", "{1}_{0}.png"])
def test_a_document_is_never_left_out_for_a_word_in_its_name(form):
    names = [
        "Wesley_letter",
        "Whitefield_letter",
        "White_12",
        "Darkfield",
        "Pseudo-Dionysius",
        "mummy_mask",
        "GT_ledger",
        "GT_12",
        "TX_1846",
    ]
    sets, left_out = group_pictures([form.format(name, band) for name in names for band in ("VIS", "IR")])
    assert ([(found.name, found.bands) for found in sets], left_out) == (
        [(name, ("VIS", "IR")) for name in names],
        {},
    )


def test_a_lossless_file_stands_for_a_repeated_band():
    assert grouped("a_IR.jpg a_IR.tif") == [{"IR": "a_IR.tif"}]
