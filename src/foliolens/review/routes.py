"""The HTTP interface to one run. No route takes a path: pixels are reached only through the run's pages."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Query, Request, Response
from fastapi import Path as InPath

from foliolens.findings import Box
from foliolens.jsonlines import to_json
from foliolens.review.actions import Action, Tab
from foliolens.review.filters import MOST_CARDS, Filters, RowId
from foliolens.review.open_run import OpenRun
from foliolens.review.pictures import LARGEST_PIXELS
from foliolens.runs.store import StoredPage

router = APIRouter(prefix="/api/runs/{run}")


def json_reply(value: object) -> Response:
    return Response(to_json(value), media_type="application/json")


def _picture_reply(content: bytes, kind: str) -> Response:
    """The address holds the page's version, so the browser need never ask again."""
    return Response(content, media_type=f"image/{kind}", headers={"Cache-Control": "private, max-age=86400"})


def _open_run(run: str, request: Request) -> OpenRun:
    opened: OpenRun = request.app.state.served.open(run)
    return opened


TheRun = Annotated[OpenRun, Depends(_open_run)]
TheFilters = Annotated[Filters, Query()]
PageNumber = Annotated[int, InPath(ge=0, lt=2**63)]
Turn = Literal["undo", "redo"]
TheTab = Annotated[Tab, Body(embed=True)]


def _page(opened: TheRun, number: PageNumber, version: str) -> StoredPage:
    return opened.page(number, version)


async def _box(box: Annotated[str, Query(pattern=r"^\d{1,9}(,\d{1,9}){3}$")]) -> Box:
    return Box(*map(int, box.split(",")))


ThePage = Annotated[StoredPage, Depends(_page)]
TheBox = Annotated[Box, Depends(_box)]


@router.get("")
def overview(opened: TheRun, tab: Tab = "") -> Response:
    return json_reply(opened.overview(tab))


@router.get("/status")
def status(opened: TheRun, tab: Tab = "") -> Response:
    return json_reply(opened.status(tab))


@router.get("/colour")
def colour(opened: TheRun, label: str) -> Response:
    return json_reply(opened.analysis.colour_of(label))


@router.get("/cards")
def cards(opened: TheRun, page: Annotated[tuple[RowId, ...], Query(max_length=MOST_CARDS)] = ()) -> Response:
    return json_reply(opened.catalogue.cards(page))


@router.get("/choices")
def choices(opened: TheRun) -> Response:
    return json_reply(opened.catalogue.choices())


@router.get("/findings")
def findings(opened: TheRun, filters: TheFilters) -> Response:
    return json_reply(opened.catalogue.findings(filters))


@router.get("/findings/counts")
def finding_counts(opened: TheRun, filters: TheFilters) -> Response:
    return json_reply(opened.catalogue.finding_counts(filters))


@router.get("/pages")
def pages(opened: TheRun, filters: TheFilters) -> Response:
    return json_reply(opened.catalogue.pages(filters))


@router.get("/pages/counts")
def page_counts(opened: TheRun, filters: TheFilters) -> Response:
    return json_reply(opened.catalogue.page_counts(filters))


@router.get("/pages/{number}")
def detail(opened: TheRun, number: PageNumber) -> Response:
    return json_reply(opened.detail(number))


@router.post("/pages/{number}/decisions")
def decide(opened: TheRun, number: PageNumber, action: Action) -> Response:
    return json_reply(opened.decide(number, action))


@router.post("/{turn}")
def undo_or_redo(opened: TheRun, turn: Turn, tab: TheTab = "") -> Response:
    return json_reply(opened.turn(turn == "undo", tab))


@router.get("/pages/{number}/image")
def image(
    opened: TheRun,
    page: ThePage,
    box: TheBox,
    size: Annotated[int, Query(ge=1, le=LARGEST_PIXELS)],
    band: Annotated[str, Query(max_length=40)] = "",
    spotlight: Annotated[int | None, Query(ge=0, le=254)] = None,
) -> Response:
    return _picture_reply(opened.pictures.part(page, box, size, band, spotlight), "jpeg")


@router.get("/pages/{number}/captions")
def captions(opened: TheRun, page: ThePage) -> Response:
    return json_reply([opened.pictures.caption(page, name) for name in opened.analysis.card_views])


@router.get("/pages/{number}/bands")
def bands(opened: TheRun, page: ThePage) -> Response:
    return json_reply(opened.pictures.band_names(page))


@router.get("/pages/{number}/map")
def finding_map(opened: TheRun, page: ThePage) -> Response:
    return _picture_reply(opened.pictures.finding_map(page), "png")


@router.get("/pages/{number}/close-up")
def close_up(opened: TheRun, page: ThePage, position: Annotated[int, Query(ge=0)], box: TheBox) -> Response:
    return _picture_reply(opened.pictures.close_up(page, position, box), "png")


@router.get("/pages/{number}/figure")
def figure(opened: TheRun, page: ThePage) -> Response:
    return _picture_reply(opened.pictures.figure(page), "png")
