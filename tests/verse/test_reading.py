"""Reading the text of poems from a page's picture."""

import re
import string
import textwrap
from dataclasses import replace
from pathlib import Path

import cv2
import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import foliolens
from benchmarks.verse_layouts import column, three_lines_turned
from foliolens.analysis import ReviewedPage
from foliolens.findings import Box, TextLine
from foliolens.imaging.picture import ArrayPicture
from foliolens.registry import analysis_named
from foliolens.sources.refs import PageRef
from foliolens.synthetic.newspaper import POEMS, newspaper_page
from foliolens.verse.candidates import Candidate
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.joining import joined_over_gaps
from foliolens.verse.options import VerseOptions
from foliolens.verse.prosody import CUE_NAMES, text_cues
from foliolens.verse.reading.blocks import read_from_picture, read_poems, with_source_text
from foliolens.verse.reading.decoding import Frames
from foliolens.verse.reading.initials import with_initial
from foliolens.verse.reading.recogniser import shipped_recogniser
from foliolens.verse.turning import turned_box

TITLE, FERRY = next(iter(POEMS.items()))
STANZA = FERRY.split("\n")[:4]
SECOND = FERRY.split("\n")[5:9]
PITCH = 26


def words(text):
    """With the line breaks and indents, but without the stops that small print confuses."""
    return "".join(letter for letter in text if letter.isalpha() or letter.isspace())


@pytest.fixture(scope="module")
def clipping():
    pixels, (poem, _) = newspaper_page(1)
    return pixels[poem.y - 50 : poem.bottom + 8, poem.x - 40 : poem.right + 40], Box(40, 50, poem.w, poem.h)


def dejavu(name, size):
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVu{name}.ttf"), size)


def printed(lines, face="Serif"):
    """A picture with a line every `PITCH` pixels; one that starts with `^` is set further in."""
    font = dejavu(face, 20)
    image = Image.new("L", (520, PITCH * (len(lines) + 2)), 235)
    for number, line in enumerate(lines, 1):
        ImageDraw.Draw(image).text(
            (160 if line[:1] == "^" else 40, PITCH * number), line.lstrip("^"), 20, font
        )
    return ArrayPicture(np.asarray(image))


def curled(grey):
    across, down = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in grey.shape[::-1]))
    sunk = 12 * np.clip(1 - across / 200, 0, 1) ** 2
    return cv2.remap(grey, across, down - sunk, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def rows(first, count):
    return Box(35, PITCH * (first + 1), 420, PITCH * count)


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda grey: grey, id="clean"),
        pytest.param(lambda grey: 255 - grey, id="negative"),
        pytest.param(lambda grey: np.rot90(grey, 2), id="upside down"),
        pytest.param(np.rot90, id="on its side"),
        pytest.param(curled, id="curled into the binding"),
        pytest.param(
            lambda grey: np.asarray(Image.fromarray(grey).rotate(2.5, 3, fillcolor=226)), id="skewed"
        ),
        pytest.param(lambda grey: cv2.resize(grey, None, fx=0.65, fy=0.65, interpolation=3), id="small"),
    ],
)
def test_a_clipping_is_read_with_its_title_stanzas_and_indents(clipping, spoil):
    [found] = foliolens.find_verse(spoil(clipping[0])).findings
    read = found.evidence
    assert (words(read.text), words(read.poem_title)) == (words(FERRY), words(TITLE))
    assert (read.text_source, read.author, read.text_reason) == ("image", None, None)
    assert read.text_confidence > 0.95 and read.frame.area > found.box.area * 0.9


@pytest.mark.parametrize(
    ("choice", "reason"), [("none", None), ("source", "the page has no text of its own here")]
)
def test_the_picture_is_read_only_when_asked(clipping, choice, reason):
    [found] = foliolens.find_verse(clipping[0], text=choice).findings
    assert (found.evidence.text, found.evidence.text_reason) == (None, reason)


@pytest.mark.parametrize("turns", [0, 1, 2])
def test_a_drawn_box_is_read_whichever_way_it_lies(clipping, turns):
    grey, box = clipping
    picture = ArrayPicture(np.rot90(grey, turns))
    result = foliolens.find_verse(np.full((9, 9), 255, np.uint8))
    page = ReviewedPage(PageRef("a", "a"), result, lambda: picture)
    read = analysis_named("verse").read_box(page, turned_box(box, turns, ArrayPicture(grey)), VerseOptions())
    assert (words(read.text), read.turn_degrees) == (words(FERRY), -90 * turns % 360)


@pytest.mark.parametrize(
    "box", [Box(0, 0, 1, 1), Box(0, 0, 30, 300), Box(300, 330, 900, 900), Box(60, 52, 200, 9)]
)
def test_a_box_with_no_lines_in_it_does_not_fail(clipping, box):
    result = foliolens.find_verse(np.full((9, 9), 255, np.uint8))
    page = ReviewedPage(PageRef("a", "a"), result, lambda: ArrayPicture(clipping[0]))
    read = analysis_named("verse").read_box(page, box, VerseOptions())
    assert read.text is None and read.text_reason


def test_another_alphabet_is_left_out_with_the_reason():
    russian = [
        "Белеет парус одинокой",
        "Среди тумана голубого!",
        "Что ищет он в стране далекой?",
        "Что кинул",
    ]
    read = read_from_picture(printed(russian), rows(0, 4), VerseEvidence(lines=4))
    assert (read.text, read.text_reason) == (None, "the print is not in the Latin alphabet")
    own = with_source_text(rows(0, 4), read, [TextLine(line, rows(at, 1)) for at, line in enumerate(russian)])
    assert (own.text, own.text_source, own.text_reason) == ("\n".join(russian), "source", None)


@pytest.mark.parametrize(
    "line", ["און דער רבי לערנט קליינע קינדערלעך", "قفا نبك من ذكرى حبيب ومنزل"], ids=["Yiddish", "Arabic"]
)
def test_other_scripts_give_no_made_up_text(line):
    read = read_from_picture(printed([line] * 4, "Sans"), rows(0, 4), VerseEvidence(lines=4))
    assert read.text is None and read.text_reason


def with_large_initial(letter, rest):
    """A stanza whose first two lines are set in for an initial; a black block where `letter` is None."""
    image = Image.fromarray(printed([" " * 9 + rest, " " * 9 + STANZA[1].strip(), *STANZA[2:]]).samples())
    if letter:
        ImageDraw.Draw(image).text((92, 2 * PITCH + 19), letter, 20, dejavu("Serif", 56), "rs")
    else:
        ImageDraw.Draw(image).rectangle((46, PITCH + 3, 90, 2 * PITCH + 20), 20)
    return ArrayPicture(np.asarray(image))


@pytest.mark.parametrize(
    ("letter", "rest", "line"),
    [
        ("D", "EAR lamps along the quay,", "DEAR lamps"),
        ("A", "LITTLE lamp is on the quay,", "A LITTLE"),
        ("A", "LONE upon the quay,", "ALONE upon"),
        (None, "ATHER lights the lamps,", "[?]ATHER"),
        (None, "HROUGH all the lamplit quay,", "THROUGH all"),
    ],
)
def test_a_large_initial_is_read_with_its_word_or_marked(letter, rest, line):
    read = read_from_picture(with_large_initial(letter, rest), rows(0, 4), VerseEvidence(lines=4))
    first, second, *_ = read.text.split("\n")
    assert first.startswith(line) and second.strip().startswith("The tide")
    assert bool(read.text_reason) == line.startswith("[?]")


@pytest.mark.parametrize(
    ("seen", "rest", "line"),
    [
        ({"D": 0.8}, "VN accident fatal", "DVN accident"),
        ({"X": 0.8}, "HROUGH all the quay", "[?]HROUGH"),
    ],
)
def test_modern_spelling_does_not_overrule_an_initial_that_is_plainly_seen(seen, rest, line):
    letters = dict.fromkeys(string.ascii_uppercase, 0.0) | seen
    assert with_initial(rest, letters, shipped_recogniser().spelling).startswith(line)


def test_two_untitled_poems_are_parted_at_the_rule():
    pixels = printed([*STANZA, "", *SECOND]).samples().copy()
    pixels[round(5.5 * PITCH) : round(5.5 * PITCH) + 2, 190:290] = 20
    poems = read_poems(ArrayPicture(pixels), rows(0, 9), VerseEvidence(lines=9))
    assert [read.lines for _, read in poems] == [4, 4]


def test_print_that_is_too_small_is_not_guessed_at(clipping):
    grey, box = clipping
    tiny = cv2.resize(grey, None, fx=0.2, fy=0.2, interpolation=cv2.INTER_AREA)
    read = read_from_picture(ArrayPicture(tiny), box.scaled(0.2, 0.2), VerseEvidence(lines=12))
    assert read.text is None and read.text_reason


def test_the_better_of_two_texts_is_kept():
    good = "\n".join(line.strip() for line in STANZA)
    poor = good.replace("the", "tbe").replace("li", "ll")

    def chosen(read, existing):
        lines = [TextLine(line, rows(at, 1)) for at, line in enumerate(existing.split("\n"))]
        kept = with_source_text(rows(0, 4), VerseEvidence(text=read, text_source="image"), lines)
        return kept.text, kept.text_source

    assert chosen(good, poor) == chosen(good, good.partition("\n")[2]) == (good, "image")
    assert chosen(poor, good) == (good, "source")


def test_a_signature_that_shares_the_last_line_is_not_verse():
    picture = printed([*STANZA[:3], "  And so to bed." + " " * 24 + "Ann Writer."])
    read = read_from_picture(picture, rows(0, 4), VerseEvidence(lines=4))
    assert read.author == "Ann Writer" and read.text.endswith("bed.")


@pytest.mark.parametrize(("between", "blocks"), [("^CHORUS.", 1), ("^PART II.", 1), ("^FIRST FROST.", 2)])
def test_a_chorus_does_not_part_a_song_and_a_title_does(between, blocks):
    parts = [Candidate(rows(first, 4), 4, 1, np.zeros(4), np.zeros(1)) for first in (0, 7)]
    page = printed([*STANZA, "", between, "", *STANZA])
    assert len(joined_over_gaps(page, 0, parts, lambda _: True)) == blocks


@pytest.mark.parametrize(
    ("between", "blocks"),
    [
        (SECOND[:3], 1),
        (["And again, in a later poem, and in", "quite another mood, he writes of", "the sea:"], 2),
    ],
)
def test_lines_of_verse_join_two_blocks_and_prose_does_not(between, blocks):
    parts = [Candidate(rows(first, 4), 4, 1, np.zeros(4), np.zeros(1)) for first in (0, 7)]
    assert len(joined_over_gaps(printed([*STANZA, *between, *STANZA]), 0, parts, lambda _: True)) == blocks


@pytest.mark.parametrize("turns", [0, 1])
def test_two_poems_in_one_box_are_parted_at_the_title(turns):
    page = printed([*STANZA, "", "^FIRST FROST.", "^By Ann Writer.", *SECOND])
    stored = ArrayPicture(np.ascontiguousarray(np.rot90(page.samples(), -turns)))
    evidence = VerseEvidence(lines=11, turn_degrees=90 * turns)
    (upper, first), (lower, second) = read_poems(stored, turned_box(rows(0, 11), -turns, page), evidence)
    assert (first.poem_title, second.poem_title, second.author) == (None, "FIRST FROST.", "Ann Writer")
    assert [words(poem.text).split() for poem in (first, second)] == [
        words("\n".join(own)).split() for own in (STANZA, SECOND)
    ]
    assert (
        min(
            turned_box(upper, turns, stored).iou(rows(0, 4)), turned_box(lower, turns, stored).iou(rows(7, 4))
        )
        > 0.85
    )


def test_a_box_grows_over_the_stanzas_that_it_left_out_but_not_over_prose():
    prose = ["The boat was sold in the next", "year, and has not run since then", "on any day."]
    page = printed([*STANZA, "", *SECOND, "", *STANZA, "", *SECOND, "", *prose])
    [(box, read)] = read_poems(page, rows(5, 4), VerseEvidence(lines=4))
    assert (read.lines, read.stanzas) == (16, 4) and box.iou(rows(0, 19)) > 0.9


def test_the_end_of_a_stanza_at_the_head_of_a_page_is_kept():
    [(_, read)] = read_poems(printed([*STANZA[2:], "", *SECOND]), rows(3, 4), VerseEvidence(lines=4))
    assert (read.lines, read.stanzas) == (6, 2)


def test_capitals_keep_their_accents():
    lines = [
        "Écoutez la chanson légère,",
        "Et la mer est déjà là;",
        "À la claire fontaine, un été,",
        "Aux bois.",
    ]
    read = read_from_picture(printed(lines), rows(0, 4), VerseEvidence(lines=4))
    assert [line[0] for line in read.text.split("\n")] == list("ÉEÀA")


@pytest.mark.parametrize(
    ("head", "title"), [("THE FERRY.", "THE FERRY."), ("THE FERRY." + " " * 22 + "26", None)]
)
def test_a_running_head_is_no_title(head, title):
    page = printed([" " * 15 + head, "", *STANZA, *[""] * 12])
    assert read_from_picture(page, rows(2, 4), VerseEvidence(lines=4)).poem_title == title


def test_spelling_settles_only_what_the_picture_leaves_in_doubt():
    def spelt(chance_of_b):
        chances = np.eye(6, dtype=np.float32)[[1, 0, 2, 0, 4]]
        chances[2, 2:4] = 1 - chance_of_b, chance_of_b
        return Frames(chances, "thbe ").spelt(shipped_recogniser().spelling)

    assert (spelt(0.7), spelt(0.999)) == ("the", "tbe")


def test_a_doubtful_word_is_read_as_it_was_in_the_poem():
    chances = np.eye(7, dtype=np.float32)[[1, 0, 3, 0, 4, 0, 4]]
    chances[0, 1:3] = 0.6, 0.4
    frames, spelling = Frames(chances, "MHALx "), shipped_recogniser().spelling
    assert [frames.spelt(spelling, {word}) for word in ("hall", "mall")] == ["HALL", "MALL"]


def test_verse_rhymes_and_prices_do_not():
    prices = "Wheat, per bushel 1.05\nOats 45c\nButter, fresh, in tubs 22c\nHay $12"
    verse, table = (dict(zip(CUE_NAMES, text_cues(text), strict=True)) for text in (FERRY, prices))
    assert verse["rhyme"] > 0.6 > table["rhyme"] and verse["figures"] == 0 and table["figures"] == 1


@pytest.mark.parametrize(
    ("text", "cue"),
    [
        ("We guarantee to meet the\nPrice of any house, and\nTo send goods to\nAny town.", "dangling ends"),
        (
            "Letters must be signed.\nWe cannot return any copy that we reject.\nNo replies.\nPay now.",
            "sentences",
        ),
        ("\n".join(STANZA[:3]), "too short"),
        ("1. A bird.\n2. A river.\n3. An animal.\n4. A joint of meat.", "numbered"),
        ("Axtxnxaxlxexhxlxsxtxhxaxo\nThe * * sigh\nAnd * * why\nWxextxaxgxextxlxexixvxn", "no words"),
    ],
)
def test_notices_lists_and_puzzles_show_in_their_words(text, cue):
    assert [text_cues(own)[CUE_NAMES.index(cue)] for own in (text, FERRY)] == [1, 0]


def test_verse_in_small_letters_chooses_its_line_breaks_and_prose_does_not():
    prose = textwrap.fill(" ".join(re.findall("[a-z]+", FERRY.lower())), 36)
    verse, wrapped = (text_cues(own)[CUE_NAMES.index("chosen breaks")] for own in (FERRY.lower(), prose))
    assert verse > 0.5 and wrapped < -0.5


@pytest.mark.usefixtures("data")
def test_three_lines_that_fill_four_are_not_reported():
    assert not foliolens.find_verse(column(three_lines_turned, 100)[0]).findings


def test_a_correction_is_marked_and_an_emptied_field_is_none():
    read = VerseEvidence(text="Teh", author="Ex", text_source="image", text_confidence=0.9)
    corrected = analysis_named("verse").corrected(read, {"text": "The", "author": " "})
    assert corrected == replace(read, text="The", author=None, text_source="corrected", text_confidence=None)
