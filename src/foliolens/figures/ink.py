"""An ink result's evidence: the visible and the infrared, the ink map, opacity curves and probabilities."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from foliolens.figures.text import add_title, literal
from foliolens.findings import Finding, PageResult
from foliolens.imaging.capture import Capture
from foliolens.imaging.light import INFRARED_FROM_NM
from foliolens.imaging.picture import Pixels
from foliolens.ink.analysis import InkAnalysis
from foliolens.ink.channels import nominal_nm
from foliolens.ink.checking.aligned import AlignedBands
from foliolens.ink.evidence import Comparison, InkEvidence, alignments_of
from foliolens.ink.inputs.ink_map import ink_map
from foliolens.ink.options import InkOptions
from foliolens.ink.pictures import false_colour, infrared_picture, natural_colour, painted, shown_bands
from foliolens.ink.wording import curve_in_words, named, probabilities_in_words

__all__ = ["draw", "draw_comparison", "ink_map"]

_PICTURE_PIXELS = 600
_MOST_DESCRIBED, _MOST_MARKERS = 4, 24
_LINE_CHARACTERS = 88
# The panels have fixed places, as (left, bottom, width, height): laying them out takes longer than drawing.
_CURVES = (0.055, 0.075, 0.38, 0.34)
_WORDS_LEFT, _WORDS_TOP, _WORDS_HEIGHT = 0.475, 0.45, 0.43


def draw(result: PageResult[InkEvidence], subject: Capture, options: InkOptions) -> Figure:
    """One capture's inks. The bands lie as the result laid them, and the map is of its own masks."""
    if result.model.startswith("ink-published"):
        from foliolens.figures import ink_published

        return ink_published.draw(result, subject, options)
    findings = result.findings
    figure = Figure(figsize=(13, 7.5))
    add_title(figure, f"{result.source}: {', '.join(map(named, findings)) or 'no ink found'}")
    bands = shown_bands(subject, alignments_of(result), _PICTURE_PIXELS)
    pictures = _pictures(bands)
    if len(pictures) == 2:
        pictures["False-colour infrared"] = false_colour(bands)
    pictures["Ink map"] = painted(
        bands, ink_map(result, subject, options, _PICTURE_PIXELS), InkAnalysis.map_colours
    )
    for column, (title, picture) in enumerate(pictures.items()):
        _show(_picture_axes(figure, column, len(pictures)), picture, subject, title)
    if findings:
        _draw_curves(figure.add_axes(_CURVES), [finding.evidence for finding in findings])
        _describe(figure, [(f"{at}. {named(one)}", _account(one)) for at, one in enumerate(findings, 1)])
    return figure


def draw_comparison(
    comparison: Comparison, capture: Capture, options: InkOptions, other: Capture | None = None
) -> Figure:
    """Both passages and their curves. `other` is the second passage's capture, if that is another one."""
    passages = comparison.first, comparison.second
    figure = Figure(figsize=(13, 7.5))
    add_title(figure, f"{comparison.verdict}: {comparison.reason}")
    panels = [
        (title, picture, one, [at] if other else [0, 1])
        for at, one in enumerate(filter(None, (capture, other)))
        for title, picture in _pictures(
            shown_bands(one, passages[at].evidence.alignments, _PICTURE_PIXELS)
        ).items()
    ]
    for column, (title, picture, one, marked) in enumerate(panels):
        axes = _picture_axes(figure, column, len(panels))
        _show(axes, picture, one, title)
        for at in marked:
            x, y, w, h = passages[at].region
            axes.add_patch(Rectangle((x, y), w, h, fill=False, edgecolor=_colour(at), linewidth=3))
    _draw_curves(figure.add_axes(_CURVES), [passage.evidence for passage in passages])
    names = zip(("First", "Second"), passages, strict=True)
    _describe(
        figure,
        [(f"{name}: {p.label or 'no ink'}", _sentence(curve_in_words(p.evidence))) for name, p in names],
    )
    return figure


def _colour(index: int) -> str:
    return InkAnalysis.map_colours[index % len(InkAnalysis.map_colours)]


def _pictures(bands: AlignedBands) -> dict[str, Pixels]:
    """By title: the visible and the infrared, where there are such bands."""
    lights = {channel.light for channel in bands.channels}
    pictures = {"Visible" if "visible" in lights else bands.channels[0].name: natural_colour(bands)}
    if lights >= {"visible", "infrared"}:
        infrared = bands.channels[bands.members["infrared"][0]]
        pictures["Infrared" if infrared.broad else f"Infrared, {infrared.name}"] = infrared_picture(bands)
    return pictures


def _picture_axes(figure: Figure, column: int, count: int) -> Axes:
    width = 0.98 / count
    return figure.add_axes((0.015 + column * width, 0.49, width - 0.01, 0.4))


def _show(axes: Axes, picture: Pixels, capture: Capture, title: str) -> None:
    axes.imshow(picture, extent=(0, capture.width, capture.height, 0))
    axes.set_title(title, y=1, fontsize="medium")
    axes.set_axis_off()


def _draw_curves(axes: Axes, inks: Sequence[InkEvidence]) -> None:
    """A band whose wavelength was not given stands under its name."""
    ticks: dict[float, str] = {}
    broad = False
    for index, points in enumerate(ink.opacity for ink in inks):
        nm, colour = [point.wavelength_nm or nominal_nm(point.band) for point in points], _colour(index)
        ticks |= dict(zip(nm, (point.band.removeprefix("VIS ") for point in points), strict=True))
        broad |= any(point.wavelength_nm is None for point in points)
        axes.fill_between(
            nm, [p.low for p in points], [p.high for p in points], color=colour, alpha=0.18, lw=0
        )
        axes.plot(nm, [p.opacity for p in points], "o-", color=colour, ms=4 * (len(nm) < _MOST_MARKERS))
    if broad:
        axes.set_xticks(list(ticks), list(ticks.values()))
    else:
        axes.set_xlabel("wavelength (nm)")
    left, right = axes.get_xlim()
    axes.axvspan(min(INFRARED_FROM_NM, right), right, color="0.95", zorder=0)
    axes.set(xlim=(left, right), ylim=(min(axes.get_ylim()[0], 0), 1), yticks=(0, 0.5, 1), ylabel="opacity")
    axes.set_title("How much of the support's light the ink takes away", y=1, fontsize="medium")


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}." if words else ""


def _account(finding: Finding[InkEvidence]) -> str:
    evidence = finding.evidence
    odds = probabilities_in_words(evidence)
    parts = (finding.reason or curve_in_words(evidence), odds and f"probabilities: {odds}")
    return " ".join(map(_sentence, filter(None, parts)))


def _describe(figure: Figure, inks: Sequence[tuple[str, str]]) -> None:
    """A heading in each ink's colour, and under it an account if there is room."""
    step = _WORDS_HEIGHT / max(len(inks), _MOST_DESCRIBED)
    for index, (heading, account) in enumerate(inks):
        top = _WORDS_TOP - index * step
        figure.text(_WORDS_LEFT, top, literal(heading), color=_colour(index), weight="bold", va="top")
        rows = 3 if len(inks) <= _MOST_DESCRIBED else 1
        lines = textwrap.wrap(account, _LINE_CHARACTERS, max_lines=rows, break_on_hyphens=False)
        text = "\n".join(literal(line, _LINE_CHARACTERS) for line in lines)
        figure.text(_WORDS_LEFT, top - 0.026, text, va="top", fontsize=9.5)
