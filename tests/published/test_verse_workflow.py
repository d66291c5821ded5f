import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from foliolens.errors import UsageError
from foliolens.findings import Box
from foliolens.imaging.picture import ArrayPicture
from foliolens.imaging.reader import open_picture
from foliolens.learning.models import load_model, save_model
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.examples import Example
from foliolens.training import read_examples
from foliolens.verse.options import VerseOptions
from foliolens.verse.published import method as verse_published
from foliolens.verse.published.detector import from_model
from foliolens.verse.published.method.pages import snippet_label
from foliolens.workflows.verse_published import tree_rules


def snippet(seed, is_verse):
    random, pixels = np.random.default_rng(seed), np.full((288, 180), 230, np.uint8)
    for line, top in enumerate(range(4, 280, 12)):
        if not is_verse:
            pixels[top : top + 7, 3:177] = 40
        elif line % 5 != 4:
            pixels[top : top + 7, 25 : random.integers(110, 165)] = 40
    return pixels + random.integers(0, 9, pixels.shape, np.uint8)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("snippets"), ["file,label,group"]
    for seed in range(36):
        Image.fromarray(snippet(seed, seed % 2)).save(folder / f"{seed}.png")
        rows.append(f"{seed}.png,{'verse' if seed % 2 else 'other'},title {seed % 3}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return read_examples(folder / "labels.csv", "verse")


@pytest.fixture(scope="module")
def training(examples):
    return verse_published.train(examples[:24], VerseOptions(blur=3, classifier="tree"))


def table(report, title):
    return next(table for table in report.tables if title in table.title).rows


@pytest.mark.parametrize("classifier", [None, "mlp"])
def test_a_saved_model_tells_new_snippets_apart_with_either_classifier(training, tmp_path, classifier):
    save_model(training.model, tmp_path / "model")
    model, options = load_model(tmp_path / "model"), VerseOptions(classifier=classifier)
    worker = verse_published.load(model, options)
    assert from_model(model, options).variant.classifier == (classifier or "tree")
    assert [len(worker.analyse(ArrayPicture(snippet(99, side))).findings) for side in (0, 1)] == [0, 1]


def test_training_reports_the_papers_matrices_beside_folds_by_title_and_the_rules(training):
    matrices = table(training.report, "confusion")
    assert [row[0] for row in matrices[::2]] == [
        "10-fold, training",
        "10-fold, test",
        "by title, training",
        "by title, test",
    ]
    assert matrices[2][1:] == ["verse", "100.0% (12)", "0.0% (0)"]
    assert table(training.report, "decision tree")[0][0].startswith("if ")


def test_a_model_is_never_scored_on_its_own_training_files(training, examples):
    mostly_new = verse_published.evaluate(examples[20:], training.model, VerseOptions())
    assert mostly_new.figures["recall per page"].count == 6
    assert any("4 rows were left out" in note for note in mostly_new.notes)
    # Only a refitted model can follow labels that are the opposite of those it was trained on.
    swapped = [replace(one, label="other" if one.label == "verse" else "verse") for one in examples[:24]]
    assert (
        verse_published.evaluate(swapped, training.model, VerseOptions()).figures["recall per page"].value
        == 1
    )
    with pytest.raises(UsageError, match="trained on these files"):
        verse_published.evaluate(examples[:24:3], training.model, VerseOptions())


def test_an_unreadable_file_is_named_and_the_rest_are_used(examples, tmp_path):
    (tmp_path / "bad.png").write_bytes(b"")
    bad = Example(PageRef("bad.png", str(tmp_path / "bad.png")), "verse", "title 0")
    assert verse_published.train([bad, *examples[:6]], VerseOptions()).report.failures == [
        "bad.png: the file is empty"
    ]


def test_wrong_options_and_labels_are_refused(training, examples):
    with pytest.raises(UsageError, match="3, 5 or 7"):
        verse_published.load(None, VerseOptions(blur=4))
    with pytest.raises(UsageError, match="trained with a 3x3 blur"):
        verse_published.load(training.model, VerseOptions(blur=7))
    with pytest.raises(UsageError, match="with and without verse"):
        verse_published.train(examples[:8:2], VerseOptions())


@pytest.mark.parametrize(
    ("known", "label"),
    [
        ({"boxes": (Box(10, 50, 80, 60),)}, True),
        ({"boxes": (Box(10, 145, 80, 60),)}, None),
        ({"boxes": (Box(95, 0, 80, 150),)}, False),
        ({"boxes": None}, None),
        ({"boxes": (Box(300, 0, 80, 60),), "partial": True}, None),
        ({"boxes": (Box(300, 0, 80, 60),), "partial": True, "rejected": (Box(0, 0, 100, 150),)}, False),
    ],
)
def test_a_snippet_is_labelled_only_where_the_boxes_settle_it(known, label):
    assert snippet_label(Box(0, 0, 100, 150), Example(PageRef("p", "p"), "verse", "title", **known)) is label


def test_the_shipped_model_holds_every_variant():
    every = [(b, c, k) for b in (3, 5, 7) for c in (True, False) for k in ("mlp", "tree")]
    scores = set()
    for blur, consolidation, classifier in every:
        options = VerseOptions(threshold=0.0, blur=blur, consolidation=consolidation, classifier=classifier)
        scores.add(
            verse_published.load(None, options).analyse(ArrayPicture(snippet(0, True))).findings[0].score
        )
    assert len(scores) >= 7
    assert "verse (" in tree_rules(None, VerseOptions())


@pytest.mark.parametrize("shape", [(1, 1), (16, 16), (1, 5000), (5000, 2), (288, 180), (900, 600)])
@pytest.mark.parametrize("level", [0, 255, None])
def test_blank_tiny_and_noisy_pages_hold_no_verse(shape, level):
    pixels = np.random.default_rng(0).integers(0, 256, shape) if level is None else np.full(shape, level)
    assert (
        verse_published.load(None, VerseOptions()).analyse(ArrayPicture(pixels.astype(np.uint8))).findings
        == ()
    )


def test_reading_a_page_does_not_import_scikit_learn():
    script = (
        "import sys, numpy, foliolens;"
        "foliolens.find_verse(numpy.eye(288, 180, dtype='uint8') * 255, method='published');"
        "sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_real_jpeg_2000_page_gives_its_poem_from_a_reduced_decode(data, monkeypatch):
    picture = open_picture(next((data / "formats/ndnp/batch_local").rglob("1292.jp2")))
    scales, grey = [], picture.grey
    monkeypatch.setattr(
        picture, "grey", lambda scale, draft: scales.append(scale) or grey(scale, draft=draft)
    )
    found = verse_published.load(None, VerseOptions()).analyse(picture).findings
    poem = Box(*(round(edge * picture.height / 3200) for edge in (36, 621, 284, 399)))
    assert max(finding.box.iou(poem) for finding in found) > 0.5
    assert max(scales) < 0.5
