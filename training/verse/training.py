"""Trains every network. This is the part that gains from a GPU."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import torch
from torch import nn

from foliolens.verse.maps import FIRST_PITCH, SECOND_PITCH
from training.verse.fitting import train_gauge
from training.verse.mappers import Course, Schooling
from training.verse.networks import Gauge, first_look, second_look
from training.verse.sheets import Sheet
from training.verse.synthetic import synthetic_page, type_and_words

HELD_OUT = (None, 0, 1, 2, 3, 4)
_GAUGE_STEPS = 5000
_PAGES_BY_STAGE = (800, 1400, 3700, 7500)
"""Synthetic pages in all for the gauge, the first look, and the second look's two stages."""
_FIRST = Course("first look", FIRST_PITCH, 0.17, False, [(48, 320, 320)], 7000, 900)
_SECOND_BATCHES = [(28, 320, 416), (64, 176, 336), (16, 448, 544)]
_SECOND = Course("second look", SECOND_PITCH, 0.13, True, _SECOND_BATCHES, 19000, 2400)


def train_networks(
    supplies: Path, real_sheets: Callable[[Gauge], list[Sheet]], effort: float = 1.0
) -> Iterator[tuple[str, nn.Module]]:
    """Each network by name, as it is finished. `effort` scales all counts of pages and steps."""

    def scaled(count: int) -> int:
        return max(round(count * effort), 2)

    first_course, second_course = (
        course._replace(synthetic_steps=scaled(course.synthetic_steps), real_steps=scaled(course.real_steps))
        for course in (_FIRST, _SECOND)
    )
    for_gauge, for_first, for_second, in_all = map(scaled, _PAGES_BY_STAGE)
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    cv2.setNumThreads(0)
    type_and_words(supplies)  # Once, before the workers fork.
    with multiprocessing.get_context("fork").Pool(max((os.cpu_count() or 1) - 2, 1)) as pool:
        stream = pool.imap(partial(synthetic_page, supplies=supplies, tiled_pages=for_gauge), range(in_all))
        pages = list(islice(stream, for_gauge))
        gauge = train_gauge([tiles for _, tiles in pages if tiles], scaled(_GAUGE_STEPS))
        yield "gauge", gauge
        real = real_sheets(gauge)

        def sheets(count: int) -> list[Sheet]:
            pages.extend(islice(stream, count - len(pages)))
            return real + [sheet for sheet, _ in pages]

        first = Schooling(first_look(), first_course, sheets(for_first))
        first.learn_synthetic()
        false_alarms = first.false_alarms()
        yield from zip(
            (f"first-{fold}" for fold in HELD_OUT), first.learn_real(false_alarms, HELD_OUT), strict=True
        )

        network = second_look()
        Schooling(network, second_course, sheets(for_second)).learn_synthetic()
        second = Schooling(network, second_course, sheets(in_all))
    false_alarms += second.false_alarms()
    yield from zip(
        (f"second-{fold}" for fold in HELD_OUT), second.learn_real(false_alarms, HELD_OUT), strict=True
    )
