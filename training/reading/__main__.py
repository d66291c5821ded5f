"""Rebuilds verse-reader.npz. Finished stages in the work folder are kept."""

import argparse
import pickle
from pathlib import Path

import torch

from datasets import DATA, GATHERED
from foliolens.learning.models import SHIPPED_FOLDER, Model, save_model
from foliolens.verse.reading.frames import LINE_HEIGHT
from foliolens.verse.reading.recogniser import SHIPPED
from training.reading.export import quantised_graph
from training.reading.fitting import fine_tuned, samples
from training.reading.lines import ALPHABET
from training.reading.network import pretrained
from training.reading.scanned import model_labelled_lines, transcribed_lines
from training.reading.spelling import spelling_arrays
from training.verse.supplies import INSTALLED, gather
from training.verse.wording import ENGLISH_VERSE, FRENCH_VERSE

NOTICE = (
    "Modified from PaddleOCR's PP-OCRv6_small_rec, copyright Baidu and the PaddleOCR authors, Apache-2.0: "
    "cut down to grey pixels and the Latin alphabet, fine-tuned, and quantised to 8 bits."
)
_WORD_LISTS = "american-english", "french"
"""From Debian's wamerican and wfrench. They only choose among the model-labelled lines."""


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.reading", description=__doc__)
    parser.add_argument("fraktur", type=Path, help="a clone of jbaiter/archiscribe-corpus at fda2ef6c41")
    parser.add_argument("--work", type=Path, default=Path("build/reading"))
    parser.add_argument("--output", type=Path, default=SHIPPED_FOLDER)
    parser.add_argument("--installed", type=Path, nargs="+", default=INSTALLED, help="where fonts lie")
    parser.add_argument("--steps", type=int, default=2600)
    options = parser.parse_args()
    lines_file, weights_file = options.work / "lines.pkl", options.work / "net.pt"
    if not lines_file.exists():
        gather(DATA, options.installed, options.work)
        lists = (
            file for root in options.installed for name in _WORD_LISTS for file in root.rglob(f"dict/{name}")
        )
        words = {word.lower() for file in lists for word in file.read_text().split()}
        roman = model_labelled_lines(sorted((GATHERED / "verse" / "lines").iterdir()), words)
        lines_file.write_bytes(pickle.dumps((list(roman), list(transcribed_lines(options.fraktur)))))
    real_roman, fraktur = pickle.loads(lines_file.read_bytes())
    network = pretrained(ALPHABET)
    if not weights_file.exists():
        fine_tuned(network, samples(options.work, real_roman, fraktur), options.steps, weights_file)
    network.load_state_dict(torch.load(weights_file))
    texts = [
        *((DATA / "verse" / "text" / name).read_text() for name in (*ENGLISH_VERSE, FRENCH_VERSE)),
        *(book.read_text("latin-1") for book in sorted((GATHERED / "verse" / "spelling").iterdir())),
        *(line.text for line in (*real_roman, *fraktur)),
    ]
    arrays = {"graph": quantised_graph(network, LINE_HEIGHT), **spelling_arrays(texts)}
    path = options.output / f"{SHIPPED}.npz"
    save_model(Model("verse", "reader", {"alphabet": ALPHABET, "notice": NOTICE}, arrays), path)
    print(f"wrote {path}")


main()
