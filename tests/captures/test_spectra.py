import numpy as np
import pytest

from foliolens.errors import UsageError
from foliolens.sources.captures.spectra import holds_spectra, read_spectra


def table(tmp_path, text):
    (tmp_path / "spectra.csv").write_text(text, encoding="utf-8")
    return tmp_path / "spectra.csv"


@pytest.mark.parametrize(
    "text",
    [
        "wl,soot,gall\n450,0.05,0.1\n940,0.06,0.7\n",
        "\ufeffMeasured in May\nWavelength (nm);soot;gall\n940;0,06;0,7\n450;0,05;0,1\n",
        "soot\tgall\tlambda [µm]\n5\t10\t0.45\n6\t70\t0.94\n",
        "wl,soot,spare,gall,note\nnm,-,-,-,\n450,0.05,,0.1,checked\n940,0.06,,0.7,\n",
        "name,450 nm,940 nm,note\nsoot,5%,6%,x\ngall,10%,70%,y\n",
    ],
)
def test_tables_of_any_layout_give_the_same_spectra(tmp_path, text):
    spectra = read_spectra(table(tmp_path, text))
    assert spectra.names == ("soot", "gall")
    assert spectra.wavelengths_nm.tolist() == [450, 940]
    np.testing.assert_allclose(spectra.reflectance, [[0.05, 0.06], [0.1, 0.7]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n3,4\n", "`wavelength` column"),
        ("wl,a\n450,0.1\n940,n/a\n", "line 3"),
        ("wl,a\n450,0.1\n450,0.2\n", "twice"),
        ("wl,a\n1,0.1\n2,0.2\n", "200 to 3000"),
        ("wl,a\n450,900\n940,3000\n", "raw counts"),
        ("wl,a\n", "two or more"),
    ],
)
def test_a_wrong_table_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        read_spectra(table(tmp_path, text))


def test_a_label_row_finds_its_spectrum(tmp_path):
    spectra = read_spectra(table(tmp_path, "wl,black,ivory_black\n450,0.1,0.1\n940,0.1,0.1\n"))
    assert spectra.named_by({"capture": "lab_ivory_black"}) == [1]
    assert spectra.named_by({"Spectrum": "black", "capture": "x"}) == [0]
    with pytest.raises(UsageError, match="`spectrum` column"):
        spectra.named_by({"capture": "sepia"})


def test_the_real_table_repeats_spectra_of_the_real_envi_library(data):
    path = data / "ink/formats/envi_library/__speclib_averages.hdr"
    library, pigments = read_spectra(path), read_spectra(data / "ink/spectra/ntnu_pigments.csv")
    assert holds_spectra(path)
    assert library.reflectance.shape == (1592, 186)
    assert np.abs(library.reflectance - pigments.reflectance[3]).max(axis=1).min() < 1e-4
