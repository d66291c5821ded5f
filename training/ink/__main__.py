"""Rebuilds the shipped ink model: `python -m training.ink [finder] [curves] [corrections]`.

With no names it fits all three networks. The corrections are fitted to what the other two measure.
"""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from datasets.inks.spectra import PAINTS, PIGMENTS
from foliolens.ink.judging.networks import as_arrays, shipped_layers
from foliolens.learning.licences import content_digest
from foliolens.learning.models import SHIPPED_FOLDER, Model, load_model, save_model
from training.ink.captures import measure_captures
from training.ink.families import fit_corrections, fit_curves
from training.ink.finder import finder_graph, fit_finder

MODEL = SHIPPED_FOLDER / "ink-default.npz"
CAPTURES = 8000


def finder() -> Mapping[str, Any]:
    return {"finder": finder_graph(fit_finder())}


def curves() -> Mapping[str, Any]:
    return as_arrays("curves", fit_curves())


def corrections() -> Mapping[str, Any]:
    inks = measure_captures(np.random.default_rng(1), CAPTURES)
    return as_arrays("corrections", fit_corrections(shipped_layers("curves"), inks))


def save(arrays: Mapping[str, Any]) -> None:
    """Puts these arrays in the shipped model, and keeps its others."""
    metadata = {
        "trained_on": sorted(content_digest(path) for path in (PIGMENTS, *PAINTS.parent.iterdir())),
        "source": "NTNU pigment spectra (github.com/hildatobing/vis-hyppigments), CC BY 4.0",
    }
    save_model(Model("ink", "default", metadata, {**load_model(MODEL).arrays, **arrays}), MODEL)


def main() -> None:
    stages = {stage.__name__: stage for stage in (finder, curves, corrections)}
    if unknown := set(sys.argv[1:]) - set(stages):
        sys.exit(f"no network is called {min(unknown)}; choose {', '.join(stages)}")
    for name, stage in stages.items():
        if name in (sys.argv[1:] or stages):
            save(stage())


if __name__ == "__main__":
    main()
