"""Tells, by their wording, bylines, signatures, credits to other papers and the labels inside a poem."""

import re
from typing import NamedTuple


def _any_of(words: str) -> str:
    return rf"(?:{'|'.join(words.split())})"


_PAPERS = _any_of(r"""
    advertiser advocate age american argus atlantic banner bazaa?r bee blade budget bulletin call century
    chronicle citizen commercial companion constitution courant courier democrat dispatch eagle enquirer
    enterprise era ex examiner exchange express farmer gazette globe graphic harper'?s herald home independent
    inquirer intelligencer item journal judge leader ledger life mag magazine mail mercury messenger mirror
    monthly nation news observer ocean outlook paper patriot picayune pioneer plaindealer dealer post press
    puck punch record recorder register reporter republic republican review scribner'?s selected sentinel
    spectator standard star statesman sun telegram telegraph times transcript traveller tribune union weekly
    words world \w*zeitung \w*bl[aä]tt(?:er)? \w*bote anzeiger gartenlaube revue figaro
""")
_PAPER = re.compile(rf"\b{_PAPERS}\W*$|^the \w|\b(?:daily|evening|morning|weekly)\b", re.IGNORECASE)
_CREDIT = re.compile(
    r"(?:(?:written|original|selected|expressly|composed|communicated)\W+)*(?:for|from) the\b"
    r"(?-i:(?! [a-z]+ [a-z]))"  # A line of verse may begin so too.
    r"|from \W*\w+'s\b|(?:für|aus) (?:de[mnr]|die|das)\b|(?:pour|extrait d[eu]) l[ae]\b",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(rf"\b{_any_of('german french italian spanish latin greek persian swedish')}\b", re.I)
_BY = re.compile(r"\W*(?:(?:written|words|composed) )?(?:by|von|par)\b\W*", re.IGNORECASE)
_NOT_A_NAME = re.compile(
    rf"{_any_of('the a an one my our his her thy and request der dem den la le les')} ", re.I
)
_NO_AUTHOR = re.compile(
    r"anon(?:ymous|yme?)?|(?:author )?unknown|ibid|ed|adv(?:t|ertisement)?|finis|[io]{2,}|\w", re.I
)
_PARTICLES = frozenset("de du d' la le van von v. der den zu of and y".split())  # noqa: SIM905
_ABBREVIATION = re.compile(r"(?:\b\w|\b(?:jr|sr|esq))\.$", re.IGNORECASE)
_DATE = re.compile(
    rf"\b1[5-9]\d\d\b|\b{_any_of('jan feb mar apr may jun jul aug sep oct nov dec')}\w*\W+\d", re.IGNORECASE
)
_PARTS = _any_of("""
    chorus cho chor refrain burden envoy l.envoi envoi moral part canto verse stanza solo duet recitative
    strophe antistrophe epode
""")
_LABEL = re.compile(
    rf"\W*(?:(?:(?:{_any_of('encore first second third last full grand')} )?{_PARTS}"
    r"(?:\W+(?:[ivx]+|\d+|first|second|third))?|[ivxl1]+|io|\d{1,2})\W*)?",
    re.IGNORECASE,
)
_LATER_PART = re.compile(
    r"(?i:part|canto|fytte|scene) +(?:the +)?(?:[IVX]{2,}|[VX2-9]|(?i:second|third|fourth))\b"
    r"|(?:[IVX]{2,}\.|[VX]\.(?! ?[A-Z]))(?:\W|$)"
)
_DEPARTMENT = re.compile(
    r"\W*(?:(?:original|selected|select|choice|the|our)\W+)?"
    r"(?:poetry|poetical|poet'?s'? (?:corner|column)|miscellan\w+|original|selected|feuilleton|po[eé]sie"
    r"|special notices|advertisements|died|deaths)\W*",
    re.IGNORECASE,
)
_SCENE = re.compile(r"\W*(?:(?:sc[eè]ne|scena|acte?|atto) +[\dIVX]+|\w+ (?:auftritt|aufzug))\b", re.I)
_KINDS_OF_POEM = _any_of(
    "lines verses stanzas ode song sonnet hymn ballad elegy epitaph epigram impromptu epistle fragment "
    "vers stances chanson élégie épître madrigal lied"
)
_LINKING_WORDS = _any_of("and or of on to in for from at by the a et de du à au und an von der")
_MIXED_TITLE = re.compile(rf"[^a-z]*\b(?i:{_KINDS_OF_POEM})\b|[^a-z,]* {_LINKING_WORDS} ")
"""A title whose first words alone are in capitals: "LINES, written at sea", "WAR and PEACE"."""
_STAGE_DIRECTION = re.compile(
    r"[^a-z]*[A-Z]{3}[.,]? (?:\(?[a-zà-ÿ][a-zà-ÿ' ]*(?: [A-Z]\w+)?\W*)|.*\b(?:loquitur|loq|sings|aside)\W*"
)
_MOST_NAME_WORDS = 6
_EDGES = " -\N{EM DASH}\N{EN DASH}_[]()*,;:"


class Names(NamedTuple):
    author: str | None = None
    credit: str | None = None


def is_label(text: str) -> bool:
    """A stanza's number, "Chorus" and the like, which belong to the poem."""
    return bool(_LABEL.fullmatch(text)) or (
        len(text.split()) == 1 and text[0].isupper() and opens_chorus(text)
    )


def is_later_part(text: str) -> bool:
    """ "II.", "Part III." or "IV.—The Return.", but neither a first part nor a name such as "V. Hugo"."""
    return bool(_LATER_PART.match(text))


def opens_chorus(text: str) -> bool:
    """A word that stands alone may have one letter misread, as is common in small capitals."""
    word = next(iter(re.findall(r"\w+", text.lower())), "")
    return word in ("cho", "chor") or any(
        len(word) == len(name) and sum(map(str.__ne__, word, name)) <= (" " not in text)
        for name in ("chorus", "refrain")
    )


def is_department(text: str) -> bool:
    """The standing head of a newspaper's column of verse."""
    return bool(_DEPARTMENT.fullmatch(text))


def is_scene(text: str) -> bool:
    """The heading of a part of a play."""
    return bool(_SCENE.match(text))


def has_stage_direction(text: str) -> bool:
    """ "HAMLET, aside.", "ARLEQUIN chante." or "Mr. Punch sings."."""
    return bool(_STAGE_DIRECTION.fullmatch(text)) and not _MIXED_TITLE.match(text)


def is_dateline(text: str) -> bool:
    return bool(_DATE.search(text))


def is_capitals(text: str) -> bool:
    return sum(map(str.isupper, text)) > 2 * sum(map(str.islower, text))


def has_initials(text: str) -> bool:
    """Whether it is a name such as "A. B. Writer". "To A. B." is a title."""
    return bool(re.match(r"\W*(?!(?i:to|on) )(?:\w+\.? )?(?:[A-Z]\. ?)+\w+\W*$", text)) and bool(_name(text))


def credit_over(text: str) -> str | None:
    """ "For the Journal." or "From the Boston Post.", but not the title "FOR THE FALLEN"."""
    bare = text.strip(_EDGES)
    if not _CREDIT.match(bare) or _LANGUAGE.search(bare):
        return None
    named = re.search(rf"\b{_PAPERS}\b", bare, re.IGNORECASE) or not re.match("for|für|aus", bare, re.I)
    return bare if named or text.startswith(("[", "(")) else None


def byline(text: str, under_title: bool) -> Names | None:
    """None where the line is no byline. With no title over it, "BY THE SEA" is none."""
    bare = text.strip(_EDGES)
    if not (by := _BY.match(bare)):
        return None
    rest = bare[by.end() :]
    if _NOT_A_NAME.match(rest):
        return Names(_closed(rest)) if under_title and not rest.lower().startswith("request") else None
    names = signed(rest, is_person=True)
    return names if names.author or under_title else None


def signed(text: str, is_person: bool = False) -> Names:
    """Who or what a signature names: "H. B.", "—Chicago News.", or "—F. D. S., in Argo."."""
    bare = _BY.sub("", text.strip(_EDGES), count=1) if _BY.match(text.strip(_EDGES)) else text.strip(_EDGES)
    if both := re.fullmatch(r"(.+?),? in (?:the )?(\W*[A-Z].*)", bare):
        return Names(_name(both[1]), _closed(both[2]))
    if is_person:
        # A byline may run on, as in "John Bull, on seeing the fleet".
        lead = re.match(r"(?:(?:[^\Wa-zà-ÿ]\S*|de|von|van|la|du) ?)+", bare)
        first = re.split(r"(?<=[^\W\d]{4})\. |, (?!(?i:jr|sr)\b)|\s*[(\N{EM DASH}]", lead[0] if lead else "")[
            0
        ]
        return Names(_name(first))
    if _CREDIT.match(bare) or (_PAPER.search(bare) and not has_initials(bare) and is_titled(bare)):
        return Names(credit=_closed(bare))
    return Names(None if is_dateline(bare) else _name(bare))


def is_titled(text: str) -> bool:
    """A few words that each begin with a capital, as a name's or a title's do."""
    words = [word for word in text.split() if word.lower() not in _PARTICLES and any(map(str.isalpha, word))]
    capitals = all(re.sub(r"^(?:[dl]'|\W+)", "", word)[:1].isupper() or word == "the" for word in words)
    return capitals and 0 < len(words) <= _MOST_NAME_WORDS


def _name(text: str) -> str | None:
    name = re.sub(r"^II\.(?= \w)", "H.", _closed(text.strip(_EDGES)))  # A worn H has lost its bar.
    plain = (
        not re.search(r"[\d!?$]|\N{EM DASH}", name)
        and not _NO_AUTHOR.fullmatch(name)
        and not is_label(name.strip("I"))
    )
    return name if plain and is_titled(name) else None


def _closed(text: str) -> str:
    """Without the full stop that only ends the line."""
    return text if _ABBREVIATION.search(text) else text.rstrip(". ")
