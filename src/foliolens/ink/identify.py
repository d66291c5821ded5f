"""The default ink analysis: from a prepared scene to a finding for each ink."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from foliolens.findings import UNDETERMINED, Box, Finding, Reading
from foliolens.imaging.picture import Mask
from foliolens.ink.evidence import NONE_OF_THESE, InkCandidate, InkEvidence, OpacityPoint
from foliolens.ink.families import CARBON, PageClues, Verdict, is_pencil, judge_family, page_clues
from foliolens.ink.limits import Limits
from foliolens.ink.posteriors import Library
from foliolens.ink.scene import Scene
from foliolens.ink.separation import Group, separate_inks, split_by_library
from foliolens.ink.shapes import is_stroked
from foliolens.ink.strokes import Strokes
from foliolens.ink.thickness import weighted_quantile
from foliolens.ink.writing import Writing, measure_writing

_MINOR_SHARE = 0.3
_LEAST_POSTERIOR = 0.5


@dataclass(frozen=True)
class Ink:
    strokes: Strokes
    mask: Mask
    """On the scene's grid."""
    finding: Finding[InkEvidence]


@dataclass(frozen=True)
class Inks:
    inks: tuple[Ink, ...]
    """The one with the most pixels first, but pencil after the inks."""
    warnings: tuple[str, ...]
    doubt: str | None = None

    @property
    def reading(self) -> Reading[InkEvidence]:
        return Reading(tuple(ink.finding for ink in self.inks), self.warnings)


def identify_inks(
    scene: Scene,
    limits: Limits,
    library: Library | None = None,
    region: Box | None = None,
    mask: Mask | None = None,
) -> Inks:
    writing = measure_writing(scene, region, mask)
    if writing.strokes is None:
        return Inks((), writing.warnings)
    groups = _groups(writing, limits)
    if library is not None:
        library.check_covers(scene.channels, writing.strokes.support is not None)
        groups = [part for group in groups for part in split_by_library(writing.strokes, group, library)]
    inks = [writing.strokes[group] for group in groups]
    clues = page_clues(inks, limits)
    verdicts = [judge_family(ink, limits, clues) for ink in inks]
    if (region is not None or mask is not None) and any(
        v.label == UNDETERMINED and v.ratio for v in verdicts
    ):
        clues = _clues_from_whole(scene, limits)
        verdicts = [judge_family(ink, limits, clues) for ink in inks]
    found = [_ink(writing, group, verdict, library) for group, verdict in zip(groups, verdicts, strict=True)]
    pencil = [
        v.label == CARBON and is_pencil(ink, limits, clues) for ink, v in zip(inks, verdicts, strict=True)
    ]
    order = sorted(range(len(found)), key=lambda index: (pencil[index], -inks[index].pixels.sum()))
    return Inks(tuple(found[index] for index in order), writing.warnings, writing.doubt)


def _groups(writing: Writing, limits: Limits) -> list[Group]:
    """The inks, less any minor one that is spots or holes and not writing."""
    strokes = writing.strokes
    if strokes is None:
        return []
    if writing.doubt:
        return [np.arange(len(strokes))]
    main, *others = separate_inks(strokes, limits)
    least = _MINOR_SHARE * strokes.pixels.sum()
    return [main, *(g for g in others if strokes.pixels[g].sum() > least or is_stroked(writing.mask_of(g)))]


def _clues_from_whole(scene: Scene, limits: Limits) -> PageClues:
    whole = measure_writing(scene)
    return page_clues([whole.strokes[group] for group in _groups(whole, limits) if whole.strokes], limits)


def _ink(writing: Writing, group: Group, verdict: Verdict, library: Library | None) -> Ink:
    assert writing.strokes is not None
    scene, strokes, mask = writing.scene, writing.strokes[group], writing.mask_of(group)
    evidence = InkEvidence(
        pixels=round(strokes.pixels.sum() * scene.window.area / mask.size),
        opacity=opacity_curve(strokes),
        infrared_ratio=verdict.ratio,
        alignments=scene.alignments,
    )
    if library is not None:
        evidence = replace(evidence, ranking=library.rank(strokes), family=verdict.label)
        verdict = library_verdict(evidence.ranking)
    if writing.doubt:
        verdict = Verdict(UNDETERMINED, 0.5, writing.doubt)
        evidence = replace(evidence, ranking=(), family=None, infrared_ratio=None)
    box = scene.to_capture(Box(*cv2.boundingRect(mask.view(np.uint8))))
    return Ink(strokes, mask, Finding(verdict.label, verdict.score, box, evidence, reason=verdict.reason))


def library_verdict(ranking: Sequence[InkCandidate]) -> Verdict:
    best, second = ranking[:2]
    if best.label == NONE_OF_THESE:
        return Verdict(
            UNDETERMINED,
            best.posterior,
            f"{NONE_OF_THESE}: no ink of the library fits; the nearest is {second.label}",
        )
    if best.posterior < _LEAST_POSTERIOR:
        rivals = (f"{candidate.label} ({candidate.posterior:.0%})" for candidate in (best, second))
        reason = f"these bands do not part {' from '.join(rivals)}"
        return Verdict(UNDETERMINED, best.posterior, reason)
    return Verdict(best.label, best.posterior)


def opacity_curve(strokes: Strokes) -> tuple[OpacityPoint, ...]:
    """From short waves to long; the spread is from the 10th to the 90th percentile of the strokes."""
    densities = [weighted_quantile(strokes.core, strokes.pixels, share) for share in (0.5, 0.1, 0.9)]
    densities.append(weighted_quantile(strokes.edge, strokes.pixels, 0.5))
    rows = np.round(1 - np.exp(-np.transpose(densities)), 3).tolist()
    points = zip(strokes.channels, rows, strokes.clipped, strict=True)
    return tuple(
        OpacityPoint(channel.name, None if channel.broad else channel.nm, median, low, high, edge, clipped)
        for channel, (median, low, high, edge), clipped in sorted(points, key=lambda point: point[0].nm)
    )
