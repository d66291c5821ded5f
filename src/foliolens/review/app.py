"""The web application: its runs, its start page and its errors."""

import mimetypes
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import UploadFile

from foliolens.errors import FoliolensError, UsageError
from foliolens.registry import analysis_named
from foliolens.review.drops import MOST_FILES, MOST_GIGABYTES, Drops, Upload
from foliolens.review.guard import SameOriginOnly
from foliolens.review.open_run import OpenRun, OutOfDateError
from foliolens.review.routes import json_reply, router

STATIC = Path(__file__).parent / "static"
GIVEN_RUN = "run"


class ServedRuns:
    """The runs that the app may open: the one that it was given, or else those made from dropped images."""

    def __init__(self, run: Path | None, drops_folder: Path) -> None:
        self._held, self._lock = ExitStack(), threading.Lock()
        self.drops = None if run else Drops(drops_folder)
        self._open = {GIVEN_RUN: self._held.enter_context(OpenRun(run))} if run else {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._held.close()

    def open(self, name: str) -> OpenRun:
        with self._lock:
            if name not in self._open:
                if self.drops is None or name not in self.drops.runs():
                    raise HTTPException(404, "there is no such run here")
                self._open[name] = self._held.enter_context(OpenRun(self.drops.folder / name))
            return self._open[name]


def create_app(served: ServedRuns) -> FastAPI:
    # Windows' registry may call scripts plain text, which browsers refuse to run as modules.
    mimetypes.add_type("text/javascript", ".js")
    app = FastAPI(openapi_url=None)
    app.state.served = served
    app.add_middleware(SameOriginOnly)
    for kind in (FoliolensError, OSError, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.include_router(router)
    if served.drops:
        app.include_router(_drop_routes(served.drops))
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/")
    def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/api/start")
    def start() -> Response:
        if served.drops is None:
            return json_reply({"run": GIVEN_RUN})
        limits = {"most_files": MOST_FILES, "most_gigabytes": MOST_GIGABYTES}
        return json_reply({"folder": served.drops.folder.resolve(), "runs": served.drops.runs(), **limits})

    return app


def _drop_routes(drops: Drops) -> APIRouter:
    routes = APIRouter(prefix="/api/drops")

    @routes.post("")
    async def drop(request: Request) -> Response:
        if int(request.headers.get("content-length", 0)) > MOST_GIGABYTES * 1e9:
            raise UsageError(
                f"a drop can hold {MOST_GIGABYTES} GB; scan more than that from the command line"
            )
        async with request.form(max_files=MOST_FILES) as form:
            analysis = analysis_named(str(form.get("analysis")))
            files = [file for file in form.getlist("file") if isinstance(file, UploadFile)]
            uploads = [
                Upload(file.filename or "", file.file, str(form.get(f"band-{index}", "")))
                for index, file in enumerate(files)
            ]
            return json_reply(await run_in_threadpool(drops.start, analysis, uploads))

    @routes.get("/{name}")
    def progress(name: str) -> Response:
        if name not in drops.progress:
            raise HTTPException(404, "there is no such scan")
        return json_reply(drops.progress[name])

    return routes


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg']}"}, 422)
    return JSONResponse({"detail": str(error)}, 409 if isinstance(error, OutOfDateError) else 422)
