"""CPU time of the default verse method against decoding the same file, and its peak memory."""

import resource
import tempfile
from functools import partial
from pathlib import Path

from PIL import Image

from benchmarks.shared import cpu_seconds
from datasets import DATA
from foliolens.imaging.reader import open_picture
from foliolens.learning.models import shipped_model
from foliolens.verse.finder import SHIPPED, VerseFinder
from foliolens.verse.scaling import read_print

_COPIES = {"tif": {"compression": "tiff_lzw"}, "jpg": {"quality": 85}, "pdf": {"resolution": 400}}
_DENSE_PAGE = "star_18670101_0187.webp"
"""Of 250 lines a column, with two poems; enlarged to 33 MP, since only a reduced copy is at hand."""
_NDNP_PROFILE = {
    "tile_size": (1024, 1024),
    "num_resolutions": 7,
    "irreversible": True,
    "progression": "RLCP",
    "quality_layers": [8 * 64 ** (step / 24) for step in range(24, -1, -1)],
}


def as_ndnp_page(image: Image.Image) -> Image.Image:
    return image.convert("L").resize((4800, 6880), Image.Resampling.BICUBIC)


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
    with tempfile.TemporaryDirectory() as folder:
        dense = Path(folder) / "dense.jp2"
        with Image.open(DATA / "verse" / "pages" / _DENSE_PAGE) as image:
            as_ndnp_page(image).save(dense, **_NDNP_PROFILE)
        for page, whole in zip([*pages, dense], [*seconds, analysis_seconds(dense)], strict=True):
            decode = cpu_seconds(partial(full_decode, page))
            print(f"{page.name}: {whole:.3f} CPU-s, {whole / decode:.2f} of a full decode ({decode:.3f})")
        scale = 0.99 * read_print(open_picture(pages[-1]), finder.networks.gauge).scale
        for suffix, settings in _COPIES.items():
            copy = Path(folder) / f"page.{suffix}"
            with Image.open(pages[-1]) as image:
                image.save(copy, **settings)
            decode = cpu_seconds(partial(cheapest_decode, copy, scale))
            print(f"{pages[-1].name} as {suffix}: {analysis_seconds(copy):.3f} CPU-s; to decode {decode:.3f}")


if __name__ == "__main__":
    main()
