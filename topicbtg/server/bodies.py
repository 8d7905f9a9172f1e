"""Reading a request's body, within the limits.

FastAPI's own reading has no limit, and goes through Python's `json`, which lets lone surrogates through and
overflows on deep nesting. pydantic's parser refuses both.
"""

import asyncio
import json
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationError
from python_multipart import create_form_parser
from python_multipart.multipart import File
from starlette.types import Message

from topicbtg.server.settings import MOST_LINES, UPLOAD_SECONDS

Fields = TypeVar("Fields", bound=BaseModel)

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"


def documented_body(shape: type[BaseModel], example: object, *media_types: str) -> dict[str, Any]:
    content = {name: {"schema": shape.model_json_schema(), "example": example} for name in media_types}
    return {"requestBody": {"required": True, "content": content}}


def require_few_lines(count: int) -> None:
    if count > MOST_LINES:
        raise HTTPException(413, f"The text has {count:,} lines. Send at most {MOST_LINES:,} at a time.")


async def read_json(request: Request, shape: type[Fields], max_bytes: int) -> Fields:
    return _validated(await _read(request, max_bytes), shape)


async def read_json_or_form(request: Request, shape: type[Fields], max_bytes: int) -> Fields:
    """Reads the fields from JSON or a form. A form's fields may also stand in the query string."""
    body = await _read(request, max_bytes)
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    # `curl -d` calls anything a form.
    if body and (media_type.endswith("json") or body.lstrip().startswith(b"{")):
        return _validated(body, shape)
    fields = _form_fields(request.scope["query_string"])
    fields |= await _multipart_fields(request, body) if media_type == MULTIPART else _form_fields(body)
    return _validated(json.dumps(fields).encode(), shape)


async def read_form_with_file(
    request: Request, shape: type[Fields], max_bytes: int
) -> tuple[Fields, str, bytes]:
    """Reads a multipart form's fields, and the name and content of the one that is called `file`."""
    body, fields = await _read(request, max_bytes), _form_fields(request.scope["query_string"])
    files: list[File] = []
    try:
        # Starlette's parser would move a large file to the disk.
        parser = create_form_parser(
            {"Content-Type": request.headers.get("content-type", "").encode("latin-1")},
            lambda each: fields.update({(each.field_name or b"").decode(): (each.value or b"").decode()}),
            files.append,
            config={"MAX_MEMORY_FILE_SIZE": len(body)},
        )
        parser.write(body)
        parser.finalize()
    except ValueError as error:
        raise HTTPException(400, f"The multipart form is malformed: {error}.") from None
    file = next((each for each in files if each.field_name == b"file"), None)
    if file is None:
        raise HTTPException(400, "file: Field required. Send a multipart form with the file in it.")
    file.file_object.seek(0)
    name = (file.file_name or b"").decode(errors="replace")
    return _validated(json.dumps(fields).encode(), shape), name, file.file_object.read()


async def _read(request: Request, max_bytes: int) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            # A client that sends its whole body before it reads would see a broken pipe and not our answer,
            # so the excess is read and dropped.
            async for chunk in request.stream():
                if len(body) <= max_bytes:
                    body += chunk
    except TimeoutError:
        if len(body) <= max_bytes:
            raise HTTPException(
                408, f"The body did not arrive within {UPLOAD_SECONDS} seconds.", {"Connection": "close"}
            ) from None
    if len(body) + len(request.scope["query_string"]) > max_bytes:
        raise HTTPException(413, f"The request has over {max_bytes:,} bytes. Send the text in parts.")
    return bytes(body)


def _form_fields(encoded: bytes) -> dict[str, str]:
    # Starlette would read unescaped UTF-8 as Latin-1, and replace bad bytes without a word.
    try:
        return dict(parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict"))
    except UnicodeError:
        raise HTTPException(400, "The form is not UTF-8 text.") from None


async def _multipart_fields(request: Request, body: bytes) -> dict[str, str]:
    async def replay() -> Message:
        return {"type": "http.request", "body": body}

    try:
        form = await Request(request.scope, replay).form(max_files=0, max_part_size=len(body))
    except ValueError as error:
        raise HTTPException(400, f"The multipart form is malformed: {error}.") from None
    return {name: str(value) for name, value in form.items()}


def _validated(text: bytes, shape: type[Fields]) -> Fields:
    try:
        return shape.model_validate_json(text.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        # A field that has two possible types fails twice. The deeper failure is that of the type that was meant.
        cause = max(error.errors(include_url=False, include_input=False), key=lambda each: len(each["loc"]))
        field, *inside = cause["loc"] or ["The body"]
        place = str(field) + "".join(f"[{step}]" for step in inside if isinstance(step, int))
        raise HTTPException(400, f"{place}: {cause['msg']}.") from None
