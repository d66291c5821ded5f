"""Sets verse: its metre's indents, turned lines, stanza breaks and signature."""

from collections.abc import Callable

import numpy as np

from foliolens.findings import Box
from foliolens.synthetic.typesetting import Galley, Style, Text, text
from training.verse.column import Column, House, Kind
from training.verse.prose import DASH, large_initial
from training.verse.wording import Stanza

_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
_NARROWEST_EMS = 14


def set_verse(column: Column, line_count: int, signed: bool) -> None:
    house, rng = column.house, column.house.rng
    face = rng.choice(house.display[:2]) if house.chance(0.03) else None
    leading = rng.choice([None, None, 1.0, 1.0, rng.uniform(1.0, 1.3), rng.uniform(1.1, 1.55)])
    scale = rng.choice([1, 1, 1, 1, 0.9, 0.85, 0.8, 0.75, rng.uniform(1, 1.7)])
    galley = column.galley(
        min(scale, column.width / (_NARROWEST_EMS * house.size * house.stretch)), face, leading
    )
    style = Style.ITALIC if house.chance(0.05) else Style.BOLD if house.chance(0.03) else Style.ROMAN
    long_lines = house.chance(0.13)
    chosen = _choose(house, galley, line_count * (2 if long_lines else 1))
    stanzas = _indented(_doubled(chosen) if long_lines else chosen, house, style)
    widths = [indent + galley.width_of(line) for stanza in stanzas for indent, line in stanza]
    spare = max(galley.ems - max(widths), 0)
    left = rng.choice([spare / 2] * 4 + [min(spare, 1), min(spare, 2), 0, spare * rng.random()])
    air = rng.choice([0, 0, 0.2, 0.5]) * house.air
    galley.skip(air)
    lines = _set_stanzas(galley, house, stanzas, left)
    column.mark(Kind.DECOY if len(lines) < 3 else Kind.UNSURE if len(widths) < 4 else Kind.VERSE, lines)
    if signed:
        _sign(column, galley)
    galley.skip(air)


def _choose(house: House, galley: Galley, line_count: int) -> list[Stanza]:
    """A run of stanzas. Most fit the measure; the rest will have turned lines."""
    for _ in range(house.rng.choice([1, 1, 1, 2, 4])):
        poem = house.writer.poem()
        if max(galley.width_of(text(line.strip())) for line in poem[0]) < galley.ems - 1:
            break
    start = house.rng.randrange(len(poem)) if line_count <= 8 else 0
    chosen: list[Stanza] = []
    for stanza in poem[start:] + poem[:start]:
        room = line_count - sum(map(len, chosen))
        if room >= 2 or (room > 0 and line_count <= 4):
            chosen.append(stanza[:room])
    return chosen


def _doubled(stanzas: list[Stanza]) -> list[Stanza]:
    """Two lines as one: the long ballad line of dialect verse, which a narrow column turns every time."""
    lines = [line.strip() for stanza in stanzas for line in stanza]
    long = [f"{start} {end[0].lower()}{end[1:]}" for start, end in zip(lines[::2], lines[1::2], strict=False)]
    size = max(len(stanzas[0]), 4)
    return [long[start : start + size] for start in range(0, len(long), size)]


def _indented(stanzas: list[Stanza], house: House, style: Style) -> list[list[tuple[float, Text]]]:
    rng = house.rng
    step, refrain = rng.choice([1, 1, 1, 1.5, 2]), rng.uniform(2, 8)
    margin = min(len(line) - len(line.lstrip()) for stanza in stanzas for line in stanza)
    longest = max(len(line.strip()) for stanza in stanzas for line in stanza)
    rhythms: dict[Callable[[int, str], float], float] = {
        lambda index, line: 0: 3,
        lambda index, line: step * (index % 2): 3.5,
        lambda index, line: min((len(line) - len(line.lstrip()) - margin) / 2, 7): 3,
        lambda index, line: step * (index == 0): 0.3,
        lambda index, line: step * (index % 4 in (1, 2)): 0.3,
        lambda index, line: step * (index % 3 == 2): 0.3,
        lambda index, line: step * int(3.5 * (1 - len(line.strip()) / longest)): 1,
        lambda index, line: 0.21 * (longest - len(line.strip())): 0.2,
        lambda index, line: 2 * step * (len(line.strip()) < 0.9 * longest): 0.3,
        lambda index, line: refrain * (index == len(stanzas[0]) - 1): 0.5,
    }
    [rhythm] = rng.choices(list(rhythms), list(rhythms.values()))
    [opening] = rng.choices(["", '" ', '"', DASH, "{} ", "{}. "], [74, 10, 10, 2, 2, 2])
    spaced, lower_case, every_line = (
        house.chance(0.4),
        house.chance(0.025),
        '"' in opening and house.chance(0.15),
    )

    def worded(number: int, index: int, line: str) -> Text:
        words = line.strip().lower() if lower_case and index % 4 else line.strip()
        for stop in ";!?:" if spaced else "":
            words = words.replace(stop, " " + stop)
        return text(opening.format(number + 1) * (index == 0 or every_line) + words, style)

    return [
        [(rhythm(index, line), worded(number, index, line)) for index, line in enumerate(stanza)]
        for number, stanza in enumerate(stanzas)
    ]


def _set_stanzas(
    galley: Galley, house: House, stanzas: list[list[tuple[float, Text]]], left: float
) -> list[Box]:
    rng = house.rng
    gap = rng.choice([0, 0.3, 0.5, 0.5, 0.7, 1, 1, 1, rng.uniform(0.4, 1.7)])
    [between] = rng.choices(["", "numerals", "Chorus.", "*    *    *    *    *"], [83, 11, 3, 3])
    turn = rng.choice([1, 1.5, 2, 2, 2, 2.5, 3, 3, 3, 4, None])
    lines: list[Box] = []
    initial = large_initial(galley, house.writer.nouns(1, 1)[0], left) if house.chance(0.08) else 0
    for number, stanza in enumerate(stanzas):
        if number and between and (between == "numerals" or house.chance(0.5)):
            label = _NUMERALS[number % len(_NUMERALS)] + "." if between == "numerals" else between
            galley.skip(gap / 3)
            galley.centred(text(label.lower(), Style.SMALL_CAPITALS))
            galley.skip(gap / 4)
        elif number:
            galley.skip(gap)
        for indent, line in stanza:
            start = min(left + max(indent, initial * (len(lines) < 2)), galley.ems / 2)
            lines += _set_line(galley, line, start, turn and left + turn, house.chance(0.15))
    return lines


def _set_line(galley: Galley, line: Text, start: float, turn: float | None, hyphenate: bool) -> list[Box]:
    """What does not fit is turned over: to the indent `turn`, or else to the right."""
    parts = galley.broken(line, galley.ems - start, galley.ems - (turn or 5), hyphenate)
    boxes = []
    for index, part in enumerate(parts):
        left = (turn or galley.ems - galley.width_of(part) - 1) if index else start
        boxes.append(galley.line(part, left, galley.ems if index < len(parts) - 1 else None))
    return boxes


def _sign(column: Column, galley: Galley) -> None:
    house, write = column.house, column.house.writer
    name = house.rng.choice([write.person(), write.nouns(1, 3), f"{write.person()} in {write.nouns(1, 2)}"])
    line = np.concatenate([text(house.rng.choice([DASH, DASH, "", DASH + "["])), column.styled(name + ".")])
    galley.skip(house.rng.choice([0, 0, 0.3]))
    galley.line(line, galley.ems - galley.width_of(line) - house.rng.uniform(0, 3))
    if house.chance(0.25):
        galley.line(column.styled(f"{write.nouns(1, 2)}, May {house.rng.randint(1, 30)}, 1876."), 1)
