from dataclasses import replace

import cv2
import numpy as np
import torch

from datasets import DATA
from datasets.material.frames import labelled_photographs
from datasets.material.pixels import Source
from foliolens.learning.licences import may_ship
from training.fragments.plates import SIDE, draw_plate
from training.segmenting.fitting import Schedule, fit_folds
from training.segmenting.samples import draw_samples
from training.segmenting.saving import save_networks
from training.segmenting.unet import UNet

TRAINING_SIDE = 400
WIDTHS = (16, 32, 48, 64, 96)
PLATES_PER_FOLD = 7000
SCHEDULE = Schedule(
    common_steps=1900, fold_steps=1100, final_steps=1700, batch=32, side=SIDE, edge_weight=4.0
)


def training_sources(photographs: list[tuple[dict[str, str], Source]]) -> list[Source]:
    """Those whose licence allows it, reduced to about the size at which plates show them."""
    return [_reduced(source) for row, source in photographs if may_ship(row["licence"])]


def _reduced(source: Source) -> Source:
    scale = min(TRAINING_SIDE / np.sqrt(source.labels.size), 1.0)
    pixels = cv2.resize(source.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    labels = cv2.resize(source.labels, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return replace(source, pixels=pixels, labels=labels)


def main() -> None:
    torch.manual_seed(0)
    samples = draw_samples(
        draw_plate, training_sources(labelled_photographs(DATA / "material")), PLATES_PER_FOLD
    )
    save_networks("fragments", fit_folds(UNet(WIDTHS, 2, local=False), samples, SCHEDULE))


if __name__ == "__main__":
    main()
