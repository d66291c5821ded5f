"""A result as flat rows, for spreadsheets and data frames."""

from collections.abc import Iterable, Iterator
from typing import Any

from foliolens.evidence.ink import InkEvidence
from foliolens.evidence.material import MaterialEvidence
from foliolens.evidence.verse import VerseEvidence
from foliolens.findings import AnalysisName, Finding, PageResult

Value = str | int | float | None

COMMON_COLUMNS: dict[str, type] = {
    "title": str, "date": str, "source": str, "page": int, "finding": int, "label": str, "score": float,
    "x": int, "y": int, "w": int, "h": int,
}  # fmt: skip
EVIDENCE_COLUMNS: dict[AnalysisName, dict[str, type]] = {
    "verse": {
        "first_line": str, "heading": str, "signature": str, "lines": int, "stanzas": int,
        "continues_in": int, "text": str,
    },
    "material": {
        "width_mm": float, "height_mm": float, "fibre_degrees": float, "ranking": str, "reason": str,
    },
    "ink": {"pixels": int, "opacity": str, "ranking": str, "reason": str},
}  # fmt: skip
CLOSING_COLUMNS: dict[str, type] = dict.fromkeys(
    ("link", "review", "note", "status", "error", "warnings", "model"), str
)
_FROM_RECORD = ("title", "date", "link")


def _own_columns(analysis: AnalysisName) -> dict[str, type]:
    return COMMON_COLUMNS | EVIDENCE_COLUMNS[analysis] | CLOSING_COLUMNS


def _record_column(name: str, own: dict[str, type]) -> str:
    return f"record_{name}" if name in own and name not in _FROM_RECORD else name


def columns(analysis: AnalysisName, record_names: Iterable[str]) -> dict[str, type]:
    """Ours, then the source's own; one of theirs that has a name of ours becomes `record_NAME`."""
    own = _own_columns(analysis)
    return own | {_record_column(name, own): str for name in record_names}


def finding_rows(result: PageResult[Any]) -> Iterator[dict[str, Value]]:
    """A row for each finding. A page with none gets a row only if it failed or has a warning, so that it does
    not pass for a page with nothing on it."""
    if not (result.findings or result.error or result.warnings):
        return
    own = _own_columns(result.analysis)
    page: dict[str, Value] = dict.fromkeys(own)
    page |= {_record_column(name, own): value for name, value in result.record.items()}
    page |= {"source": result.source, "page": result.page, "status": result.status, "error": result.error}
    page |= {"warnings": "; ".join(result.warnings) or None, "model": result.model}
    for number, finding in enumerate(result.findings, 1):
        cells = {
            "finding": number,
            "label": finding.label,
            "score": round(finding.score, 4),
            **finding.box._asdict(),
        }
        yield page | cells | {"review": finding.review, "note": finding.note} | _evidence_cells(finding)
    if not result.findings:
        yield page


def _evidence_cells(finding: Finding[Any]) -> dict[str, Value]:
    match evidence := finding.evidence:
        case VerseEvidence():
            return {
                "first_line": evidence.text and evidence.text.partition("\n")[0],
                "heading": evidence.heading,
                "signature": evidence.signature,
                "lines": evidence.lines,
                "stanzas": evidence.stanzas,
                "continues_in": None if evidence.continues_in is None else evidence.continues_in + 1,
                "text": evidence.text,
            }
        case MaterialEvidence():
            width, height = evidence.size_mm or (None, None)
            return {
                "width_mm": width,
                "height_mm": height,
                "fibre_degrees": evidence.fibre_degrees,
                "ranking": _listed((other.label, other.score) for other in evidence.ranking),
                "reason": finding.reason,
            }
        case InkEvidence():
            return {
                "pixels": evidence.pixels,
                "opacity": _listed((point.band, point.opacity) for point in evidence.opacity),
                "ranking": _listed((other.label, other.posterior) for other in evidence.ranking),
                "reason": finding.reason,
            }
    raise TypeError(f"unknown evidence: {evidence!r}")


def _listed(values: Iterable[tuple[str, float]]) -> str | None:
    return "; ".join(f"{name}: {value:.2f}" for name, value in values) or None


def details(finding: Finding[Any]) -> str:
    """A few words on a finding, for people."""
    if finding.reason:
        return finding.reason
    evidence, words = finding.evidence, []
    if isinstance(evidence, VerseEvidence):
        words += [
            counted(count, name)
            for name, count in (("line", evidence.lines), ("stanza", evidence.stanzas))
            if count
        ]
        if evidence.continues_in is not None:
            words.append("runs on")
        if evidence.text:
            words.append('"{}"'.format(evidence.text.partition("\n")[0]))
    elif isinstance(evidence, MaterialEvidence):
        if evidence.samples:
            agreeing = sum(sample.label == finding.label for sample in evidence.samples)
            words.append(f"{agreeing} of {counted(len(evidence.samples), 'sample')}")
        if evidence.size_mm:
            words.append("{:.0f} x {:.0f} mm".format(*evidence.size_mm))
    elif evidence.ranking:
        words += [f"{other.label} {other.posterior:.2f}" for other in evidence.ranking[:3]]
    elif evidence.opacity:
        ends = dict.fromkeys((evidence.opacity[0], evidence.opacity[-1]))
        words.append("opacity " + ", ".join(f"{point.opacity:.2f} at {point.band}" for point in ends))
    return ", ".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)
