from dataclasses import replace

import pytest
from PIL import Image

import foliolens
from datasets.held_out import examine_unseen, verse_model_without
from foliolens.errors import UsageError
from foliolens.imaging.picture import ArrayPicture
from foliolens.learning.models import load_model, save_model, shipped_model
from foliolens.settings import Settings
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.examples import Example
from foliolens.synthetic.newspaper import newspaper_page
from foliolens.training import read_examples
from foliolens.verse import method as verse
from foliolens.verse.finder import SHIPPED
from foliolens.verse.options import VerseOptions

OPTIONS = VerseOptions()


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The upper halves of generated pages, with both poems labelled."""
    examples = []
    for seed in range(12):
        pixels, poems = newspaper_page(seed)
        path = tmp_path_factory.mktemp("pages") / f"{seed}.jpg"
        Image.fromarray(pixels[: poems[1].bottom + 60]).save(path)
        examples.append(Example(PageRef(path.name, str(path)), "verse", f"title {seed}", boxes=tuple(poems)))
    return examples


def test_rejections_teach_the_model_and_the_saved_model_keeps_the_lesson(pages, tmp_path):
    reviewed = [replace(page, boxes=page.boxes[:1], rejected=page.boxes[1:], partial=True) for page in pages]
    training = verse.train(reviewed, OPTIONS)
    (_, before, after), (_, _, recall) = training.report.tables[0].rows[:2]
    assert (before.value, recall.value) == (0.5, 1.0) and after.value > 0.75
    save_model(training.model, tmp_path / "model.npz")
    pixels, poems = newspaper_page(20)
    [finding] = verse.load(load_model(tmp_path / "model.npz"), OPTIONS).analyse(ArrayPicture(pixels)).findings
    assert finding.box.iou(poems[0]) > 0.5


def test_labels_that_bring_no_gain_leave_the_shipped_score(pages):
    for few in (pages[:1], pages[:3]):
        training = verse.train(few, OPTIONS)
        assert (training.model.arrays["weights"] == shipped_model(SHIPPED).arrays["weights"]).all()
        assert any("keeps the shipped score" in note for note in training.report.notes)


def test_snippets_without_boxes_can_be_trained_on(pages):
    snippets = [replace(page, boxes=None, group="one issue") for page in pages[:2]]
    report = verse.train(snippets, OPTIONS).report
    assert report.figures["recall per page"].hits == 2
    assert any("all of one group" in note for note in report.notes)


def test_a_users_model_is_not_scored_on_its_own_training_pages(pages):
    model = verse.train(pages[:1], OPTIONS).model
    assert verse.evaluate(pages[:2], model, OPTIONS).figures["recall per poem"].count == 2
    with pytest.raises(UsageError, match="trained on all these files"):
        verse.evaluate(pages[:1], model, OPTIONS)


def test_an_unreadable_page_is_listed_and_the_rest_are_scored(pages, tmp_path):
    (tmp_path / "bad.png").write_bytes(b"not an image")
    bad = replace(pages[0], ref=PageRef("bad.png", str(tmp_path / "bad.png")))
    report = verse.evaluate([bad, pages[1]], None, OPTIONS)
    assert len(report.failures) == 1 and report.figures["recall per poem"].hits == 2


def test_the_published_methods_options_are_refused():
    with pytest.raises(UsageError, match="needs --method published"):
        Settings.of("verse", blur=3).load()


def test_the_shipped_models_own_pages_are_scored_only_by_a_model_that_never_saw_their_title(data):
    [example] = [e for e in read_examples(data / "verse/labels.csv", "verse") if "oreg_" in e.ref.source]
    with pytest.raises(UsageError, match="trained on all these files"):
        verse.evaluate([example], None, OPTIONS)
    [page], stand_in = examine_unseen([example]), verse_model_without(example.fold)
    assert (page.scorer.weights == stand_in.arrays["weights"]).all()
    assert stand_in.arrays["second"].tobytes() != shipped_model(SHIPPED).arrays["second"].tobytes()


def test_a_real_ndnp_page_gives_its_poem_with_text(data):
    batch = data / "formats/ndnp/batch_local"
    [page] = [page for page in foliolens.scan(batch, jobs=1) if page.source.endswith("1292.jp2")]
    [finding] = page.findings
    assert (finding.evidence.lines, finding.evidence.stanzas) == (24, 4)
    assert finding.evidence.text.startswith("At the corner") and "AT HOME" in finding.evidence.heading
