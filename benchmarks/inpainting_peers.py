"""Times one peer's inpainting. It runs in the peers' own environment, and so imports nothing of foliolens."""

import sys
import time

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]


def patch_match(pixels: Pixels, gaps: Pixels) -> Pixels:
    from patchmatch import patch_match

    # A radius of 3 is the fastest setting among its examples.
    return patch_match.inpaint(pixels, gaps, patch_size=3)


def shift_map(pixels: Pixels, gaps: Pixels) -> Pixels:
    import cv2

    filled = np.zeros_like(pixels)
    cv2.xphoto.inpaint(pixels, 255 - gaps, filled, cv2.xphoto.INPAINT_SHIFTMAP)
    return filled


def gmic_exemplar(pixels: Pixels, gaps: Pixels) -> Pixels:
    import gmic

    layers = [gmic.Image.from_yxc(layer) for layer in (pixels, gaps[..., None])]
    return np.asarray(gmic.run("inpaint[0] [1],9", gmic.ImageList(layers))[0].yxc)


PEERS = {"PyPatchMatch": patch_match, "OpenCV shift-map": shift_map, "G'MIC exemplar": gmic_exemplar}


def main(name: str, case: str) -> None:
    with np.load(case) as stored:
        pixels, gaps = stored["pixels"], stored["gaps"]
    start = time.process_time()
    filled = PEERS[name](pixels, gaps)
    seconds = time.process_time() - start
    if np.array_equal(filled, pixels):
        sys.exit("it filled nothing")
    print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
