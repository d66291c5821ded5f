"""ALTO 4.4, a file a page."""

from pathlib import Path
from typing import Any

from lxml.builder import ElementMaker

from foliolens.exports.layout import SCHEMA_LOCATION, XSI, points_of, write_pages, zone_type
from foliolens.findings import PageResult
from foliolens.output.files import Exported
from foliolens.output.markup import xml_text
from foliolens.registry import analysis_named
from foliolens.release import VERSION
from foliolens.runs.store import Run

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto.xsd"  # Always the latest of version 4.
_E = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE, "xsi": XSI})


def _document(result: PageResult[Any], image: str) -> Any:
    zones = {zone_type(result, finding) for finding in result.findings}
    tags = {zone: f"zone{number}" for number, zone in enumerate(sorted(zones), 1)}
    blocks = [
        _E.TextBlock(
            _E.Shape(_E.Polygon(POINTS=points_of(finding, " "))),
            dict(zip(("HPOS", "VPOS", "WIDTH", "HEIGHT"), map(str, finding.box), strict=True)),
            ID=f"finding{number}",
            TAGREFS=tags[zone_type(result, finding)],
        )
        for number, finding in enumerate(result.findings, 1)
    ]
    for block, finding in zip(blocks, result.findings, strict=True):
        if (following := analysis_named(result.analysis).continues_in(finding.evidence)) is not None:
            block.set("IDNEXT", f"finding{following + 1}")
    width, height = str(result.width), str(result.height)
    return _E.alto(
        {SCHEMA_LOCATION: f"{_NAMESPACE} {_SCHEMA}"},
        _E.Description(
            _E.MeasurementUnit("pixel"),
            _E.sourceImageInformation(_E.fileName(image)),
            _E.Processing(
                *(_E.processingStepDescription(xml_text(f"warning: {words}")) for words in result.warnings),
                _E.processingStepSettings(result.model),
                _E.processingSoftware(_E.softwareName("foliolens"), _E.softwareVersion(VERSION)),
                ID="foliolens",
            ),
        ),
        _E.Tags(*(_E.OtherTag(ID=tag, TYPE="type", LABEL=zone) for zone, tag in tags.items())),
        _E.Layout(
            _E.Page(
                _E.PrintSpace(*blocks, HPOS="0", VPOS="0", WIDTH=width, HEIGHT=height),
                ID="page",
                PHYSICAL_IMG_NR=str(result.page),
                WIDTH=width,
                HEIGHT=height,
            )
        ),
    )


def write(run: Run, folder: Path) -> Exported:
    return write_pages(run, folder, _document)
