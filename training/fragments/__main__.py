import torch

from datasets import DATA
from training.fragments.frames import labelled_photographs, training_sources
from training.fragments.plates import SIDE, draw_plate
from training.segmenting.fitting import Schedule, fit_folds
from training.segmenting.samples import draw_samples
from training.segmenting.saving import save_networks
from training.segmenting.unet import UNet

WIDTHS = (16, 32, 48, 64, 96)
PLATES_PER_FOLD = 7000
SCHEDULE = Schedule(
    common_steps=1900, fold_steps=1100, final_steps=1700, batch=32, side=SIDE, edge_weight=4.0
)


def main() -> None:
    torch.manual_seed(0)
    samples = draw_samples(
        draw_plate, training_sources(labelled_photographs(DATA / "material")), PLATES_PER_FOLD
    )
    save_networks("fragments", fit_folds(UNet(WIDTHS, 2, local=False), samples, SCHEDULE))


if __name__ == "__main__":
    main()
