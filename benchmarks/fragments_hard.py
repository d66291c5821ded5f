"""Pieces that touch, small pieces, tape, tissue and holes; printed scans; and real plates with many pieces.

The composed plates of the core's pieces are read by the network that never saw them. The later photographs
are read by the shipped one, which never saw them either.
"""

from collections import defaultdict
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.intervals import mean_with_interval
from datasets import DATA, GATHERED
from datasets.held_out import held_out_network
from datasets.material.frames import LONGEST_SIDE, labelled_photographs
from datasets.material.oddments import FURNITURE, PIECES, oddment_plate
from datasets.material.photographs import later, picture_of
from datasets.material.pixels import EVERY_FOLD, Source, read_rows
from datasets.material.plates import HEIGHT, SETTINGS, WIDTH
from datasets.material.scans import printed_scans
from datasets.material.touching import KINDS, clump_plate, is_set_aside
from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import ArrayPicture, Mask, Pixels
from foliolens.imaging.reader import open_picture
from foliolens.imaging.resizing import within
from foliolens.learning.metrics import proportion
from foliolens.material.fragments import find_fragments, search_plate

SEED = 41
"""The plates of other seeds were looked at while the rules were chosen."""
PLATES_PER_KIND = 16
ODDMENT_PLATES = 32
LEAST_OVERLAP = 0.8
"""Intersection over union of a fragment's mask and its piece's."""
PIECES_PER_GROUP = 3
TORN_SHARE = 0.9
"""Of its box: a piece that fills less counts as torn."""
SCAN_STEP = 5
WHOLE_SCAN = 0.98
FRAME = Box(0, 0, WIDTH, HEIGHT)


def masks_in(pixels: Pixels, network: Network | None) -> list[Mask]:
    return [fragment.mask(FRAME) for fragment in find_fragments(ArrayPicture(pixels), network)]


def is_found(piece: Mask, found: list[Mask], least: float = LEAST_OVERLAP) -> bool:
    return any(np.count_nonzero(mask & piece) > least * np.count_nonzero(mask | piece) for mask in found)


def report(title: str, hits: dict[str, list[bool]]) -> None:
    for name, some in hits.items():
        print(f"{title}, {name:34} {proportion(sum(some), len(some))}")


def plates(kind: int, count: int) -> Iterator[tuple[Generator, str, int]]:
    """Each one's random source, setting and fold."""
    for index in range(count):
        yield np.random.default_rng((SEED, kind, index)), SETTINGS[index // 2 % len(SETTINGS)], index % 2


def set_aside_pieces() -> list[Source]:
    """As the finder outlines them. Reports how many of these single pieces stay single."""
    whole, by_group = [], defaultdict[str, list[Source]](list)
    for example in filter(is_set_aside, later()):
        if example.label != "none":
            picture = picture_of(example)
            plate = search_plate(picture)
            whole.append((len(plate.fragments) == 1, not plate.left_out))
            piece, page = plate.fragments[0], Box(0, 0, picture.width, picture.height)
            pixels = within(
                picture.colour(LONGEST_SIDE / max(page.w, page.h, LONGEST_SIDE)).pixels,
                LONGEST_SIDE,
                LONGEST_SIDE,
            )
            kind = "torn" if piece.area < TORN_SHARE * piece.box.area else "sheet"
            labels = piece.mask(page, pixels.shape).astype(np.uint8)
            by_group[example.group].append(Source(example.ref.location, kind, EVERY_FOLD, pixels, labels))
    single, quiet = map(list, zip(*whole, strict=True))
    report("set-aside photographs", {"one fragment": single, "nothing left out": quiet})
    return [source for sources in by_group.values() for source in sources[:PIECES_PER_GROUP]]


def measure_touching(core: list[Source], pieces: list[Source] | None) -> None:
    """A plate is right if its findings and its pieces match one to one. `pieces` replace the core's."""
    hits = defaultdict[str, list[bool]](list)
    for number, kind in enumerate(KINDS):
        for rng, setting, fold in plates(number, PLATES_PER_KIND):
            unseen = [source for source in core if source.fold == fold]
            pixels, truths = clump_plate(rng, pieces or unseen, setting, kind, unseen)
            found = masks_in(pixels, held_out_network("fragments", fold))
            matched = [is_found(truth, found) for truth in truths]
            hits[f"plates, {kind}"].append(all(matched) and len(found) == len(truths))
            hits["all plates"].append(hits[f"plates, {kind}"][-1])
            hits["all pieces"] += matched
    report("touching, set aside" if pieces else "touching, development", dict(sorted(hits.items())))


def measure_oddments(core: list[Source]) -> None:
    hits, kept = defaultdict[str, list[bool]](list), defaultdict[str, list[float]](list)
    for rng, setting, fold in plates(len(KINDS), ODDMENT_PLATES):
        pixels, things = oddment_plate(rng, [source for source in core if source.fold == fold], setting)
        for view, colour in (pixels, "colour"), (to_grey(pixels), "grey"):
            found = masks_in(view, held_out_network("fragments", fold))
            surface = np.any(found, axis=0)
            for name, thing in things.items():
                if name in PIECES:
                    hits[f"{name} found, in {colour}"].append(is_found(thing, found, 0.5))
                elif name in FURNITURE:
                    hits[f"{name} left out, in {colour}"].append(surface[thing].mean() < 0.5)
                elif thing.any():
                    kept[f"{name}, in {colour}"].append(100 * surface[thing].mean())
    report("oddments", dict(sorted(hits.items())))
    for name, shares in sorted(kept.items()):
        print(f"percent taken for surface: {name:32} {mean_with_interval(shares)}")


def measure_scans() -> None:
    whole = []
    for _, scan in printed_scans(DATA / "verse", SCAN_STEP):
        piece, *others = find_fragments(ArrayPicture(scan.pixels), held_out_network("fragments", scan.fold))
        whole.append(not others and piece.area > WHOLE_SCAN * scan.labels.size)
    report("printed scans", {"one fragment from edge to edge": whole})


def measure_real_plates() -> None:
    """By the network that never saw the Scrolls."""
    folder = GATHERED / "material"
    for row in read_rows(folder / "plates.csv"):
        plate = search_plate(open_picture(folder / row["file"]), held_out_network("fragments", 0))
        found, counted = len(plate.fragments), len(plate.left_out)
        print(f"{row['file']}: {row['fragments']} pieces; {found} found, {counted} left out and counted")


def main() -> None:
    cv2.setNumThreads(0)
    core = [source for _, source in labelled_photographs(DATA / "material")]
    measure_touching(core, None)
    measure_touching(core, set_aside_pieces())
    measure_oddments(core)
    measure_scans()
    measure_real_plates()


if __name__ == "__main__":
    main()
