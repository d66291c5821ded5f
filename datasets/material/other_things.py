"""Pictures of things that are no writing support."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from foliolens.imaging.picture import ArrayPicture, Picture
from foliolens.imaging.reader import open_picture

EVERYDAY = (
    "astronaut.png brick.png camera.png cell.png chelsea.png clock_motion.png coffee.png coins.png grass.png "
    "gravel.png hubble_deep_field.jpg ihc.png moon.png motorcycle_left.png retina.jpg rocket.jpg"
)
_MATERIALS = re.compile(
    "stone|rock|brick|block|concrete|cement|marble|sand|dirt|ground|floor|metal|wood|skin|carpet|cloth|fabric",
    re.IGNORECASE,
)
_LEAST_SIDE = 512


def everyday_photographs() -> Iterator[Picture]:
    """The sample photographs and textures of scikit-image and scikit-learn."""
    import skimage
    from sklearn.datasets import load_sample_images

    yield from (open_picture(Path(skimage.data_dir) / name) for name in EVERYDAY.split())
    yield from map(ArrayPicture, load_sample_images().images)


@dataclass(frozen=True)
class TexturePack:
    """A game's textures of stone, metal, wood and cloth, many of them made from photographs."""

    debian_package: str
    archive: Path

    def pictures(self) -> list[Picture]:
        if not self.archive.exists():
            raise SystemExit(f"install Debian's package {self.debian_package} first")
        with zipfile.ZipFile(self.archive) as archive:
            names = [name for name in archive.namelist() if name.endswith(".jpg") and _MATERIALS.search(name)]
            pictures = (open_picture(archive.read(name)) for name in names)
            return [one for one in pictures if min(one.width, one.height) >= _LEAST_SIDE]


FOR_LIMITS = TexturePack(
    "openarena-081-textures", Path("/usr/share/games/openarena/baseoa/pak4-textures.pk3")
)
