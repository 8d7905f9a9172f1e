"""The routes, the page and their guards, put together."""

from pathlib import Path
from typing import Literal

import uvicorn
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, Field
from starlette.types import ASGIApp

from topicbtg import Translator, reports
from topicbtg.server import corrections, documents, libretranslate, workbench
from topicbtg.server.access import BrowserRules, LocalOnly
from topicbtg.server.connections import TimedConnection
from topicbtg.server.failures import answer_failures
from topicbtg.server.settings import Settings
from topicbtg.server.workers import Workers

_PAGE = Path(__file__).parent / "page"
_SHARED_STYLE = Path(reports.__file__).with_name("shared.css")
_GRACE_SECONDS = 5


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    working: int = Field(description="Requests that are being translated.")
    waiting: int = Field(description="Requests in the queue.")


def http_server(translator: Translator, settings: Settings) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            _guarded(_application(translator, settings), settings),
            http=TimedConnection,
            ws="none",
            lifespan="off",
            access_log=False,  # An address can hold a user's text and key.
            log_level="warning",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )


def _application(translator: Translator, settings: Settings) -> FastAPI:
    app = FastAPIOffline(title="topicbtg", version="1", redoc_url=None)
    workers = Workers(settings.threads, settings.max_queue)
    answer_failures(app)
    app.include_router(documents.routes(translator, workers, settings))
    app.include_router(corrections.routes(translator, workers, settings))
    app.include_router(workbench.routes(translator, workers, settings))
    app.include_router(libretranslate.routes(translator, workers, settings))

    @app.head("/health", include_in_schema=False)  # as many monitors ask
    @app.get("/health", tags=["Server"])
    async def health() -> Health:
        """Answers without a key, and while the queue is full."""
        return Health(working=workers.working, waiting=workers.waiting)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    @app.get("/page/shared.css", include_in_schema=False)
    async def shared_style() -> FileResponse:
        return FileResponse(_SHARED_STYLE)

    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


def _guarded(app: ASGIApp, settings: Settings) -> ASGIApp:
    if settings.api_key is None:
        return BrowserRules(LocalOnly(app))
    # A browser never sends the key unasked, so a page from any site may bring its own.
    return BrowserRules(CORSMiddleware(app, ["*"], allow_methods=["GET", "POST"], allow_headers=["*"]))
