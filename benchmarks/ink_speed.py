"""Time and memory of the default ink method on synthetic captures: 12 bands of 39 MP, and a large cube."""

import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import tifffile

from benchmarks.shared import cpu_seconds
from foliolens import identify_ink
from foliolens.synthetic.inks import demo_capture

WIDTH, HEIGHT = 7216, 5412
BANDS_NM = (445, 475, 499, 540, 595, 638, 656, 706, 728, 772, 858, 924)
CUBE_SHAPE = (3000, 200, 2400)
"""Lines, bands and samples: 2.9 GB."""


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


def analyse(path: Path) -> tuple[float, float, list[str]]:
    """CPU seconds, peak gigabytes and labels; run in a process of its own."""
    cv2.setNumThreads(1)
    labels: list[str] = []
    seconds = cpu_seconds(lambda: labels.extend(finding.label for finding in identify_ink(path).findings), 1)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, labels


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        folder = Path(scratch)
        fresh.submit(write_bands, folder).result()
        seconds, peak, labels = fresh.submit(analyse, folder).result()
        decode = sum(
            cpu_seconds(partial(tifffile.imread, file, maxworkers=1), 1) for file in folder.iterdir()
        )
        print(
            f"12 bands of 39 MP: {seconds:.1f} CPU s, {seconds / decode:.2f} x decoding "
            f"({decode:.1f} s), {peak:.2f} GB; {labels}"
        )
        fresh.submit(write_cube, folder / "cube.hdr").result()
        seconds, peak, labels = fresh.submit(analyse, folder / "cube.hdr").result()
        print(
            f"ENVI cube of {2 * np.prod(CUBE_SHAPE) / 1e9:.1f} GB: {seconds:.1f} CPU s, "
            f"{peak:.2f} GB; {labels}"
        )


if __name__ == "__main__":
    main()
