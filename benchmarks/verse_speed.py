"""CPU time of the default verse method against decoding the same file, and its peak memory."""

import resource
import tempfile
from functools import partial
from pathlib import Path

from PIL import Image

from benchmarks.shared import DATA, cpu_seconds
from foliolens.imaging.reader import open_picture
from foliolens.learning.models import shipped_model
from foliolens.verse.finder import SHIPPED, VerseFinder
from foliolens.verse.scaling import read_print

_COPIES = {"tif": {"compression": "tiff_lzw"}, "jpg": {"quality": 85}, "pdf": {"resolution": 400}}


def full_decode(file: Path) -> None:
    with Image.open(file) as image:
        image.load()


def main() -> None:
    finder = VerseFinder(shipped_model(SHIPPED))

    def analysis_seconds(file: Path) -> float:
        return cpu_seconds(lambda: finder.analyse(open_picture(file)))

    def cheapest_decode(file: Path, scale: float) -> None:
        open_picture(file).grey(scale, draft=True)

    pages = sorted((DATA / "formats" / "ndnp" / "batch_local").rglob("*.jp2"))
    seconds = [analysis_seconds(page) for page in pages]
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    for page, whole in zip(pages, seconds, strict=True):
        decode = cpu_seconds(partial(full_decode, page))
        print(f"{page.name}: {whole:.3f} CPU-s, {whole / decode:.2f} of a full Pillow decode ({decode:.3f})")
    scale = read_print(open_picture(pages[-1]), finder.networks.gauge).raster.scale_x
    with tempfile.TemporaryDirectory() as folder, Image.open(pages[-1]) as image:
        for suffix, settings in _COPIES.items():
            copy = Path(folder) / f"page.{suffix}"
            image.save(copy, **settings)
            decode = cpu_seconds(partial(cheapest_decode, copy, 0.99 * scale))
            print(
                f"the same page as {suffix}: {analysis_seconds(copy):.3f} CPU-s; its cheapest decode {decode:.3f}"
            )


if __name__ == "__main__":
    main()
