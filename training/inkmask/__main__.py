import torch

from datasets import DATA
from training.inkmask.sources import bare_sources, written_sources
from training.inkmask.tiles import draw_tile
from training.segmenting.fitting import Schedule, fit_folds
from training.segmenting.samples import draw_samples
from training.segmenting.saving import save_networks
from training.segmenting.unet import UNet

WIDTHS = (16, 24, 32, 48)
TILES_PER_FOLD = 2200
SCHEDULE = Schedule(common_steps=600, fold_steps=900, final_steps=600, batch=8, side=128)


def main() -> None:
    torch.manual_seed(0)
    written = written_sources(DATA)
    samples = draw_samples(draw_tile, written + bare_sources(written), TILES_PER_FOLD)
    save_networks("inkmask", fit_folds(UNet(WIDTHS, 1, local=True), samples, SCHEDULE))


if __name__ == "__main__":
    main()
