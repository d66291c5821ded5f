"""The typefaces of the synthetic pages, by file name."""

from dataclasses import dataclass
from pathlib import Path

from foliolens.synthetic.typesetting import Face

DEBIAN_PACKAGES = (
    "fonts-adf-baskervald fonts-blankenburg fonts-century-catalogue fonts-cmu fonts-gamaliel fonts-gfs-didot "
    "fonts-league-spartan fonts-oldstandard fonts-roboto-slab fonts-texgyre fortunes-de"
)
NPM_PACKAGES = "@fontsource/im-fell-english @fontsource/unifrakturcook @fontsource/unifrakturmaguntia"
_GLYPH_SIZE = 24

Family = tuple[str, str, str]
"""Roman, italic and bold."""


def _gyre(name: str, roman: str = "regular") -> Family:
    return f"texgyre{name}-{roman}.otf", f"texgyre{name}-italic.otf", f"texgyre{name}-bold.otf"


def _alone(file: str) -> Family:
    return file, file, file


_MAGUNTIA, _COOK = "unifrakturmaguntia-latin-400-normal.woff", "unifrakturcook-latin-700-normal.woff"
_FELL = "im-fell-english-latin-400-{}.woff"
_SCOTCH = ("OldStandard-Regular.ttf", "OldStandard-Italic.ttf", "OldStandard-Bold.ttf")

# Scotch and Century faces set most American newspapers, so they stand more than once.
ROMAN = (
    *(_SCOTCH, _gyre("schola")) * 3,
    ("OldStandard-Bold.ttf", "OldStandard-Italic.ttf", "RobotoSlab-Bold.otf"),
    ("Century-Catalogue.ttf", "texgyreschola-italic.otf", "texgyreheros-bold.otf"),
    ("cmunrm.ttf", "cmunti.ttf", "cmunbx.ttf"),
    ("cmunorm.ttf", "cmunoti.ttf", "cmunobx.ttf"),
    ("GFSDidot.otf", "GFSDidotItalic.otf", "GFSDidotBold.otf"),
    ("BaskervaldADFStd.otf", "BaskervaldADFStd-Italic.otf", "BaskervaldADFStd-Heavy.otf"),
    (_FELL.format("normal"), _FELL.format("italic"), "texgyretermes-bold.otf"),
    _gyre("schola", "bold"),
    *map(_gyre, ("bonum", "termes", "pagella")),
)
BLACKLETTER = (
    *((_MAGUNTIA, _MAGUNTIA, _COOK),) * 3,
    ("Blankenburg_UNZ1A.ttf", "Blankenburg_UNZ1A.ttf", _COOK),
    ("Gamaliel.ttf", "Gamaliel.ttf", _COOK),
    _alone(_COOK),
)
DISPLAY = (
    *map(_gyre, ("heros", "heroscn", "cursor")),
    _gyre("heroscn", "bold"),
    _gyre("bonum", "bold"),
    *map(_alone, ("LeagueSpartan-Black.otf", "RobotoSlab-Bold.otf", "texgyrechorus-mediumitalic.otf", _COOK)),
)
FILES = sorted({file for family in (*ROMAN, *BLACKLETTER, *DISPLAY) for file in family})


@dataclass(frozen=True)
class Typefaces:
    roman: list[Face]
    blackletter: list[Face]
    display: list[Face]


def load_typefaces(folder: Path) -> Typefaces:
    faces = {
        family: Face(*(folder / file for file in family), size=_GLYPH_SIZE)
        for family in {*ROMAN, *BLACKLETTER, *DISPLAY}
    }
    return Typefaces(*([faces[family] for family in kind] for kind in (ROMAN, BLACKLETTER, DISPLAY)))
