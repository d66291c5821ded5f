"""Exemplar inpainting: its speed beside three peers, and its error beside an exhaustive search.

The peers are installed into a temporary environment, because OpenCV's contrib build replaces ours.
"""

import os
import subprocess
import tempfile
import venv
from pathlib import Path

import cv2
import numpy as np

from benchmarks import inpainting_peers
from benchmarks.shared import cpu_seconds, run_parts
from datasets import DATA
from foliolens.findings import Box
from foliolens.imaging.masks import read_mask
from foliolens.imaging.picture import Pixels
from foliolens.learning.inkmask import find_ink
from foliolens.material.published.inpainting import fill_by_exemplar
from foliolens.material.published.surface import dilate_ink
from foliolens.sources.opening import open_page
from foliolens.sources.tables.examples import Example
from foliolens.training import read_examples
from tests.published.exhaustive import fill_exhaustively, hidden_strokes, spectrum_errors

SCROLL = "DSS_P342_Fg001"
TARGET_RATIO = 10
PEER_PACKAGES = ("PyPatchMatch", "opencv-contrib-python-headless", "gmic")
# Pixels. The exhaustive search takes time with the square of the area.
HIDDEN_SIDE = 128


def photographs() -> list[Example]:
    examples = read_examples(DATA / "material" / "labels.csv", "material")
    return [example for example in examples if example.label in ("parchment", "papyrus")]


def written_area(example: Example) -> tuple[Pixels, Box]:
    picture = open_page(example.ref)
    given = example.ref.record.get("surface")
    box = Box(*map(int, given.split(","))) if given else Box(0, 0, picture.width, picture.height)
    return picture.crop(box), box


def speed() -> None:
    scroll = next(example for example in photographs() if SCROLL in example.ref.source)
    assert scroll.mask is not None
    pixels, box = written_area(scroll)
    gaps = dilate_ink(read_mask(scroll.mask)[box.slices])
    print(f"{gaps.size / 1e6:.2f} MP with {gaps.mean():.0%} masked, CPU seconds")
    ours = cpu_seconds(lambda: fill_by_exemplar(pixels, gaps))
    print(f"  {'foliolens':18}{ours:7.2f}")
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
    with tempfile.TemporaryDirectory() as folder:
        case, python = Path(folder, "case.npz"), Path(folder, "bin", "python")
        np.savez(case, pixels=pixels, gaps=gaps * np.uint8(255))
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER_PACKAGES], check=True)
        for name in inpainting_peers.PEERS:
            command = [python, "-P", inpainting_peers.__file__, name, case]
            seconds = float(subprocess.check_output(command, env=one_thread).split()[-1])
            print(f"  {name:18}{seconds:7.2f}  {seconds / ours:.0f} times ours (target {TARGET_RATIO})")


def barest_square(pixels: Pixels) -> Pixels:
    half = HIDDEN_SIDE // 2
    ink = cv2.blur(find_ink(pixels).astype(np.float32), (HIDDEN_SIDE, HIDDEN_SIDE))[half:-half, half:-half]
    top, left = np.unravel_index(ink.argmin(), ink.shape)
    return pixels[top : top + HIDDEN_SIDE, left : left + HIDDEN_SIDE]


def errors() -> None:
    pruned, exhaustive = [], []
    for seed, example in enumerate(photographs()):
        pixels, _ = written_area(example)
        if min(pixels.shape[:2]) > HIDDEN_SIDE:
            truth, gaps = barest_square(pixels), hidden_strokes(HIDDEN_SIDE, seed)
            hidden = truth * ~gaps[..., None]
            pruned.append(spectrum_errors(fill_by_exemplar(hidden, gaps), truth))
            exhaustive.append(spectrum_errors(fill_exhaustively(hidden, gaps), truth))
    print(f"Log spectrum error (RMS) on {len(pruned)} squares of real surface, 16% hidden")
    measures = ("each frequency", "7x7 grid means")
    for name, ours, theirs in zip(measures, np.transpose(pruned), np.transpose(exhaustive), strict=True):
        margin = 1.96 * (ours - theirs).std(ddof=1) / len(ours) ** 0.5
        print(
            f"  {name}: pruned {ours.mean():.4f}, exhaustive {theirs.mean():.4f}, "
            f"difference {(ours - theirs).mean():+.4f} (95% interval +/-{margin:.4f})"
        )


def main() -> None:
    run_parts(speed, errors)


if __name__ == "__main__":
    main()
