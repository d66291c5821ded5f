"""The web application: its runs, its start page and its errors."""

import mimetypes
import threading
from contextlib import ExitStack
from itertools import chain, repeat
from pathlib import Path
from typing import Self

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import UploadFile

from foliolens import registry
from foliolens.errors import FoliolensError, UsageError
from foliolens.review import group_routes, routes
from foliolens.review.descriptions import STATIC, describe
from foliolens.review.drops import MOST_FILES, MOST_GIGABYTES, Drops
from foliolens.review.guard import Guard
from foliolens.review.open_run import OpenRun
from foliolens.review.routes import json_reply
from foliolens.review.uploads import Upload
from foliolens.runs.decisions import ConflictError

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
                if self.drops is None or name not in self.drops.names():
                    raise HTTPException(404, "there is no such run here")
                self._open[name] = self._held.enter_context(OpenRun(self.drops.folder / name, dropped=True))
            return self._open[name]


def create_app(served: ServedRuns, token: str) -> FastAPI:
    """It answers only requests that have `token` in their address."""
    # Windows' registry may call scripts plain text, which browsers refuse to run as modules.
    mimetypes.add_type("text/javascript", ".js")
    app = FastAPI(openapi_url=None)
    app.state.served = served
    app.add_middleware(Guard, token=token)
    for kind in (FoliolensError, OSError, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.include_router(group_routes.router)
    app.include_router(routes.router)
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
        return json_reply(
            {
                "analyses": [describe(registry.analysis_named(name)) for name in registry.names()],
                "folder": served.drops.folder.resolve(),
                "earlier": list(served.drops.earlier()),
                "most_files": MOST_FILES,
                "most_gigabytes": MOST_GIGABYTES,
            }
        )

    return app


def _drop_routes(drops: Drops) -> APIRouter:
    router = APIRouter(prefix="/api/drops")

    @router.post("")
    async def drop(request: Request) -> Response:
        if int(request.headers.get("content-length", 0)) > MOST_GIGABYTES * 1e9:
            raise UsageError(f"a drop can hold {MOST_GIGABYTES} GB; add fewer files at a time")
        async with request.form(max_files=MOST_FILES, max_fields=2 * MOST_FILES + 1) as form:
            analysis = registry.analysis_named(str(form.get("analysis")))
            files = [file for file in form.getlist("file") if isinstance(file, UploadFile)]
            paths, bands = (chain(form.getlist(name), repeat("")) for name in ("path", "band"))
            uploads = [
                Upload(str(path or file.filename), file.file, str(band))
                for file, path, band in zip(files, paths, bands, strict=False)
            ]
            return json_reply(await run_in_threadpool(drops.start, analysis, uploads))

    @router.get("/{name}")
    def progress(name: str) -> Response:
        if name not in drops.progress:
            raise HTTPException(404, "there is no such scan")
        return json_reply(drops.progress[name])

    return router


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg']}"}, 422)
    if isinstance(error, OSError):
        return JSONResponse(
            {"detail": f"a file could not be read or written: {error.strerror or error}"}, 422
        )
    return JSONResponse({"detail": str(error)}, 409 if isinstance(error, ConflictError) else 422)
