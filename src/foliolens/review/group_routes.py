"""The HTTP interface to one run's groups."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from foliolens.review.filters import MOST_CARDS, RowId
from foliolens.review.group_review import GroupAction, GroupReview
from foliolens.review.routes import TheRun, TheTab, Turn, json_reply

router = APIRouter(prefix="/api/runs/{run}/groups")


def _groups(opened: TheRun) -> GroupReview:
    return opened.groups()


TheGroups = Annotated[GroupReview, Depends(_groups)]


@router.get("")
def largest(
    groups: TheGroups, limit: Annotated[int, Query(ge=1, le=MOST_CARDS)], offset: RowId = 0
) -> Response:
    return json_reply(groups.largest(limit, offset))


@router.get("/state")
def state(groups: TheGroups) -> Response:
    return json_reply(groups.state())


@router.post("/regroup")
def regroup(groups: TheGroups) -> Response:
    groups.start_regrouping()
    return json_reply(groups.state())


@router.post("/decisions")
def decide(groups: TheGroups, action: GroupAction) -> Response:
    return json_reply(groups.decide(action))


@router.post("/{turn}")
def undo_or_redo(groups: TheGroups, turn: Turn, tab: TheTab = "") -> Response:
    return json_reply(groups.turn(turn == "undo", tab))


@router.get("/similar/{member}")
def similar(groups: TheGroups, member: str) -> Response:
    return json_reply(groups.similar(member))


@router.get("/{group}")
def one_group(groups: TheGroups, group: str, limit: RowId, base: str = "") -> Response:
    return json_reply(groups.group(group, limit, base))
