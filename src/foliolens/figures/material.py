"""A material result's evidence: outlines, ink, each sample's vote, the bare surface and its spectrum."""

import math

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon, Rectangle

from foliolens.figures.text import literal
from foliolens.findings import UNDETERMINED, Box, Finding, PageResult
from foliolens.imaging.masks import open_mask
from foliolens.imaging.picture import Mask, Picture
from foliolens.learning.inkmask import find_ink
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.exports.cutouts import surfaces_of
from foliolens.material.fragments import Fragment
from foliolens.material.inputs.close_up import CloseUp, close_up
from foliolens.material.options import MaterialOptions

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#009e73", "#56b4e9", "#e69f00", "#cc79a7", "#0072b2", "#f0e442", "#d55e00")
_NO_ANSWER = "#999999"
_LONG_SIDE = 1600
_MOST_ROWS = 3
_ROW_INCHES = 3.1
_MOST_CANDIDATES = 5

Palette = dict[str, str]


def draw(result: PageResult[MaterialEvidence], subject: Picture, options: MaterialOptions) -> Figure:
    ink = open_mask(options.mask, subject)
    fragments, findings = surfaces_of(result, subject), result.findings
    labels = sorted({candidate.label for finding in findings for candidate in finding.evidence.ranking})
    palette = {label: _COLOURS[index % len(_COLOURS)] for index, label in enumerate(labels)}
    shown = min(len(findings), _MOST_ROWS)
    top = 1 + min(6.2 * subject.height / subject.width, 7)
    figure = Figure(figsize=(13, top + _ROW_INCHES * shown), layout="constrained")
    figure.suptitle("\n".join([result.source, *result.warnings]), parse_math=False, wrap=True)
    grid = figure.add_gridspec(1 + shown, 1, height_ratios=[top] + [_ROW_INCHES] * shown)
    page, inked = grid[0].subgridspec(1, 2).subplots(squeeze=False)[0]
    _draw_page(page, inked, subject, fragments, ink)
    for number, finding in enumerate(findings, 1):
        _draw_finding(page, number, finding, palette)
    if palette:
        keys = [Patch(color=colour) for colour in palette.values()]
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.05), "ncols": 4, "frameon": False}
        page.legend(keys, [literal(label) for label in palette], **below)
    for row, (finding, fragment) in enumerate(zip(findings[:shown], fragments, strict=False), 1):
        *pictures, ranking = (
            grid[row].subgridspec(1, 4, width_ratios=(1, 1, 1, 1.4)).subplots(squeeze=False)[0]
        )
        boxes = [sample.box for sample in finding.evidence.samples]
        middle = sorted(boxes, key=lambda box: box.area)[len(boxes) // 2] if boxes else None
        _draw_close_up(
            pictures, row, close_up(result, subject, fragment, middle, options) if middle else None
        )
        _draw_ranking(ranking, row, finding, palette)
    return figure


def _draw_page(
    page: Axes, inked: Axes, picture: Picture, fragments: list[Fragment], ink: Mask | None
) -> None:
    scale = min(_LONG_SIDE / max(picture.width, picture.height), 1.0)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    pixels = np.asarray(
        cv2.resize(picture.colour(scale).pixels, size, interpolation=cv2.INTER_AREA), np.uint8
    )
    written = find_ink(pixels) if ink is None else cv2.resize(ink.astype(np.uint8), size) > 0
    surface = np.zeros_like(written)
    for fragment in fragments:
        surface |= fragment.mask(Box(0, 0, picture.width, picture.height), pixels.shape)
    mask = np.where(surface, np.where(written, 0, 255), 170)
    extent = (0, picture.width, picture.height, 0)
    page.imshow(pixels, extent=extent)
    page.set(title="Outlines, and how each sample voted", xlim=extent[:2], ylim=extent[2:])
    inked.imshow(mask, extent=extent, cmap="gray", vmin=0, vmax=255)
    inked.set_title("Ink (black), bare surface (white), ground and holes (grey)")
    for axes in (page, inked):
        axes.tick_params(labelsize="x-small")


def _draw_finding(axes: Axes, number: int, finding: Finding[MaterialEvidence], palette: Palette) -> None:
    colour, box = palette.get(finding.label, _NO_ANSWER), finding.box
    axes.add_patch(Polygon(finding.outline or Fragment.filling(box).outline, fill=False, color=colour, lw=2))
    for sample in finding.evidence.samples:
        x, y, w, h = sample.box
        voted = palette.get(sample.label, _NO_ANSWER)
        # Windows overlap, so a dot tells each one's vote better than its frame does.
        axes.add_patch(Rectangle((x, y), w, h, fill=False, color=voted, lw=0.6, alpha=0.6))
        axes.plot(
            x + w / 2, y + h / 2, "o", color=voted, markeredgecolor="black", markeredgewidth=0.5, zorder=2.5
        )
    if (degrees := finding.evidence.fibre_degrees) is not None:
        centre = np.array([box.x + box.w / 2, box.y + box.h / 2])
        reach = (
            0.35
            * min(box.w, box.h)
            * np.array([math.cos(math.radians(degrees)), -math.sin(math.radians(degrees))])
        )
        arrow = {"arrowstyle": "<->", "color": "white", "linewidth": 2}
        axes.annotate("", tuple(centre + reach), tuple(centre - reach), arrowprops=arrow)
    tag = {"facecolor": colour, "linewidth": 0, "pad": 2}
    axes.text(box.x, box.y, f"{number} {finding.label}", va="top", bbox=tag, parse_math=False)


def _draw_close_up(panels: list[Axes], number: int, sample: CloseUp | None) -> None:
    for axes in panels:
        axes.set_axis_off()
    if sample is None:
        return
    photograph, surface, spectrum = panels
    photograph.imshow(sample.photograph)
    photograph.set_title(f"A sample of {number}")
    for axes, values, colours, title in (
        (surface, sample.surface, "gray", "Its surface, ink filled in"),
        (spectrum, sample.spectrum, "magma", "Its log spectrum"),
    ):
        low, high = np.percentile(values, (1, 99.5))
        axes.imshow(values, cmap=colours, vmin=low, vmax=high)
        axes.set_title(title)


def _draw_ranking(axes: Axes, number: int, finding: Finding[MaterialEvidence], palette: Palette) -> None:
    evidence = finding.evidence
    facts = [finding.reason or ""] if finding.label == UNDETERMINED else []
    if evidence.size_mm:
        facts.append("{:.0f} x {:.0f} mm".format(*evidence.size_mm))
    if evidence.fibre_degrees is not None:
        facts.append(f"fibres at {evidence.fibre_degrees:.0f}\N{DEGREE SIGN}")
    axes.set_title(f"{number} {finding.label}", parse_math=False)
    axes.set_xlabel("; ".join(facts), wrap=True, parse_math=False)
    ranking = evidence.ranking[:_MOST_CANDIDATES][::-1]
    bars = axes.barh(
        [literal(candidate.label) for candidate in ranking],
        [candidate.score for candidate in ranking],
        color=[palette[candidate.label] for candidate in ranking],
    )
    axes.bar_label(bars, fmt="%.2f", padding=2)
    axes.set(xlim=(0, 1.15), xticks=(0, 0.5, 1))
    if not ranking:
        axes.set_yticks(())
