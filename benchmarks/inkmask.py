"""Ink masks beside doxapy's methods: `python -m benchmarks.inkmask [--no-peers]`.

Each image is read by the network that never saw its fold.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from benchmarks.intervals import mean_with_interval
from benchmarks.shared import cpu_seconds
from datasets import DATA
from datasets.held_out import held_out_network
from datasets.material.contests import contest_sources, further_contest_sources
from datasets.material.pixels import TARGET, Source, disc
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import Mask, Pixels
from foliolens.learning.inkmask import find_ink

PEERS = ("OTSU", "SAUVOLA", "ISAUVOLA", "WOLF", "NICK", "SU")
INITIAL_STROKE = 40
"""Pixels."""


def f_measure(found: Mask, truth: Mask) -> float:
    return 200 * np.count_nonzero(found & truth) / (np.count_nonzero(found) + np.count_nonzero(truth))


def ours(source: Source, scale: float = 1.0, grey: bool = False) -> Mask:
    pixels = to_grey(source.pixels) if grey else source.pixels
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    scaled = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=method)
    ink = find_ink(scaled, held_out_network("inkmask", source.fold)).astype(np.uint8) * np.uint8(255)
    return cv2.resize(ink, source.labels.shape[::-1]) > 127


def in_negative(source: Source) -> Mask:
    return ours(replace(source, pixels=~source.pixels))


def partly_in_light_ink(source: Source) -> Mask:
    """The right third is turned to negative and brought back to its own tone, as gold among dark ink."""
    pixels = source.pixels // 2  # Leaves room above the support's tone.
    third = pixels[:, -pixels.shape[1] // 3 :]
    third[:] = np.clip(2 * np.median(third, axis=(0, 1)) - third, 0, 255)
    return ours(replace(source, pixels=pixels))


def with_initial(source: Source) -> tuple[Source, Mask]:
    """With a letter drawn over the middle in the page's own darkest ink, and that letter."""
    rows, columns = source.labels.shape
    letter = np.zeros_like(source.labels)
    foot = columns // 2 - 100, rows // 2 + 100
    cv2.putText(letter, "D", foot, cv2.FONT_HERSHEY_SIMPLEX, 9, (255,), 2)
    drawn = cv2.dilate(letter, disc(INITIAL_STROKE // 2)) > 127
    pixels = source.pixels.copy()
    pixels[drawn] = np.percentile(pixels[source.labels == TARGET], 20, axis=0)
    return replace(source, pixels=pixels), drawn


def report_errors(sources: list[Source]) -> None:
    """Errors away from the strokes' edges: show-through, cracks and stains, and faint writing."""
    false, missed, initials = [], [], []
    for source in sources:
        found, truth = ours(source), source.labels == TARGET
        near_found, near_truth = (cv2.dilate(mask.astype(np.uint8), disc(2)) > 0 for mask in (found, truth))
        false.append(100 * np.mean(~near_truth[found]))
        missed.append(100 * np.mean(~near_found[truth]))
        page, letter = with_initial(source)
        initials.append(np.mean(ours(page)[letter]) > 0.9)
    for name, shares in ("found ink that is none", false), ("true ink that is missed", missed):
        over = sum(share > 10 for share in shares)
        print(
            f"{name}, in percent: median {np.median(shares):.1f}, worst {max(shares):.1f}, over 10 on {over}"
        )
    print(f"a simulated lone initial is found on {sum(initials)} of {len(initials)}")


def peer(name: str, source: Source) -> Mask:
    import doxapy

    grey: Pixels = to_grey(source.pixels)
    method, binary = doxapy.Binarization(getattr(doxapy.Binarization.Algorithms, name)), np.empty_like(grey)
    method.initialize(grey)
    method.to_binary(binary, {})
    return binary == 0


def report(name: str, method: Callable[[Source], Mask], sources: list[Source]) -> None:
    scores: list[float] = []
    seconds = cpu_seconds(lambda: scores.extend(f_measure(method(s), s.labels == TARGET) for s in sources), 1)
    papyri = [score for score, source in zip(scores, sources, strict=True) if source.kind == "papyrus"]
    per_megapixel = 1e6 * seconds / sum(source.labels.size for source in sources)
    of_papyri = f"  papyri {mean_with_interval(papyri)}" if papyri else ""
    print(f"{name:22} all {mean_with_interval(scores)}{of_papyri}  {per_megapixel:.2f} CPU-s/MP")


def measure(sources: list[Source], scales: tuple[float, ...], peers: tuple[str, ...]) -> None:
    report("foliolens", ours, sources)
    report("  in grey", partial(ours, grey=True), sources)
    for scale in scales:
        report(f"  at {scale} times the size", partial(ours, scale=scale), sources)
    report("  in negative", in_negative, sources)
    report("  a third in light ink", partly_in_light_ink, sources)
    report_errors(sources)
    for name in peers:
        report(f"doxapy {name}", partial(peer, name), sources)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peers", action="store_true")
    peers = () if parser.parse_args().no_peers else PEERS
    cv2.setNumThreads(0)
    print("Mean F-measure; time is per megapixel of the image as given")
    print("Development images")
    measure(contest_sources(DATA), (0.5, 2.0), peers)
    print("The contests' other pages")
    measure(further_contest_sources(), (), peers)


if __name__ == "__main__":
    main()
