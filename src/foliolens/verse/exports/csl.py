"""CSL-JSON, which Zotero and other reference managers import."""

import re
from typing import Any, BinaryIO

import msgspec

from foliolens.output.files import Exported
from foliolens.output.wording import counted
from foliolens.sources.dates import iso_date
from foliolens.verse.exports.citing import RunPoem, VerseRun, display_title, group_of, pages_of, provenance
from foliolens.verse.poems import assemble

_PERSON = re.compile(
    r"(?P<given>(?:\w+\.? )+?)(?P<family>(?:(?i:de|du|van|von|der|la|le) )*[\w'-]{2,})"
    r"(?:,? (?P<suffix>(?i:jr|sr)\.?))?"
)
_NO_GIVEN_NAME = re.compile(r"(?:an?|the|mrs?|miss|dr|rev|uncle|aunt|old)\.? $|(?:an?|the) ", re.IGNORECASE)


def write(run: VerseRun, file: BinaryIO) -> Exported:
    count = 0
    file.write(b"[")
    for count, poem in enumerate(assemble(run.pages()), 1):
        file.write(b",\n" if count > 1 else b"\n")
        file.write(msgspec.json.encode(_item(poem)))
    file.write(b"\n]\n")
    return Exported(counted(count, "poem"))


def _item(poem: RunPoem) -> dict[str, Any]:
    record, (group, name) = poem.record, group_of(poem)
    notes = [
        poem.first_line and f"First line: {poem.first_line}",
        poem.credit and f"Credit: {poem.credit}",
        group and f"Reprint group: {group}",
        name and f"Known as: {name}",
        f"Image: {poem.parts[0][0].result.source}",
        provenance(poem),
    ]
    item = {
        "id": poem.id,
        "citation-key": poem.id,
        "type": "article-newspaper",
        "title": re.sub(r"(?<=\w\w)\.$", "", display_title(poem)),
        "author": poem.author and [_name(poem.author)],
        "container-title": record.get("title"),
        "issued": record.get("date") and _date(record["date"]),
        "edition": record.get("edition"),
        "page": pages_of(poem),
        "call-number": record.get("shelfmark") or record.get("lccn"),
        "URL": record.get("link"),
        "keyword": name or group,
        "abstract": poem.text,
        "note": "\n".join(filter(None, notes)),
    }
    return {name: value for name, value in item.items() if value}


def _name(author: str) -> dict[str, str]:
    """Initials and pen names stay whole."""
    person = _PERSON.fullmatch(author)
    if person is None or _NO_GIVEN_NAME.match(person["given"]):
        return {"literal": author}
    return {part: words.strip() for part, words in person.groupdict().items() if words}


def _date(written: str) -> dict[str, Any]:
    certain = iso_date(written)
    return {"date-parts": [list(map(int, certain.split("-")))]} if certain else {"literal": written}
