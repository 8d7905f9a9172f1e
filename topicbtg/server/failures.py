"""Every failure is answered as LibreTranslate answers it: `{"error": "the cause"}`."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from topicbtg import InputError, ModelError

_MEANINGS = {
    400: "The request is malformed.",
    401: "The API key is missing or wrong.",
    403: "The API key is missing or wrong.",
    413: "The request is too large.",
    503: "The queue is full.",
}


class Failure(BaseModel):
    error: str = Field(description="The cause.")


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Failure, "description": _MEANINGS[status]} for status in statuses}


def failure(status: int, cause: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": cause}, status, headers)


def answer_failures(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        return failure(error.status_code, error.detail, error.headers)

    @app.exception_handler(InputError)
    async def unusable(_: Request, error: InputError) -> JSONResponse:
        return failure(400, str(error))

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_: Request, error: ClientDisconnect) -> JSONResponse:
        return failure(400, "The client has gone.")

    # uvicorn logs the error after this. It may name the server's files, so the client is not told.
    @app.exception_handler(Exception)
    async def broken(_: Request, error: Exception) -> JSONResponse:
        what = "The model is damaged" if isinstance(error, ModelError) else "The server failed"
        return failure(500, f"{what}. Its log has the cause.")
