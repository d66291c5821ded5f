"""Rebuilds the shipped ink model: `python -m training.ink [finder] [script] [curves] [corrections]`.

With no names it fits all four. The corrections are fitted to what the others measure.
"""

import argparse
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
from training.ink.script import fit_script, script_graph

MODEL = SHIPPED_FOLDER / "ink-default.npz"
CAPTURES = 8000


def finder(seed: int) -> Mapping[str, Any]:
    return {"finder": finder_graph(fit_finder(seed))}


def script(seed: int) -> Mapping[str, Any]:
    return {"script": script_graph(fit_script(seed))}


def curves(seed: int) -> Mapping[str, Any]:
    return as_arrays("curves", fit_curves(seed))


def corrections(seed: int) -> Mapping[str, Any]:
    inks = measure_captures(np.random.default_rng(seed + 1), CAPTURES)
    return as_arrays("corrections", fit_corrections(shipped_layers("curves"), inks, seed))


def save(arrays: Mapping[str, Any]) -> None:
    """Puts these arrays in the shipped model, and keeps its others."""
    metadata = {
        "trained_on": sorted(content_digest(path) for path in (PIGMENTS, *PAINTS.parent.iterdir())),
        "source": "NTNU pigment spectra (github.com/hildatobing/vis-hyppigments), CC BY 4.0",
    }
    save_model(Model("ink", "default", metadata, {**load_model(MODEL).arrays, **arrays}), MODEL)


def main() -> None:
    stages = {stage.__name__: stage for stage in (finder, script, curves, corrections)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seed", type=int, default=0, help="0 gave the shipped networks")
    given = parser.parse_args()
    if unknown := set(given.names) - set(stages):
        parser.error(f"no network is called {min(unknown)}; choose {', '.join(stages)}")
    for name, stage in stages.items():
        if name in (given.names or stages):
            save(stage(given.seed))


if __name__ == "__main__":
    main()
