"""Inputs of any size, for the benchmarks of time and memory."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import tifffile

from datasets import DATA
from foliolens.findings import Box, Finding, PageResult
from foliolens.imaging.picture import Samples
from foliolens.imaging.reader import open_picture
from foliolens.runs.decisions import Decision, DecisionLog
from foliolens.runs.identity import Content, digest_of
from foliolens.runs.jobs import Answer
from foliolens.runs.recorder import Recorder
from foliolens.runs.store import Run
from foliolens.settings import Settings
from foliolens.sources.local.folders import local_file
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.examples import Example
from foliolens.synthetic.inks import INKS, LED_BANDS, PEN_WIDTHS, demo_capture, write_sample
from foliolens.training import read_examples
from foliolens.verse.evidence import VerseEvidence

NDNP_BATCH = DATA / "formats/ndnp/batch_local"
_NEWSPAPER = DATA / "verse/pages/star_18670101_0187.webp"
_WRITTEN_AREA = Box(654, 707, 990, 460)
_PLATE = DATA / "material/parchment/DSS_P106_Fg002_3c3411.jpg"
_POEMS_A_PAGE, _LINES_A_POEM, _TITLES, _DECIDED_EVERY = 2, 16, 200, 25
_PAGES_SAVED_AT_ONCE = 500


def _tiled(pixels: Samples, times: int) -> Samples:
    down = 2 - times % 2
    return np.tile(pixels, (down, times // down, 1)[: pixels.ndim])


def newspaper(folder: Path, times: int) -> Path:
    """A real page with two poems, side by side with copies of itself."""
    cv2.imwrite(str(folder / "page.jpg"), _tiled(open_picture(_NEWSPAPER).grey().pixels, times))
    return folder / "page.jpg"


def surface(folder: Path, times: int) -> Path:
    """A real written area, tiled to 1.8 MP or a multiple of that."""
    area = np.tile(open_picture(_PLATE).crop(_WRITTEN_AREA), (2, 2, 1))
    cv2.imwrite(str(folder / "surface.jpg"), _tiled(area, times)[..., ::-1])
    return folder / "surface.jpg"


def leaf(folder: Path, times: int) -> Path:
    """The demo's synthetic leaf in eight bands, tiled to 1.3 MP or a multiple of that."""
    for name, band in demo_capture().bands.items():
        tifffile.imwrite(folder / f"leaf_{name}nm.tif", _tiled(np.tile(band, (1, 2)), times))
    return folder


def _table(folder: Path, rows: Iterable[dict[str, object]]) -> Path:
    first, *others = rows
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(first))
        writer.writeheader()
        writer.writerows([first, *others])
    return folder / "labels.csv"


def _copies(folder: Path, examples: Iterable[Example], count: int) -> Iterator[tuple[Example, Path]]:
    """Each with bytes of its own at the end, so that no model knows it as a training file."""
    for number, example in enumerate(islice(cycle(examples), count)):
        original = Path(example.ref.location)
        copy = folder / f"{number}{original.suffix}"
        copy.write_bytes(original.read_bytes() + b"%d" % number)
        yield example, copy


def verse_labels(folder: Path, count: int) -> Path:
    """Real column snippets, half of them with verse, in groups of four."""
    snippets = read_examples(DATA / "verse/snippet-labels.csv", "verse")
    sides = ([one for one in snippets if (one.label == "verse") == side] for side in (True, False))
    copies = _copies(folder, (one for pair in zip(*sides, strict=False) for one in pair), count)
    rows = (
        {"file": file.name, "label": one.label, "group": at // 4} for at, (one, file) in enumerate(copies)
    )
    return _table(folder, rows)


def material_labels(folder: Path, count: int) -> Path:
    """A marked area on each of four real photographs, over and over, in groups of two."""
    photographs = read_examples(DATA / "material/labels.csv", "material")
    sides = (
        [one for one in photographs if one.label == label and one.ref.record["kind"] != "whole"][:2]
        for label in ("parchment", "papyrus")
    )
    copies = _copies(folder, (one for pair in zip(*sides, strict=True) for one in pair), count)
    rows = (
        {"file": file.name, "label": one.label, "group": at // 2, "boxes": "[[0, 0, 300, 300]]"}
        for at, (one, file) in enumerate(copies)
    )
    return _table(folder, rows)


def ink_labels(folder: Path, count: int) -> Path:
    """Simulated scripts in eight inks and five bands, each capture a group of its own."""
    rows: list[dict[str, object]] = []
    for number, ink, pen in zip(range(count), cycle(INKS), cycle(PEN_WIDTHS)):
        sample = write_sample(ink, 2 + number // len(INKS) % 8, pen, hand=number, bands=LED_BANDS)
        for nm, band in sample.bands.items():
            tifffile.imwrite(folder / f"{number}_{nm}.tif", band)
            rows.append({"file": f"{number}_{nm}.tif", "label": ink, "capture": number, "band_nm": nm})
    return _table(folder, rows)


def _pages(folder: Path, count: int, poems: int) -> Iterator[tuple[PageRef, PageResult[VerseEvidence]]]:
    rng = np.random.default_rng(0)
    scans = [(scan, open_picture(scan)) for scan in sorted(NDNP_BATCH.rglob("*.jp2"))]
    book = (DATA / "verse/text/home-book-of-verse.txt").read_text(encoding="utf-8")
    lines = [line.strip() for line in book.splitlines() if line.strip()]

    def poem() -> Finding[VerseEvidence]:
        x, y, first = map(int, rng.integers((3500, 5500, len(lines) - _LINES_A_POEM)))
        text = "\n".join(lines[first : first + _LINES_A_POEM])
        return Finding("verse", rng.uniform(0.5, 1), Box(x, y, 700, 900), VerseEvidence(text=text))

    for number in range(1, count + 1):
        (scan, picture), link = scans[number % len(scans)], folder / f"{number}.jp2"
        link.symlink_to(scan)
        result = PageResult(
            source=link.name,
            width=picture.width,
            height=picture.height,
            analysis="verse",
            model="made-up",
            record={
                "title": f"Title {number % _TITLES}",
                "date": f"{1836 + number % 87}-01-01",
                "copy": str(number),
            },
            findings=tuple(poem() for _ in range(poems)),
        )
        yield replace(local_file(link.name, str(link)), record=result.record), result


def verse_run(folder: Path, pages: int, poems: int = _POEMS_A_PAGE) -> Path:
    """Made-up findings on links to the real NDNP scans of 33 MP, with a decision on one page in 25."""
    with Recorder(folder / "run", Settings.of("verse"), "made-up") as recorder:
        made = _pages(folder, pages, poems)
        while batch := list(islice(made, _PAGES_SAVED_AT_ONCE)):
            # Each counts as a file of its own, which saves reading it and comparing it with its twins.
            listings = filter(None, (recorder.planner.look_up(ref) for ref, _ in batch))
            tasks = recorder.plan(
                one._replace(content=Content(digest_of(one.sort_key), "none")) for one in listings
            )
            recorder.save((task, Answer(result)) for task, (_, result) in zip(tasks, batch, strict=True))
        recorder.finish()
    with Run(folder / "run") as run, DecisionLog(run) as log, log.writing():
        for page in run.pages("id % ? = 0", (_DECIDED_EVERY,)):
            seen = page.result.findings[0]
            log.save(page, {"d1": Decision("kept", seen.label, seen.box, seen)}, False, "accepted")
    return folder / "run"
