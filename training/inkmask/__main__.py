import torch

from datasets import DATA
from datasets.material.pixels import TARGET
from training.inkmask.sources import bare_sources, distant_sources, written_sources
from training.inkmask.tiles import BROAD, LIGHT, draw_tile
from training.segmenting.fitting import Schedule, fit_folds
from training.segmenting.samples import draw_samples
from training.segmenting.saving import save_networks
from training.segmenting.unet import UNet

WIDTHS = (16, 24, 32, 48)
TILES_PER_FOLD = 5000
SCHEDULE = Schedule(
    common_steps=1200,
    fold_steps=5000,
    final_steps=2800,
    batch=8,
    side=128,
    planes=((TARGET, BROAD), (LIGHT,), (BROAD,)),
    grey_share=0.35,
)


def main() -> None:
    torch.manual_seed(0)
    written = written_sources(DATA)
    sources = written + bare_sources(written) + distant_sources(DATA, written)
    samples = draw_samples(draw_tile, sources, TILES_PER_FOLD)
    save_networks("inkmask", fit_folds(UNet(WIDTHS, len(SCHEDULE.planes), local=True), samples, SCHEDULE))


if __name__ == "__main__":
    main()
