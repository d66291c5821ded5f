"""What the browser is told about an analysis. It knows none by name."""

from pathlib import Path
from typing import Any, get_args, get_type_hints

from foliolens.analysis import Analysis, AnyAnalysis

STATIC = Path(__file__).parent / "static"


def describe(analysis: AnyAnalysis) -> dict[str, Any]:
    return {
        "name": analysis.name,
        "words": analysis.words._asdict(),
        "labels": [{"label": name, **label._asdict()} for name, label in analysis.labels.items()],
        "sought": analysis.sought,
        "subject": analysis.subject,
        "card_views": analysis.card_views,
        "card_shape": analysis.card_shape,
        "correctable": _text_fields(analysis),
        "has_text": type(analysis).text is not Analysis.text,
        "has_map": bool(analysis.map_colours),
        "has_groups": analysis.grouping() is not None,
        "has_panel": (STATIC / "js" / "panels" / f"{analysis.name}.js").is_file(),
    }


def _text_fields(analysis: AnyAnalysis) -> list[dict[str, str]]:
    """What can be corrected by typing. Any other field needs a control in the analysis's panel."""
    types = get_type_hints(analysis.evidence_type)
    return [
        {"name": name, "caption": caption}
        for name, caption in analysis.correctable.items()
        if str in (types[name], *get_args(types[name]))
    ]
