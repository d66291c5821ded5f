"""Everything in a newspaper that is not verse, and above all what looks like it."""

from collections.abc import Callable

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from foliolens.synthetic.typesetting import Galley, Style, Text, text
from training.verse.column import Column, Kind

DASH = "\N{EM DASH}"


def small_type(column: Column) -> Galley:
    rng = column.house.rng
    leading = rng.choice([None, None, None, 1.0, rng.uniform(1.0, 1.4)])
    return column.galley(rng.choice([1, 1, 1, 0.9, 0.8, 0.75, 1.15]), leading=leading)


def run_in(column: Column, lead: str, rest: str) -> Text:
    return np.concatenate([column.styled(lead), text(rest)])


def large_initial(galley: Galley, letter: str, left: float) -> float:
    """Sets a two-line capital, and gives its width."""
    glyph = text(letter, Style.BOLD)
    drawn = galley.face.draw(glyph, galley.face.advances[glyph])[galley.face.size // 8 :]
    galley.paste(cv2.resize(drawn, None, fx=1.9, fy=2.4), left)
    return 1.9 * galley.width_of(glyph) + 0.3


def paragraphs(column: Column, count: int = 1, most_words: int = 90, ending: str = ".") -> None:
    house, galley = column.house, small_type(column)
    margin = house.rng.uniform(1, 3) if house.chance(0.08) and galley.ems > 14 else 0
    first = house.rng.choice([1, 1, 1, 1.5, 2])
    for _ in range(count):
        words = house.writer.phrase(6, most_words) + ending
        line = run_in(column, house.writer.title() + DASH, words) if house.chance(0.2) else text(words)
        galley.paragraph(line, margin + first, margin, margin * house.rng.choice([0, 1, 1]))


def article(column: Column) -> None:
    if column.house.chance(0.6):
        column.heading()
    paragraphs(column, column.house.rng.randint(1, 4))


def short_items(column: Column, most_items: int = 16) -> None:
    """Local notes, jokes and dialogue: capitals at an even indent, and a ragged right edge."""
    house, rng, galley = column.house, column.house.rng, small_type(column)
    write, most = house.writer, rng.choice([6, 8, 10, 14, 22, 30])
    forms: list[Callable[[], Text]] = [
        lambda: text(write.sentence(3, most)),
        lambda: text(write.sentence(most // 2, most)),
        lambda: text(f'"{write.sentence(1, most)}"'),
        lambda: text(
            f"\N{LEFT DOUBLE QUOTATION MARK} {write.sentence(1, most)}\N{RIGHT DOUBLE QUOTATION MARK}"
        ),
        lambda: text(DASH + write.sentence(3, most)),
        lambda: text(f"{rng.choice('QA')}. {write.sentence(1, most)}"),
        lambda: text(f"{rng.randint(1, 20)}. {write.sentence(2, most)}"),
        lambda: run_in(column, write.nouns(1, 1), DASH + write.sentence(1, most)),
    ]
    form, gap = rng.choice(forms), rng.choice([0, 0, 0, 0.3, 0.7])
    first, rest = rng.choice([(1, 0), (1, 0), (1, 0), (1.5, 0), (2, 0)])
    if house.chance(0.25):  # Hanging, as are arrivals, transfers and deaths; plain sentences would be verse.
        first, rest, entry = 0, rng.choice([1, 1, 1, 2]), _entry_form(column)

        def form() -> Text:
            return np.concatenate([entry(), text(f" {write.words(1, 2 * most)} {write.figure()}.")])

    lines = []
    for _ in range(rng.randint(most_items // 4, most_items)):
        lines += galley.paragraph(form(), first, rest)
        galley.skip(gap)
    column.mark(Kind.DECOY, lines)


def _entry_form(column: Column) -> Callable[[], Text]:
    write, rng = column.house.writer, column.house.rng
    end, office = rng.choice([",", ",", ".", ".", ";", "", ""]), rng.choice(list(Style))
    repeated = write.phrase(1, 4)
    forms: list[Callable[[], str]] = [
        write.person,
        lambda: write.person().upper(),
        lambda: f"{write.person()}, {write.nouns(1, 2)}",
        lambda: f"{write.nouns(1, 1)}, {write.person()}",
        lambda: write.nouns(1, 3),
        lambda: write.nouns(2, 5),
        lambda: f"{write.nouns(1, 2)} {write.words(1, 2)} {write.nouns(1, 2)}",
        lambda: write.nouns(1, 3).upper(),
        lambda: f"{repeated}, {write.words(1, 3)}, {write.figure()} {write.words(1, 3)}",
        lambda: f"{write.person()} to {write.person()}, {write.figure()}",
        lambda: f"{rng.randint(2, 500)} {write.words(1, 3)} {write.nouns(1, 2)}",
        lambda: f"{write.phrase(1, 5)}, {write.figure()}",
        lambda: f"{write.nouns(1, 2)}, {write.figure()}; {write.words(1, 2)}, {write.figure()}",
        lambda: f"{write.nouns(1, 1)[:3]}. {rng.randint(1, 31)}{DASH}{write.phrase(1, 6)}",
        lambda: f"{repeated} {write.nouns(1, 2)}",
        lambda: f'{write.nouns(1, 1)}, "{write.phrase(1, 4)}"{DASH}{write.person()}',
        lambda: f"{write.nouns(1, 1)}    {rng.choice(['do', chr(34)])}    {write.nouns(1, 2)}",
        lambda: write.phrase(1, rng.choice([2, 3, 11])),
    ]
    if column.house.chance(0.15):
        return lambda: np.concatenate([text(write.nouns(1, 2), office), text(DASH + write.person() + end)])
    form, style = rng.choice(forms), rng.choice([Style.ROMAN] * 7 + list(Style))
    return lambda: text(form() + end, style)


def listing(column: Column) -> None:
    """Names, officers, goods and programmes, an entry a line."""
    house, rng = column.house, column.house.rng
    galley = (
        column.galley(rng.uniform(1, 1.7), rng.choice(house.display))
        if house.chance(0.15)
        else small_type(column)
    )
    form = _entry_form(column)
    entries = [form() for _ in range(rng.choice([4, 5, 6, 8, 10, 14, 22]))]
    spare = max(galley.ems - max(map(galley.width_of, entries)), 0)
    left = rng.choice([0, 1, 1, 2, spare / 2, spare / 2, spare * rng.random()])
    step = rng.choice([0, 0, 0, 0, 0, 0, spare / len(entries)])
    lines, group = [], rng.choice([0, 0, 0, 3, 4, 6])
    for index, entry in enumerate(entries):
        if index and group and house.chance(1 / group):
            galley.skip(rng.uniform(0.3, 1))
            if house.chance(0.5):
                galley.centred(column.styled(house.writer.title(2)))
        start = min(index * step if step else left, galley.ems / 2)
        lines += galley.paragraph(entry, start, rng.choice([0, start + 1]) if start else 1.5)
    column.mark(Kind.DECOY, lines)


def listings_side_by_side(column: Column) -> None:
    rng, galley = column.house.rng, small_type(column)
    form, across, lines = _entry_form(column), rng.choice([2, 2, 3]), []
    for _ in range(rng.randint(4, 18)):
        for place in range(across):
            entry = galley.broken(form(), galley.ems / across - 0.6, galley.ems)[0]
            lines.append(galley.put(entry, place * galley.ems / across))
        galley.skip()
    column.mark(Kind.DECOY, lines)


def letter_list(column: Column) -> None:
    """Letters left at the post office: bare names in two columns, under their initials."""
    house, rng = column.house, column.house.rng
    write, comma, initials = house.writer, rng.choice(["", "", ","]), house.chance(0.6)
    halves = [Column(house, column.width // 2) for _ in range(2)]
    scale, count = rng.uniform(0.75, 1), rng.randint(8, 30)
    for half in halves:
        galley, lines = half.galley(scale), []
        for _ in range(count):
            if initials and house.chance(0.18):
                galley.centred(text(write.nouns(1, 1)[0]))
                continue
            given = rng.choice(
                [write.nouns(1, 1), f"{write.nouns(1, 1)} {write.nouns(1, 1)[0]}", "J W", "C H Mrs"]
            )
            lines.append(galley.line(text(f"{write.nouns(1, 1)}{comma} {given}")))
        half.mark(Kind.DECOY, lines)
    column.beside(halves)


def repeated_lines(column: Column) -> None:
    """An advertiser's name or slogan over and over, alone or between claims."""
    house, rng, galley = column.house, column.house.rng, small_type(column)
    slogan, between, lines = column.styled(house.writer.title(5)), house.chance(0.5), []
    left, step = rng.uniform(0, 3), rng.choice([0, 0, 1])
    for index in range(rng.randint(3, 7)):
        lines.append(galley.line(slogan, left + step * index))
        if between:
            lines += galley.paragraph(text(house.writer.sentence(2, 7)), left + rng.choice([0, 2, 2]))
    column.mark(Kind.DECOY, lines)


def table(column: Column) -> None:
    house, rng, galley = column.house, column.house.rng, small_type(column)
    write, leader = house.writer, rng.choice([".", ".", ". ", ".  ", " ", " ", " -  "])
    cells, cell_ems, left = rng.choice([1, 1, 1, 2, 3, 5]), rng.uniform(2.6, 4.5), rng.choice([0, 0, 1, 2])
    by_name = cells == 1 and house.chance(0.3)
    room = max(galley.ems - left - (8 if by_name else cells * cell_ems), 3)
    most, lines = rng.choice([2, 4, 7]), []
    for _ in range(rng.randint(4, 18)):
        stub = galley.broken(text(write.phrase(1, most)), room, room)[0]
        count = max(int((room - galley.width_of(stub)) / galley.width_of(text(leader))), 0)
        lines.append(galley.put(np.concatenate([stub, text(leader * count)]), left))
        for cell in range(cells):
            value = text(write.person() if by_name else write.figure()[:6])
            lines.append(galley.put(value, galley.ems - cell * cell_ems - galley.width_of(value)))
        galley.skip()
    column.mark(Kind.DECOY, lines)


def centred_lines(column: Column) -> None:
    house, rng, galley = column.house, column.house.rng, small_type(column)
    form, top = _entry_form(column), galley.depth
    for _ in range(rng.randint(3, 10)):
        galley.centred(form() if house.chance(0.5) else column.styled(house.writer.phrase(1, 9)))
    column.mark(Kind.DECOY, [Box.from_edges(0, top, galley.ems * galley.face.size, galley.depth)])


def headline_decks(column: Column) -> None:
    """Stepped lines, inverted pyramids and hanging indents, one above another."""
    house, rng = column.house, column.house.rng
    for _ in range(rng.randint(1, 3)):
        galley = column.galley(rng.uniform(1, 1.9), rng.choice([house.face, *house.display]))
        style, shape = rng.choice([Style.BOLD, Style.ROMAN]), rng.choice(["steps", "pyramid", "hanging"])
        case, count, lines = rng.choice([str.upper, str.title, str.title]), rng.randint(2, 5), []
        if shape == "hanging":
            lines = galley.paragraph(text(case(house.writer.phrase(8, 24)), style), 0, 1)
        for index in range(0 if lines else count):
            ems = galley.ems * (0.8 if shape == "steps" else 1 - 0.8 * index / count)
            line = galley.broken(text(case(house.writer.phrase(16, 16)), style), ems, ems)[0]
            spare = galley.ems - galley.width_of(line)
            lines.append(galley.line(line, spare * (index / (count - 1) if shape == "steps" else 0.5)))
        column.mark(Kind.DECOY, lines)
        galley.rule(0.2)


def unjustified_prose(column: Column) -> None:
    house, rng = column.house, column.house.rng
    galley = column.galley(rng.uniform(0.9, 1.6), rng.choice([house.face, house.face, *house.display[:3]]))
    left = rng.uniform(0, galley.ems / 5)
    words = text(house.writer.sentence(20, 60))
    column.mark(Kind.DECOY, galley.paragraph(words, left + rng.choice([0, 1]), left, left, house.chance(0.4)))


def signatures(column: Column) -> None:
    house, rng, galley = column.house, column.house.rng, small_type(column)
    left, step = galley.ems * rng.uniform(0.1, 0.5), rng.choice([0, 0, 1.5])
    forms = [house.writer.person, lambda: house.writer.person().upper(), lambda: house.writer.phrase(2, 4)]
    lines = [
        galley.line(column.styled(rng.choice(forms)() + ","), left + index * step)
        for index in range(rng.randint(1, 5))
    ]
    column.mark(Kind.DECOY, lines)


def classified(column: Column) -> None:
    """Small advertisements, each with a two-line initial."""
    house, galley = column.house, column.galley(column.house.rng.uniform(0.75, 1), leading=1.0)
    for _ in range(house.rng.randint(1, 4)):
        indent = large_initial(galley, house.writer.nouns(1, 1)[0], 0)
        opening = (house.writer.title(6), house.writer.words(16, 16))
        for words in opening:
            galley.line(galley.broken(text(words), galley.ems - indent, galley.ems)[0], indent, galley.ems)
        galley.paragraph(text(house.writer.words(3, 45)), 0)
        name = text(house.writer.person().upper())
        galley.put(text(house.writer.figure()), 1)
        galley.line(name, galley.ems - galley.width_of(name) - 1)
        galley.rule()


def engraving(width: int, height: int, seed: int) -> Pixels:
    """Blots, hatching or a halftone."""
    rng = np.random.default_rng(seed)
    cells = rng.integers(3, 24)
    tone = cv2.resize(rng.random((cells, cells), np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    rows, columns = np.ogrid[:height, :width]
    period = rng.uniform(0.6, 2)
    patterns = (
        lambda: tone,
        lambda: np.abs(tone - 0.5) < 0.05,
        lambda: tone + 0.4 * np.sin((rows + columns * rng.uniform(-1, 1)) * period + 9 * tone) > 0.55,
        lambda: tone + 0.4 * np.sin(rows * period) * np.sin(columns * period) > 0.5,
        lambda: tone + rng.normal(0, 0.25, tone.shape) > 0.55,
    )
    return (np.clip(patterns[rng.integers(len(patterns))](), 0, 1) * 255).astype(np.uint8)


def picture(column: Column) -> None:
    rng = column.house.rng
    column.add(engraving(column.width, int(column.width * rng.uniform(0.2, 0.9)), rng.getrandbits(32)))


def prose_beside_picture(column: Column) -> None:
    house, rng, galley = column.house, column.house.rng, small_type(column)
    cut, on_left = galley.ems * rng.uniform(0.15, 0.5), house.chance(0.7)
    size, words = galley.face.size, text(house.writer.sentence(15, 45))
    drawn = engraving(int(cut * size), int(rng.randint(3, 8) * galley.pitch), rng.getrandbits(32))
    galley.paste(drawn, 0 if on_left else galley.ems - cut)
    left, right = (cut + 0.5, 0) if on_left else (0, cut + 0.5)
    column.mark(Kind.DECOY, galley.paragraph(words, left + 1, left, right))


def introduced_matter(column: Column) -> None:
    """So that a colon or a title before a block, or a name after it, is no sign of verse."""
    house = column.house
    if house.chance(0.5):
        paragraphs(column, most_words=40, ending=":")
    else:
        column.heading()
    house.rng.choice([listing, listing, short_items, table, centred_lines, paragraphs])(column)
    house.rng.choice([signatures, paragraphs])(column)


def advertisement(column: Column) -> None:
    house, rng = column.house, column.house.rng
    small = (centred_lines, centred_lines, listing, listing, paragraphs, unjustified_prose, signatures, table)
    for _ in range(rng.randint(2, 6)):
        if house.chance(0.55):
            column.heading(scale=rng.choice([1, 1.2, 1.5, 2, 2.5, 3.5]))
        else:
            rng.choice([*small, picture])(column)


MATTER: dict[Callable[[Column], None], float] = {
    article: 6,
    short_items: 4,
    listing: 3,
    introduced_matter: 2.5,
    advertisement: 3,
    listings_side_by_side: 0.8,
    table: 1.5,
    letter_list: 0.6,
    repeated_lines: 0.4,
    centred_lines: 1,
    headline_decks: 1,
    unjustified_prose: 0.5,
    signatures: 0.7,
    classified: 1.2,
    picture: 0.4,
    prose_beside_picture: 0.6,
}
"""Each kind, and how often it is set."""
