"""CPU time of reading every page of a long TIFF or PDF, beside the release.

The pages are tiny, so that what is timed is finding each page in its file.
"""

import io
import tempfile
from pathlib import Path

import numpy as np
import pikepdf
import tifffile
from PIL import Image

from benchmarks.released import released_source, statement_seconds

_PAGE = np.full((64, 64), 255, np.uint8)
_COUNTS, _MOST_FOR_RELEASE = (300, 1000, 10_000), 300
_READ_ALL = """
from pathlib import Path
from foliolens.imaging.reader import count_pages, open_picture
for page in range(count_pages(Path({file!r}))):
    open_picture(Path({file!r}), page + 1).grey()
"""


def write_tiff(file: Path, count: int) -> None:
    with tifffile.TiffWriter(file) as writer:
        for _ in range(count):
            writer.write(_PAGE, metadata=None)


def write_pdf(file: Path, count: int) -> None:
    """Each page is a JPEG of its own."""
    Image.fromarray(_PAGE).save(jpeg := io.BytesIO(), "JPEG")
    pdf, name = pikepdf.new(), pikepdf.Name
    kind = {
        "Subtype": name.Image,
        "Filter": name.DCTDecode,
        "ColorSpace": name.DeviceGray,
        "BitsPerComponent": 8,
    }
    for _ in range(count):
        page = pdf.add_blank_page(page_size=_PAGE.shape)
        page.Resources.XObject = {"/Scan": pdf.make_stream(jpeg.getvalue(), Width=64, Height=64, **kind)}
        page.Contents = pdf.make_stream(b"64 0 0 64 0 0 cm /Scan Do")
    pdf.save(file)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, released_source() as release:
        for suffix, write in (("tif", write_tiff), ("pdf", write_pdf)):
            for count in _COUNTS:
                write(file := Path(folder, f"{count}.{suffix}"), count)
                statement = _READ_ALL.format(file=str(file))
                line = f"{file.name}: {statement_seconds(statement, repeats=1):.1f} CPU-s"
                if count <= _MOST_FOR_RELEASE:
                    line += f"; the release {statement_seconds(statement, release, repeats=1):.1f}"
                print(line)


if __name__ == "__main__":
    main()
