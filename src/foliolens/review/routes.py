"""The HTTP interface to one run. No route takes a path: pixels are reached only through the run's pages."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi import Path as InPath

from foliolens.findings import Box
from foliolens.jsonlines import to_json
from foliolens.review.actions import Action
from foliolens.review.desk import Desk
from foliolens.review.filters import Filters
from foliolens.review.pictures import LARGEST_PIXELS
from foliolens.runs.store import StoredPage

router = APIRouter(prefix="/api/runs/{run}")


def json_reply(value: object) -> Response:
    return Response(to_json(value), media_type="application/json")


def _picture_reply(content: bytes, kind: str) -> Response:
    """The address holds the page's version, so the browser need never ask again."""
    return Response(content, media_type=f"image/{kind}", headers={"Cache-Control": "private, max-age=86400"})


def _desk(run: str, request: Request) -> Desk:
    desk: Desk = request.app.state.shelf.desk(run)
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]
TheFilters = Annotated[Filters, Query()]
PageNumber = Annotated[int, InPath(ge=0, lt=2**63)]


def _page(desk: TheDesk, number: PageNumber, version: str) -> StoredPage:
    return desk.page(number, version)


async def _box(box: Annotated[str, Query(pattern=r"^\d{1,9}(,\d{1,9}){3}$")]) -> Box:
    return Box(*map(int, box.split(",")))


ThePage = Annotated[StoredPage, Depends(_page)]
TheBox = Annotated[Box, Depends(_box)]


@router.get("")
def overview(desk: TheDesk) -> Response:
    return json_reply(desk.overview())


@router.get("/choices")
def choices(desk: TheDesk) -> Response:
    return json_reply(desk.catalogue.choices())


@router.get("/findings")
def findings(desk: TheDesk, filters: TheFilters) -> Response:
    return json_reply(desk.catalogue.findings(filters))


@router.get("/findings/counts")
def finding_counts(desk: TheDesk, filters: TheFilters) -> Response:
    return json_reply(desk.catalogue.finding_counts(filters))


@router.get("/pages")
def pages(desk: TheDesk, filters: TheFilters) -> Response:
    return json_reply(desk.catalogue.pages(filters))


@router.get("/pages/counts")
def page_counts(desk: TheDesk, filters: TheFilters) -> Response:
    return json_reply(desk.catalogue.page_counts(filters))


@router.get("/pages/{number}")
def detail(desk: TheDesk, number: PageNumber) -> Response:
    return json_reply(desk.detail(number))


@router.post("/pages/{number}/decisions")
def decide(desk: TheDesk, number: PageNumber, action: Action) -> Response:
    return json_reply(desk.decide(number, action))


@router.post("/{turn}")
def undo_or_redo(desk: TheDesk, turn: Literal["undo", "redo"]) -> Response:
    return json_reply(desk.turn(back=turn == "undo"))


@router.get("/pages/{number}/image")
def image(
    desk: TheDesk,
    page: ThePage,
    box: TheBox,
    size: Annotated[int, Query(ge=1, le=LARGEST_PIXELS)],
    band: Annotated[str, Query(pattern=r"^([0-9]{0,4}|visible|infrared)$")] = "",
    spotlight: Annotated[int | None, Query(ge=0, le=254)] = None,
) -> Response:
    return _picture_reply(desk.pictures.part(page, box, size, band, spotlight), "jpeg")


@router.get("/pages/{number}/text")
def text(desk: TheDesk, page: ThePage, box: TheBox) -> Response:
    return json_reply(desk.transcription(page, box))


@router.get("/pages/{number}/bands")
def bands(desk: TheDesk, page: ThePage) -> Response:
    return json_reply(desk.pictures.band_names(page))


@router.get("/pages/{number}/ink-map")
def ink_map(desk: TheDesk, page: ThePage) -> Response:
    return _picture_reply(desk.pictures.ink_map(page), "png")


@router.get("/pages/{number}/spectrum")
def spectrum(desk: TheDesk, page: ThePage, position: Annotated[int, Query(ge=0)], box: TheBox) -> Response:
    return _picture_reply(desk.pictures.close_up(page, position, box), "png")


@router.get("/pages/{number}/figure")
def figure(desk: TheDesk, page: ThePage) -> Response:
    return _picture_reply(desk.pictures.figure(page), "png")
