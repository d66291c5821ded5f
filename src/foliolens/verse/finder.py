"""The default verse method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from foliolens.errors import UsageError
from foliolens.findings import Box, Finding, Reading
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Picture, Raster
from foliolens.learning.models import Model
from foliolens.verse.candidates import (
    Candidate,
    Networks,
    Survey,
    find_candidates,
    survey_page,
    without_repeats,
)
from foliolens.verse.continuation import may_run_on, reading_order, with_layout_links
from foliolens.verse.evidence import VERSE, VerseEvidence
from foliolens.verse.joining import joined_over_gaps
from foliolens.verse.maps import FIRST_PITCH
from foliolens.verse.prosody import text_cues
from foliolens.verse.reading.blocks import read_poems, with_shared_headings
from foliolens.verse.scaling import Scan, read_print
from foliolens.verse.scoring import Scorer
from foliolens.verse.turning import TurnedPicture, quarter_turns, turned_box
from foliolens.verse.upright import is_plainly_upright, legible_turns

SHIPPED = "verse-default"
NETWORK_NAMES = ("gauge", "first", "second")
SCORER_NAMES = ("weights", "feature_means", "feature_spreads")
TEXT_WEIGHTS = "text_weights"

SMALL_PITCH, HOPELESS_PITCH = 6.0, 3.5
"""Pixels a line under which poems are often missed, and under which none are sought."""
_WORTH_READING = 0.04
"""The least score from the layout at which a candidate's words may still make it a finding."""
_CLEARLY_MORE = 1.0
"""Log odds, summed over a page. Prose that is upside down passes for verse, but seldom by this much."""
_BLANK_LEVELS = 8
"""A page whose grey levels vary less than this from place to place is blank."""


@dataclass(frozen=True)
class Examination:
    """A page's candidates at any score, with boxes in the page's own pixels."""

    candidates: Sequence[Candidate] = ()
    warnings: tuple[str, ...] = ()
    survey: Survey | None = None
    """Its scale too is relative to the page, once that is turned."""
    turns: int = 0
    """Quarter turns anticlockwise at which the page was read."""

    @property
    def evidence_of_verse(self) -> float:
        """The second look's log odds, summed over the candidates that it favours."""
        return sum(max(float(candidate.cues[1]), 0.0) for candidate in self.candidates)


class VerseFinder:
    """Finds the blocks of verse on a page, and with `reads` their text, which then counts in the score."""

    def __init__(self, model: Model, threshold: float | None = None, reads: bool = True) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise UsageError(f"the threshold is a score from 0 to 1, not {threshold:g}")
        self.model_id = model.model_id
        self.threshold: float = model.metadata["threshold"] if threshold is None else threshold
        weights, means, spreads = (model.arrays[name] for name in SCORER_NAMES)
        self.scorer = Scorer(weights, means, spreads, model.arrays.get(TEXT_WEIGHTS))
        self._reads = reads
        self._graphs = [model.arrays[name] for name in NETWORK_NAMES]

    @cached_property
    def networks(self) -> Networks:
        return Networks(*map(Network, self._graphs))

    def analyse(self, subject: Picture) -> Reading[VerseEvidence]:
        examined = examine_page(subject, self.networks)
        findings = [
            Finding(VERSE, round(score, 4), candidate.box, evidence)
            for candidate, evidence in self.blocks(subject, examined)
            if round(score := self.scorer.scores([candidate])[0], 4) >= self.threshold
        ]
        if examined.survey:
            blocks = [_surveyed(found.box, subject, examined.survey, examined.turns) for found in findings]
            findings = with_layout_links(findings, blocks, examined.survey.ink.pixels, FIRST_PITCH)
        return Reading(tuple(with_shared_headings(subject, findings)), examined.warnings)

    def blocks(self, page: Picture, examined: Examination) -> list[tuple[Candidate, VerseEvidence]]:
        """Every candidate. Likely ones are read, redrawn round their poems, and given their text's cues."""
        candidates, least = examined.candidates, min(self.threshold, _WORTH_READING)

        def is_likely(candidate: Candidate) -> bool:
            return self._reads and self.scorer.scores([candidate])[0] >= least

        def runs_on(box: Box, read: VerseEvidence) -> bool:
            survey = examined.survey
            return survey is not None and may_run_on(
                survey.ink.pixels, _surveyed(box, page, survey, examined.turns), FIRST_PITCH, read
            )

        blocks: list[tuple[Candidate, VerseEvidence]] = []
        for candidate in joined_over_gaps(page, examined.turns, candidates, is_likely):
            unread = VerseEvidence(candidate.lines, candidate.stanzas, turn_degrees=90 * examined.turns)
            if not is_likely(candidate):
                blocks.append((candidate, unread))
                continue
            for box, read in read_poems(page, candidate.box, unread):
                lines = candidate.lines if box == candidate.box else read.lines or 0
                poem = candidate.redrawn(box, lines, read.stanzas or 0)
                is_whole = not (read.text_reason or runs_on(box, read))
                blocks.append((replace(poem, text_cues=text_cues(read.text or "", is_whole)), read))
        # A block that grew may have taken in another.
        kept = without_repeats([candidate for candidate, _ in blocks])
        return [block for block in blocks if any(block[0] is candidate for candidate in kept)]


def _surveyed(box: Box, page: Picture, survey: Survey, turns: int) -> Box:
    """A box on the page, in the pixels of its survey."""
    return survey.ink.from_page(turned_box(box, turns, page))


def examine_page(picture: Picture, networks: Networks) -> Examination:
    """Turns the page where its text reads better so.

    Where no text is legible and the print only seems turned, the page is examined both ways: upright Cyrillic
    or Greek can seem so too.
    """
    scan = read_print(picture, networks.gauge)
    stored = _examine(scan, networks)
    if stored.survey is None or scan.print is None or is_plainly_upright(scan, stored.survey.ink):
        return stored
    legible = legible_turns(picture, stored.survey.ink, scan.print.sideways)
    turns = quarter_turns(stored.survey.ink.pixels, scan.print.sideways) if legible is None else legible
    if not turns:
        return stored
    view = TurnedPicture(picture, turns)
    turned = _examine(read_print(view, networks.gauge), networks)
    if legible is None and stored.evidence_of_verse > turned.evidence_of_verse + _CLEARLY_MORE:
        kept = stored
    else:
        back = [replace(found, box=turned_box(found.box, -turns, view)) for found in turned.candidates]
        kept = replace(turned, candidates=back, turns=turns)
    lie = "upside down" if turns == 2 else "on its side"
    doubtful = f"the print seems to lie {lie}, so the page was also read turned"
    warning = doubtful if legible is None else f"the print lies {lie}, so the page was read turned"
    return replace(kept, warnings=(*kept.warnings, warning))


def _examine(scan: Scan, networks: Networks) -> Examination:
    picture, warnings = scan.picture, _limits(scan)
    if scan.print is None or scan.print.pitch / scan.scale < HOPELESS_PITCH:
        return Examination(warnings=warnings)
    raster, pitch = scan.raster, scan.print.pitch
    survey = survey_page(raster.pixels, pitch, networks)
    candidates = [
        replace(candidate, box=raster.to_page(candidate.box).clipped(picture.width, picture.height))
        for candidate in find_candidates(scan, pitch, survey, networks)
    ]
    ink = Raster(survey.ink.pixels, survey.ink.scale_x * raster.scale_x, survey.ink.scale_y * raster.scale_y)
    return Examination(
        [candidates[index] for index in reading_order([found.box for found in candidates])],
        warnings,
        replace(survey, ink=ink),
    )


def as_findings(candidates: Sequence[Candidate], scorer: Scorer) -> list[Finding[VerseEvidence]]:
    return [
        Finding(VERSE, round(score, 4), candidate.box, VerseEvidence(candidate.lines, candidate.stanzas))
        for candidate, score in zip(candidates, scorer.scores(candidates), strict=True)
    ]


def _limits(scan: Scan) -> tuple[str, ...]:
    if scan.print is None:
        grey = scan.raster.pixels
        blank = np.percentile(cv2.absdiff(grey, cv2.blur(grey, (9, 9)))[::3, ::3], 95) < _BLANK_LEVELS
        return () if blank else ("no lines of print were seen: if there is print, it is too small to judge",)
    if (pitch := scan.print.pitch / scan.scale) >= SMALL_PITCH:
        return ()
    return (
        f"the print is too small to judge ({pitch:.1f} pixels a line), "
        "so poems may be missed; use a larger scan",
    )
