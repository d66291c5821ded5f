"""Rebuilds the shipped ink model: the network that finds the writing, and the one that judges it."""

import numpy as np
import torch

from datasets.inks.spectra import PAINTS, PIGMENTS
from foliolens.learning.licences import content_digest
from foliolens.learning.models import SHIPPED_FOLDER, Model, save_model
from training.ink.families import fit_families
from training.ink.finder import Finder, finder_graph, fit_finder
from training.ink.tiles import draw_tiles

ROUNDS = ((7000, 2400, 1.0), (7000, 3400, 0.8), (6000, 3200, 0.55), (2500, 900, 0.2))
"""Each round draws this many new tiles, and takes this many steps from this share of the peak rate."""


def main() -> None:
    torch.manual_seed(0)
    finder = Finder()
    for seed, (tiles, steps, rate) in enumerate(ROUNDS):
        fit_finder(finder, *draw_tiles(np.random.default_rng(seed), tiles), steps, rate)
    arrays = {"finder": finder_graph(finder), **fit_families(np.random.default_rng(0))}
    metadata = {
        "trained_on": sorted(content_digest(path) for path in (PIGMENTS, *PAINTS.parent.iterdir())),
        "source": "NTNU pigment spectra (github.com/hildatobing/vis-hyppigments), CC BY 4.0",
    }
    save_model(Model("ink", "default", metadata, arrays), SHIPPED_FOLDER / "ink-default.npz")


if __name__ == "__main__":
    main()
