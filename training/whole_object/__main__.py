from datasets.held_out import material_model_without
from datasets.material.photographs import SCROLLS_FOLD, core, infrared_scrolls, later, shippable
from foliolens.imaging.networks import Network
from training.whole_object.network import whole_graph
from training.whole_object.saving import save_models
from training.whole_object.studies import Networks, studies_of, synthetic_studies


def main() -> None:
    graph = whole_graph()
    tiles = {fold: Network(material_model_without(fold).arrays["network"]) for fold in (None, SCROLLS_FOLD)}
    networks = Networks(tiles, Network(graph))
    studies = [
        study
        for seed, example in enumerate(core() + later())
        if shippable([example])
        for study in studies_of(example, seed, networks)
    ]
    infrared = [
        study for seed, one in enumerate(infrared_scrolls()) for study in studies_of(one, seed, networks)
    ]
    save_models([*studies, *synthetic_studies(networks)], infrared, graph)


if __name__ == "__main__":
    main()
