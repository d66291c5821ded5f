"""`python -m training.fragments [--refine]`: from scratch, or on from the stored networks, on a CPU."""

import argparse
from dataclasses import replace

import cv2
import numpy as np
import torch

from datasets import DATA
from datasets.material.frames import labelled_photographs
from datasets.material.pixels import EVERY_FOLD, FURNITURE, TARGET, Pixels, Source
from datasets.material.scans import printed_scans
from foliolens.learning.licences import may_ship
from foliolens.learning.models import load_model
from training.fragments.plates import SIDE, draw_plate
from training.segmenting.fitting import Schedule, fit, fit_folds
from training.segmenting.samples import FOLDS, draw_samples
from training.segmenting.saving import network_path, save_networks
from training.segmenting.unet import UNet, load_onnx

TRAINING_SIDE = 400
WIDTHS = (16, 32, 48, 64, 96)
PLATES_PER_FOLD = 7000
SCHEDULE = Schedule(
    common_steps=1900,
    fold_steps=1100,
    final_steps=1700,
    batch=32,
    side=SIDE,
    planes=((TARGET,), (FURNITURE,)),
    edge_weight=4.0,
    grey_share=0.35,
)
REFINING_PLATES = 1100
REFINING_STEPS = 1400
REFINING_BATCH = 6
REFINING_RATE = 0.12
"""Of the peak."""


def training_sources(photographs: list[tuple[dict[str, str], Source]]) -> list[Source]:
    """Those whose licence allows it, reduced to about the size at which plates show them."""
    return [_reduced(source) for row, source in photographs if may_ship(row["licence"])]


def _reduced(source: Source) -> Source:
    scale = min(TRAINING_SIDE / np.sqrt(source.labels.size), 1.0)
    pixels = cv2.resize(source.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    labels = cv2.resize(source.labels, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return replace(source, pixels=pixels, labels=labels)


def refined(without: int | None, drawn: dict[int, list[Pixels]]) -> UNet:
    """A stored network after more steps, on every fold but the one that it must never see."""
    graph = load_model(network_path("fragments", without)).arrays["graph"]
    network = load_onnx(UNet(WIDTHS, 2, local=False), graph)
    folds = [fold for fold in (EVERY_FOLD, *FOLDS) if fold != without]
    samples = [torch.from_numpy(sample) for fold in folds for sample in drawn[fold]]
    fit(network, samples, replace(SCHEDULE, batch=REFINING_BATCH), REFINING_STEPS, REFINING_RATE, 0.0)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refine", action="store_true")
    refine = parser.parse_args().refine
    torch.manual_seed(0)
    sources = training_sources(labelled_photographs(DATA / "material") + printed_scans(DATA / "verse"))
    drawn = draw_samples(draw_plate, sources, REFINING_PLATES if refine else PLATES_PER_FOLD)
    if refine:
        save_networks("fragments", {without: refined(without, drawn) for without in (*FOLDS, None)})
    else:
        save_networks("fragments", fit_folds(UNet(WIDTHS, 2, local=False), drawn, SCHEDULE))


if __name__ == "__main__":
    main()
