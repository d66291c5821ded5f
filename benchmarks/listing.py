"""How fast each kind of source is listed, and how much memory that holds.

python -m benchmarks.listing
"""

import io
import json
import tarfile
import tempfile
import time
import tracemalloc
import zipfile
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from datasets import DATA
from foliolens.sources.listing import list_pages

PAGES = 10_000
PAGES_PER_FOLDER = 500
_METS = DATA / "formats/ndnp/batch_local/sn85058233/17082901001/1935080201/1935080201.xml"
_ISSUE_FRAMES = ("1289", "1292")
_ISSUES_PER_BATCH = 250


def _names(count: int, suffix: str) -> list[str]:
    return [f"{number // PAGES_PER_FOLDER}/{number}{suffix}" for number in range(count)]


def _write(folder: Path, names: list[str], content: bytes = b"") -> Path:
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def jpeg_folders(folder: Path, count: int) -> Path:
    return _write(folder, _names(count, ".jpg"))


def tiff_folders(folder: Path, count: int) -> Path:
    tiff = io.BytesIO()
    Image.new("L", (8, 8)).save(tiff, "TIFF")
    return _write(folder, _names(count, ".tif"), tiff.getvalue())


def table(folder: Path, count: int) -> Path:
    rows = "".join(f"{name},MS {name},recto\n" for name in _names(count, ".jpg"))
    return (
        _write(jpeg_folders(folder, count), ["list.csv"], f"file,shelfmark,side\n{rows}".encode())
        / "list.csv"
    )


def ndnp_batches(folder: Path, count: int) -> Path:
    """Copies of a real issue's METS. It has two pages; issues with more list faster."""
    listed: dict[str, str] = {}
    files = [f"{frame}.{suffix}" for frame in _ISSUE_FRAMES for suffix in ("jp2", "pdf", "xml")]
    for number in range(count // len(_ISSUE_FRAMES)):
        batch, name = f"batch_{number // _ISSUES_PER_BATCH}", f"{1700 + number % _ISSUES_PER_BATCH}080201"
        issue = f"sn85058233/17082901001/{name}"
        _write(_write(folder / batch / issue, files), [f"{name}.xml"], _METS.read_bytes())
        listed[batch] = f"{listed.get(batch, '')}<issue>{issue}/{name}.xml</issue>"
    for batch, issues in listed.items():
        _write(folder / batch, ["batch.xml"], f"<batch>{issues}</batch>".encode())
    return folder


def zip_file(folder: Path, count: int) -> Path:
    with zipfile.ZipFile(folder / "scans.zip", "w") as packed:
        for name in _names(count, ".jpg"):
            packed.writestr(name, b"")
    return folder / "scans.zip"


def tar_file(folder: Path, count: int) -> Path:
    with tarfile.open(folder / "scans.tar", "w") as packed:
        for name in _names(count, ".jpg"):
            packed.addfile(tarfile.TarInfo(name))
    return folder / "scans.tar"


def manifests(folder: Path, count: int) -> Path:
    """Copies of a real manifest of 55 canvases, read from disk."""
    text = (DATA / "formats/iiif/manifest2-loc.json").read_bytes()
    canvases = len(json.loads(text)["sequences"][0]["canvases"])
    return _write(folder, [f"{number}.json" for number in range(count // canvases)], text) / "*.json"


def _count(source: Path) -> int:
    return sum(not ref.error for ref in list_pages([str(source)], "page"))


def _measure(build: Callable[[Path, int], Path], size: int) -> tuple[int, float, float]:
    with tempfile.TemporaryDirectory() as folder:
        source = build(Path(folder), size)
        next(list_pages([str(source)], "page"))  # Imports.
        started = time.process_time()
        pages = _count(source)
        seconds = time.process_time() - started
        tracemalloc.start()
        _count(source)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return pages, pages / seconds, peak / 1e6


def main() -> None:
    print(f"{'source':<14}{'pages':>8}{'pages/CPU-s':>14}{'peak MB':>10}")
    for build in (jpeg_folders, tiff_folders, table, ndnp_batches, zip_file, tar_file, manifests):
        pages, rate, peak = _measure(build, PAGES)
        print(f"{build.__name__:<14}{pages:>8,}{rate:>14,.0f}{peak:>10.1f}", flush=True)


if __name__ == "__main__":
    main()
