"""CPU time and bytes read to find verse, beside a decode of the same file and the release."""

import io
import shutil
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

import foliolens
from benchmarks.released import released_source, statement_seconds
from benchmarks.shared import cpu_seconds, run_parts
from datasets import DATA, GATHERED
from datasets.held_out import verse_model_without
from foliolens.imaging.picture import ArrayPicture
from foliolens.imaging.reader import open_picture
from foliolens.learning.metrics import match_boxes
from foliolens.learning.models import shipped_model
from foliolens.sources.opening import open_page
from foliolens.sources.packages.alto import read_alto_lines
from foliolens.training import read_examples
from foliolens.verse.contrast import rescale
from foliolens.verse.finder import SHIPPED, VerseFinder
from foliolens.verse.scaling import read_print

_NDNP_PAGES = sorted((DATA / "formats/ndnp/batch_local").rglob("*.jp2"))
_COPIES = {"jpg": {"quality": 85}, "pdf": {"resolution": 400}}
_DENSE_PAGES = {
    DATA / "verse/pages/star_18670101_0187.webp": (4800, 6880),
    GATHERED / "verse/ordinary/bee_18870308.pdf": (5670, 7236),
    GATHERED / "verse/ordinary/star_18651002.pdf": (4648, 6936),
    GATHERED / "verse/ordinary/star_19160826.pdf": (5300, 6594),
}
"""NDNP pages of which only reduced copies are at hand, and the size to which each is enlarged: the first to
33 MP, and the others, on which nothing was tuned, to that of their own JPEG 2000."""
_NDNP_BITS = (
    1, 0.84, 0.7, 0.6, 0.5, 0.4, 0.35, 0.3, 0.25, 0.21, 0.18, 0.15, 0.125, 0.1, 0.088, 0.075, 0.0625, 0.05,
    0.04419, 0.03716, 0.03125, 0.025, 0.0221, 0.01858, 0.015625,
)  # fmt: skip
"""Bits a pixel up to each layer, from the last. They agree with the sizes that the real files state."""
_NDNP_PROFILE = {
    "tile_size": (1024, 1024),
    "num_resolutions": 7,
    "irreversible": True,
    "progression": "RLCP",
    "quality_layers": [8 / bits for bits in reversed(_NDNP_BITS)],
}
_HALF_NDNP_PITCH, _HALF_NDNP_HEIGHT = 16, 3300
_HALF_NDNP_PROFILE = _NDNP_PROFILE | {
    "tile_size": (512, 512),
    "quality_layers": [ratio / 2 for ratio in _NDNP_PROFILE["quality_layers"]],
}


def full_decode(file: Path) -> None:
    with Image.open(file) as image:
        image.load()


def _compared(file: Path, release: Path) -> tuple[float, float]:
    """CPU seconds of finding verse with no text, now and in the release."""
    now = statement_seconds(f"foliolens.find_verse({str(file)!r}, text='none')")
    return now, statement_seconds(f"foliolens.find_verse({str(file)!r})", release)


def jpeg_2000() -> None:
    with tempfile.TemporaryDirectory() as folder, released_source() as release:
        files = [Path(shutil.copy(page, folder)) for page in _NDNP_PAGES]  # Away from their ALTO.
        for page, size in _DENSE_PAGES.items():
            files.append(Path(folder, page.name).with_suffix(".jp2"))
            image = Image.fromarray(open_picture(page).grey().pixels)
            image.resize(size, Image.Resampling.BICUBIC).save(files[-1], **_NDNP_PROFILE)
        for file in files:
            decode, (now, before) = cpu_seconds(partial(full_decode, file), 2), _compared(file, release)
            print(
                f"{file.name}: {now:.3f} CPU-s, {now / decode:.3f} of a full decode ({decode:.2f}); "
                f"the release {before:.3f}, {before / decode:.3f}"
            )
            _show_bytes_read(file)


def other_formats() -> None:
    gauge = VerseFinder(shipped_model(SHIPPED)).networks.gauge

    def cheapest_decode(file: Path, scale: float) -> None:
        open_picture(file).grey(scale, draft=True)

    with tempfile.TemporaryDirectory() as folder, released_source() as release:
        for page in _NDNP_PAGES:
            image = Image.fromarray(open_picture(page).grey().pixels)
            for suffix, settings in _COPIES.items():
                image.save(copy := Path(folder, f"{page.stem}.{suffix}"), **settings)
                scale = 0.99 * read_print(open_picture(copy), gauge).scale
                decode, (now, before) = (
                    cpu_seconds(partial(cheapest_decode, copy, scale)),
                    _compared(copy, release),
                )
                print(
                    f"{copy.name}: {now - decode:.3f} CPU-s over its cheapest decode ({decode:.3f}); "
                    f"the release {before - decode:.3f}"
                )


@contextmanager
def _served(file: Path) -> Iterator[tuple[str, list[int]]]:
    """The file's address on a loopback server that honours ranges, and the size of each reply."""
    content, sent = file.read_bytes(), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            first, last = map(
                int, self.headers.get("Range", f"=0-{len(content)}").partition("=")[2].split("-")
            )
            part = content[first : last + 1]
            sent.append(len(part))
            self.send_response_only(206 if "Range" in self.headers else 200)
            self.send_header("Content-Range", f"bytes {first}-{first + len(part) - 1}/{len(content)}")
            self.send_header("Content-Length", str(len(part)))
            self.end_headers()
            self.wfile.write(part)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{file.name}", sent
        server.shutdown()


def _show_bytes_read(file: Path) -> None:
    process, size = psutil.Process(), file.stat().st_size
    for text in ("none", "auto"):
        with _served(file) as (address, sent):
            foliolens.find_verse(address, text=text)  # First, since it also loads the models.
        before = process.io_counters().read_chars
        poems = len(foliolens.find_verse(file, text=text).findings)
        from_disk = process.io_counters().read_chars - before
        print(
            f"  text {text}, {poems} poems: {from_disk / size:.0%} of its bytes from disk; "
            f"{sum(sent) / size:.0%} over HTTP, in {len(sent)} requests"
        )


def alto() -> None:
    for page in _NDNP_PAGES:
        result, file = foliolens.find_verse(page, text="none"), page.with_suffix(".xml")
        read = partial(read_alto_lines, str(file), 1, result.width, result.height)
        under = cpu_seconds(partial(read, [finding.box.widened(200) for finding in result.findings]))
        size = file.stat().st_size / 1e6
        print(
            f"{file.name}, {size:.1f} MB: {under:.3f} CPU-s under its findings, {cpu_seconds(read):.3f} whole"
        )


def coarse_survey() -> None:
    """The same real pages as tiled JPEG 2000, which is surveyed at 4 pixels a line, and as plain pixels."""
    tallies = {"JPEG 2000": Counter[str](), "pixels": Counter[str]()}
    finder_for = cache(lambda fold: VerseFinder(verse_model_without(fold), reads=False))
    for example in read_examples(DATA / "verse/labels.csv", "verse"):
        if not example.boxes or example.ref.record["set"] != "newspaper":
            continue
        finder = finder_for(example.fold)
        scan = read_print(open_page(example.ref), finder.networks.gauge, _HALF_NDNP_PITCH)
        factor = _HALF_NDNP_PITCH / scan.print.pitch
        grey = rescale(scan.raster.pixels, factor)
        grey = np.pad(grey, ((0, max(_HALF_NDNP_HEIGHT - len(grey), 0)), (0, 0)), "median", stat_length=50)
        poems = [scan.raster.from_page(box).scaled(factor, factor) for box in example.boxes]
        Image.fromarray(grey).save(file := io.BytesIO(), "JPEG2000", **_HALF_NDNP_PROFILE)
        for name, picture in zip(tallies, (open_picture(file.getvalue()), ArrayPicture(grey)), strict=True):
            found = [finding.box for finding in finder.analyse(picture).findings]
            right = len(match_boxes(found, poems))
            tallies[name].update(poems=len(poems), found=right, false=len(found) - right)
    for name, tally in tallies.items():
        print(f"{name}: found {tally['found']}/{tally['poems']}, false findings {tally['false']}")


def main() -> None:
    run_parts(jpeg_2000, other_formats, alto, coarse_survey)


if __name__ == "__main__":
    main()
