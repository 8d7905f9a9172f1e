"""The routes behind the web page. They change with it, so they are left out of the OpenAPI description.

The server keeps nothing between requests: the page holds the file and the work, and sends what each step needs.
"""

from base64 import b64encode
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from topicbtg import Translator
from topicbtg.data.formats import TEXT
from topicbtg.server import bodies, drafts
from topicbtg.server.access import require_bearer
from topicbtg.server.corrections import Learnt, require_learning
from topicbtg.server.file_segments import Draft, Edited, Listed, Source, list_segments, write_segments
from topicbtg.server.settings import MOST_DETAILED_CHARACTERS, MOST_LINES, Settings
from topicbtg.server.uploads import Upload, as_bytes, received, translated_name
from topicbtg.server.workers import Workers

_REQUEST_GROWTH = 2
"""A request with a file may be this many times the largest file, for Base64 and the segments."""


class File(BaseModel):
    name: str
    content: Base64Bytes
    encoding: str = Field(default="utf-8", max_length=40)


class Opened(BaseModel):
    segments: list[Listed]
    topics: list[float]
    skipped: dict[str, int]
    """How many segments the file keeps as they are, by reason."""
    is_plain: bool
    translated_name: str


class Batch(BaseModel):
    sources: list[Source] = Field(max_length=MOST_LINES)
    topics: list[float]


class Drafts(BaseModel):
    drafts: list[Draft]


class Focus(BaseModel):
    source: Source
    topics: list[float]


class Typed(BaseModel):
    source: Source
    text: str
    around: Annotated[list[str], Field(max_length=MOST_LINES)] = []


class Text(BaseModel):
    text: str


class Finished(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    file: File
    segments: list[Edited] = Field(max_length=MOST_LINES)


class Written(BaseModel):
    content: str
    """In Base64."""


def routes(translator: Translator, workers: Workers, settings: Settings) -> APIRouter:
    router = APIRouter(prefix="/workbench", include_in_schema=False)
    if settings.api_key is not None:
        router.dependencies.append(require_bearer(settings.api_key))
    with_file = _REQUEST_GROWTH * settings.max_file_bytes

    def upload(file: File) -> Upload:
        return received(file.name, file.content, file.encoding, translator, settings)

    @router.post("/open")
    async def open_file(request: Request) -> Response:
        file = await bodies.read_json(request, File, with_file)
        return await workers.answer(request, lambda _: _opened(upload(file), translator, settings))

    @router.post("/draft")
    async def draft(request: Request) -> Response:
        batch = await bodies.read_json(request, Batch, settings.max_bytes)
        found = drafts.drafts(translator, batch.sources, batch.topics)
        return await workers.answer(request, lambda client: Drafts(drafts=list(client.while_waiting(found))))

    @router.post("/phrases")
    async def phrases(request: Request) -> Response:
        focus = await bodies.read_json(request, Focus, settings.max_bytes)
        if len(focus.source.text) > MOST_DETAILED_CHARACTERS:
            raise HTTPException(413, f"The segment has over {MOST_DETAILED_CHARACTERS:,} characters.")
        return await workers.answer(request, lambda _: drafts.phrased(translator, focus.source, focus.topics))

    @router.post("/complete")
    async def complete(request: Request) -> Response:
        typed = await bodies.read_json(request, Typed, settings.max_bytes)
        return await workers.answer(
            request, lambda _: Text(text=drafts.completed(translator, typed.source, typed.text, typed.around))
        )

    @router.post("/learn")
    async def learn(request: Request) -> Response:
        require_learning(settings)
        typed = await bodies.read_json(request, Typed, settings.max_bytes)
        return await workers.answer(
            request, lambda _: Learnt(ids=drafts.learn(translator, typed.source, typed.text))
        )

    @router.post("/write")
    async def write(request: Request) -> Response:
        finished = await bodies.read_json(request, Finished, with_file)

        def written() -> Written:
            content = write_segments(upload(finished.file), finished.segments, translator)
            return Written(content=b64encode(as_bytes(content)).decode())

        return await workers.answer(request, lambda _: written())

    return router


def _opened(file: Upload, translator: Translator, settings: Settings) -> Opened:
    segments, texts = list_segments(file, translator, settings)
    return Opened(
        segments=segments,
        topics=translator.topics(texts),
        skipped=+file.skipped,
        is_plain=file.format == TEXT,
        translated_name=translated_name(file),
    )
