"""What ALTO and PAGE share: a file a page, the region types, and the page's picture beside it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lxml import etree

from foliolens.errors import UnreadableError
from foliolens.exports.page_pictures import PagePictures
from foliolens.findings import Finding, PageResult
from foliolens.output.files import Exported, file_stem, write_file
from foliolens.output.markup import xml_text
from foliolens.output.wording import counted
from foliolens.registry import analysis_named
from foliolens.runs.reviewed import reviewed_pages
from foliolens.runs.store import Run

XSI = "http://www.w3.org/2001/XMLSchema-instance"
SCHEMA_LOCATION = f"{{{XSI}}}schemaLocation"
"""eScriptorium refuses a file without this attribute, or with an address that is not on its own list."""


def zone_type(result: PageResult[Any], finding: Finding[Any]) -> str:
    """The finding's region type in the SegmOnto vocabulary."""
    own = analysis_named(result.analysis).zone_type(finding.label)
    return own or "CustomZone:" + re.sub(r"[^\w-]", "_", finding.label)


def points_of(finding: Finding[Any], between: str) -> str:
    """Its outline, or the corners of its box, with `between` parting each x from its y."""
    box = finding.box
    points = finding.outline or (
        (box.x, box.y),
        (box.right, box.y),
        (box.right, box.bottom),
        (box.x, box.bottom),
    )
    return " ".join(f"{max(x, 0)}{between}{max(y, 0)}" for x, y in points)


def write_pages(run: Run, folder: Path, build: Callable[[PageResult[Any], str], Any]) -> Exported:
    """Writes a file for each page. `build` makes its root element from the result and the picture's name."""
    exported, count, pictures = Exported(), 0, PagePictures(run, folder)
    for page in reviewed_pages(run):
        if page.result.error:
            exported.failures.append(f"{page.ref.source}: {page.result.error}")
            continue
        try:
            image = pictures.add(page)
        except UnreadableError as error:
            image = Path(page.ref.source).name
            exported.failures.append(f"{page.ref.source}: its XML was written, but no picture: {error}")
        root = build(page.result, xml_text(image))
        content = etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
        write_file(folder / f"{file_stem(page.ref)}.xml", content)
        count += 1
    exported.message = counted(count, "page")
    return exported
