"""The network that ships, and the larger one whose features it learns to imitate."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from foliolens.material.sampling import TILE
from foliolens.material.surface import DARK_OFFSET

STUDENT = "mobilenetv3_large_100.ra_in1k"
TEACHER = "vit_small_patch14_dinov2.lvd142m"
TEACHER_BLOCKS = (2, 5, 8, 11)
_CELL = 4  # Pixels. Lighting is smooth, so it is found on a coarser grid.
_LIGHTING_SIGMA = 6  # Cells.
_INK_DARKNESS = 0.04  # In log brightness. Anything darker has no say in the lighting.
_TYPICAL_ROUGHNESS = 0.03


class Relief(nn.Module):
    """From grey levels and a mask to brightness over the surroundings': faint texture amplified, ink not."""

    def __init__(self) -> None:
        super().__init__()
        cell = torch.arange(TILE // _CELL)
        self.register_buffer("blur", torch.exp(-0.5 * ((cell[:, None] - cell) / _LIGHTING_SIGMA).square()))

    def forward(self, tiles: Tensor) -> Tensor:
        brightness, surface = torch.log(tiles[:, :1] + DARK_OFFSET), tiles[:, 1:]
        relief = brightness - self._lighting(brightness, surface)
        for _ in range(2):
            relief = brightness - self._lighting(brightness, surface * (relief > -_INK_DARKNESS))
        relief = relief * surface / _TYPICAL_ROUGHNESS
        # The inverse hyperbolic sine, which the ONNX exporter lacks.
        return 0.3 + 0.7 * relief.sign() * torch.log(relief.abs() + (relief.square() + 1).sqrt())

    def _lighting(self, brightness: Tensor, counted: Tensor) -> Tensor:
        weight = counted + 1e-4
        sums = (
            self.blur @ functional.avg_pool2d(torch.cat([brightness * weight, weight], 1), _CELL) @ self.blur
        )
        return functional.interpolate(sums[:, :1] / sums[:, 1:], scale_factor=_CELL, mode="bilinear")


class Student(nn.Module):
    def __init__(self, labels: int, imitated: int) -> None:
        super().__init__()
        self.body = timm.create_model(STUDENT, pretrained=True, in_chans=1, num_classes=0, drop_path_rate=0.1)
        self.level = nn.BatchNorm1d(self.body.num_features, affine=False)
        self.votes = nn.Linear(self.body.num_features, labels)
        self.imitation = nn.Linear(self.body.num_features, imitated)
        nn.init.zeros_(self.votes.weight)

    def forward(self, relief: Tensor) -> Tensor:
        maps = self.body.forward_features(relief.contiguous(memory_format=torch.channels_last))
        return self.level(maps.mean(dim=(2, 3)).float())


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = timm.create_model(TEACHER, pretrained=True, in_chans=1, img_size=TILE)

    def forward(self, relief: Tensor) -> Tensor:
        """The mean token after each of a few blocks, side by side."""
        blocks = self.body.forward_intermediates(
            relief, list(TEACHER_BLOCKS), output_fmt="NLC", intermediates_only=True
        )
        return torch.cat([functional.layer_norm(one, one.shape[-1:]).mean(dim=1) for one in blocks], dim=1)
