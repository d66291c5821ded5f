"""An ink result's evidence: false-colour infrared, the ink map, opacity curves and posteriors."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from numpy.typing import NDArray

from foliolens.figures.text import literal
from foliolens.findings import Box, Finding, PageResult
from foliolens.imaging.capture import INFRARED_FROM_NM, Capture
from foliolens.imaging.picture import Pixels
from foliolens.ink.channels import nominal_nm
from foliolens.ink.evidence import Comparison, InkEvidence, OpacityPoint
from foliolens.ink.inputs.captures import open_scene
from foliolens.ink.inputs.ink_map import ink_map, map_inks
from foliolens.ink.options import InkOptions
from foliolens.ink.pictures import false_colour, natural_colour
from foliolens.ink.scene import Scene

__all__ = ["draw", "draw_comparison", "ink_map"]

# Okabe and Ito's colours, which stay apart for colour-blind readers.
INK_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MOST_CANDIDATES = 5


def draw(result: PageResult[InkEvidence], subject: Capture, options: InkOptions) -> Figure:
    if result.model.startswith("ink-published"):
        from foliolens.figures import ink_published

        return ink_published.draw(result, subject, options)
    scene = open_scene(subject, options, options.region)
    findings = result.findings
    names = [f"{number}. {literal(finding.label)}" for number, finding in enumerate(findings, 1)]
    figure = Figure(figsize=(14, 8.5), layout="constrained")
    figure.suptitle(
        f"{result.source}: {', '.join(f.label for f in findings) or 'no ink found'}", parse_math=False
    )
    rows = figure.add_gridspec(2, 1, height_ratios=(1.25, 1))
    above, below = rows[0].subgridspec(1, 3), rows[1].subgridspec(1, 2)
    plain, infrared, mapped = (figure.add_subplot(place) for place in (above[0], above[1], above[2]))
    _draw_pictures(plain, infrared, scene)
    _draw_map(mapped, scene, map_inks(findings, scene, subject, options), names)
    curves, verdicts = figure.add_subplot(below[0]), figure.add_subplot(below[1])
    _draw_curves(curves, [finding.evidence for finding in findings], names)
    if any(finding.evidence.ranking for finding in findings):
        _draw_posteriors(verdicts, findings)
    else:
        _draw_ratios(verdicts, findings, names)
    return figure


def draw_comparison(comparison: Comparison, capture: Capture, options: InkOptions) -> Figure:
    passages = comparison.first, comparison.second
    scene = open_scene(capture, options, Box.around([passage.region for passage in passages]))
    figure = Figure(figsize=(15, 5), layout="constrained")
    figure.suptitle(f"{comparison.verdict}: {comparison.reason}")
    plain, infrared, curves = figure.subplots(1, 3)
    _draw_pictures(plain, infrared, scene)
    for axes in (plain, infrared):
        for (x, y, w, h), colour in zip((passage.region for passage in passages), INK_COLOURS, strict=False):
            axes.add_patch(Rectangle((x, y), w, h, fill=False, edgecolor=colour, linewidth=2))
    names = [f"{name}: {p.label or 'no ink'}" for name, p in zip(("first", "second"), passages, strict=True)]
    _draw_curves(curves, [passage.evidence for passage in passages], names)
    return figure


def _colour(index: int) -> str:
    return INK_COLOURS[index % len(INK_COLOURS)]


def _show(axes: Axes, picture: Pixels, scene: Scene, title: str) -> None:
    window = scene.window
    axes.imshow(picture, extent=(window.x, window.right, window.bottom, window.y))
    axes.set_title(title)
    axes.tick_params(labelsize="x-small")


def _draw_pictures(plain: Axes, infrared: Axes, scene: Scene) -> None:
    _show(plain, natural_colour(scene), scene, "Visible")
    if "infrared" in scene.parts:
        _show(infrared, false_colour(scene), scene, "False-colour infrared: red fades, black stays")
    else:
        infrared.text(0.5, 0.5, "No infrared band", ha="center")
        infrared.set_axis_off()


def _draw_map(axes: Axes, scene: Scene, numbers: NDArray[np.uint8], names: Sequence[str]) -> None:
    picture = 175 + false_colour(scene).mean(axis=2, keepdims=True).repeat(3, axis=2) * (80 / 255)
    for index in range(len(names)):
        picture[numbers == index + 1] = np.multiply(to_rgb(_colour(index)), 255)
    _show(axes, picture.astype(np.uint8), scene, "Ink map")
    if names:
        handles = [Patch(color=_colour(index)) for index in range(len(names))]
        axes.legend(handles, names, loc="upper center", bbox_to_anchor=(0.5, -0.06), ncols=3, frameon=False)


def _draw_curves(axes: Axes, inks: Sequence[InkEvidence], names: Sequence[str]) -> None:
    points: Sequence[OpacityPoint] = ()
    for index, (ink, name) in enumerate(zip(inks, names, strict=True)):
        if not ink.opacity:
            continue
        points, colour = ink.opacity, _colour(index)
        nm = [point.wavelength_nm or nominal_nm(point.band) for point in points]
        axes.fill_between(
            nm, [p.low for p in points], [p.high for p in points], color=colour, alpha=0.18, lw=0
        )
        axes.plot(
            nm, [p.opacity for p in points], "o-", color=colour, label=name, ms=4 if len(nm) < 24 else 0
        )
        axes.plot(nm, np.array([point.edge for point in points], float), ":", color=colour)
    if points:
        if any(point.wavelength_nm is None for point in points):
            axes.set_xticks(nm, [point.band.removeprefix("VIS ") for point in points])
        else:
            axes.set_xlabel("wavelength (nm)")
        left, right = axes.get_xlim()
        axes.axvspan(min(INFRARED_FROM_NM, right), right, color="0.95", zorder=0)
        axes.set_xlim(left, right)
        axes.legend(frameon=False)
    axes.set(title="Stroke cores, with their spread; edges dotted", ylabel="opacity")
    axes.set_ylim(min(axes.get_ylim()[0], 0), 1)


def _draw_ratios(axes: Axes, findings: Sequence[Finding[InkEvidence]], names: Sequence[str]) -> None:
    longest = 1.4
    for row, finding in enumerate(findings):
        ratio = finding.evidence.infrared_ratio
        if ratio is None:
            axes.text(longest / 2, row, "not judged by this ratio", ha="center", va="center", color="0.4")
            continue
        low, high = ratio.non_carbon_below, ratio.carbon_above
        for start, end, shade, word in (
            (0, low, "#f6e3c8", "non-carbon"),
            (low, high, "0.93", "overlap"),
            (high, longest, "0.78", "carbon"),
        ):
            axes.barh(row, end - start, 0.6, start, color=shade)
            axes.text((start + end) / 2, row + 0.22, word, ha="center", va="center", fontsize="small")
        at = float(np.clip(ratio.value, 0.01, longest - 0.02))
        axes.plot(at, row, ">" if ratio.value > longest else "o", color=_colour(row), ms=11)
        axes.text(min(at, longest - 0.05), row - 0.16, f"{ratio.value:.2f}", ha="center", va="center")
    axes.set_yticks(range(len(names)), names)
    axes.set(title="Density in the infrared over density in the visible", xlim=(0, longest))
    axes.set_ylim(max(len(names), 2) - 0.5, -0.5)


def _draw_posteriors(axes: Axes, findings: Sequence[Finding[InkEvidence]]) -> None:
    bars = [
        (literal(candidate.label), candidate.posterior, _colour(index))
        for index, finding in enumerate(findings)
        for candidate in finding.evidence.ranking[: max(2, 2 * _MOST_CANDIDATES // len(findings))]
    ]
    labels, posteriors, colours = zip(*bars, strict=True)
    axes.bar_label(axes.barh(range(len(bars)), posteriors, color=colours), fmt="%.2f", padding=3)
    axes.set_yticks(range(len(bars)), labels)
    axes.set(title="Posteriors over the library", xlim=(0, 1.08))
    axes.invert_yaxis()
