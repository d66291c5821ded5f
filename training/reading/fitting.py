"""Fine-tunes the recogniser on worn lines."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from foliolens.verse.reading.accents import HIGHER
from foliolens.verse.reading.frames import FRAME_WIDTH
from training.reading.initials import initial
from training.reading.lines import ALPHABET, Line
from training.reading.network import LineNetwork
from training.reading.typeset import LineSetter
from training.reading.wear import worn

_SHARES = 0.45, 0.2, 0.35
"""Of the lines: synthetic, real roman and real Fraktur."""
_PRESSING = 0.9, 0.3, 0.4
_LOOK_ALIKES, _LOOK_ALIKE_WEIGHT = "BVNRKCEGÄÖÜ", 1.5
"""A line of Fraktur is drawn so much more often for each of these capitals, which are easily confused."""
_PIXELS_A_PASS, _PASSES_A_STEP = 1300, 3
"""Columns. A pass holds lines of one length, and a step mixes lengths, and so kinds."""
_POOL = 800
_LEAST_LETTERS = 80
"""Fewer than a pass of lines holds, so that a letter of a pass of initials weighs no more than theirs."""
_LEARNING_RATE = 3e-4

Sample = tuple[NDArray[np.float32], str]


def samples(
    supplies: Path, roman: Sequence[Line], fraktur: Sequence[Line], seed: int = 0
) -> Iterator[Sample]:
    """Lines, large initials and accented capitals in turn. The last two are narrow, and so cheap."""
    rng, choosing = np.random.default_rng(seed), Random(seed)
    alike = [1 + _LOOK_ALIKE_WEIGHT * sum(map(line.text.count, _LOOK_ALIKES)) for line in fraktur]
    ladder = list(itertools.accumulate(alike))
    setter = LineSetter(supplies, choosing)
    kinds: tuple[Callable[[], Line], ...] = (
        setter.line,
        lambda: choosing.choice(roman),
        lambda: choosing.choices(fraktur, cum_weights=ladder)[0],
    )
    while True:
        kind = rng.choice(len(_SHARES), p=_SHARES)
        line = kinds[kind]()
        yield worn(line, rng, _PRESSING[kind]), line.text
        yield initial(supplies, rng)
        word = setter.capital_vowel()
        yield worn(word, rng, _PRESSING[1], 1 if word.text.isupper() else HIGHER), word.text


def fine_tuned(network: LineNetwork, lines: Iterator[Sample], steps: int, checkpoint: Path) -> LineNetwork:
    """The running mean of the weights, which is also saved to `checkpoint` now and then."""
    torch.set_flush_denormal(True)
    # The original's folded weights differ a hundredfold in size, so each moves in proportion to its own.
    rates = [
        _LEARNING_RATE * float(np.clip(10 * float(weight.detach().square().mean().sqrt()), 0.2, 5))
        for weight in network.parameters()
    ]
    optimiser = torch.optim.Adam(
        [{"params": [one]} for one in network.parameters()], betas=(0.9, 0.98), fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rates, steps, pct_start=0.04, anneal_strategy="linear", cycle_momentum=False
    )
    mean = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.95))
    passes, losses = _passes(lines), []
    for step in range(1, steps + 1):
        for batch in itertools.islice(passes, _PASSES_A_STEP):
            loss = _loss(network, batch)
            loss.backward()
            losses.append(loss.item())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if step % 5 == 0:
            mean.update_parameters(network)
        if step % 100 == 0 or step == steps:
            print(f"step {step}: loss {np.mean(losses[-300:]):.4f} a character", flush=True)
            torch.save(mean.module.state_dict(), checkpoint)
    network.load_state_dict(mean.module.state_dict())
    return network


def _passes(lines: Iterator[Sample]) -> Iterator[list[Sample]]:
    rng = np.random.default_rng(0)
    while True:
        batches: list[list[Sample]] = [[]]
        for sample in sorted(itertools.islice(lines, _POOL), key=lambda sample: sample[0].shape[1]):
            if len(batches[-1]) * sample[0].shape[1] > _PIXELS_A_PASS - sample[0].shape[1] / 2:
                batches.append([])
            batches[-1].append(sample)
        yield from (batches[index] for index in rng.permutation(len(batches)))


def _loss(network: LineNetwork, batch: Sequence[Sample]) -> torch.Tensor:
    width = batch[-1][0].shape[1]
    padded = [
        np.pad(pixels, ((0, 0), (0, width - pixels.shape[1])), constant_values=0.8) for pixels, _ in batch
    ]
    chances = network(torch.from_numpy(np.stack(padded)[:, None])).log_softmax(2).transpose(0, 1)
    letters = torch.tensor([ALPHABET.index(letter) + 1 for _, text in batch for letter in text]).long()
    frames, lengths = [width // FRAME_WIDTH] * len(batch), [len(text) for _, text in batch]
    loss = functional.ctc_loss(chances, letters, frames, lengths, reduction="sum", zero_infinity=True)
    return loss / max(len(letters), _LEAST_LETTERS)
