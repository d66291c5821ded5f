"""Plates on which real pieces have been slid up against each other, with known masks."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.material.photographs import SET_ASIDE
from datasets.material.pixels import TARGET, Cutout, Pixels, Source, blend, real_piece, resized
from datasets.material.plates import HEIGHT, MIN_GAP, WIDTH, furnish, ground, photographed, posed
from foliolens.findings import Box
from foliolens.imaging.picture import Mask
from foliolens.sources.tables.examples import Example

CONTACTS = {"nearly touching": (-5, -2), "touching": (0, 3), "overlapping": (8, 30)}
"""Pixels by which a piece is pushed on after it first meets the others."""
FLUSH, ALIKE = "flush", "touching, of one colour"
KINDS = (*CONTACTS, FLUSH, ALIKE)
_TORN_WEIGHT = 3  # Over a sheet: plates are mostly of torn pieces.
_MARGIN = 25  # Pixels from the frame, which clears the tape of a pane.


def is_set_aside(example: Example) -> bool:
    """Whether a later photograph is kept from the rules for parting, to test them. The papyri all are."""
    return example.group in SET_ASIDE or example.label == "papyrus"


def clump_plate(
    rng: Generator, sources: list[Source], setting: str, contact: str, furnished: list[Source]
) -> tuple[Pixels, list[Mask]]:
    """Two to four of the whole frames' pieces, and what shows of each. `contact` is one of `KINDS`."""
    whole = [source for source in sources if source.kind != "crop"]
    weights = np.array([_TORN_WEIGHT if source.kind == "torn" else 1 for source in whole])
    count = 2 if contact == FLUSH else rng.choice([2, 2, 3, 4])
    pieces = [whole[index] for index in rng.choice(len(whole), count, False, weights / weights.sum())]
    if contact == FLUSH:
        return _flush_plate(rng, pieces, setting)
    return _touching_plate(rng, pieces, furnished, setting, contact)


def _touching_plate(
    rng: Generator, pieces: list[Source], furnished: list[Source], setting: str, contact: str
) -> tuple[Pixels, list[Mask]]:
    """The largest piece of each source, in one clump, and what shows of each."""
    canvas = ground(rng, setting)
    owners = np.zeros((HEIGHT, WIDTH), np.uint8)
    for number, source in enumerate(pieces, start=1):
        least = 0.6 if number == 1 else 0.22
        cutout = _tinted(source, pieces[0]) if contact == ALIKE else real_piece(source)
        box, longest = None, rng.uniform(least, 0.9) * HEIGHT / np.sqrt(len(pieces))
        while box is None:
            # Pieces are mostly laid square to the frame, so that straight edges meet along their length.
            item = posed(rng, cutout, longest, rng.normal(0, rng.choice([1, 15])))
            box, longest = (
                _slid(rng, owners > 0, item, rng.uniform(*CONTACTS.get(contact, CONTACTS["touching"]))),
                0.97 * longest,
            )
        canvas[box.slices] = blend(canvas[box.slices], *item)
        owners[box.slices][item[1] > 0.5] = number
    furnish(rng, canvas, [Box(*cv2.boundingRect(owners)).widened(MIN_GAP)], furnished)
    return photographed(rng, canvas, setting), [owners == number + 1 for number in range(len(pieces))]


def _flush_plate(rng: Generator, pieces: list[Source], setting: str) -> tuple[Pixels, list[Mask]]:
    """A rectangle cut from each of two sources, side by side. Their tops are level, often their feet too."""
    canvas, owners = ground(rng, setting), np.zeros((HEIGHT, WIDTH), np.uint8)
    left, height = 100, int(rng.integers(350, 650))
    for number, source in enumerate(pieces, start=1):
        box = Box(left, 100, int(rng.integers(280, 480)), height)
        pixels, opacity = real_piece(source)
        rows, columns = np.array(pixels.shape[:2]) // 6
        item = resized(
            (pixels[rows:-rows, columns:-columns], opacity[rows:-rows, columns:-columns]), (box.h, box.w), 0
        )
        pixels, opacity = (part[1:-1, 1:-1] for part in item)
        canvas[box.slices] = blend(canvas[box.slices], pixels, opacity)
        owners[box.slices][opacity > 0.5] = number
        left, height = box.right, int(height * rng.choice([1, rng.uniform(0.6, 1.1)]))
    return photographed(rng, canvas, setting), [owners == 1, owners == 2]


def _tinted(source: Source, like: Source) -> Cutout:
    """With the colour of another, as the pieces of one find have."""
    own, other = (np.median(one.pixels[one.labels == TARGET], axis=0) for one in (source, like))
    pixels, opacity = real_piece(source)
    return pixels * (other / own).astype(np.float32), opacity


def _slid(rng: Generator, laid: Mask, item: Cutout, push: float) -> Box | None:
    """Where an item stops that comes in from any side; None if it then sticks out of the frame."""
    shape = (item[1] > 0.5).astype(np.uint8)
    rows, columns = shape.shape
    corner = np.array([WIDTH - columns, HEIGHT - rows]) / 2
    if laid.any():
        angle = rng.uniform(0, 2 * np.pi)
        way = np.array([np.cos(angle), np.sin(angle)])
        edge = np.concatenate(cv2.findContours(shape, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])[::2, 0]
        for distance in range(HEIGHT, 0, -1):
            x, y = (edge + corner + distance * way).astype(int).T
            if laid[y.clip(0, HEIGHT - 1), x.clip(0, WIDTH - 1)].any():
                break
        corner += (distance - push) * way
    box = Box(int(corner[0]), int(corner[1]), columns, rows)
    return box if box.widened(_MARGIN).clipped(WIDTH, HEIGHT) == box.widened(_MARGIN) else None
