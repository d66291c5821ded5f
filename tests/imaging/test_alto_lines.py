"""Reading only the lines under a box gives what reading them all does."""

import pytest

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.sources.packages.alto import read_alto_lines

ALTO = """<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="urn:alto"><Layout><Page WIDTH="100" HEIGHT="100"><TextBlock>
<TextLine ID="a>b" HPOS="0" VPOS="0" WIDTH="50" HEIGHT="9"><String CONTENT="über"/></TextLine>
<!-- <TextLine HPOS="0" VPOS="20" WIDTH="50" HEIGHT="9"><String CONTENT="struck"/></TextLine> -->
<TextLine HPOS="0" VPOS="10" WIDTH="50" HEIGHT="9"/>
<TextLine
  HPOS='0' VPOS='20' WIDTH='50' HEIGHT='9' ><String CONTENT="TextLine"/><HYP/></TextLine >
<TextLine><String HPOS="0" VPOS="30" WIDTH="50" HEIGHT="9" CONTENT="no box"/></TextLine>
<TextLine ID="last"><String HPOS="0" VPOS="80" WIDTH="50" HEIGHT="9" CONTENT="far"/></TextLine>
</TextBlock></Page></Layout></alto>"""
PREFIXED = ALTO.replace("<T", "<a:T").replace("</T", "</a:T").replace("xmlns=", 'xmlns:a="urn:alto" xmlns=')


@pytest.mark.parametrize(
    "document, encoding",
    [(ALTO, "UTF-8"), (PREFIXED, "UTF-8"), (ALTO, "UTF-16"), (ALTO, "ISO-8859-1")],
    ids=len,
)
def test_only_the_lines_under_a_box_are_given(tmp_path, document, encoding):
    (path := tmp_path / "page.xml").write_bytes(document.replace("UTF-8", encoding).encode(encoding))
    every = read_alto_lines(str(path), 1, 200, 200)
    assert [line.text for line in every] == ["über", "TextLine-", "no box", "far"]
    assert read_alto_lines(str(path), 1, 200, 200, under=[Box(0, 30, 9, 40)]) == every[1:3]


def test_a_file_that_is_cut_off_below_the_box_is_still_reported(tmp_path):
    (path := tmp_path / "page.xml").write_text(ALTO[:-60], "utf-8")
    with pytest.raises(UnreadableError, match="cut off"):
        read_alto_lines(str(path), 1, 200, 200, under=[Box(0, 0, 9, 9)])
