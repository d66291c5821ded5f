"""Fragment counts and outlines.

Each photograph, and each plate composed from photographs, is read by the network that never saw their
collections. Outlines are compared with model-labelled ones.
"""

from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from benchmarks.intervals import mean_with_interval
from datasets import DATA
from datasets.held_out import held_out_network
from datasets.material.frames import labelled_photographs
from datasets.material.pixels import EVERY_FOLD, FURNITURE, TARGET, UNKNOWN, Source, read_rgb
from datasets.material.plates import SETTINGS, composed_plate
from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import ArrayPicture, Picture
from foliolens.imaging.reader import open_picture
from foliolens.learning.metrics import match_boxes, proportion
from foliolens.material.fragments import Fragment, find_fragments, find_fragments_by_kmeans

PLATES_PER_SETTING = 30
PLATE_SEED = 20
"""These plates, and those of other seeds, were looked at while the rules were chosen."""
CHANGED_SIDE = 1600
"""Pixels. Frames are reduced to it before they are turned; the finder looks at no more than half of it."""

Finder = Callable[[Picture, int], list[Fragment]]
FINDERS: dict[str, Finder] = {
    "default": lambda picture, fold: find_fragments(picture, held_out_network("fragments", fold)),
    "default, in grey": lambda picture, fold: FINDERS["default"](
        ArrayPicture(to_grey(picture.colour(0.4).pixels)), fold
    ),
    "k-means": lambda picture, fold: find_fragments_by_kmeans(picture, held_out_network("fragments", fold)),
}
CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "turned, black corners": lambda image: image.rotate(30, Image.Resampling.BILINEAR, expand=True),
    "turned, white corners": lambda image: image.rotate(-30, Image.Resampling.BILINEAR, fillcolor="white"),
    "halved": lambda image: image.reduce(2),
}


def measure_photographs(photographs: list[tuple[dict[str, str], Source]]) -> None:
    right: dict[tuple[str, str], list[bool]] = {}
    overlaps, furniture = [], 0
    for row, source in photographs:
        if source.fold == EVERY_FOLD:
            continue
        picture = open_picture(DATA / "material" / row["file"])
        count = int(row["fragments"] or 1)
        kind = "crops" if row["kind"] == "crop" else "one piece" if count == 1 else "several pieces"
        for name, find in FINDERS.items():
            found = find(picture, source.fold)
            right.setdefault((name, kind), []).append(len(found) == count)
            if name == "default" and kind != "crops":
                masks = [
                    piece.mask(Box(0, 0, picture.width, picture.height), source.labels.shape)
                    for piece in found
                ]
                furniture += sum((source.labels[mask] == FURNITURE).mean() > 0.5 for mask in masks)
                surface, truth = np.any(masks, axis=0) & (source.labels != UNKNOWN), source.labels == TARGET
                overlaps.append(100 * (surface & truth).sum() / (surface | truth).sum())
    for (name, kind), hits in sorted(right.items()):
        print(f"{name:17} {kind:15} right count {proportion(sum(hits), len(hits))}")
    print(
        f"default: outline overlap {mean_with_interval(overlaps)}; furniture taken for a fragment {furniture}"
    )


def measure_changed_frames(photographs: list[tuple[dict[str, str], Source]]) -> None:
    right: dict[str, list[bool]] = {name: [] for name in CHANGES}
    for row, source in photographs:
        if row["fragments"] == "1" and row["kind"] == "whole":
            image = Image.fromarray(read_rgb(DATA / "material" / row["file"], CHANGED_SIDE))
            for name, change in CHANGES.items():
                found = FINDERS["default"](ArrayPicture(np.array(change(image))), source.fold)
                right[name].append(len(found) == 1)
    for name, hits in right.items():
        print(f"default: one piece, {name:21} {proportion(sum(hits), len(hits))}")


def measure_plates(sources: list[Source]) -> None:
    """A plate is right if its findings and its pieces match one to one."""
    right: dict[tuple[str, str], list[bool]] = {}
    spurious = dict.fromkeys(FINDERS, 0)
    for seed, setting in enumerate(SETTINGS, start=PLATE_SEED):
        for index in range(PLATES_PER_SETTING):
            fold = index % 2
            unseen = [source for source in sources if source.fold == fold]
            pixels, files = composed_plate(np.random.default_rng((seed, index)), unseen, setting)
            leaves = "with" if any("palm_leaf" in file for file in files.values()) else "without"
            for name, find in FINDERS.items():
                found = [piece.box for piece in find(ArrayPicture(pixels), fold)]
                matches = len(match_boxes(found, list(files)))
                spurious[name] += len(found) - matches
                for group in ("all", f"ground: {setting}", f"{leaves} a palm leaf"):
                    right.setdefault((name, group), []).append(len(found) == len(files) == matches)
    for (name, group), hits in sorted(right.items()):
        print(f"{name:17} composed, {group:20} {proportion(sum(hits), len(hits))}")
    print("findings that match no piece:", spurious)


def main() -> None:
    cv2.setNumThreads(0)
    photographs = labelled_photographs(DATA / "material")
    measure_photographs(photographs)
    measure_changed_frames(photographs)
    measure_plates([source for _, source in photographs])


if __name__ == "__main__":
    main()
