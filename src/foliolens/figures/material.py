"""A material result's evidence: outlines, ink, each sample's vote, the bare surface and its spectrum."""

import math
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon, Rectangle

from foliolens.figures.text import add_title, literal
from foliolens.findings import UNDETERMINED, Finding, PageResult
from foliolens.imaging.masks import open_mask
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.imaging.resizing import resized
from foliolens.material.analysis import MaterialAnalysis
from foliolens.material.description import working_sampler
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.exports.cutouts import surfaces_of
from foliolens.material.fragments import Fragment
from foliolens.material.inputs.close_up import CloseUp, close_up
from foliolens.material.measuring.display import enhanced_patch
from foliolens.material.options import MaterialOptions
from foliolens.material.surface import ink_on
from foliolens.material.wording import measurements

INK, BARE, GROUND = 0, 255, 170
"""Grey levels of the ink panel."""
_LONG_SIDE = 1600
_INK_SIDE = 1400  # Pixels, of a square as large as all the fragments, at which their ink is found.
_MOST_ROWS = 3
_ROW_INCHES = 3.1
_MOST_CANDIDATES = 5
_CHARACTERS_A_ROW = 38
_colour_of = MaterialAnalysis().colour_of


def draw(result: PageResult[MaterialEvidence], subject: Picture, options: MaterialOptions) -> Figure:
    """The page and its ink, then a row of close-ups and measurements for each of the largest fragments."""
    fragments, findings = surfaces_of(result, subject), result.findings
    shown = min(len(findings), _MOST_ROWS)
    top = 1 + min(6.2 * subject.height / subject.width, 7)
    figure = Figure(figsize=(13, top + _ROW_INCHES * shown), layout="constrained")
    add_title(figure, result.source, *result.warnings)
    grid = figure.add_gridspec(1 + shown, 1, height_ratios=[top] + [_ROW_INCHES] * shown)
    page, inked = grid[0].subgridspec(1, 2).subplots(squeeze=False)[0]
    _draw_page(page, inked, subject, fragments, open_mask(options.mask, subject))
    for number, finding in enumerate(findings, 1):
        _draw_finding(page, number, finding)
    if labels := sorted({candidate.label for finding in findings for candidate in finding.evidence.ranking}):
        keys = [Patch(color=_colour_of(label)) for label in labels]
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.05), "ncols": 4, "frameon": False}
        page.legend(keys, [literal(label) for label in labels], **below)
    for row, (finding, fragment) in enumerate(zip(findings[:shown], fragments, strict=False), 1):
        *pictures, ranking, words = (
            grid[row].subgridspec(1, 5, width_ratios=(1, 1, 1, 0.9, 1.1)).subplots(squeeze=False)[0]
        )
        boxes = sorted((sample.box for sample in finding.evidence.samples), key=lambda box: box.area)
        sample = close_up(result, subject, fragment, boxes[len(boxes) // 2], options) if boxes else None
        _draw_close_up(pictures, row, sample)
        if laid := finding.evidence.laid_lines:
            _draw_laid_lines(pictures[-1], enhanced_patch(working_sampler(subject, fragment), laid))
        _draw_ranking(ranking, row, finding)
        _write_measurements(words, finding)
    return figure


def _draw_page(
    page: Axes, inked: Axes, picture: Picture, fragments: list[Fragment], ink: Mask | None
) -> None:
    scale = min(_LONG_SIDE / max(picture.width, picture.height), 1.0)
    pixels = resized(picture.colour(scale).pixels, picture.width * scale, picture.height * scale)
    panel = np.full(pixels.shape[:2], GROUND, np.uint8)
    ink_scale = _INK_SIDE / math.sqrt(sum(fragment.box.area for fragment in fragments) or 1)
    for fragment in fragments:
        sampler = working_sampler(picture, fragment, ink)
        written, surface = ink_on(sampler, min(ink_scale, sampler.scale))
        part = panel[fragment.box.scaled(scale, scale).slices]
        if part.size:
            tones, opacity = (
                resized(one.astype(np.uint8), *part.shape[::-1])
                for one in (np.where(written, INK, BARE), surface)
            )
            np.copyto(part, tones, where=opacity > 0)
    extent = (0, picture.width, picture.height, 0)
    page.imshow(pixels, extent=extent)
    page.set(title="Outlines, and how each sample voted", xlim=extent[:2], ylim=extent[2:])
    inked.imshow(panel, extent=extent, cmap="gray", vmin=0, vmax=255)
    inked.set_title("Ink (black), bare surface (white), ground and holes (grey)")
    for axes in (page, inked):
        axes.tick_params(labelsize="x-small")


def _draw_finding(axes: Axes, number: int, finding: Finding[MaterialEvidence]) -> None:
    colour, box = _colour_of(finding.label), finding.box
    axes.add_patch(Polygon(finding.outline or Fragment.filling(box).outline, fill=False, color=colour, lw=2))
    for sample in finding.evidence.samples:
        x, y, w, h = sample.box
        voted = _colour_of(sample.label)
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
    if laid := finding.evidence.laid_lines:
        x, y, w, h = laid.patch
        axes.add_patch(Rectangle((x, y), w, h, fill=False, color="black", lw=1.2, linestyle="--"))
    tag = {"facecolor": colour, "linewidth": 0, "pad": 2}
    axes.text(box.x, box.y, literal(f"{number} {finding.label}"), va="top", bbox=tag)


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


def _draw_laid_lines(axes: Axes, patch: Pixels) -> None:
    axes.clear()
    axes.set_axis_off()
    axes.imshow(patch)
    axes.set_title("Laid lines (dashed box)")


def _write_measurements(axes: Axes, finding: Finding[MaterialEvidence]) -> None:
    lines = [f"{name}: {value}" for name, value in measurements(finding.evidence)]
    if finding.label == UNDETERMINED:
        lines.insert(0, finding.reason or "")
    rows = (
        literal(row)
        for line in lines
        for row in textwrap.wrap(line, _CHARACTERS_A_ROW, subsequent_indent="  ")
    )
    axes.set_axis_off()
    axes.text(0, 1, "\n".join(rows), va="top", fontsize="small", linespacing=1.6)


def _draw_ranking(axes: Axes, number: int, finding: Finding[MaterialEvidence]) -> None:
    axes.set_title(literal(f"{number} {finding.label}"))
    ranking = finding.evidence.ranking[:_MOST_CANDIDATES][::-1]
    bars = axes.barh(
        [literal(candidate.label) for candidate in ranking],
        [candidate.score for candidate in ranking],
        color=[_colour_of(candidate.label) for candidate in ranking],
    )
    axes.bar_label(bars, fmt="%.2f", padding=2)
    axes.set(xlim=(0, 1.3), xticks=(0, 0.5, 1))
    if not ranking:
        axes.set_yticks(())
