"""PAGE 2019, a file a page."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lxml.builder import ElementMaker

from foliolens.exports.layout import SCHEMA_LOCATION, XSI, points_of, write_pages, zone_type
from foliolens.findings import Finding, PageResult
from foliolens.output.files import Exported
from foliolens.output.markup import xml_text
from foliolens.registry import analysis_named
from foliolens.release import VERSION
from foliolens.runs.store import Run

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_E = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE, "xsi": XSI})


def _region(result: PageResult[Any], number: int, finding: Finding[Any]) -> Any:
    # No `type`: kraken reads the `custom` label only where there is none.
    region = _E.TextRegion(
        _E.Coords(points=points_of(finding, ","), conf=f"{finding.score:.4f}"),
        id=f"finding{number}",
        custom=f"structure {{type:{zone_type(result, finding)};}}",
    )
    if text := analysis_named(result.analysis).text(finding.evidence).body:
        region.append(_E.TextEquiv(_E.Unicode(xml_text(text))))
    if finding.note:
        region.set("comments", xml_text(finding.note))
    return region


def _document(result: PageResult[Any], image: str) -> Any:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    facts = [
        ("page", str(result.page)),
        ("model", result.model),
        *(("warning", words) for words in result.warnings),
    ]
    return _E.PcGts(
        {SCHEMA_LOCATION: f"{_NAMESPACE} {_NAMESPACE}/pagecontent.xsd"},
        _E.Metadata(
            _E.Creator(f"foliolens {VERSION}"),
            _E.Created(now),
            _E.LastChange(now),
            *(_E.MetadataItem(type="other", name=name, value=xml_text(value)) for name, value in facts),
        ),
        _E.Page(
            *(_region(result, number, finding) for number, finding in enumerate(result.findings, 1)),
            imageFilename=image,
            imageWidth=str(result.width),
            imageHeight=str(result.height),
        ),
    )


def write(run: Run, folder: Path) -> Exported:
    return write_pages(run, folder, _document)
