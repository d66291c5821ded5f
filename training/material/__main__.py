"""Trains the tile network on the core photographs whose licence allows it, and again without each fold.

`python -m training.whole_object` then completes the model.
"""

import torch
from torch import nn

from datasets.material.other_things import FOR_LIMITS
from foliolens.material.classifier import Head
from foliolens.material.sampling import TILE
from training.graphs import packed_graph
from training.material.atlas import Atlas
from training.material.fitting import fit_students
from training.material.models import Trained, save_models
from training.material.networks import Relief, Student
from training.material.sources import SHARES, SUPPORT_LABELS, all_sheets

LEFT_OUT = (0, 1, 2, 3, 4, None)
_WEIGHT_LEVELS = 31  # Lets six networks ship in 14 MB, and moves a tile's votes by about 0.03.


def exported(student: Student) -> Trained:
    graph = packed_graph(nn.Sequential(Relief(), student), torch.zeros(1, 2, TILE, TILE), {}, _WEIGHT_LEVELS)
    weights, bias = (one.detach().cpu().numpy() for one in (student.votes.weight.T, student.votes.bias))
    return Trained(graph, Head(weights, bias))


def main() -> None:
    FOR_LIMITS.pictures()  # Stops now, and not after the training, where they are missing.
    students = fit_students(Atlas(all_sheets(), SHARES, SUPPORT_LABELS), len(SHARES), LEFT_OUT)
    save_models({fold: exported(student) for fold, student in zip(LEFT_OUT, students, strict=True)})


if __name__ == "__main__":
    main()
