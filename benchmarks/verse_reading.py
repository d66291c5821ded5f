"""Errors and CPU time of reading poems, beside Tesseract and RapidOCR in the same boxes.

The poems are read as scanned, and reduced to small print. Each is boxed by a model that never saw its title.
"""

import os
import resource
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.shared import run_parts
from datasets import DATA
from datasets.held_out import verse_model_without
from datasets.verse import CREDITS, network_folds, transcribed_poems
from foliolens.findings import Finding
from foliolens.imaging.picture import ArrayPicture, Pixels
from foliolens.learning.metrics import proportion
from foliolens.verse.evidence import VerseEvidence, line_pitch
from foliolens.verse.finder import VerseFinder
from foliolens.verse.reading.blocks import read_poems
from foliolens.verse.reading.headings import heading_of
from foliolens.verse.reading.picture import read_passage
from foliolens.verse.reading.recogniser import shipped_recogniser
from foliolens.verse.reading.stanzas import stanzas_of, verse_lines

_SMALL_PITCH = 13
"""Pixels a line of the reduced copies."""
_HALVES = {"set aside": True, "studied": False}
_SIZES = {"as scanned": False, f"{_SMALL_PITCH} px a line": True}
_RESAMPLINGS = 2000
_CONFIDENCE_BANDS = 0.01, 0.96, 0.99
_STACKED_LINES, _STACKED_GAP_LINES = 8, 0.4

Read = TypeVar("Read")


@dataclass(frozen=True)
class Boxed:
    label: dict[str, str]
    grey: Pixels
    found: Finding[VerseEvidence]


@cache
def _finder(fold: int) -> VerseFinder:
    return VerseFinder(verse_model_without(fold), threshold=0, reads=False)


@cache
def _reader(fold: int) -> VerseFinder:
    return VerseFinder(verse_model_without(fold))


@cache
def boxed_poems(set_aside: bool, small: bool, /) -> list[Boxed]:
    poems = []
    for label in transcribed_poems(set_aside):
        grey = cv2.imread(str(DATA / "verse" / label["file"]), cv2.IMREAD_GRAYSCALE)
        scale = min(_SMALL_PITCH / float(label["line_px"]), 1) if small else 1
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        findings = _finder(network_folds()[label["group"]]).analyse(ArrayPicture(grey)).findings
        poems.append(Boxed(label, grey, max(findings, key=lambda found: found.score * found.box.area)))
    return poems


def letters(text: str | None) -> str:
    return "".join(filter(str.isalnum, (text or "").casefold()))


def edit_counts(poems: Sequence[Boxed], texts: Sequence[str | None]) -> np.ndarray:
    """For each poem, the edit distance and the true length, in letters and digits."""
    pairs = ((letters(text), letters(poem.label["text"])) for poem, text in zip(poems, texts, strict=True))
    return np.array([(Levenshtein.distance(read, truth), len(truth)) for read, truth in pairs])


def error_rate(poems: Sequence[Boxed], texts: Sequence[str | None]) -> str:
    """With a 95% interval from resampling the poems."""
    counts = edit_counts(poems, texts)
    drawn = counts[np.random.default_rng(0).integers(len(counts), size=(_RESAMPLINGS, len(counts)))].sum(
        axis=1
    )
    low, high = np.percentile(100 * drawn[:, 0] / drawn[:, 1], (2.5, 97.5))
    wrong, total = counts.sum(axis=0)
    return f"{wrong / total:.2%} ({wrong}/{total}; {low:.1f}-{high:.1f})"


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(name: str, read: Callable[[Boxed], Read], poems: Sequence[Boxed]) -> list[Read]:
    read(poems[0])  # Loads the models.
    start = _cpu_seconds()
    results = list(map(read, poems))
    print(f"{name}: {(_cpu_seconds() - start) / len(poems):.3f} CPU-s a poem", flush=True)
    return results


def read_poem(poem: Boxed) -> VerseEvidence:
    """As the default method does, which may redraw the box or part it."""
    read = read_poems(ArrayPicture(poem.grey), poem.found.box, poem.found.evidence)
    return max((evidence for _, evidence in read), key=lambda evidence: evidence.lines or 0)


def _show_names(name: str, poems: Sequence[Boxed], read: Sequence[VerseEvidence]) -> None:
    given = np.array([(letters(one.poem_title), letters(one.author)) for one in read])
    right = given == np.array(
        [(letters(poem.label["title"]), letters(poem.label["author"])) for poem in poems]
    )
    shares = (proportion(int(own.sum()), len(poems)) for own in (*right.T, right.all(axis=1)))
    print("{}: title {}, author {}, both {}".format(name, *shares), end="; ")
    print(f"of the wrong ones, {(~right & (given == '')).sum()} of {(~right).sum()} are blank")


def _show_form(poems: Sequence[Boxed], read: Sequence[VerseEvidence]) -> None:
    def count(text: str | None) -> int:
        """Of stanzas. The labels keep turned lines apart, so their lines cannot be compared."""
        return sum(bool(verse_lines("\n".join(lines))) for lines in stanzas_of(text or ""))

    pairs = list(zip(poems, read, strict=True))
    stanzas = sum(count(one.text) == count(poem.label["text"]) for poem, one in pairs)
    credits = sum(
        letters(one.credit) == letters(CREDITS.get(Path(poem.label["file"]).stem)) for poem, one in pairs
    )
    print(f"  number of stanzas {proportion(stanzas, len(poems))}, credit {proportion(credits, len(poems))}")


def _show_capitals(poems: Sequence[Boxed], texts: Sequence[str | None]) -> None:
    wrong = total = 0
    for poem, text in zip(poems, texts, strict=True):
        truth, given = ("".join(filter(str.isalnum, own or "")) for own in (poem.label["text"], text))
        edits = Levenshtein.editops(truth, given)
        wrong += sum(edit.tag != "insert" and truth[edit.src_pos].isupper() for edit in edits)
        total += sum(map(str.isupper, truth))
    print(f"  capitals wrong: {proportion(wrong, total)}")


def _show_calibration(poems: Sequence[Boxed], read: Sequence[VerseEvidence]) -> None:
    wrong, lengths = edit_counts(poems, [one.text for one in read]).T
    stated = np.array([one.text_confidence or 0 for one in read])
    bands = np.digitize(stated, _CONFIDENCE_BANDS)
    for band in sorted(set(bands) - {0}):
        own = bands == band
        mean, right = np.average(stated[own], weights=lengths[own]), 1 - wrong[own].sum() / lengths[own].sum()
        print(
            f"confidence from {_CONFIDENCE_BANDS[band - 1]}: {own.sum()} readings, {mean:.1%} stated",
            end=", ",
        )
        print(f"{right:.1%} right")


def foliolens() -> None:
    every_poem, every_reading = [], []
    for size, small in _SIZES.items():
        poems, read = [], []
        for half, set_aside in _HALVES.items():
            own = boxed_poems(set_aside, small)
            own_read = timed(f"foliolens, {half}, {size}", read_poem, own)
            print(f"  characters wrong: {error_rate(own, [one.text for one in own_read])}")
            poems, read = poems + own, read + own_read
        fraktur = [
            (poem, one.text)
            for poem, one in zip(poems, read, strict=True)
            if poem.label["typeface"] == "fraktur"
        ]
        print(f"{len(fraktur)} in Fraktur, {size}: {error_rate(*zip(*fraktur, strict=True))}")
        _show_capitals(*zip(*fraktur, strict=True))
        _show_names(f"all {len(poems)}, {size}", poems, read)
        _show_form(poems, read)
        every_poem, every_reading = every_poem + poems, every_reading + read
    _show_calibration(every_poem, every_reading)


def stacked() -> None:
    """Simulated: the title and first lines of each titled poem, set twice with hardly any space between."""
    parted = Counter[bool]()
    for poem in (poem for set_aside in _HALVES.values() for poem in boxed_poems(set_aside, True)):
        box, pitch = poem.found.box, line_pitch(poem.found.box, poem.found.evidence)
        passage = read_passage(ArrayPicture(poem.grey), box, pitch, shipped_recogniser())
        if not poem.label["title"] or not (heading := heading_of(passage, passage.above)).title:
            continue
        head = poem.grey[max(heading.lines[0].box.y, 0) : passage.body[:_STACKED_LINES][-1].box.bottom]
        paper = np.full((round(_STACKED_GAP_LINES * pitch), head.shape[1]), np.percentile(head, 75), np.uint8)
        page = ArrayPicture(np.vstack([*[paper] * 4, head, paper, head, *[paper] * 4]))
        findings = _reader(network_folds()[poem.label["group"]]).analyse(page).findings
        if findings:
            parted[len(findings) == 2] += 1
    print(f"one poem close under another, found as two: {proportion(parted[True], parted.total())}")


def _measure_peer(name: str, read: Callable[[Boxed], str]) -> None:
    for size, small in _SIZES.items():
        poems = boxed_poems(True, small)
        print(f"  characters wrong: {error_rate(poems, timed(f'{name}, set aside, {size}', read, poems))}")


def tesseract() -> None:
    """With its English model, and its Fraktur model (Debian's tesseract-ocr-frk) for Fraktur."""

    def read(poem: Boxed) -> str:
        language = "frk" if poem.label["typeface"] == "fraktur" else "eng"
        command = ["tesseract", "-", "-", "--psm", "6", "-l", language]
        image = cv2.imencode(".png", poem.grey[poem.found.box.slices])[1].tobytes()
        one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
        return subprocess.run(
            command, input=image, capture_output=True, check=True, env=one_thread
        ).stdout.decode()

    _measure_peer("Tesseract", read)


def rapidocr() -> None:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    engine = RapidOCR(params={"Global.use_cls": False, "Global.log_level": "error", **threads})
    _measure_peer("RapidOCR", lambda poem: " ".join(engine(poem.grey[poem.found.box.slices]).txts or ()))


def main() -> None:
    cv2.setNumThreads(0)
    run_parts(foliolens, stacked, tesseract, rapidocr)


if __name__ == "__main__":
    main()
