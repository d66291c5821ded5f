"""A verse result's evidence: the poems boxed on the page, and a close view of each."""

from textwrap import shorten

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from foliolens.figures.text import add_title, literal
from foliolens.findings import Box, Finding, PageResult
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import Picture, Pixels
from foliolens.imaging.resizing import crop_within, within
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.options import VerseOptions

_COLOUR = "#d55e00"
_PAGE_PIXELS, _CLOSE_WIDTH, _CLOSE_HEIGHT = 1100, 300, 900
"""About what the figure shows of each at 100 dots an inch."""
_MOST_CLOSE_VIEWS = 6
_MARGIN_SHARE = 0.2
_TITLE_CHARACTERS = 36


def draw(result: PageResult[VerseEvidence], subject: Picture, options: VerseOptions) -> Figure:
    raster = subject.grey(min(_PAGE_PIXELS / max(subject.width, subject.height), 1.0), draft=True)
    numbered = list(enumerate(result.findings, 1))
    closest = sorted(numbered, key=lambda item: -item[1].score)[:_MOST_CLOSE_VIEWS]
    columns = -(-len(closest) // 2)
    figure = Figure(figsize=(7.5 + 3.2 * columns, 10), layout="constrained")
    count = f"{len(numbered) or 'no'} {'block' if len(numbered) == 1 else 'blocks'} of verse"
    add_title(figure, f"{result.source}: {count}", *result.warnings)
    grid = figure.add_gridspec(min(len(closest), 2) or 1, 1 + columns, width_ratios=[2.3] + [1] * columns)
    page = figure.add_subplot(grid[:, 0])
    _show(
        page,
        within(raster.pixels, _PAGE_PIXELS, _PAGE_PIXELS),
        Box(0, 0, subject.width, subject.height),
        subject,
    )
    for number, finding in numbered:
        _outline(page, finding.box)
        tag = {"facecolor": _COLOUR, "linewidth": 0, "pad": 1.5}
        page.text(finding.box.x, finding.box.y, str(number), color="white", va="bottom", bbox=tag)
    for place, (number, finding) in enumerate(closest):
        axes, box = figure.add_subplot(grid[place % 2, 1 + place // 2]), finding.box
        around = box.widened(_MARGIN_SHARE * box.w).clipped(subject.width, subject.height)
        if around.area:
            _show(axes, to_grey(crop_within(subject, around, _CLOSE_WIDTH, _CLOSE_HEIGHT)), around, subject)
        _outline(axes, box)
        axes.set_title(literal(_caption(number, finding)), fontsize=10)
    return figure


def _show(axes: Axes, grey: Pixels, window: Box, picture: Picture) -> None:
    """The axes are in the page's own pixels."""
    if grey.size:
        extent = window.x, window.right, window.bottom, window.y
        axes.imshow(grey, cmap="gray", vmin=0, vmax=255, extent=extent, aspect=picture.pixel_aspect)
    axes.set_axis_off()


def _outline(axes: Axes, box: Box) -> None:
    axes.add_patch(Rectangle((box.x, box.y), box.w, box.h, fill=False, edgecolor=_COLOUR, linewidth=1.6))


def _caption(number: int, finding: Finding[VerseEvidence]) -> str:
    evidence = finding.evidence
    facts = [f"score {finding.score:.2f}"]
    for count, unit in (
        (evidence.lines, "line"),
        (evidence.stanzas, "stanza"),
        (evidence.snippets, "snippet"),
    ):
        if count:
            facts.append(f"{count} {unit}{'s' * (count > 1)}")
    onward = "" if evidence.continues_in is None else f"\nruns on in {evidence.continues_in + 1}"
    title = f"\n{shorten(evidence.poem_title, _TITLE_CHARACTERS)}" if evidence.poem_title else ""
    return f"{number}. {', '.join(facts)}{onward}{title}"
