"""What the name of a file, or the label of a layer, says about its band."""

import re
from dataclasses import dataclass

from foliolens.imaging.light import BROAD_BANDS, light_at
from foliolens.sources.captures.wavelengths import is_wavelength
from foliolens.sources.local.files import is_page_file
from foliolens.sources.local.names import stem_of
from foliolens.sources.notes import Reason

_SEPARATORS = " _-+.,()[]"


def _words(pattern: str) -> re.Pattern[str]:
    """Matches whole words only. Digits and punctuation end a word, and so do the capitals in `leafIR`."""
    start = r"(?:(?<![^\W\d_])|(?-i:(?<=[a-z])(?=[A-Z]{2})))"
    return re.compile(rf"{start}(?:{pattern})(?![^\W\d_])", re.IGNORECASE)


# In these systems the name carries the lamp, and only the lamps listed give plain reflectance.
_MEGAVISION = re.compile(r"(?P<capture>.*)\+(?P<lamp>MB|TX|R[A-Z]|W[A-Z]?)(?P<nm>\d{3,4}|UV|RB)(?!\d|nm)")
_IAA = re.compile(r"(?P<capture>.*)-D\d{8}-T\d{6}-(?P<lamp>[A-Z]+)(?P<nm>\d{3}|)")
_ARCHIMEDES = re.compile(r"(?P<capture>.*)_(?P<lamp>LED|RAK|TNG)(?P<nm>\d{3,4}(?!\d)|(?=[A-Z]{3}_\d\d_))")
_SYSTEMS = ((_MEGAVISION, "MB"), (_IAA, "LR"), (_ARCHIMEDES, "LED"))

_NANOMETRES = re.compile(r"(?<!\d)(\d{3,4}(?:\.\d+)?)[ _-]?nm(?![a-z])", re.IGNORECASE)
_SPAN = re.compile(r"(?<!\d)(3[5-9]0|[4-9]\d0) ?(?:nm)? ?[-\u2013] ?(\d{2,3}0) ?nm", re.IGNORECASE)
_LIGHT_AND_NUMBER = _words(r"(IR|UV|VIS)(\d{3,4})(?!\d)")
_BROAD = {
    # `Ir` is the recto of folio I.
    "IR": _words(r"(?-i:IR|ir)|nir|irr|(?:near[ _-]?)?infra[ _-]?red"),
    "UV": _words(r"uv[aflr]?|ultra[ _-]?violet"),
    "VIS": _words(r"vis|visible"),
}
_BARE_NUMBER = re.compile(r"(?P<capture>|.*[_-])(?P<nm>[1-9]\d{2,3})")
_COUNTER = _words(r"img|dsc[a-z]?|image|photo|pic|pages?|pg?|fol|folio|f|scan|seite|frame|plate|leaf|no")

_DERIVED = _words(
    r"(?:(?:ink|support)[ _-]?)?masks?(?:[ _-]?(?:ink|support))?|gt"
    r"|ground[ _-]?truth|noise|thumb(?:nail)?s?|previews?|pca|irfc|fcir|psc|composite"
    r"|(?:true|false|pseudo)[ _-]?colou?r|pseudo(?![ _-]*[a-z])|colorcaldata"
)
_OTHER_LIGHTING = _words(r"transmi(?:tted|ssion|ssive)|raking|(?:luminesc|fluoresc)ence")
# Words that go on to describe the lamp. Any other makes a name of it, as in `Raking_ledger`.
_OF_THE_LAMP = _words(r"light(?:ing)?|from|left|right|top|bottom|upper|lower|deg(?:rees)?|[a-z]{1,2}")
_TRANSMITTED = _words(r"tx")
_REFERENCE_WORD = _words(
    r"(?:white|dark|whitedark|flat)[ _-]?ref(?:erence)?|flat[ _-]?field|dark[ _-]?(?:frame|current)"
)
_REFERENCE_NAMES = ("white", "dark", "flat", "flats", "darks")


@dataclass(frozen=True)
class BandName:
    band: str | None
    """None for a frame that is not plain reflectance: transmitted, raking or filtered light, or a mask."""
    before: str
    after: str = ""

    @property
    def capture(self) -> str:
        """What the names of one capture's bands have in common."""
        return "_".join(part for part in (self.before, self.after) if part)


def parse_band(name: str) -> str | None:
    """The reflectance band that a file name or a label states outright, such as `940`, `VIS` or `IR`."""
    parsed = read_band_name(stem_of(name) if is_page_file(name) else name)
    return parsed.band if parsed else None


def read_band_name(stem: str) -> BandName | None:
    """None where the name says nothing of light."""
    for pattern, reflectance_lamp in _SYSTEMS:
        if found := pattern.match(stem):
            plain = found["lamp"] == reflectance_lamp and not _DERIVED.search(stem, found.end())
            return BandName(_wavelength(found["nm"]) if plain else None, found["capture"])
    stated = _stated_bands(stem)
    if not stated:
        return None
    found, band = max(stated, key=lambda item: item[0].start())
    before, after = stem[: found.start()], stem[found.end() :]
    left_out = before and (_is_only(_DERIVED, after) or _is_only(_TRANSMITTED, after))
    other_lighting = band != "UV" and (_names_other_lighting(before) or _names_other_lighting(after))
    before, after = _without_light(before, band, at_end=True), _without_light(after, band, at_end=False)
    return BandName(None if left_out or other_lighting else band, before, after)


def _names_other_lighting(part: str) -> bool:
    rests = (_OF_THE_LAMP.sub("", part[word.end() :]) for word in _OTHER_LIGHTING.finditer(part))
    return any(not any(map(str.isalpha, rest)) for rest in rests)


def _stated_bands(stem: str) -> list[tuple[re.Match[str], str | None]]:
    """Wavelengths if there are any, or else words. The end of a span such as `400-700nm` is no band."""
    numbers = []
    if not any(int(span[1]) < int(span[2]) for span in _SPAN.finditer(stem)):
        numbers = [(found, _wavelength(found[1])) for found in _NANOMETRES.finditer(stem)] or [
            (found, _wavelength(found[2]))
            for found in _LIGHT_AND_NUMBER.finditer(stem)
            if _wavelength(found[2]) and light_at(float(found[2])) == BROAD_BANDS[found[1].upper()]
        ]
    return numbers or [(found, band) for band, words in _BROAD.items() for found in words.finditer(stem)]


def read_bare_number(stem: str) -> BandName | None:
    """A name such as MISHA's `name-940`. Only the files beside it can show that the number is no page's."""
    found = _BARE_NUMBER.fullmatch(stem)
    if not found or not _wavelength(found["nm"]):
        return None
    return BandName(found["nm"], found["capture"].strip(_SEPARATORS))


def ends_in_a_counter(capture: str) -> bool:
    """Whether a number after this name would usually count pages or frames."""
    return any(word.end() == len(capture) for word in _COUNTER.finditer(capture))


def is_derived_folder(name: str) -> bool:
    """Such as `masks` or `thumbnails`."""
    return _is_only(_DERIVED, name)


def accompanying(name: str, captures: set[str], has_bands: bool = False) -> Reason | None:
    """Why a picture or a set of bands only serves one of the `captures` beside it; None if it does not.

    A word such as `mask` counts only where the rest of the name is a capture's, or is nothing. With a
    number, it counts unless the name `has_bands`: `pca_2` is a rendering, and `TX_1846_IR` a document.
    """
    if _is_reference(name):
        return None if all(map(_is_reference, captures)) else Reason.REFERENCE
    marks = {_DERIVED: Reason.DERIVED, _TRANSMITTED: Reason.OTHER_LIGHT, _OTHER_LIGHTING: Reason.OTHER_LIGHT}
    for words, reason in marks.items():
        for found in words.finditer(name):
            before, after = name[: found.start()].strip(_SEPARATORS), name[found.end() :].strip(_SEPARATORS)
            has_others = len(captures) > (name in captures)
            is_alone = not (before or after) if has_bands else _is_only(words, name)
            if (before or after) in captures or (has_others and is_alone):
                return reason
    return None


def _is_reference(name: str) -> bool:
    """`White_12` and `Whitefield` are documents."""
    return name.lower() in _REFERENCE_NAMES or bool(_REFERENCE_WORD.search(name))


def _is_only(words: re.Pattern[str], text: str) -> bool:
    """Whether the text is such words, with at most a number beside them."""
    rest, count = words.subn("", text)
    return count > 0 and not any(map(str.isalpha, rest))


def _wavelength(number: str) -> str | None:
    return f"{float(number):g}" if number[:1].isdigit() and is_wavelength(float(number)) else None


def _without_light(part: str, band: str | None, at_end: bool) -> str:
    """So that `leaf_IR_940nm` and `leaf_VIS` name one capture. `at_end` is the side that the band stood on.

    Away from a band's word, the same word is part of the name, as in the shelfmark of `IR_1_22_IR`.
    """
    part = part.strip(_SEPARATORS)
    for name, words in _BROAD.items():
        if band and band[0].isdigit() and BROAD_BANDS[name] == light_at(float(band)):
            part = words.sub("", part)
        for word in words.finditer(part) if name == band else ():
            if word.end() == len(part) if at_end else word.start() == 0:
                return (part[: word.start()] + part[word.end() :]).strip(_SEPARATORS)
    return part.strip(_SEPARATORS)
