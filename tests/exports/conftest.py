import pytest
from PIL import Image
from recorded import record_run

from foliolens.findings import Finding, PageResult
from foliolens.runs.jobs import failed_page
from foliolens.sources.local.folders import local_file
from foliolens.sources.refs import PageRef
from foliolens.synthetic.newspaper import newspaper_page
from foliolens.verse.evidence import VerseEvidence

MODEL = "verse-default@test"
RECORD = {
    "title": "=1+1 Évening <b>Star</b>",
    "date": "1859-02-21",
    "link": "javascript:void(0)",
    "score": "their own",
    "@shelf": "A;=2",
}
TEXT = "-<script>alert(1)</script>\x0b first\nsecond & last"


@pytest.fixture(scope="session")
def make_run():
    return record_run


@pytest.fixture(scope="session")
def page(tmp_path_factory):
    """A synthetic page's reference, and a result that holds its true poems."""
    pixels, poems = newspaper_page(0)
    path = tmp_path_factory.mktemp("scans") / "Seite ü 1.png"
    Image.fromarray(pixels).save(path, compress_level=1)
    ref = PageRef(**vars(local_file(str(path), str(path))) | {"record": RECORD})
    findings = tuple(Finding("verse", 0.93, box, VerseEvidence(lines=12, text=TEXT)) for box in poems)
    height, width = pixels.shape
    return ref, PageResult(
        source=ref.source,
        width=width,
        height=height,
        analysis="verse",
        model=MODEL,
        record=RECORD,
        findings=findings,
    )


@pytest.fixture(scope="session")
def run(tmp_path_factory, page):
    """That page, a failed one, and one whose print was too small."""
    ref, result = page
    failed, small = PageRef("cut.jp2", ref.location + ".1.jp2"), PageRef(ref.source, ref.location + ".2.png")
    Image.open(ref.location).save(small.location, compress_level=2)
    warned = PageResult(
        **vars(result) | {"findings": (), "record": {}, "warnings": ("the print is too small",)}
    )
    pages = [page, (failed, failed_page(failed, "verse", MODEL, "the file ends early")), (small, warned)]
    return record_run(tmp_path_factory.mktemp("run"), pages)
