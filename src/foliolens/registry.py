"""The one list of analyses. Each, and its figure, is imported when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from foliolens.errors import UsageError
from foliolens.findings import PageResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from msgspec.json import Decoder

    from foliolens.analysis import Analysis, AnyAnalysis, Options, Subject
    from foliolens.findings import Evidence
    from foliolens.imaging.capture import Capture
    from foliolens.imaging.picture import Picture
    from foliolens.ink.analysis import InkAnalysis
    from foliolens.ink.evidence import InkEvidence
    from foliolens.ink.options import InkOptions
    from foliolens.material.analysis import MaterialAnalysis
    from foliolens.material.evidence import MaterialEvidence
    from foliolens.material.options import MaterialOptions
    from foliolens.verse.analysis import VerseAnalysis
    from foliolens.verse.evidence import VerseEvidence
    from foliolens.verse.options import VerseOptions

    Draw = Callable[[PageResult[Evidence], Subject, Options], Figure]

_ANALYSES: dict[str, Callable[[], AnyAnalysis]] = {}
_FIGURES: dict[str, Callable[[], Draw[Any, Any, Any]]] = {}


def register(
    name: str,
    load: Callable[[], Analysis[Options, Evidence, Subject]],
    load_figure: Callable[[], Draw[Evidence, Subject, Options]],
) -> None:
    """Call it where the `Analysis` subclass is defined, so that worker processes come to know it too."""
    _ANALYSES[name], _FIGURES[name] = cache(load), load_figure


def names() -> tuple[str, ...]:
    return tuple(_ANALYSES)


def analysis_named(name: str) -> AnyAnalysis:
    if name not in _ANALYSES:
        raise UsageError(f"no analysis is called {name!r}; choose {', '.join(_ANALYSES)}")
    return _ANALYSES[name]()


def draw(result: PageResult[Any], subject: Any, options: Any) -> Figure:
    """One page's findings and evidence, on its picture or capture."""
    return _FIGURES[result.analysis]()(result, subject, options)


@cache
def _decoder(name: str) -> Decoder[PageResult[Any]]:
    from msgspec.json import Decoder

    return Decoder(PageResult[analysis_named(name).evidence_type])  # type: ignore[misc]


def result_from_json(line: bytes | str, analysis: str) -> PageResult[Any]:
    return _decoder(analysis).decode(line)


def _verse() -> VerseAnalysis:
    from foliolens.verse.analysis import VerseAnalysis

    return VerseAnalysis()


def _verse_figure() -> Draw[VerseEvidence, Picture, VerseOptions]:
    from foliolens.figures.verse import draw

    return draw


def _material() -> MaterialAnalysis:
    from foliolens.material.analysis import MaterialAnalysis

    return MaterialAnalysis()


def _material_figure() -> Draw[MaterialEvidence, Picture, MaterialOptions]:
    from foliolens.figures.material import draw

    return draw


def _ink() -> InkAnalysis:
    from foliolens.ink.analysis import InkAnalysis

    return InkAnalysis()


def _ink_figure() -> Draw[InkEvidence, Capture, InkOptions]:
    from foliolens.figures.ink import draw

    return draw


register("verse", _verse, _verse_figure)
register("material", _material, _material_figure)
register("ink", _ink, _ink_figure)
