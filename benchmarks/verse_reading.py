"""Errors and CPU time of reading poems, beside Tesseract and RapidOCR in the same boxes.

The poems are read as scanned, and reduced to small print. Each is boxed by a model that never saw its title.
"""

import os
import resource
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.shared import run_parts
from datasets import DATA
from datasets.held_out import verse_model_without
from datasets.verse import network_folds, transcribed_poems
from foliolens.findings import Finding
from foliolens.imaging.picture import ArrayPicture, Pixels
from foliolens.learning.metrics import proportion
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.finder import VerseFinder
from foliolens.verse.reading.blocks import read_from_picture

_SMALL_PITCH = 13
"""Pixels a line of the reduced copies."""
_HALVES = {"set aside": True, "studied": False}
_RESAMPLINGS = 2000


@dataclass(frozen=True)
class Boxed:
    label: dict[str, str]
    grey: Pixels
    found: Finding[VerseEvidence]


@cache
def _finder(fold: int) -> VerseFinder:
    return VerseFinder(verse_model_without(fold), threshold=0, reads=False)


@cache
def boxed_poems(set_aside: bool, small: bool) -> list[Boxed]:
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


def _conditions() -> Iterator[tuple[str, list[Boxed]]]:
    for half, set_aside in _HALVES.items():
        for size, small in (("as scanned", False), (f"{_SMALL_PITCH} px a line", True)):
            yield f"{half}, {size}", boxed_poems(set_aside, small)


def _measure(name: str, read: Callable[[Boxed], str | None], conditions: int | None = None) -> None:
    for condition, poems in list(_conditions())[:conditions]:
        read(poems[0])
        start = _cpu_seconds()
        texts = list(map(read, poems))
        seconds = (_cpu_seconds() - start) / len(poems)
        print(f"{name}, {condition}: {error_rate(poems, texts)}, {seconds:.3f} CPU-s a poem", flush=True)
        for face in ("roman", "fraktur"):
            own = [
                (poem, text)
                for poem, text in zip(poems, texts, strict=True)
                if poem.label["typeface"] == face
            ]
            print(f"  {len(own)} in {face}: {error_rate(*zip(*own, strict=True))}")


def read_poem(poem: Boxed) -> VerseEvidence:
    return read_from_picture(ArrayPicture(poem.grey), poem.found.box, poem.found.evidence)


def foliolens() -> None:
    _measure("foliolens", lambda poem: read_poem(poem).text)


def names() -> None:
    for condition, poems in _conditions():
        right = np.array([
            (letters(read.poem_title) == letters(poem.label["title"]),
             letters(read.author) == letters(poem.label["author"]))
            for poem, read in zip(poems, map(read_poem, poems), strict=True)
        ])  # fmt: skip
        shares = (proportion(int(own.sum()), len(poems)) for own in (*right.T, right.all(axis=1)))
        print("{}: title {}, author {}, both {}".format(condition, *shares))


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

    _measure("Tesseract", read, conditions=2)


def rapidocr() -> None:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    engine = RapidOCR(params={"Global.use_cls": False, "Global.log_level": "error", **threads})
    _measure(
        "RapidOCR", lambda poem: " ".join(engine(poem.grey[poem.found.box.slices]).txts or ()), conditions=2
    )


def main() -> None:
    cv2.setNumThreads(0)
    run_parts(foliolens, names, tesseract, rapidocr)


if __name__ == "__main__":
    main()
