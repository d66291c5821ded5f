"""Where a recipe's networks go."""

from pathlib import Path

from datasets.held_out import held_out_path
from foliolens.learning.models import SHIPPED_FOLDER, Model, save_model
from training.segmenting.unet import UNet, to_onnx


def network_path(name: str, without: int | None) -> Path:
    return SHIPPED_FOLDER / f"{name}.npz" if without is None else held_out_path(name, without)


def save_networks(name: str, networks: dict[int | None, UNet]) -> None:
    """The one that saw everything ships; the benchmarks measure with the others."""
    for fold, network in networks.items():
        path = network_path(name, fold)
        save_model(Model(name, "default", {"never saw fold": fold}, {"graph": to_onnx(network)}), path)
