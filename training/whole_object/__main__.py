import argparse
from collections import Counter
from pathlib import Path

import cv2
from joblib import Memory

from datasets.held_out import material_model_without
from datasets.material.photographs import (
    SCROLLS_FOLD,
    core,
    infrared_scrolls,
    later,
    shippable,
)
from foliolens.imaging.networks import Network
from foliolens.material.evaluation import NO_SUPPORT
from foliolens.sources.tables.examples import Example
from training.whole_object.network import whole_graph
from training.whole_object.saving import save_models
from training.whole_object.studies import Networks, Study, studies_of, synthetic_studies

_ALL_COPIED = 8  # Documents of one support in a collection. Those of a larger one are alike.


def studied(example: Example, seed: int, copied_share: float, networks: Networks) -> list[Study]:
    return list(studies_of(example, seed, copied_share, networks))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument(
        "--cache",
        type=Path,
        metavar="DIR",
        help="keep the networks' features here, so that a second run only fits; empty it when they change",
    )
    memory = Memory(parser.parse_args().cache, verbose=0)
    cv2.setNumThreads(0)
    graph, study = whole_graph(), memory.cache(studied, ignore=["networks"])
    tiles = {fold: Network(material_model_without(fold).arrays["network"]) for fold in (None, SCROLLS_FOLD)}
    networks = Networks(tiles, Network(graph))
    examples = shippable(core() + later())
    sizes, studies = Counter((example.group, example.label) for example in examples), []
    for seed, example in enumerate(examples):
        share = (
            1 if example.label == NO_SUPPORT else (_ALL_COPIED / sizes[example.group, example.label]) ** 0.5
        )
        studies += study(example, seed, share, networks)
    infrared = [
        one for seed, example in enumerate(infrared_scrolls()) for one in study(example, seed, 1, networks)
    ]
    save_models([*studies, *synthetic_studies(networks)], infrared, graph)


if __name__ == "__main__":
    main()
