"""Where newspapers put verse: under a title, in a story, among jokes or in an advertisement."""

from collections.abc import Callable

from training.verse.column import Column
from training.verse.prose import DASH, advertisement, paragraphs, short_items
from training.verse.stanzas import set_verse


def titled_poem(column: Column) -> None:
    house, rng = column.house, column.house.rng
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        if house.chance(0.25):
            column.heading(f"For the {house.writer.nouns(1, 2)}.", 0.8)
        column.heading()
        if house.chance(0.35):
            column.heading(f"BY {house.writer.person().upper()}.", 0.75)
        if house.chance(0.12):
            paragraphs(column, most_words=25)
        set_verse(column, rng.choice([4, 8, 8, 12, 16, 20, 24, 32, 48]), signed=house.chance(0.55))
        if house.chance(0.4):
            column.divider()


def quoted_verse(column: Column) -> None:
    house = column.house
    for _ in range(house.rng.choice([1, 1, 1, 2])):
        paragraphs(column, most_words=50, ending=house.rng.choice([":", ":", ".", ":" + DASH]))
        set_verse(
            column, house.rng.choice([2, 2, 3, 4, 4, 4, 4, 4, 5, 6, 8, 8, 12]), signed=house.chance(0.12)
        )
    if house.chance(0.75):
        paragraphs(column, most_words=50)


def filler_verse(column: Column) -> None:
    """Untitled stanzas between rules, as in a column of jokes."""
    for _ in range(column.house.rng.choice([1, 1, 2, 3])):
        set_verse(column, column.house.rng.choice([4, 4, 4, 5, 6, 8]), signed=column.house.chance(0.4))
        column.divider()


def verse_among_items(column: Column) -> None:
    """With nothing to set it apart from the jokes or notices around it."""
    house = column.house
    short_items(column, most_items=4)
    set_verse(column, house.rng.choice([2, 4, 4, 4, 4, 5, 6, 8]), signed=house.chance(0.3))
    short_items(column, most_items=4)


def poem_in_two_columns(column: Column) -> None:
    house = column.house
    if column.width < 27 * house.size * house.stretch:
        titled_poem(column)
        return
    column.heading()
    halves, lines = [Column(house, column.width // 2 - 4) for _ in range(2)], house.rng.choice([8, 12, 20])
    for index, half in enumerate(halves):
        set_verse(half, lines, signed=index == 1)
    column.beside(halves)


def advertising_verse(column: Column) -> None:
    column.heading(scale=column.house.rng.uniform(1, 2.5))
    set_verse(column, column.house.rng.choice([4, 4, 6, 8, 12, 20]), signed=False)
    advertisement(column)


VERSE_MATTER: dict[Callable[[Column], None], float] = {
    titled_poem: 3.2,
    quoted_verse: 3.2,
    filler_verse: 0.8,
    verse_among_items: 1.0,
    poem_in_two_columns: 0.6,
    advertising_verse: 0.8,
}
"""On the scale of `prose.MATTER`: many times the share of verse in a real paper."""
