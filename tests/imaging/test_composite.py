import cv2
import numpy as np
from imaging.pictures import error_of, printed

from foliolens.imaging.capture import array_capture
from foliolens.imaging.composite import colour_composite

PAGE = cv2.GaussianBlur(printed(), None, 1)


def test_bands_that_were_taken_at_another_place_and_size_are_laid_over_the_first():
    shifted = np.roll(PAGE, (9, -14), (0, 1))
    zoomed = cv2.warpAffine(PAGE, cv2.getRotationMatrix2D((160, 200), 0.2, 1.008), PAGE.shape[::-1])
    pixels = colour_composite(array_capture({"450": PAGE, "540": shifted, "630": zoomed})).colour().pixels
    inner = np.s_[20:-20, 20:-20]
    assert error_of(pixels[inner], np.dstack([PAGE[inner]] * 3)) < 2


def test_bands_that_lie_over_each_other_or_share_nothing_are_not_moved():
    noise = np.random.default_rng(1).integers(0, 256, PAGE.shape, np.uint8)
    pixels = colour_composite(array_capture({"450": PAGE, "540": PAGE // 2, "630": noise})).colour().pixels
    assert np.array_equal(pixels, np.dstack([noise, PAGE // 2, PAGE]))
