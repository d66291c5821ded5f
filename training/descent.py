"""The optimiser of the small convolutional networks: Muon (Jordan et al., 2024) for kernels, else Adam."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

PEAK_RATE = 6e-3
WARM_UP_STEPS = 15
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_REPORTED_STEPS = 200


def descend(
    network: nn.Module,
    head: nn.Conv2d,
    loss_of_batch: Callable[[], Tensor],
    steps: int,
    rates: tuple[float, float] = (1, 0),
) -> None:
    """The rate falls between these shares of its peak. In `eval` mode, normalisations are fixed."""
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    inner = [weight for weight in network.parameters() if weight.ndim == 4 and weight is not head.weight]
    momenta = [torch.zeros_like(weight) for weight in inner]
    rest = [weight for weight in network.parameters() if not any(weight is other for other in inner)]
    adam = torch.optim.Adam(rest, betas=(0.9, 0.98), fused=True)
    (first, last), losses = rates, []
    for step in range(steps):
        rate = PEAK_RATE * min((step + 1) / WARM_UP_STEPS, 1) * (first + (last - first) * step / steps)
        network.zero_grad()
        loss = loss_of_batch()
        loss.backward()  # type: ignore[no-untyped-call]
        adam.param_groups[0]["lr"] = 2 * rate
        adam.step()
        for weight, momentum in zip(inner, momenta, strict=True):
            _muon_step(weight, momentum, rate)
        losses.append(loss.detach())
        if len(losses) == _REPORTED_STEPS:
            print(f"step {step + 1} of {steps}: loss {torch.stack(losses).mean():.3f}", flush=True)
            losses.clear()


def orthogonalised(matrix: Tensor) -> Tensor:
    """Roughly, with every singular value brought to 1."""
    matrix = matrix / (matrix.norm() + 1e-9)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix


@torch.no_grad()
def _muon_step(weight: Tensor, momentum: Tensor, rate: float) -> None:
    """PyTorch's own Muon takes no convolution kernels."""
    assert weight.grad is not None
    momentum.lerp_(weight.grad, 0.1)
    update = orthogonalised(weight.grad.lerp(momentum, 0.9).flatten(1))
    weight.mul_(1 - 0.1 * rate).sub_(update.view(weight.shape), alpha=0.2 * rate * update.shape[1] ** 0.5)
