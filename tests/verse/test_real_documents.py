"""Floors for accuracy on real documents, by models that never saw their titles."""

from itertools import groupby

import pytest

import foliolens
from benchmarks.verse import judged
from benchmarks.verse_reading import boxed_poems, edit_counts, letters, read_poem
from datasets.verse import labelled_pages
from foliolens.verse.evaluation import per_poem


@pytest.mark.usefixtures("data")
def test_poems_are_found_on_newspapers_of_unseen_titles():
    """Of each title, the first two pages with verse and the first without."""
    newspapers = [page for page in labelled_pages() if page.ref.record["set"] == "newspaper"]

    def kind(page):
        return page.group, bool(page.boxes)

    kinds = groupby(sorted(newspapers, key=kind), kind)
    chosen = [page for (_, verse), pages in kinds for page in list(pages)[: 1 + verse]]
    precision, recall = per_poem([page.read for page in judged(chosen)], 0.5)
    assert recall.count >= 20 and recall.value >= 0.85 and precision.value >= 0.85


@pytest.mark.usefixtures("data")
def test_small_print_is_read_with_few_errors():
    poems = boxed_poems(False, True)
    read = list(map(read_poem, poems))
    wrong, total = edit_counts(poems, [evidence.text for evidence in read]).sum(axis=0)
    titled = sum(
        letters(one.poem_title) == letters(poem.label["title"]) for one, poem in zip(read, poems, strict=True)
    )
    assert wrong / total < 0.015 and titled >= 0.75 * len(poems)


def test_an_upright_french_page_is_not_called_upside_down(data):
    assert not foliolens.find_verse(data / "verse" / "more" / "nubis_1msc_1840_2.jpg").warnings
