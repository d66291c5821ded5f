"""A verse result's evidence: the poems boxed on the page, and a close view of each."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from foliolens.evidence.verse import VerseEvidence
from foliolens.findings import Box, Finding, PageResult
from foliolens.imaging.picture import Picture, Raster
from foliolens.verse.contrast import rescale
from foliolens.verse.options import VerseOptions

_COLOUR = "#d55e00"
_LONG_SIDE = 2200
_MOST_CLOSE_VIEWS = 6
_MARGIN_SHARE = 0.2


def draw(result: PageResult[VerseEvidence], subject: Picture, options: VerseOptions) -> Figure:
    raster = subject.grey(min(_LONG_SIDE / max(subject.width, subject.height), 1.0), draft=True)
    numbered = list(enumerate(result.findings, 1))
    closest = sorted(numbered, key=lambda item: -item[1].score)[:_MOST_CLOSE_VIEWS]
    columns = -(-len(closest) // 2)
    figure = Figure(figsize=(7.5 + 3.2 * columns, 10), layout="constrained")
    count = f"{len(numbered) or 'no'} {'block' if len(numbered) == 1 else 'blocks'} of verse"
    figure.suptitle("\n".join([f"{result.source}: {count}", *result.warnings]), parse_math=False, wrap=True)
    grid = figure.add_gridspec(min(len(closest), 2) or 1, 1 + columns, width_ratios=[2.3] + [1] * columns)
    page = figure.add_subplot(grid[:, 0])
    _show(page, raster, Box(0, 0, subject.width, subject.height))
    for number, finding in numbered:
        _outline(page, finding.box)
        tag = {"facecolor": _COLOUR, "linewidth": 0, "pad": 1.5}
        page.text(finding.box.x, finding.box.y, str(number), color="white", va="bottom", bbox=tag)
    for place, (number, finding) in enumerate(closest):
        axes, box = figure.add_subplot(grid[place % 2, 1 + place // 2]), finding.box
        margin = _MARGIN_SHARE * box.w
        around = Box.from_edges(box.x - margin, box.y - margin, box.right + margin, box.bottom + margin)
        _show(axes, raster, around.clipped(subject.width, subject.height))
        _outline(axes, box)
        axes.set_title(_caption(number, finding), fontsize=10, parse_math=False)
    return figure


def _show(axes: Axes, raster: Raster, window: Box) -> None:
    """The axes are in the page's own pixels."""
    rows, columns = raster.pixels.shape
    pixels = raster.pixels[raster.from_page(window).clipped(columns, rows).slices]
    if pixels.size:
        pixels = rescale(pixels, min(_LONG_SIDE / max(pixels.shape), 1.0))
        extent = window.x, window.right, window.bottom, window.y
        axes.imshow(
            pixels, cmap="gray", vmin=0, vmax=255, extent=extent, aspect=raster.scale_y / raster.scale_x
        )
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
    return f"{number}. {', '.join(facts)}{onward}"
