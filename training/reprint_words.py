"""Rebuilds the list of words by which reprints are told from parodies: `python -m training.reprint_words`."""

import numpy as np

from datasets import DATA
from datasets.reprints import ANTHOLOGIES
from foliolens.learning.models import SHIPPED_FOLDER, Model, save_model
from foliolens.verse.reprints.letters import WORDS, words_of


def main() -> None:
    books = [DATA / "verse" / "text" / name for name in ANTHOLOGIES]
    words = {word for book in books for word in words_of(book.read_text("utf-8", "replace"))}
    # Damaged print is full of stray letters and pairs of letters.
    short = set(
        b"a i o am an as at be by do go he if in is it me my no of oh on or so to up us we ye".split()
    )
    listed = sorted(word for word in words if len(word) > 2 or word in short)
    arrays = {"words": np.frombuffer(b" ".join(listed), np.uint8)}
    about = {"from": [book.name for book in books]}
    save_model(Model("verse", "reprints", about, arrays), SHIPPED_FOLDER / f"{WORDS}.npz")
    print(f"{len(listed):,} words")


if __name__ == "__main__":
    main()
