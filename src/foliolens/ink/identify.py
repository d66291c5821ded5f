"""The default ink method: from aligned bands to a finding for each ink."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from foliolens.findings import UNDETERMINED, Box, Finding, Reading
from foliolens.imaging.picture import Mask
from foliolens.ink.channels import by_part
from foliolens.ink.checking.aligned import AlignedBands
from foliolens.ink.evidence import CLEAR_MAJORITY, NONE_OF_THESE, InkCandidate, InkEvidence
from foliolens.ink.judging.families import (
    CARBON,
    COLOURED,
    NON_CARBON,
    SURE,
    Verdict,
    judge_family,
    likely_family,
)
from foliolens.ink.judging.likeness import opacity_points
from foliolens.ink.judging.posteriors import Library
from foliolens.ink.judging.separation import (
    Group,
    is_fringe,
    overlaid_groups,
    separate_inks,
    split_by_library,
)
from foliolens.ink.measuring.masks import packed
from foliolens.ink.measuring.strokes import Strokes
from foliolens.ink.measuring.writing import RoleClues, Writing, measure_writing
from foliolens.ink.planes import bounding_box, components

# Pencil has at most this share of the visible density of the ink beside it; on the Faust leaf it has 0.6.
_PENCIL_SHARE = 0.75
# That ink must have this share of the pencil's pixels, which specks do not reach.
_FAIR_SHARE = 0.2
# A worm track has at least this share of its pixels in its two largest parts; a word has more parts.
_LONE_SHARE = 0.85
_LONE_MARK = "these marks may be worm tracks or holes; if they are ink, mark them with --region"
_NOT_WRITING = (
    "these marks may be only specks, cracks, stains or the rim of the sheet; if they are ink, mark them with "
    "--region"
)
_FRINGE = "it may be only a stain, or the edge of the ink beside it; if it is ink, mark it with --region"


@dataclass(frozen=True)
class Ink:
    strokes: Strokes
    mask: Mask
    """On the grid that it was measured on."""
    finding: Finding[InkEvidence]
    darkness: float
    """The density in its darkest visible part; 0 for a paint, which says nothing of how dark an ink is."""


@dataclass(frozen=True)
class Inks:
    inks: tuple[Ink, ...]
    """The one with the most pixels first, but pencil after the inks, and doubtful marks last."""
    warnings: tuple[str, ...]
    searched: Box | None = None
    fault: str | None = None
    """Why a search that found no ink proves nothing."""

    @property
    def reading(self) -> Reading[InkEvidence]:
        if self.fault and self.searched:
            unknown = Finding(
                UNDETERMINED, 0.0, self.searched, InkEvidence(fault=self.fault), reason=self.fault
            )
            return Reading((unknown,), self.warnings)
        return Reading(tuple(ink.finding for ink in self.inks), self.warnings)


def identify_inks(
    bands: AlignedBands, library: Library | None = None, region: Box | None = None, mask: Mask | None = None
) -> Inks:
    """Every ink in the bands, or in a `region` or `mask` of them, which are in the capture's pixels."""
    writing = measure_writing(bands, region, mask)
    strokes = writing.strokes
    if strokes is None:
        return Inks((), writing.warnings, (region or bands.window).intersection(bands.window), writing.fault)
    groups = [np.arange(len(strokes))] if writing.fault else separate_inks(strokes, writing.clues)
    if library is not None:
        library.check_covers(bands.channels, strokes.against_support)
        groups = [part for group in groups for part in split_by_library(strokes, group, library)]
    overlaid = overlaid_groups(strokes, groups, writing.clues)
    kept = {at: group for at, group in enumerate(groups) if at not in overlaid}
    inks = [
        _ink(writing, group, [groups[one] for one, owner in overlaid.items() if owner == at], library)
        for at, group in kept.items()
    ]
    marked = region is not None or mask is not None
    judged = strokes.against_support and not writing.fault
    doubts = _doubts(writing, list(kept.values()), inks, marked) if judged else [None] * len(inks)
    sound = [ink for ink, doubt in zip(inks, doubts, strict=True) if not doubt]
    doubtful = [_withheld(ink, doubt) for ink, doubt in zip(inks, doubts, strict=True) if doubt]
    sound = sorted(sound, key=lambda ink: (_is_pencil(ink, sound), -ink.finding.evidence.pixels))
    return Inks((*sound, *sorted(doubtful, key=lambda ink: -ink.finding.evidence.pixels)), writing.warnings)


def library_ranking(library: Library, strokes: Strokes, clues: RoleClues) -> tuple[InkCandidate, ...]:
    """The library's posteriors, best first. A paint is never one of its black or brown inks."""
    if likely_family(strokes, clues, 0.5) != COLOURED:
        return library.rank(strokes)
    families = {
        label: likely_family(library.written_with(label, strokes), clues) for label in library.labels[:-1]
    }
    return library.rank(
        strokes, [label for label, family in families.items() if family in (CARBON, NON_CARBON)]
    )


def library_verdict(ranking: Sequence[InkCandidate]) -> Verdict:
    """The answer that a library's posteriors give; they are best first."""
    best, second = ranking[:2]
    if best.label == NONE_OF_THESE:
        reason = f"{NONE_OF_THESE}: no ink of the library fits; the nearest is {second.label}"
    elif best.posterior < CLEAR_MAJORITY:
        rivals = (f"{candidate.label} ({candidate.posterior:.0%})" for candidate in (best, second))
        reason = f"these bands do not part {' from '.join(rivals)}"
    else:
        return Verdict(best.label, best.posterior)
    return Verdict(UNDETERMINED, best.posterior, reason)


def _ink(writing: Writing, group: Group, overlaid: Sequence[Group], library: Library | None) -> Ink:
    """The `overlaid` pieces are of this ink too, but lie over another and so are not measured."""
    assert writing.strokes is not None
    bands, strokes, mask = (
        writing.bands,
        writing.strokes[group],
        writing.mask_of(np.concatenate([group, *overlaid])),
    )
    verdict = (
        Verdict(UNDETERMINED, 0.0, writing.fault) if writing.fault else judge_family(strokes, writing.clues)
    )
    extent = bounding_box(mask)
    box = bands.to_capture(extent)
    evidence = InkEvidence(
        pixels=round(int(mask.sum()) * bands.window.area / mask.size),
        opacity=opacity_points(strokes),
        infrared_ratio=verdict.ratio,
        alignments=bands.alignments,
        families=verdict.families,
        colour=verdict.colour,
        fault=writing.fault or (verdict.reason if verdict.swapped else None),
        mask=packed(mask[extent.slices], box),
    )
    if library is not None and not evidence.fault:
        ranking = library_ranking(library, strokes, writing.clues)
        evidence = replace(evidence, ranking=ranking, family=verdict.label)
        verdict = library_verdict(ranking)
    finding = Finding(verdict.label, verdict.score, box, evidence, reason=verdict.reason)
    darkness = _visible_density((writing.unblurred or writing.strokes)[group])
    return Ink(strokes, mask, finding, 0 if evidence.likeliest_family == COLOURED else darkness)


def _doubts(writing: Writing, groups: Sequence[Group], inks: Sequence[Ink], marked: bool) -> list[str | None]:
    """For each ink, why its marks may be no ink of their own. What a user `marked` is at least ink."""
    assert writing.strokes is not None
    beside_other = any(map(_is_not_carbon, inks))
    doubts = [None if marked else _why_not_ink(writing, ink, beside_other) for ink in inks]
    sound = [at for at, doubt in enumerate(doubts) if not doubt]
    for at in sound[1:]:
        named = inks[at].finding.label in (CARBON, NON_CARBON)
        if named and is_fringe(writing.strokes, groups[at], groups[sound[0]]):
            doubts[at] = _FRINGE
    return doubts


def _why_not_ink(writing: Writing, ink: Ink, beside_other: bool) -> str | None:
    # Beside carbon, a lone dark mark is more of the same.
    suspect = beside_other or writing.is_as_dark_as_ground(ink.mask)
    if not _is_not_carbon(ink) and (writing.may_be_holes or (suspect and _is_lone_mark(ink))):
        return _LONE_MARK
    return None if writing.looks_written(ink.mask) else _NOT_WRITING


def _is_not_carbon(ink: Ink) -> bool:
    return any(one.label != CARBON and one.posterior >= SURE for one in ink.finding.evidence.families)


def _visible_density(strokes: Strokes) -> float:
    parts = by_part(strokes.typical(), strokes.channels)
    return max((float(density) for part, density in parts.items() if "infrared" not in part), default=0)


def _is_pencil(ink: Ink, inks: Sequence[Ink]) -> bool:
    """Whether it is carbon, and pale beside a fair amount of another ink."""
    fair = [
        other for other in inks if other.finding.evidence.pixels > _FAIR_SHARE * ink.finding.evidence.pixels
    ]
    darkest = max((other.darkness for other in fair), default=0)
    return ink.finding.evidence.likeliest_family == CARBON and ink.darkness < _PENCIL_SHARE * darkest


def _is_lone_mark(ink: Ink) -> bool:
    """Whether it stays dark in the infrared, and is nearly all in one or two connected marks."""
    if ink.finding.evidence.likeliest_family != CARBON:
        return False
    labels, _ = components(ink.mask)
    areas = sorted(np.bincount(labels[ink.mask]))
    return bool(sum(areas[-2:]) > _LONE_SHARE * sum(areas))


def _withheld(ink: Ink, reason: str) -> Ink:
    evidence = replace(ink.finding.evidence, fault=reason)
    return replace(ink, finding=replace(ink.finding, label=UNDETERMINED, reason=reason, evidence=evidence))
