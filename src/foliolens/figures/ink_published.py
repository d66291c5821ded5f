"""The published ink method's evidence: isolated ink, grey-level distributions and posteriors."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from foliolens.figures.text import add_title, literal
from foliolens.findings import PageResult
from foliolens.imaging.capture import Capture
from foliolens.ink.evidence import BandVerdict, InkEvidence, ReferenceMixture
from foliolens.ink.options import InkOptions
from foliolens.ink.published.bayes import STRONG_BELOW, describe_mixture
from foliolens.ink.published.library import library_of
from foliolens.ink.published.method import isolate
from foliolens.ink.published.thickest import ThickInk
from foliolens.learning.models import Model

_LEGEND_INKS = 10
_GREY_LEVEL = "grey level (0-255)"

Colours = dict[str, tuple[float, ...]]


def draw(result: PageResult[InkEvidence], subject: Capture, options: InkOptions) -> Figure:
    """A row for each light."""
    inks = list(isolate(subject, options)[1].values())
    verdicts = {verdict.band: verdict for finding in result.findings for verdict in finding.evidence.bands}
    figure = Figure(figsize=(16, 0.5 + 3.6 * max(len(inks), 1)), layout="constrained")
    answer = ", ".join(finding.reason or finding.label for finding in result.findings) or "no ink found"
    add_title(figure, f"{result.source}: {answer}")
    for row, ink in enumerate(inks):
        verdict = verdicts.get(ink.band)
        panels = [
            figure.add_subplot(len(inks), 4, 4 * row + column + 1) for column in range(4 if verdict else 1)
        ]
        _draw_isolated(panels[0], ink, marked=verdict is not None)
        if verdict:
            colours = _colours([candidate.label for candidate in verdict.ranking])
            _draw_distributions(panels[1], ink, verdict, colours)
            _draw_layers(panels[2], verdict, colours)
            _draw_ranking(panels[3], verdict, colours)
    return figure


def draw_library(model: Model) -> Figure:
    """Every ink's mixtures, a curve for each layer, as in the paper's Figures 1 and 2."""
    library = library_of(model)
    figure = Figure(figsize=(11, 3.8 * len(library)), layout="constrained")
    for row, (light, mixtures) in enumerate(library.items(), 1):
        axes = figure.add_subplot(len(library), 1, row)
        curves = [describe_mixture(mixtures, index) for index in range(len(mixtures.inks))]
        _draw_mixtures(axes, curves, _colours(mixtures.inks))
        axes.set(title=f"Reference inks, {light}")
    return figure


def _colours(inks: Sequence[str]) -> Colours:
    return {ink: colormaps["tab10"](index % 10) for index, ink in enumerate(sorted(set(inks)))}


def _draw_isolated(axes: Axes, ink: ThickInk, marked: bool) -> None:
    low, high = np.percentile(ink.grey, (0.5, 99.5))
    shown = np.repeat(np.clip((ink.grey - low) / max(high - low, 1e-6), 0, 1)[..., None], 3, axis=2)
    if marked:
        shown[ink.mask] = (0.9, 0.3, 0.1)
    axes.imshow(shown)
    axes.set(title=f"{ink.band}: thickest ink" if marked else ink.band, xticks=[], yticks=[])


def _draw_distributions(axes: Axes, ink: ThickInk, verdict: BandVerdict, colours: Colours) -> None:
    heights, _, _ = axes.hist(ink.levels, bins="sqrt", density=True, color="0.75")
    _draw_mixtures(axes, verdict.mixtures[:_LEGEND_INKS], colours)
    axes.set(title="This ink (grey) and each ink's nearest layer")
    axes.set_ylim(0, min(axes.get_ylim()[1], 3 * float(np.max(heights))))


def _draw_mixtures(axes: Axes, mixtures: Sequence[ReferenceMixture], colours: Colours) -> None:
    lines = {}
    for mixture in mixtures:
        means, deviations = np.array(mixture.means), np.array(mixture.deviations)
        levels = np.sort((means + deviations * np.linspace(-4, 4, 80)[:, None]).ravel())
        bells = np.exp(-(((levels[:, None] - means) / deviations) ** 2) / 2) / (
            deviations * np.sqrt(2 * np.pi)
        )
        (lines[mixture.label],) = axes.plot(
            levels, bells @ mixture.weights, color=colours[mixture.label], lw=1.2
        )
    axes.legend(lines.values(), list(map(literal, lines)), fontsize="x-small", ncols=2, frameon=False)
    axes.set(xlabel=_GREY_LEVEL, ylabel="density")


def _draw_layers(axes: Axes, verdict: BandVerdict, colours: Colours) -> None:
    """The paper's Figure 7."""
    labels = np.array([layer.label for layer in verdict.layers])
    heights = [layer.posterior for layer in verdict.layers]
    axes.bar(range(len(labels)), heights, color=[colours[label] for label in labels])
    middles = [np.flatnonzero(labels == ink).mean() for ink in colours]
    axes.set_xticks(middles, list(map(literal, colours)), rotation=40, ha="right", fontsize="small")
    axes.set(title="Each ink's layers, thin to thick", ylabel="posterior")


def _draw_ranking(axes: Axes, verdict: BandVerdict, colours: Colours) -> None:
    ranking = verdict.ranking[:_LEGEND_INKS][::-1]
    axes.barh(
        [literal(candidate.label) for candidate in ranking],
        [candidate.posterior for candidate in ranking],
        color=[colours[candidate.label] for candidate in ranking],
    )
    axes.axvline(STRONG_BELOW, color="black", linestyle=":", linewidth=1)
    strength = "strong" if verdict.strong else "weak"
    axes.set(title=f"Ranking: {strength} by the {STRONG_BELOW} rule", xlabel="posterior", xlim=(0, 1))
