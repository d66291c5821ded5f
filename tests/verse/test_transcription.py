from foliolens.findings import Box, TextLine
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.transcription import with_text

POEM = Box(100, 200, 400, 80)
VERSES = [TextLine(f"Line {number}", Box(100, 202 + 20 * number, 380, 16)) for number in range(4)]
NEXT_COLUMN = TextLine("other news", Box(560, 222, 400, 16))


def test_text_heading_and_signature_come_from_the_poems_own_column():
    around = [
        TextLine("The last story ends.", Box(60, 110, 480, 16)),
        TextLine("THE FERRY.", Box(230, 150, 140, 16)),
        TextLine("By A. Writer", Box(240, 176, 120, 14)),
        TextLine("-Exchange.", Box(380, 284, 120, 16)),
    ]
    evidence = with_text(VerseEvidence(lines=4), POEM, [NEXT_COLUMN, *reversed(VERSES), *around])
    assert evidence.text == "Line 0\nLine 1\nLine 2\nLine 3"
    assert (evidence.heading, evidence.signature, evidence.lines) == (
        "THE FERRY. By A. Writer",
        "-Exchange.",
        4,
    )


def test_prose_around_a_quotation_is_neither_heading_nor_signature():
    prose = [
        TextLine("As the old song has it:", Box(60, 180, 480, 16)),
        TextLine("And so the meeting closed for", Box(60, 284, 480, 16)),
    ]
    evidence = with_text(VerseEvidence(), POEM, [*VERSES, *prose])
    assert (evidence.heading, evidence.signature) == (None, None)


def test_no_text_where_the_ocr_has_none_in_the_box():
    assert with_text(VerseEvidence(), POEM, [NEXT_COLUMN]).text is None
