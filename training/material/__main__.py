"""Packs the network, describes the photographs whose licence allows it, and fits the classifier."""

from benchmarks.shared import DATA
from foliolens.imaging.networks import Network
from foliolens.learning.licences import may_ship
from foliolens.learning.models import SHIPPED_FOLDER, save_model
from foliolens.material.disguises import Disguiser
from foliolens.material.sampling import TILE
from foliolens.sources.labels import read_examples
from foliolens.workflows.material import SHIPPED
from foliolens.workflows.material_teaching import fit_model, study
from training.material.backbone import build_backbone

TAPS = (3, 5, 7)
"""Seven of the twelve blocks fit in 13 MB; the earlier taps add fine texture."""


def main() -> None:
    network = build_backbone(TILE, 1, TAPS)
    examples = read_examples(DATA / "material" / "labels.csv", "material")
    shippable = [example for example in examples if may_ship(example.ref.record["licence"])]
    studied, failures = study(shippable, Network(network), Disguiser(seed=0))
    model = fit_model(studied, network)
    save_model(model, SHIPPED_FOLDER / f"{SHIPPED}.npz")
    print(model.model_id, model.metadata["calibration"], *failures, sep="\n")


if __name__ == "__main__":
    main()
