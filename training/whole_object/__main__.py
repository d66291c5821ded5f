from datasets.held_out import material_model_without
from datasets.material.photographs import SCROLLS_FOLD, core, later, shippable
from foliolens.imaging.networks import Network
from training.whole_object.network import whole_graph
from training.whole_object.saving import save_models
from training.whole_object.studies import Networks, studies_of, synthetic_studies


def main() -> None:
    graph = whole_graph()
    tiles = {fold: Network(material_model_without(fold).arrays["network"]) for fold in (None, SCROLLS_FOLD)}
    networks, examples = Networks(tiles, Network(graph)), core() + later()
    studies = [
        study
        for seed, example in enumerate(examples)
        if shippable([example])
        for study in studies_of(example, seed, networks)
    ]
    save_models([*studies, *synthetic_studies(networks)], graph)


if __name__ == "__main__":
    main()
