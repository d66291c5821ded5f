"""Opens any supported image or PDF."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from foliolens.imaging.picture import ArrayPicture, Picture


def open_picture(file: Path | bytes, page: int = 1) -> Picture:
    import io

    image = Image.open(io.BytesIO(file) if isinstance(file, bytes) else file)
    image.seek(page - 1)
    upright = ImageOps.exif_transpose(image)
    if upright.mode not in ("L", "RGB", "I;16"):
        upright = upright.convert("L" if upright.mode == "1" else "RGB")
    return ArrayPicture(np.asarray(upright))
