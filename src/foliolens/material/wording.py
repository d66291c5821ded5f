"""A finding's measurements in words, for the terminal, the figure, the app and the report."""

from collections.abc import Sequence

from foliolens.findings import Box
from foliolens.material.evidence import MaterialEvidence

_DEGREE, _SQUARED = "\N{DEGREE SIGN}", "\N{SUPERSCRIPT TWO}"


def measurements(evidence: MaterialEvidence) -> list[tuple[str, str]]:
    """Names and values, in millimetres where the scale is known and otherwise in pixels."""
    facts = []
    if evidence.size_mm:
        facts.append(("Size", "{:.0f} x {:.0f} mm".format(*evidence.size_mm)))
    if evidence.area_mm2 is not None:
        facts.append(("Area", f"{evidence.area_mm2:,.0f} mm{_SQUARED}"))
    elif evidence.area_px is not None:
        facts.append(("Area", f"{evidence.area_px:,} pixels"))
    if evidence.line_spacing_px:
        facts.append(("Lines of writing", _apart(evidence.line_spacing_px, evidence.line_spacing_mm)))
    if evidence.fibre_degrees is not None:
        facts.append(("Fibres", f"at {evidence.fibre_degrees:.0f}{_DEGREE}"))
    if laid := evidence.laid_lines:
        density = f"{laid.per_cm:.1f} per cm" if laid.per_cm else _apart(laid.spacing_px, None)
        facts.append(("Laid lines", f"{density}, at {round(laid.degrees) % 180}{_DEGREE}"))
        if laid.chain_spacing_px:
            facts.append(("Chain lines", _apart(laid.chain_spacing_px, laid.chain_spacing_mm)))
    return facts


def _apart(pixels: float, mm: float | None) -> str:
    return f"{mm:.1f} mm apart" if mm else f"{pixels:.1f} pixels apart"


def left_out_warnings(boxes: Sequence[Box]) -> tuple[str, ...]:
    """Counts what may be pieces but was not read. Nothing for no boxes."""
    if not boxes:
        return ()
    x, y, w, h = max(boxes, key=lambda box: box.area)
    things = f"{len(boxes)} small or doubtful object" + "s" * (len(boxes) > 1)
    return (f"left out {things}; to read the largest, give --region {x},{y},{w},{h}",)
