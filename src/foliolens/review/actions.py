"""What a person can do on a page, each turned into one step of the decision log."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal
from uuid import uuid4

import msgspec
from pydantic import BaseModel, Field, StringConstraints

from foliolens.errors import UsageError
from foliolens.findings import Box
from foliolens.runs.decisions import Decision
from foliolens.runs.items import ReviewItem

LONGEST_LABEL, LONGEST_NOTE, LONGEST_CORRECTION = 60, 10_000, 200_000
LEAST_SIDE_PIXELS = 4
"""Nothing can be read or measured in a thinner box."""

Tab = Annotated[str, StringConstraints(max_length=64)]
"""Names a browser tab, which undoes only its own steps."""
Correction = bool | Annotated[str, StringConstraints(max_length=LONGEST_CORRECTION)] | None


class Action(BaseModel):
    tab: Tab = ""
    version: str
    revision: str | None = None
    """Of the place, or with no `key` of the page, as the user saw it. None overwrites whatever there is."""
    verb: Literal[
        "accept",
        "reject",
        "relabel",
        "note",
        "correct",
        "adjust",
        "clear",
        "draw",
        "check",
        "uncheck",
        "adopt",
    ]
    key: str = ""
    label: Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_LABEL)] = ""
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_NOTE)] = ""
    corrections: dict[str, Correction] = Field(default_factory=dict)
    box: Box | None = None


@dataclass(frozen=True)
class Change:
    summary: str
    """Completes "Undid: ..."."""
    decisions: dict[str, Decision | None]
    checked: bool


def change_for(action: Action, items: list[ReviewItem], checked: bool, contents: Any) -> Change:
    """`action.box` already lies on the page, and `contents` is the evidence inside it."""
    if action.verb == "check":
        waiting = (item for item in items if item.state == "unreviewed")
        return Change(
            "page fully checked",
            {_key(item): replace(_draft(item), verdict="kept") for item in waiting},
            True,
        )
    if action.verb == "uncheck":
        return Change("page no longer fully checked", {}, False)
    if action.verb == "draw":
        drawn = Decision("kept", _label(action), _box(action), transcription=contents)
        return Change("box drawn", {_new_key(): drawn}, checked)
    item = next((item for item in items if item.key == action.key), None)
    if item is None:
        raise UsageError("that finding is no longer on the page")
    summary, decision = _decide(action, item, contents)
    undecided = item.found is not None and (decision is None or decision.verdict is None)
    return Change(summary, {_key(item): decision}, checked and not (undecided and action.verb != "note"))


def _decide(action: Action, item: ReviewItem, contents: Any) -> tuple[str, Decision | None]:
    draft = _draft(item)
    match action.verb:
        case "accept":
            return "accepted", replace(draft, verdict="kept")
        case "reject" | "clear" if item.machine is None:
            return "drawn box removed", None
        case "reject":
            return "rejected", replace(draft, verdict="rejected")
        case "relabel":
            return f"relabelled as {action.label}", replace(draft, verdict="kept", label=_label(action))
        case "adjust":
            return "box adjusted", replace(draft, verdict="kept", box=_box(action), transcription=contents)
        case "correct":
            corrections = {**draft.corrections, **_corrections(action, item)}
            return "corrected", replace(draft, verdict=draft.verdict or "kept", corrections=corrections)
        case "note":
            return "note", _unless_empty(replace(draft, note=action.note))
        case _:
            return "decision cleared", _unless_empty(_undecided(item))


def _draft(item: ReviewItem) -> Decision:
    return item.decision if item.decision and item.decision.verdict else _undecided(item)


def _undecided(item: ReviewItem) -> Decision:
    """What the person has typed stays."""
    seen = item.machine
    assert seen is not None
    return Decision(None, seen.label, seen.box, seen, item.note, corrections=dict(item.corrections))


def _unless_empty(decision: Decision) -> Decision | None:
    return decision if decision.verdict or decision.note or decision.corrections else None


def scaled(decision: Decision, across: float, down: float) -> Decision:
    """For another scan of the same page, which may have another size."""
    seen = decision.seen and replace(decision.seen, box=decision.seen.box.scaled(across, down), outline=None)
    return replace(decision, box=decision.box.scaled(across, down), seen=seen)


def _new_key() -> str:
    return f"d{uuid4().hex[:12]}"


def _key(item: ReviewItem) -> str:
    return item.decision_key or _new_key()


def _label(action: Action) -> str:
    if not action.label:
        raise UsageError("give a label")
    return action.label


def _box(action: Action) -> Box:
    if action.box is None or min(action.box.w, action.box.h) < LEAST_SIDE_PIXELS:
        raise UsageError(f"the box must cover some of the page: {LEAST_SIDE_PIXELS} pixels each way at least")
    return action.box


def _corrections(action: Action, item: ReviewItem) -> dict[str, Any]:
    """Checked now, as one that does not fit the evidence would stop every later export."""
    analysis = item.analysis
    if not action.corrections or not action.corrections.keys() <= set(analysis.correctable):
        raise UsageError(f"what can be corrected is: {', '.join(analysis.correctable) or 'nothing'}")
    corrections = {name: _tidied(value) for name, value in action.corrections.items()}
    try:
        analysis.corrected(item.contents or analysis.evidence_type(), corrections)
    except msgspec.ValidationError as error:
        raise UsageError(f"that correction does not fit: {error}") from error
    return corrections


def _tidied(value: Correction) -> Correction:
    """Text keeps the indents of its lines, and blank text is none."""
    if not isinstance(value, str):
        return value
    lines = [line.rstrip() for line in value.splitlines()]
    return ("\n".join(lines).strip("\n") if len(lines) > 1 else value.strip()) or None
