"""Prints the weights by which `fragments.parting` judges a seam: `python -m training.seams`.

True seams come from composed plates, and false ones from the necks and cracks of real single pieces.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from datasets import DATA
from datasets.held_out import held_out_network
from datasets.material.frames import labelled_photographs
from datasets.material.photographs import later, picture_of, shippable
from datasets.material.pixels import Source
from datasets.material.plates import SETTINGS
from datasets.material.touching import KINDS, clump_plate, is_set_aside
from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import ArrayPicture, Mask, Picture, Pixels
from foliolens.imaging.resizing import resized
from foliolens.learning.licences import may_ship
from foliolens.material.fragments.clump import clump_of
from foliolens.material.fragments.edges import sharpened_surface
from foliolens.material.fragments.fragment import outer_edges
from foliolens.material.fragments.parting import Signs, signs_of
from foliolens.material.fragments.seams import seams_of
from foliolens.material.fragments.survey import survey_of

PLATES = 300
GREY_EVERY = 5
LEAST_AREA = 600
"""Pixels of the overview."""
TRUE_SEAM, FALSE_SEAM = 0.12, 0.3
"""Surface on the wrong side, over the smaller part. Seams between the two are not learnt from."""
REAL_WEIGHT = 4.0
IN_CLUMP_WEIGHT = 0.3
"""A false seam beside a true one does harm only if it outscores it."""


class Case(NamedTuple):
    signs: Signs
    is_true: bool
    weight: float


def cases_in(pixels: Pixels, surface: Mask, owners: Pixels) -> Iterator[Case]:
    """Each seam of each clump, and then those of the parts that its best true seam leaves.

    `owners` numbers the pieces from 1.
    """
    for edge in outer_edges(surface):
        if cv2.contourArea(edge) < LEAST_AREA:
            return
        window = Box(*cv2.boundingRect(edge)).widened(4).clipped(*surface.shape[::-1]).slices
        silhouette = cv2.drawContours(np.zeros_like(owners), [edge], 0, (1,), cv2.FILLED)[window] > 0
        own = surface[window] & silhouette
        clump, numbers = clump_of(pixels[window], own, silhouette), owners[window] * own
        areas = np.bincount(numbers.ravel(), minlength=2)[1:]
        is_several, best = areas.max() < 0.97 * areas.sum(), (TRUE_SEAM, None)
        for seam in seams_of(clump):
            side = resized(seam.side.astype(np.float32), *own.shape[::-1]) > 0.5
            here = np.bincount(numbers[side], minlength=len(areas) + 1)[1:]
            smaller = min(here.sum(), (areas - here).sum())
            error = np.minimum(here, areas - here).sum() / smaller if is_several and smaller else 1.0
            if not TRUE_SEAM <= error <= FALSE_SEAM:
                is_true = error < TRUE_SEAM
                yield Case(
                    signs_of(clump, seam), is_true, IN_CLUMP_WEIGHT if is_several and not is_true else 1
                )
            best = min(best, (error, side), key=lambda pair: pair[0])
        if best[1] is not None:
            for side in best[1], ~best[1]:
                yield from cases_in(pixels[window], own & side, numbers)


def _cases_of(picture: Picture, network: Network | None, pieces: list[Mask] | None = None) -> Iterator[Case]:
    survey = survey_of(picture, network)
    owners = np.full(survey.surface.shape, pieces is None, np.uint8)
    for number, piece in enumerate(pieces or (), start=1):
        owners[resized(piece.astype(np.float32), *owners.shape[::-1]) > 0.5] = number
    for case in cases_in(survey.pixels, sharpened_surface(survey), owners):
        yield case if pieces else case._replace(weight=REAL_WEIGHT)


def composed_cases(sources: list[Source]) -> Iterator[Case]:
    for index in range(PLATES):
        rng, fold = np.random.default_rng((1, index)), index % 2
        unseen = [source for source in sources if source.fold == fold]
        pixels, pieces = clump_plate(rng, unseen, rng.choice(SETTINGS), rng.choice(KINDS), unseen)
        picture = ArrayPicture(pixels if index % GREY_EVERY else to_grey(pixels))
        yield from _cases_of(picture, held_out_network("fragments", fold), pieces)


def real_cases(sources: list[Source]) -> Iterator[Case]:
    for source in sources:
        for pixels in source.pixels, to_grey(source.pixels):
            yield from _cases_of(ArrayPicture(pixels), held_out_network("fragments", source.fold))
    for example in shippable(later()):
        if example.label != "none" and not is_set_aside(example):
            yield from _cases_of(picture_of(example), None)


def main() -> None:
    photographs = labelled_photographs(DATA / "material")
    sources = [one for row, one in photographs if one.kind != "crop" and may_ship(row["licence"])]
    signs, truths, weights = zip(*composed_cases(sources), *real_cases(sources), strict=True)
    model = LogisticRegression(C=3, solver="newton-cholesky").fit(signs, truths, weights)
    print("WEIGHTS =", Signs(*model.coef_[0].round(2).tolist()), "\nBIAS =", model.intercept_[0].round(2))


if __name__ == "__main__":
    main()
