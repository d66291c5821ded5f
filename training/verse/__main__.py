"""Rebuilds verse-default.npz and verse-default-folds.npz. Finished stages in the work folder are kept."""

import argparse
from pathlib import Path

import numpy as np

from datasets import DATA
from datasets.held_out import VERSE_FOLDS
from foliolens.imaging.networks import Network
from foliolens.learning.licences import may_ship
from foliolens.learning.models import SHIPPED_FOLDER, save_model
from foliolens.training import read_examples
from foliolens.verse.finder import SHIPPED
from training.verse.calibration import assemble, judge_out_of_fold
from training.verse.networks import Gauge, to_onnx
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
    options = parser.parse_args()
    labelled = read_examples(DATA / "verse" / "labels.csv", "verse")
    examples = [example for example in labelled if may_ship(example.ref.record["licence"])]
    pages, graphs_file = options.work / "pages", options.work / f"graphs-{options.effort:g}.npz"

    def real_sheets(gauge: Gauge) -> list[Sheet]:
        if not pages.exists():
            prepare_sheets(examples, Network(to_onnx(gauge)), pages)
        return load_sheets(pages)

    if not graphs_file.exists():
        gather(DATA, options.installed, options.work)
        trained = train_networks(options.work, real_sheets, options.effort)
        np.savez(graphs_file, **{name: to_onnx(network) for name, network in trained})
    graphs = dict(np.load(graphs_file))
    models = assemble(graphs, judge_out_of_fold(graphs, examples), examples)
    for path, model in zip((options.output / f"{SHIPPED}.npz", VERSE_FOLDS), models, strict=True):
        save_model(model, path)
        print(f"wrote {path}")


main()
