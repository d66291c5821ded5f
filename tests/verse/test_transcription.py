import pytest

from foliolens.findings import Box, TextLine
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.reading.breaks import poems_in
from foliolens.verse.reading.names import Names, has_stage_direction, signed
from foliolens.verse.reading.passage import source_passage
from foliolens.verse.reading.transcription import transcribed

PITCH, LETTER, MIDDLE = 20, 8, 260
STANZA = [
    "The ferry leaves the shingle bar at six,",
    "  And noses out across the tide;",
    "The pilot counts his lanterns and his wicks,",
    "  And steers toward the other side.",
]


def read(*lines, **around):
    return transcribed(VerseEvidence(), passage_of(*lines, **around))


def passage_of(verse=STANZA, above=(), below=()):
    """A line is centred after `^` and set right after `>`. An empty one is half a line of space."""
    lines, edges, y = [], [], 100
    for part in (above, verse, below):
        for text in part:
            words = text.lstrip("^> ")
            width, indent = LETTER * len(words), LETTER * (len(text) - len(text.lstrip()))
            x = {"^": MIDDLE - width // 2, ">": 440 - width}.get(text[:1], 90 + indent)
            lines += [TextLine(words, Box(x, y + 2, width, 16))] if text else []
            y += PITCH if text else PITCH // 2
        edges.append(y)
    next_column = TextLine("other news", Box(560, edges[0] + 22, 400, 16))
    box = Box.from_edges(85, edges[0], 450, edges[1])
    return source_passage(box, [next_column, *reversed(lines)])


def test_stanzas_and_indents_are_kept():
    assert read([*STANZA, "", *STANZA]).text == "\n".join([*STANZA, "", *STANZA])


@pytest.mark.parametrize(
    ("printed", "whole"),
    [
        (["He hears the curlews crying on the windy", "      flats,"], "on the windy flats,"),
        (["He hears the curlews crying, going back-", "      ward now,"], "going backward now,"),
        (["He hears the curlews crying out across the", "      Wash,"], "across the Wash,"),
    ],
)
def test_a_turned_line_is_joined(printed, whole):
    lines = read([*printed, *STANZA]).text.split("\n")
    assert lines[0].endswith(whole) and lines[1:] == STANZA


def test_a_short_refrain_keeps_its_own_line():
    assert read([*STANZA, "        Row on!"]).text.endswith("side.\n    Row on!")


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        (["The last story in this column ends just here.", "^THE FERRY."], ("THE FERRY.", None, None)),
        (["^THE FERRY.", "^BY ANN WRITER."], ("THE FERRY.", "ANN WRITER", None)),
        (["^[From the Boston Post.]", "^The Ferry.", "^By A. W."],
         ("The Ferry.", "A. W.", "From the Boston Post.")),
        (["^THE FERRY.", "^For the Journal."], ("THE FERRY.", None, "For the Journal.")),
        (["^TO J. B.", "^On sending me a trout."], ("TO J. B.", None, None)),
        (["^THE PILOT OF THE FERRY.", "^JULIA ANN WRITER."], ("THE PILOT OF THE FERRY.", None, None)),
        (["^BY THE SEA."], ("BY THE SEA.", None, None)),
        (["^FOR THE FALLEN."], ("FOR THE FALLEN.", None, None)),
        (["^SELECTED POETRY.", "^THE FERRY.", "^I."], ("THE FERRY.", None, None)),
        (["^THE FERRY.", "^(A Winter Song.)"], ("THE FERRY.", None, None)),
        (["^THE FERRY THAT CROSSED", "^IN THE NIGHT."], ("THE FERRY THAT CROSSED IN THE NIGHT.", None, None)),
        (["^THE FERRY.", '"They that go down to the sea in ships, that do', "business in great waters."],
         ("THE FERRY.", None, None)),
        (["^Die Fähre.", "^Von Anna Schreiber."], ("Die Fähre.", "Anna Schreiber", None)),
        (["^HARBOUR NOTES.", "We are all of us reminded of that old song:"], (None, None, None)),
        (["^THE FERRY.—(By Ann Writer.)"], ("THE FERRY.", "Ann Writer", None)),
        (["^THE FERRY THAT CROSSED THE"], (None, None, None)),
        (["^On the Last Ferry", "", "", "^OF THE WASH."], (None, None, None)),
        (["^THE FERRY.", "^(By One of the Crew.)"], ("THE FERRY.", "One of the Crew", None)),
        (["^26 HARBOUR SONGS", "^K"], (None, None, None)),
        (["^LE PILOTE chante."], (None, None, None)),
        (["^SCENE II.", "^PILOT, MATE.", "^PILOT."], (None, None, None)),
        (["^PILOT.", "Cast off!", "^MATE.", "Aye, aye.", "^PILOT."], (None, None, None)),
        (["^MATE.", "Aye, aye.", "^PILOT."], ("PILOT.", None, None)),
        (["^Board Means to Specu-", "^late Upon the Rise of", "^New Ferry Tolls."], (None, None, None)),
    ],
)  # fmt: skip
def test_title_author_and_credit_over_a_poem(above, expected):
    found = read(above=above)
    assert (found.poem_title, found.author, found.credit) == expected
    assert found.text == "\n".join(STANZA)


@pytest.mark.parametrize(
    ("signature", "expected"),
    [
        ("—Exchange.", Names(None, "Exchange")),
        ("—Chicago News.", Names(None, "Chicago News")),
        ("—Ann Writer, in the Century.", Names("Ann Writer", "Century")),
        ("H. B.", Names("H. B.")),
        ("—W. C. Post.", Names("W. C. Post")),
        ("Henry Ware, Jr.", Names("Henry Ware, Jr.")),
        ("—Anon.", Names()),
        ("—Q", Names()),
        ("From the bar it would sail at six.", Names()),
        ("Salem, May 3, 1856.", Names()),
        ("Her buckle shoe.", Names()),
    ],
)
def test_what_a_signature_names(signature, expected):
    assert signed(signature) == expected


def test_a_heading_and_a_signature_inside_the_box_are_not_verse():
    found = read(["^THE FERRY.", *STANZA, ">—Ann Writer."])
    assert (found.poem_title, found.author, found.text) == ("THE FERRY.", "Ann Writer", "\n".join(STANZA))


def test_a_credit_that_runs_on_from_the_last_line_is_not_verse():
    found = read([*STANZA[:3], f"{STANZA[3]}—Exchange."])
    assert (found.credit, found.text) == ("Exchange", "\n".join(STANZA))


def test_a_last_line_that_the_box_cut_off_is_verse():
    assert read(STANZA[:3], below=[STANZA[3], "^THE NEXT ITEM."]).text == "\n".join(STANZA)


def test_prose_that_the_box_took_in_is_not_verse():
    prose = ["  All kinds of work in wood are taken in, and", "promptly done."]
    assert read([*STANZA, "", *prose]).text == "\n".join(STANZA)


def test_prose_that_follows_with_no_space_is_not_verse():
    verse = [line.strip() for line in STANZA]
    assert read(
        [*verse, "  All kinds of work in wood are taken in, and", "promptly done."]
    ).text == "\n".join(verse)


def test_a_line_of_verse_that_begins_as_a_byline_does_is_kept():
    verse = [
        "The noble pilot Bungo",
        "    Von Schnurrenburg am Rhein und an der Ruhr,",
        STANZA[2],
        f"  {STANZA[3]}",
    ]
    found = read(verse)
    assert found.author is None and found.text.startswith(verse[0])


def test_the_half_line_that_opens_a_quotation_is_verse():
    found = read([*STANZA[:3], f'{STANZA[3]}"'], above=[" " * 24 + '"Cast off!'])
    assert found.text.strip().startswith('"Cast off!')


def test_the_heading_of_an_article_is_not_the_title_of_its_motto():
    prose = [
        "The harbour board met again on Monday, and had",
        "little to say of the tolls that it did not say",
    ]
    assert read(above=["^HARBOUR NOTES."], below=prose).poem_title is None
    assert read(above=["^THE FERRY."], below=["", "^HARBOUR NOTES.", *prose]).poem_title == "THE FERRY."


@pytest.mark.parametrize(
    ("between", "poems"),
    [
        (["", "^FIRST FROST."], 2),
        (["^FIRST FROST."], 2),
        (["", "^First Frost.", ""], 2),
        (["", "^First frost.", "^By Ann Writer."], 2),
        ([">—Ann Writer.", ""], 2),
        (["", "^CHORUS."], 1),
        (["", "^Encore Verse.", ""], 1),
        (["", "^IV.", ""], 1),
        (["", "^IO."], 1),
        (["^BUY AT FINLEY'S!", ""], 1),
        ([">Excelsior!", ""], 1),
        (["", "^THE PILOT.", *STANZA, "", "^THE PILOT."], 1),
        (["", "^II.\N{EM DASH}THE RETURN."], 1),
        (["", "^PART III.", "^THE RETURN."], 1),
        (["", "  And again, in another mood:", ""], 2),
        (["", "  Then with that quick turn of thought which", "marks all that she wrote\N{EM DASH}", ""], 2),
        (["", "Row on, row on!", ""], 1),
        (["", "Pilot:", ""], 1),
    ],
)
def test_what_parts_two_poems_in_one_box(between, poems):
    assert len(poems_in(passage_of([*STANZA, *between, *STANZA]))) == poems


def test_a_heading_that_the_verse_leads_into_is_that_of_a_section():
    assert (
        len(poems_in(passage_of([*STANZA[:3], "  And sings this song:", "", "^THE RETURN.", *STANZA]))) == 1
    )


def test_a_long_note_under_a_title_is_no_title():
    note = ["^A TALE OF THE WASH, TO BE READ ON THE FIRST", "^NIGHT OF WINTER BY ALL WHO HAVE CROSSED IT."]
    assert read(above=["^THE FERRY.", *note]).poem_title == "THE FERRY."


def test_prose_and_the_next_title_are_no_signature():
    for below in ("And so the meeting closed for the evening, and", "^WISE WORDS."):
        assert read(below=[below]).signature is None


def test_the_frame_holds_the_title_and_the_signature():
    found = read(above=["^THE FERRY.", "", "", "^BY ANN WRITER."], below=[">—Exchange."])
    assert (found.heading, found.signature) == ("THE FERRY. BY ANN WRITER.", "—Exchange.")
    assert (found.frame.y, found.frame.bottom) == (102, 258)


def test_where_the_source_has_no_text_the_reason_is_given():
    found = transcribed(VerseEvidence(), source_passage(Box(0, 0, 99, 99), []))
    assert found.text is None and "no text of its own" in found.text_reason


@pytest.mark.parametrize(
    ("heading", "is_speaker"),
    [
        ("HAMLET, aside.", True),
        ("HAMLET, to Horatio.", True),
        ("ARLEQUIN chante.", True),
        ("WAR and PEACE", False),
        ("ADDRESS to Spring.", False),
        ("LINES, written at sea.", False),
        ("A SONNET, on leaving home", False),
    ],
)
def test_a_title_in_mixed_letters_is_no_stage_direction(heading, is_speaker):
    assert has_stage_direction(heading) == is_speaker
