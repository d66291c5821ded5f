"""Real lines: Fraktur that people transcribed, and roman print that the full-size recogniser read."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from foliolens.imaging.picture import Pixels
from foliolens.sources.opening import open_page
from foliolens.sources.refs import PageRef
from training.reading.lines import Line, centred_line, spelt

_WINDOW = 1500
"""Pixels a side of the part of each page that is read."""
_MARGIN = 0.2
"""Of a line's height, kept above and below it."""
_LEAST_SCORE = 0.95


def transcribed_lines(corpus: Path) -> Iterator[Line]:
    """From a clone of archiscribe-corpus."""
    for file in sorted(corpus.glob("transcriptions/*/*.png")):
        grey = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
        if grey is not None and (line := centred_line(grey, spelt(file.with_suffix(".txt").read_text()))):
            yield line


def model_labelled_lines(pages: Iterable[Path], words: Collection[str]) -> Iterator[Line]:
    """The lines that RapidOCR is sure of, and in which it read only `words`, names and broken words."""
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    teacher = RapidOCR(params={"Global.use_cls": False, "Global.log_level": "error", **threads})
    for page in pages:
        grey = open_page(PageRef(str(page), str(page))).grey().pixels
        top, left = (max((side - _WINDOW) // 2, 0) for side in grey.shape)
        grey = np.ascontiguousarray(grey[top : top + _WINDOW, left : left + _WINDOW])
        read = teacher(grey)
        for index, text in enumerate(map(spelt, read.txts or ())):
            inner = re.findall(r"[^\W\d]+", text)[1:-1]
            known = all(word.lower() in words or word[0].isupper() for word in inner)
            sure = known and read.scores[index] > _LEAST_SCORE
            if sure and (line := centred_line(_level_strip(grey, read.boxes[index]), text)):
                yield line


def _level_strip(grey: Pixels, corners: np.ndarray) -> Pixels:
    width, height = (float(np.linalg.norm(corners[0] - corners[other])) for other in (1, 3))
    level = np.array([(0, _MARGIN * height), (width, _MARGIN * height), (0, (1 + _MARGIN) * height)])
    placing = cv2.getAffineTransform(corners[[0, 1, 3]].astype(np.float32), level.astype(np.float32))
    size = round(width), round((1 + 2 * _MARGIN) * height)
    return np.asarray(cv2.warpAffine(grey, placing, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE))
