"""Time and memory of the default ink method, beside release 0.1.0.

Name parts to run only those: real, pages, bands, cube. All but the first are synthetic.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import tifffile

from benchmarks.released import released_source
from benchmarks.shared import cpu_seconds, run_parts
from datasets import DATA
from foliolens.synthetic.inks import demo_capture

WIDTH, HEIGHT = 7216, 5412
BANDS_NM = (445, 475, 499, 540, 595, 638, 656, 706, 728, 772, 858, 924)
CUBE_SHAPE = (3000, 200, 2400)
"""Lines, bands and samples: 2.9 GB."""
REAL = {
    "Scrolls pair of 2 MP": "dss/198_007",
    "Scrolls pair of 1.3 MP": "dss/690_003",
    "Blank Scrolls pair of 0.1 MP": "dss/690_015",
    "Microscope pair of 1.3 MP": "dinolite/II115_black",
    "Pair of 0.4 MP with fine writing": "faust",
    "20 bands of 78 pixels square": "figures/ucl_O601R",
}
_SOURCE = Path(__file__).resolve().parents[1] / "src"
# The peak is read from /proc, because getrusage counts the parent's memory too.
_TIMER = """
import json, re, sys, time, cv2, foliolens
cv2.setNumThreads(1)
repeats, warm_up, *paths = sys.argv[1:]
foliolens.identify_ink(warm_up)
for path in paths:
    times = []
    for _ in range(int(repeats)):
        start = time.process_time()
        labels = [finding.label for finding in foliolens.identify_ink(path).findings]
        times.append(time.process_time() - start)
    peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
    print(json.dumps([min(times), int(peak) / 1e6, labels]))
"""


def _band_at(nm: float, bands: dict[str, np.ndarray]) -> np.ndarray:
    return bands[min(bands, key=lambda name: abs(float(name) - nm))]


def write_bands(folder: Path) -> None:
    """The demo's leaf, four times and enlarged, with a sensor's noise and a shift of its own in each band."""
    bands, rng = demo_capture().bands, np.random.default_rng(0)
    noise = rng.integers(0, 64, (HEIGHT + 64, WIDTH + 64), np.uint16)
    for nm in BANDS_NM:
        large = cv2.resize(np.tile(_band_at(nm, bands), (2, 2)) * 8, (WIDTH + 16, HEIGHT + 16))
        x, y = rng.integers(0, 16, 2)
        band = large[y : y + HEIGHT, x : x + WIDTH] + noise[4 * x : 4 * x + HEIGHT, 4 * y : 4 * y + WIDTH]
        tifffile.imwrite(folder / f"leaf_{nm}nm.tif", band, compression="zlib", compressionargs={"level": 1})


def write_cube(header: Path) -> None:
    lines, count, samples = CUBE_SHAPE
    wavelengths, bands = np.linspace(420, 980, count), demo_capture().bands
    large = {name: cv2.resize(band, (samples, lines)) for name, band in bands.items()}
    planes = [_band_at(nm, large) for nm in wavelengths]
    with header.with_suffix(".raw").open("wb") as file:
        for line in range(lines):
            file.write(np.stack([plane[line] for plane in planes]).astype("<u2").tobytes())
    header.write_text(
        f"ENVI\nsamples = {samples}\nlines = {lines}\nbands = {count}\ndata type = 12\ninterleave = bil\n"
        f"byte order = 0\nwavelength = {{{', '.join(f'{nm:.1f}' for nm in wavelengths)}}}\n"
    )


def write_pages(folder: Path) -> dict[str, Path]:
    """Pairs of 2.5 MP, which are analysed at full size: one is covered in fine writing, and one is blank."""
    bands, rng, side = demo_capture().bands, np.random.default_rng(0), 1580
    for nm in (BANDS_NM[0], BANDS_NM[-1]):
        small = cv2.resize(_band_at(nm, bands), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        written = np.tile(small, [side // length + 1 for length in small.shape])[:side, :side]
        blank = np.median(small) * rng.normal(1, 0.01, written.shape)
        for name, page in (("written", written), ("blank", blank)):
            (folder / name).mkdir(exist_ok=True)
            tifffile.imwrite(folder / name / f"page_{nm}nm.tif", page.astype(np.uint16))
    return {
        "Pair of 2.5 MP, full of fine writing": folder / "written",
        "Blank pair of 2.5 MP": folder / "blank",
    }


def compare(captures: Mapping[str, Path], repeats: int) -> None:
    """Each source reads the captures in a process of its own, after a small one that loads its libraries."""

    def measured(source: Path) -> list[tuple[float, float, list[str]]]:
        arguments = map(str, (repeats, DATA / "ink/dss/690_014", *captures.values()))
        environment = os.environ | {"PYTHONPATH": str(source)}
        lines = subprocess.check_output([sys.executable, "-c", _TIMER, *arguments], env=environment)
        return [json.loads(line) for line in lines.splitlines()]

    with released_source() as release:
        ours, theirs = measured(_SOURCE), measured(release)
    for name, (seconds, _, labels), (released, _, _) in zip(captures, ours, theirs, strict=True):
        print(f"{name}: {seconds:.2f} CPU s, release {released:.2f} ({seconds / released:.2f} x); {labels}")
    print(f"    peak memory {ours[-1][1]:.2f} GB, release {theirs[-1][1]:.2f} GB")


def real() -> None:
    compare({name: DATA / "ink" / folder for name, folder in REAL.items()}, 2)


def pages() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        compare(write_pages(Path(scratch)), 2)


def bands() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_bands(folder)
        compare({"12 bands of 39 MP": folder}, 1)
        decode = sum(
            cpu_seconds(partial(tifffile.imread, file, maxworkers=1), 1) for file in folder.iterdir()
        )
        print(f"    decoding them alone takes {decode:.1f} CPU s")


def cube() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        header = Path(scratch, "cube.hdr")
        write_cube(header)
        compare({f"ENVI cube of {2 * np.prod(CUBE_SHAPE) / 1e9:.1f} GB": header}, 1)


def main() -> None:
    run_parts(real, pages, bands, cube)


if __name__ == "__main__":
    main()
