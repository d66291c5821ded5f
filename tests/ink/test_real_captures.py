import numpy as np
import pytest
from ink.pages import BOTTOM, FIVE, TOP, labels, lower, photograph, upper

from foliolens import evaluate, identify_ink
from foliolens.ink.compare import compare_ink
from foliolens.ink.limits import Limits, derive_limits
from foliolens.sources.captures.spectra import read_spectra


def test_no_labelled_capture_is_answered_wrongly(data):
    figures = evaluate("ink", data / "ink" / "labels.csv").figures
    assert figures["wrong"].hits == 0
    assert figures["right"].hits >= 12


@pytest.mark.parametrize(
    ("folder", "expected"), [("dss/690_015", []), ("dss/690_016", []), ("dinolite/I32_red", ["coloured"])]
)
def test_blank_fragments_and_red_paint_are_not_black_ink(data, folder, expected):
    assert labels(identify_ink(data / "ink" / folder)) == expected


def test_the_faust_ink_is_told_from_its_pencil(data):
    comparison = compare_ink(data / "ink" / "faust", (0, 420, 460, 150), (0, 0, 480, 200))
    assert (comparison.first.label, comparison.second.label) == ("non-carbon", "carbon")
    assert comparison.verdict == "different"


def test_pigments_left_out_in_turn_are_never_confused(data):
    figures = evaluate("ink", data / "ink" / "other-files.csv").figures
    assert (figures["wrong"].hits, figures["wrong"].count) == (0, 24)
    assert figures["right"].hits >= 17


def test_the_shipped_limits_are_those_of_the_measured_spectra(data):
    spectra = read_spectra(data / "ink" / "spectra" / "ntnu_pigments.csv")
    families = ["iron-gall"] * 4 + ["sepia"] * 4 + ["carbon"] * 16
    derived = derive_limits(spectra.wavelengths_nm, spectra.reflectance[:24], families)
    assert np.allclose([derived.lower, derived.upper], [Limits.of().lower, Limits.of().upper], atol=1e-4)


def test_the_darkest_and_palest_shades_of_a_pigment_are_not_two_inks(data):
    spectra = read_spectra(data / "ink" / "spectra" / "ntnu_pigments.csv")

    def band(nm):
        dark, pale = (np.interp(nm, spectra.wavelengths_nm, spectra.reflectance[shade]) for shade in (0, 3))
        return photograph(0.85 + upper(width=6) * (dark - 0.85) + lower(width=6) * (pale - 0.85))

    bands = {name: band(float(name)) for name in FIVE}
    assert compare_ink(bands, TOP, BOTTOM).verdict != "different"
    assert len(identify_ink(bands).findings) == 1
