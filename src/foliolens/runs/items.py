"""Lays a page's decisions over its findings, which may come from another model than the one reviewed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from foliolens.analysis import AnyAnalysis
from foliolens.findings import UNDETERMINED, Box, Finding, PageResult
from foliolens.learning.metrics import MATCH_IOU
from foliolens.registry import analysis_named
from foliolens.runs.decisions import Decision, PageDecisions

State = Literal["unreviewed", "accepted", "relabelled", "adjusted", "drawn", "rejected", "overruled"]

COVERED_SHARE = 0.8
"""A poem with this much of its box inside kept boxes is a piece of them, and not another poem."""
PERSONS_SCORE = 1.0


@dataclass(frozen=True)
class ReviewItem:
    """A finding, a decision, or the two together."""

    analysis: AnyAnalysis
    position: int | None
    """Index among the machine's findings; None where the machine finds nothing here."""
    found: Finding[Any] | None
    decision_key: str | None = None
    decision: Decision | None = None
    overruled: bool = False
    """Not decided itself, but on a fully checked page or inside a poem that was kept."""

    @property
    def key(self) -> str:
        """Names the item within its page, for as long as the machine's answer stands."""
        return str(self.decision_key if self.position is None else self.position)

    @property
    def machine(self) -> Finding[Any] | None:
        """What the machine finds here, or failing that what it found when the decision was made."""
        return self.found or (self.decision.seen if self.decision else None)

    @property
    def _latest(self) -> Decision | Finding[Any]:
        """Whichever has the label and box that hold now."""
        latest = self.decision if self.decision and (self.decision.verdict or not self.found) else self.found
        assert latest is not None
        return latest

    @property
    def box(self) -> Box:
        return self._latest.box

    @property
    def label(self) -> str:
        return self._latest.label

    @property
    def note(self) -> str:
        return self.decision.note if self.decision else ""

    @property
    def corrections(self) -> dict[str, Any]:
        return self.decision.corrections if self.decision else {}

    @property
    def redrawn(self) -> bool:
        """Whether its box is a person's own."""
        decision = self.decision
        return decision is not None and (decision.seen is None or decision.seen.box != decision.box)

    @property
    def contents(self) -> Any:
        """The evidence for what lies inside `box`, with a person's corrections; None if unknown."""
        if not self.corrections:
            return self._uncorrected
        return self.analysis.corrected(self._uncorrected or self.analysis.evidence_type(), self.corrections)

    @property
    def _uncorrected(self) -> Any:
        source = self.machine
        if self.decision and source and source.box != self.box and self.analysis.sought:
            if self.decision.transcription:
                return self.decision.transcription
            source = self.decision.seen
        if source is None:
            return self.decision.transcription if self.decision else None
        return self.analysis.without_extent(source.evidence) if self.redrawn else source.evidence

    @property
    def state(self) -> State:
        decision = self.decision
        if decision is None or decision.verdict is None:
            return "overruled" if self.overruled else "unreviewed"
        if decision.verdict == "rejected":
            return "rejected"
        if decision.seen is None:
            return "drawn"
        if decision.label != (self.found or decision.seen).label:
            return "relabelled"
        return "accepted" if decision.box == decision.seen.box else "adjusted"

    @property
    def stands(self) -> bool:
        """Whether it belongs in the page's reviewed result. A note keeps what a later model misses."""
        return self.state not in ("rejected", "overruled")

    @property
    def kept(self) -> bool:
        return self.decision is not None and self.decision.verdict == "kept"


def review_items(result: PageResult[Any], decided: PageDecisions) -> list[ReviewItem]:
    """The machine's findings in their order, then the decisions that match none of them."""
    analysis = analysis_named(result.analysis)
    keys = _match(analysis, result, decided.decisions)
    kept = [decision.box for decision in decided.decisions.values() if decision.verdict == "kept"]
    items = []
    for position, finding in enumerate(result.findings):
        covered = bool(analysis.sought) and share_inside(finding.box, kept) >= COVERED_SHARE
        key = keys.get(position)
        decision = None if key is None else decided.decisions[key]
        items.append(ReviewItem(analysis, position, finding, key, decision, decided.checked or covered))
    matched = set(keys.values())
    return items + [
        ReviewItem(analysis, None, None, key, decision)
        for key, decision in decided.decisions.items()
        if key not in matched
    ]


def share_inside(box: Box, others: Sequence[Box]) -> float:
    return sum(box.intersection(other).area for other in others) / max(box.area, 1)


def _match(analysis: AnyAnalysis, result: PageResult[Any], decisions: dict[str, Decision]) -> dict[int, str]:
    """One to one, by overlap with the box that the person saw or left."""
    candidates = []
    for key, decision in decisions.items():
        seen = decision.seen or decision
        for position, finding in enumerate(result.findings):
            overlap = max(finding.box.iou(seen.box), finding.box.iou(decision.box))
            if overlap >= MATCH_IOU and _may_be_same(analysis, decision, finding):
                same = decision.seen is not None and _summary(decision.seen) == _summary(finding)
                rank = same, finding.label == seen.label, overlap, decision.verdict == "kept", -position
                candidates.append((rank, position, key))
    pairs: dict[int, str] = {}
    for _, position, key in sorted(candidates, reverse=True):
        if position not in pairs and key not in pairs.values():
            pairs[position] = key
    return pairs


def _may_be_same(analysis: AnyAnalysis, decision: Decision, finding: Finding[Any]) -> bool:
    seen = decision.seen.label if decision.seen else None
    return analysis.may_be_same(seen, decision.label, decision.verdict == "kept", finding.label)


def _summary(finding: Finding[Any]) -> tuple[str, float, Box]:
    return finding.label, finding.score, finding.box


def with_decisions(result: PageResult[Any], items: Sequence[ReviewItem]) -> PageResult[Any]:
    """The result with a finding for each of the items that stand, in their order."""
    standing = [item for item in items if item.stands]
    moved_to = {item.position: index for index, item in enumerate(standing) if item.position is not None}
    findings = [_reviewed(item, moved_to) for item in standing]
    return replace(result, findings=tuple(analysis_named(result.analysis).linked(findings)))


def _reviewed(item: ReviewItem, moved_to: dict[int, int]) -> Finding[Any]:
    machine, state = item.machine, item.state
    assert state not in ("rejected", "overruled")
    evidence = item.contents or item.analysis.evidence_type()
    if machine:
        evidence = item.analysis.relinked(evidence, machine.evidence, moved_to if item.found else {})
    agreed = machine if machine and machine.label == item.label else None
    reason = (agreed.reason if agreed else "set in review") if item.label == UNDETERMINED else None
    return replace(
        machine or Finding(item.label, PERSONS_SCORE, item.box, evidence, reason=reason),
        label=item.label,
        score=agreed.score if agreed else PERSONS_SCORE,
        box=item.box,
        evidence=evidence,
        outline=machine.outline if machine and not item.redrawn else None,
        reason=reason,
        review=None if state == "unreviewed" else state,
        note=item.note or None,
    )
