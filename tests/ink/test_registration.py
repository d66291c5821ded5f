import cv2
import numpy as np
import pytest
from ink.pages import PAIR, SHAPE, labels, lines, page, reflectance, upper

from foliolens import identify_ink
from foliolens.findings import Box
from foliolens.imaging.capture import array_capture
from foliolens.ink.checking import reading as band_reading
from foliolens.ink.checking.registration import register

CORNERS = np.array([[20, 300, 20, 300], [20, 20, 180, 180], [1, 1, 1, 1]])


@pytest.mark.parametrize(
    ("turn", "zoom", "shift", "size"),
    [
        (0, 1, (17.4, -11.7), (320, 200)),
        (3, 1.05, (4, 6), (320, 200)),
        (0, 1.25, (5, -4), (320, 200)),
        (-2, 0.75, (0, 0), (320, 200)),
        (0, 1, (9, 5), (345, 211)),
        (0, 1.5, (80, 50), (480, 300)),
    ],
)
def test_bands_are_registered_to_within_a_pixel(turn, zoom, shift, size):
    bands = page(("carbon", lines()), bands=PAIR)
    truth = cv2.getRotationMatrix2D((160, 100), turn, zoom) + np.array([[0, 0, shift[0]], [0, 0, shift[1]]])
    bands["924"] = cv2.warpAffine(bands["924"], truth, size, borderMode=cv2.BORDER_REPLICATE)
    moved = register(band_reading.read_frames(array_capture(bands), Box(0, 0, 320, 200)))[1]
    # The transform leads to the band as stretched to the first one's size.
    found = ((moved.transform @ CORNERS)[:2] + 0.5) * np.divide(size, SHAPE[::-1])[:, None] - 0.5
    assert np.abs(found - truth @ CORNERS).max() < 1


def test_vanished_ink_gets_its_answer_and_a_warning():
    bands = page(("vanishing", lines()), bands=("445",)) | page(bands=("924",), seed=5)
    result = identify_ink(bands)
    assert labels(result) == ["non-carbon"]
    assert "nothing to align on in 924 nm" in result.warnings[0]


def test_carbon_photographed_upside_down_is_not_called_non_carbon():
    bands = page(("carbon", upper()), bands=PAIR)
    bands["924"] = bands["924"][::-1, ::-1]
    (finding,) = identify_ink(bands).findings
    assert finding.label == "undetermined"
    assert "could not be aligned" in finding.reason


def test_boxes_are_in_the_first_bands_pixels_when_a_capture_is_reduced(monkeypatch):
    bands = page(("carbon", upper()), bands=PAIR)
    expected = identify_ink(bands).findings[0].box
    monkeypatch.setattr(band_reading, "_WORKING_PIXELS", 64_000)
    large = {"445": cv2.resize(bands["445"], None, fx=4, fy=4), "924": np.roll(bands["924"], 9, axis=1)}
    assert identify_ink(large).findings[0].box.iou(Box(*(4 * side for side in expected))) > 0.95


def test_a_cube_read_in_strips_and_binned_gives_the_same_answer(monkeypatch):
    wavelengths = np.arange(420, 980, 7)
    cube = np.dstack([reflectance(nm, [("iron-gall", lines(width=5))]) for nm in wavelengths]).astype(
        np.float32
    )
    monkeypatch.setattr(band_reading, "_WORKING_CUBE_SAMPLES", 1_000_000)
    (finding,) = identify_ink(cube, wavelengths=wavelengths.tolist()).findings
    assert finding.label == "non-carbon"
    assert len(finding.evidence.opacity) == 56
    assert finding.box.h > 160


@pytest.mark.parametrize("margin", [11, 12])
def test_the_black_margin_of_a_shifted_band_hides_no_writing(margin):
    bands = {
        name: cv2.resize(band, (961, 601)) for name, band in page(("vanishing", lines()), bands=PAIR).items()
    }
    bands["924"][:margin], bands["924"][:, -margin:] = 0, 0
    assert labels(identify_ink(bands)) == ["non-carbon"]
