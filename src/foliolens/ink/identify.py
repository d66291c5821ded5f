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
_FRINGE = "it may be only a stain, or the edge of the ink beside it; if it is ink, mark it with --region"


@dataclass(frozen=True)
class Ink:
    strokes: Strokes
    mask: Mask
    """On the grid that it was measured on."""
    finding: Finding[InkEvidence]


@dataclass(frozen=True)
class Inks:
    inks: tuple[Ink, ...]
    """The one with the most pixels first, but pencil and lone marks after the inks."""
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
    # Beside carbon, such a mark is more of the same; and where a user marked it, it is ink.
    unmarked = region is None and mask is None and strokes.against_support and not writing.fault
    beside_other = any(map(_is_not_carbon, inks))

    def may_be_hole(ink: Ink) -> bool:
        suspect = beside_other or writing.is_as_dark_as_ground(ink.mask)
        return not _is_not_carbon(ink) and (writing.may_be_holes or (suspect and _is_lone_mark(ink)))

    lone = [unmarked and may_be_hole(ink) for ink in inks]
    inks = [_withheld(ink, _LONE_MARK) if alone else ink for ink, alone in zip(inks, lone, strict=True)]
    for at, group in enumerate(kept.values()):
        named = unmarked and inks[at].finding.label in (CARBON, NON_CARBON)
        if named and group is not groups[0] and is_fringe(strokes, group, groups[0]):
            inks[at] = _withheld(inks[at], _FRINGE)
    others = [ink for ink, alone in zip(inks, lone, strict=True) if not alone]

    def rank(index: int) -> tuple[bool, bool, int]:
        return lone[index], _is_pencil(inks[index], others), -inks[index].finding.evidence.pixels

    return Inks(tuple(inks[index] for index in sorted(range(len(inks)), key=rank)), writing.warnings)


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
    return Ink(strokes, mask, Finding(verdict.label, verdict.score, box, evidence, reason=verdict.reason))


def _is_not_carbon(ink: Ink) -> bool:
    return any(one.label != CARBON and one.posterior >= SURE for one in ink.finding.evidence.families)


def _visible_density(ink: Ink) -> float:
    """In its darkest visible part; 0 for a paint, which says nothing of how dark an ink would be."""
    parts = by_part(ink.strokes.typical(), ink.strokes.channels)
    visible = [float(density) for part, density in parts.items() if "infrared" not in part]
    return 0 if ink.finding.evidence.likeliest_family == COLOURED else max(visible, default=0)


def _is_pencil(ink: Ink, inks: Sequence[Ink]) -> bool:
    """Whether it is carbon, and pale beside a fair amount of another ink."""
    fair = [
        other for other in inks if other.finding.evidence.pixels > _FAIR_SHARE * ink.finding.evidence.pixels
    ]
    darkest = max(map(_visible_density, fair), default=0)
    return ink.finding.evidence.likeliest_family == CARBON and _visible_density(ink) < _PENCIL_SHARE * darkest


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
