from foliolens.findings import Box, Finding
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.examples import Example
from foliolens.verse.evaluation import CURVE_TITLE, ReadPage, per_page, per_poem, verse_report
from foliolens.verse.evidence import VerseEvidence

POEM, ELSEWHERE, REJECTED = Box(0, 0, 100, 100), Box(500, 0, 100, 100), Box(0, 500, 100, 100)


def read(found, label="verse", **labels):
    findings = [Finding("verse", score, box, VerseEvidence()) for box, score in found]
    return ReadPage(Example(PageRef("page", "page"), label, "title", **labels), findings)


def counts(estimates):
    return [(estimate.hits, estimate.count) for estimate in estimates]


def test_a_poem_found_twice_counts_once():
    page = read([(POEM, 0.9), (POEM._replace(x=5), 0.8), (ELSEWHERE, 0.2)], boxes=(POEM,))
    assert counts(per_poem([page], 0.5)) == [(1, 2), (1, 1)]


def test_on_a_partly_checked_page_only_rejected_places_are_wrong():
    found = [(POEM, 0.9), (ELSEWHERE, 0.9), (REJECTED, 0.9)]
    page = read(found, boxes=(POEM,), partial=True, rejected=(REJECTED,))
    assert counts(per_poem([page], 0.5)) == [(1, 2), (1, 1)]


def test_snippets_count_per_page_only():
    snippets = [read([(POEM, 0.9)]), read([]), read([(POEM, 0.6)], "other")]
    assert counts(per_page(snippets, 0.5)) == [(1, 2), (1, 2)]
    report = verse_report("Verse", snippets, 0.5)
    assert list(report.figures) == ["precision per page", "recall per page"]
    [curve] = [table for table in report.tables if table.title == CURVE_TITLE]
    assert (0.7, 1.0, 0.5) in curve.rows
