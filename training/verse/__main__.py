"""Rebuilds verse-default.npz and verse-default-folds.npz. Finished stages in the work folder are kept."""

import argparse
from pathlib import Path

import numpy as np

from datasets import DATA
from datasets.held_out import VERSE_FOLDS
from datasets.verse import further_pages, labelled_pages
from foliolens.imaging.networks import Network
from foliolens.learning.licences import may_ship
from foliolens.learning.models import SHIPPED_FOLDER, load_model, save_model, shipped_model
from foliolens.verse.finder import SHIPPED
from training.verse.calibration import assemble, examine_out_of_fold, graphs_of, judged_candidates
from training.verse.networks import Gauge, to_onnx
from training.verse.quantising import quantise_looks
from training.verse.real import prepare_sheets
from training.verse.sheets import Sheet, load_sheets
from training.verse.supplies import INSTALLED, gather
from training.verse.training import train_networks


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.verse", description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/verse"))
    parser.add_argument("--output", type=Path, default=SHIPPED_FOLDER)
    parser.add_argument(
        "--installed",
        type=Path,
        nargs="+",
        default=INSTALLED,
        help="where fonts lie",
    )
    parser.add_argument("--effort", type=float, default=1.0, help="share of the pages and steps to use")
    parser.add_argument("--scores-only", action="store_true", help="keep the shipped networks")
    options = parser.parse_args()
    examples = [example for example in labelled_pages() if may_ship(example.ref.record["licence"])]
    pages, graphs_file = options.work / "pages", options.work / f"graphs-{options.effort:g}.npz"

    def real_sheets(gauge: Gauge) -> list[Sheet]:
        if not pages.exists():
            prepare_sheets(examples, Network(to_onnx(gauge)), pages)
        return load_sheets(pages)

    if not (options.scores_only or graphs_file.exists()):
        gather(DATA, options.installed, options.work)
        trained = train_networks(options.work, real_sheets, options.effort)
        np.savez(graphs_file, **{name: to_onnx(network) for name, network in trained})
    shipped = shipped_model(SHIPPED), load_model(VERSE_FOLDS)
    graphs = (
        graphs_of(*shipped) if options.scores_only else quantise_looks(dict(np.load(graphs_file)), examples)
    )
    further = [example for example in (*further_pages(), *further_pages("fresh")) if example.fold is not None]
    judged = judged_candidates(examine_out_of_fold(graphs, [*examples, *further]))
    models = assemble(graphs, judged, examples)
    for path, model in zip((options.output / f"{SHIPPED}.npz", VERSE_FOLDS), models, strict=True):
        save_model(model, path)
        print(f"wrote {path}")


main()
