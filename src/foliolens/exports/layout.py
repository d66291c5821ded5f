"""What ALTO and PAGE share: a file a page, the region types, and the way back to the image."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lxml import etree

from foliolens.exports.destination import final_folder
from foliolens.findings import Finding, PageResult
from foliolens.output.files import Exported, file_stem, write_file
from foliolens.output.markup import xml_text
from foliolens.output.wording import counted
from foliolens.registry import analysis_named
from foliolens.runs.reviewed import reviewed_pages
from foliolens.runs.store import Run
from foliolens.sources.locations import scheme_of


def zone_type(result: PageResult[Any], finding: Finding[Any]) -> str:
    """In SegmOnto's words."""
    own = analysis_named(result.analysis).zone_type(finding.label)
    return own or "CustomZone:" + re.sub(r"[^\w-]", "_", finding.label)


def corners(finding: Finding[Any]) -> str:
    box = finding.box
    points = finding.outline or (
        (box.x, box.y),
        (box.right, box.y),
        (box.right, box.bottom),
        (box.x, box.bottom),
    )
    return " ".join(f"{max(x, 0)},{max(y, 0)}" for x, y in points)


def write_pages(run: Run, folder: Path, build: Callable[[PageResult[Any], str], Any]) -> Exported:
    """`build` makes the root element from a result and the image's place, as seen from the folder."""
    exported, count, here = Exported(), 0, final_folder(folder).resolve()
    for page in reviewed_pages(run):
        if page.result.error:
            exported.failures.append(f"{page.ref.source}: {page.result.error}")
            continue
        image = page.ref.location
        if not scheme_of(image) and Path(image).anchor == here.anchor:
            image = Path(os.path.relpath(image, here)).as_posix()
        root = build(page.result, xml_text(image))
        content = etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
        write_file(folder / f"{file_stem(page.ref)}.xml", content)
        count += 1
    exported.message = counted(count, "page")
    return exported
