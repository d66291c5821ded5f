"""Puts each page's picture beside its ALTO or PAGE file, where kraken and eScriptorium look for it."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from foliolens.exports.destination import final_folder
from foliolens.imaging.pillow import orientation_of
from foliolens.imaging.resizing import resized
from foliolens.imaging.stored import check_size
from foliolens.output.files import file_stem, write_file
from foliolens.output.pictures import encoded
from foliolens.runs.store import Run, StoredPage
from foliolens.sources.locations import is_path

# What those tools open as foliolens does. They show deep samples as white, and apply no orientation tag.
_PLAIN_FORMATS = ("JPEG", "PNG", "TIFF", "JPEG2000", "WEBP", "BMP", "GIF")
_PLAIN_MODES = ("1", "L", "P", "RGB", "CMYK")
_LONGEST_JPEG_SIDE = 65_500


class PagePictures:
    """Gives each page a picture in `folder`, with a name that no other has."""

    def __init__(self, run: Run, folder: Path) -> None:
        self._run, self._folder = run, folder

    def add(self, page: StoredPage) -> str:
        """The picture's bare file name. Raises UnreadableError if the page cannot be opened."""
        if original := self._plain_file(page):
            with suppress(OSError):  # Windows lets few users make links.
                return self._link(page, original)
        return self._write(page)

    def _plain_file(self, page: StoredPage) -> Path | None:
        """The page's own file, if it opens as the picture that the boxes are on."""
        ref = self._run.located(page)
        if ref.page > 1 or ref.bands or not is_path(ref.location):
            return None
        try:
            with Image.open(ref.location, formats=_PLAIN_FORMATS) as image:
                is_plain = image.mode in _PLAIN_MODES and orientation_of(image) == 1
                fits = image.size == (page.result.width, page.result.height)
        except (OSError, ValueError, Image.DecompressionBombError):
            return None
        return Path(ref.location) if is_plain and fits else None

    def _link(self, page: StoredPage, original: Path) -> str:
        """Under the original's name where that is free: eScriptorium matches it to images that it has."""
        name = original.name
        in_place = final_folder(self._folder) / name
        is_users = in_place.exists() and not in_place.is_symlink()
        if in_place.parent.resolve() == original.parent.resolve():
            return name
        if is_users or (self._folder / name).exists() or not name.isprintable():
            name = file_stem(page.ref) + original.suffix
        (self._folder / name).symlink_to(original)
        return name

    def _write(self, page: StoredPage) -> str:
        width, height = page.result.width or 1, page.result.height or 1
        check_size(width, height)
        _, picture = self._run.settings.analysis.view(
            page.result, self._run.open(page), "", max(width, height)
        )
        pixels = resized(picture.colour().pixels, width, height)
        is_bilevel = np.isin(pixels[::9, ::9], (0, 255)).all()
        kind, suffix = (
            ("PNG", "png") if is_bilevel or max(width, height) > _LONGEST_JPEG_SIDE else ("JPEG", "jpg")
        )
        name = f"{file_stem(page.ref)}.{suffix}"
        write_file(self._folder / name, encoded(pixels, kind))
        return name
