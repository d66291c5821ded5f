"""What a person can do on a page, each turned into one step of the decision log."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal
from uuid import uuid4

from pydantic import BaseModel, StringConstraints

from foliolens.errors import UsageError
from foliolens.findings import Box
from foliolens.runs.decisions import Decision
from foliolens.runs.items import ReviewItem

LONGEST_LABEL, LONGEST_NOTE = 60, 10_000


class Action(BaseModel):
    version: str
    verb: Literal[
        "accept", "reject", "relabel", "note", "adjust", "clear", "draw", "check", "uncheck", "adopt"
    ]
    key: str = ""
    label: Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_LABEL)] = ""
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_NOTE)] = ""
    box: Box | None = None


@dataclass(frozen=True)
class Change:
    summary: str
    """Completes "Undid: ..."."""
    decisions: dict[str, Decision | None]
    checked: bool


def change_for(action: Action, places: list[ReviewItem], checked: bool, contents: Any) -> Change:
    """`action.box` already lies on the page, and `contents` is the evidence inside it."""
    if action.verb == "check":
        waiting = (place for place in places if place.state == "unreviewed" and place.found)
        return Change(
            "page fully checked", {_key(p): replace(_draft(p), verdict="kept") for p in waiting}, True
        )
    if action.verb == "uncheck":
        return Change("page no longer fully checked", {}, False)
    if action.verb == "draw":
        drawn = Decision("kept", _label(action), _box(action), transcription=contents)
        return Change("box drawn", {_new_key(): drawn}, checked)
    place = next((place for place in places if place.key == action.key), None)
    if place is None:
        raise UsageError("that finding is no longer on the page")
    summary, decision = _decide(action, place, contents)
    undecided = place.found is not None and (decision is None or decision.verdict is None)
    return Change(summary, {_key(place): decision}, checked and not (undecided and action.verb != "note"))


def _decide(action: Action, place: ReviewItem, contents: Any) -> tuple[str, Decision | None]:
    draft = _draft(place)
    match action.verb:
        case "accept":
            return "accepted", replace(draft, verdict="kept")
        case "reject" | "clear" if place.machine is None:
            return "drawn box removed", None
        case "reject":
            return "rejected", replace(draft, verdict="rejected")
        case "relabel":
            return f"relabelled as {action.label}", replace(draft, verdict="kept", label=_label(action))
        case "adjust":
            return "box adjusted", replace(draft, verdict="kept", box=_box(action), transcription=contents)
        case "note":
            return "note", replace(draft, note=action.note) if action.note or draft.verdict else None
        case _:
            return "decision cleared", _undecided(place) if place.note else None


def _draft(place: ReviewItem) -> Decision:
    return place.decision if place.decision and place.decision.verdict else _undecided(place)


def _undecided(place: ReviewItem) -> Decision:
    seen = place.machine
    assert seen is not None
    return Decision(None, seen.label, seen.box, seen, place.note)


def scaled(decision: Decision, across: float, down: float) -> Decision:
    """For another scan of the same page, which may have another size."""
    seen = decision.seen and replace(decision.seen, box=decision.seen.box.scaled(across, down), outline=None)
    return replace(decision, box=decision.box.scaled(across, down), seen=seen)


def _new_key() -> str:
    return f"d{uuid4().hex[:12]}"


def _key(place: ReviewItem) -> str:
    return place.decision_key or _new_key()


def _label(action: Action) -> str:
    if not action.label:
        raise UsageError("give a label")
    return action.label


def _box(action: Action) -> Box:
    if action.box is None or not action.box.area:
        raise UsageError("the box must cover some of the page")
    return action.box
