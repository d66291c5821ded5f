"""Synthetic lines, set between their neighbours in the typefaces of the synthetic pages."""

import re
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from foliolens.verse.reading.frames import FOREIGN
from training.reading.lines import ALPHABET, CORE, HEIGHT, Line, spelt
from training.verse.typefaces import BLACKLETTER, DISPLAY, ROMAN
from training.verse.wording import Writer, load_languages

_KINDS = {"english": 58, "french": 8, "german": 4, "fraktur": 18, "accents": 5, "foreign": 7}
"""How often each is set."""
_CYRILLIC_STEPS = 0, 1, 22, 4, 5, 20, 3, 2, 8, 9, 10, 11, 12, 13, 14, 15, 31, 16, 17, 18, 19, 6, 24, 21, 27, 7
_OTHER_ALPHABETS = (
    "".join(chr(0x430 + step) for step in _CYRILLIC_STEPS),
    "".join(chr(0x3B1 + step % 25) for step in range(26)),
)
"""Cyrillic and Greek letters to stand for a to z."""
_WITH_ACCENTS = {"A": "ÀÁÂÄÅ", "E": "ÈÈÉÉÊ", "I": "ÍÎ", "O": "ÓÔÖÖ", "U": "ÚÜÜ"}
_BLACK = {file for family in BLACKLETTER for file in family}
_FULL_FACES = ("OldStandard-Regular.ttf", "OldStandard-Bold.ttf", "cmunrm.ttf")
_LEAD_INS = ("By ", "BY ", "For the ", "From the ", "[From the ", "Written for the ", "\N{EM DASH}", "(")
_NUMERALS = ("I.", "II.", "III.", "IV.", "V.", "VI.", "1.", "2.", "3.", "4.", "CHORUS.", "* * * * *")


@cache
def _font(file: Path, letter: str) -> ImageFont.FreeTypeFont:
    """At the size at which `letter` is `CORE` pixels high."""
    _, top, _, foot = ImageFont.truetype(file, 100).getbbox(letter)
    return ImageFont.truetype(file, 100 * CORE / (foot - top))


class LineSetter:
    def __init__(self, supplies: Path, rng: Random) -> None:
        self._folder, self._rng = supplies, rng
        self._writers = {name: Writer(language, rng) for name, language in load_languages(supplies).items()}

    def line(self) -> Line:
        rng = self._rng
        [kind] = rng.choices(list(_KINDS), list(_KINDS.values()))
        writer = self._writers.get("german" if kind == "fraktur" else kind, self._writers["english"])
        display = rng.random() < 0.33
        text = self._display_words(writer) if display else self._verse(writer)
        if kind == "fraktur":
            file, text = rng.choice(BLACKLETTER)[0], text.title() if text.isupper() else text
        else:
            fancy = (*DISPLAY, *BLACKLETTER[:2] * (not text.isupper())) if display else ()
            [file] = rng.choices(rng.choice((*ROMAN, *fancy)), (6, 2, 4) if display else (17, 2, 1))
        if kind == "accents":
            file = rng.choice(_FULL_FACES)
            text = re.sub("[a-z]", lambda at: rng.choice([at[0]] * 14 + [rng.choice(ALPHABET[95:150])]), text)
        text = "".join(letter for letter in spelt(text) if letter in ALPHABET) or "O."
        shown = self._as_printed(text, long_s=kind == "fraktur" or (not display and rng.random() < 0.04))
        small_capitals = (
            display and kind in ("english", "french") and file not in _BLACK and rng.random() < 0.2
        )
        if small_capitals:
            text = text.upper()
        if kind == "foreign":
            file, letters = rng.choice(_FULL_FACES), rng.choice(_OTHER_ALPHABETS)
            latin = "abcdefghijklmnopqrstuvwxyz"
            shown = text.translate(str.maketrans(latin + latin.upper(), letters + letters.upper()))
            text = re.sub("[A-Za-z]", FOREIGN, text)
        return Line(
            self._set(shown, self._folder / file, "" if display else self._verse(writer), small_capitals),
            text,
        )

    def capital_vowel(self) -> Line:
        """The start of a word under another line of verse, or of a title. Half of them have an accent."""
        rng, writer = self._rng, self._writers["french"]
        vowel = rng.choice("AEEIOU")
        rest = "".join(letter for letter in spelt(writer.words(3, 3)).lower() if letter in ALPHABET)
        text = f"{rng.choice([vowel, rng.choice(_WITH_ACCENTS[vowel])])}{rng.choice(['', '', ' '])}{rest}"[
            :4
        ].strip()
        is_title = rng.random() < 0.3
        text = rng.choice(["", "TR", "D", "M"]) + text.upper() if is_title else text
        file = self._folder / rng.choice(ROMAN)[rng.choice([0, 0, 0, 1, 2])]
        return Line(self._set(text, file, "" if is_title else self._verse(writer), False), text)

    def _verse(self, writer: Writer) -> str:
        rng = self._rng
        words = rng.choice(rng.choice(writer.poem())).split()
        if rng.random() < 0.08:
            words = words[-rng.randint(1, 2) :]
        if rng.random() < 0.06:
            words[0] = words[0].upper()
        return " ".join([rng.choice(_NUMERALS[6:10]), *words] if rng.random() < 0.03 else words)

    def _display_words(self, writer: Writer) -> str:
        rng = self._rng
        initials = " ".join(
            f"{letter}." for letter in rng.choices("ABCDEFGHJKLMNOPRSTVW", k=rng.randint(2, 3))
        )
        name = rng.choice([f"{writer.person()}.", f"{writer.person()}{rng.choice(['.', ', Jr.'])}", initials])
        led = rng.choice(_LEAD_INS) + rng.choice([name, name.upper(), writer.nouns(1, 2) + "."])
        price = f"{writer.nouns(1, 2)} {writer.figure()}"
        return rng.choices(
            [writer.title(), name.upper(), led, price, rng.choice(_NUMERALS)], (8, 3, 6, 1, 1)
        )[0]

    def _as_printed(self, text: str, long_s: bool) -> str:
        if self._rng.random() < 0.5:
            text = re.sub(r"(?<=\w)([;:!?])", r" \1", text)
        text = re.sub(r'"(?=\w)', "\u201c", text).replace('"', "\u201d").replace("'", "\u2019")
        return re.sub(r"s(?=[a-zäöü])", "\u017f", text) if long_s else text

    def _set(self, text: str, file: Path, neighbour: str, small_capitals: bool) -> np.ndarray:
        """A line with no `neighbour` is a heading."""
        rng, display = self._rng, not neighbour
        capitals = not any(map(str.islower, text))
        font = _font(file, "H" if capitals and rng.random() < 0.6 else "n")
        if "\u017f" in text and bytes(font.getmask("\u017f")) == bytes(font.getmask("\uffff")):
            text = text.replace("\u017f", "s")
        tracking = (
            1 + rng.expovariate(1 / 5)
            if rng.random() < (0.25 if display else 0.03)
            else rng.uniform(-0.7, 0.8)
        )
        space = rng.uniform(0.4, 1.1) * CORE + 1.5 * max(tracking, 0)
        smaller = font.font_variant(size=0.76 * font.size) if small_capitals else font
        fonts = [smaller if letter.islower() else font for letter in text]
        text = text.upper() if small_capitals else text
        advances = [
            space if letter == " " else own.getlength(letter) + tracking
            for letter, own in zip(text, fonts, strict=False)
        ]
        margin, pitch = rng.uniform(0.4, 1.1) * CORE, CORE * rng.uniform(1.95, 2.9)
        # An initial two lines high is read with the first of them, and passed over in the second.
        initial, lowered, large = "", 0.0, font
        if not display and text[0].isupper() and text[1:2].isalpha() and rng.random() < 0.04:
            initial, lowered = (text[0], pitch) if rng.random() < 0.5 else (rng.choice("ABDHILMOSTW"), 0.0)
            large = font.font_variant(size=font.size + 1.4 * pitch)
            if lowered:
                text, advances = text[1:], advances[1:]
        left = (
            margin + large.getlength(initial) + (rng.uniform(0, 1.5 * CORE) if initial and not lowered else 0)
        )
        page = Image.new("L", (round(left + sum(advances) + rng.uniform(0.5, 1.5) * CORE), HEIGHT), 255)
        draw = ImageDraw.Draw(page)
        baseline = (HEIGHT - font.getbbox("H" if capitals else "n", anchor="ls")[1]) / 2
        for letter, own, x in zip(text, fonts, left + np.cumsum([0, *advances]), strict=False):
            draw.text((x, baseline + rng.gauss(0, 0.3)), letter, round(abs(rng.gauss(0, 25))), own, "ls")
        draw.text((margin, baseline + lowered), initial, 0, large, "ls")
        for side in () if display or initial else (-1, 1):
            draw.text((rng.uniform(-40, 40), baseline + side * pitch), neighbour, 0, font, "ls")
        return np.asarray(cv2.resize(np.asarray(page), None, fx=rng.uniform(0.82, 1.12), fy=1))
