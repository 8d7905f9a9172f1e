"""The routes for post-editing: completing what a translator types, and learning what they confirm."""

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field

import topicbtg
from topicbtg.server import bodies
from topicbtg.server.access import require_bearer
from topicbtg.server.documents import Review
from topicbtg.server.failures import documented
from topicbtg.server.settings import MOST_PAIRS, Settings
from topicbtg.server.workers import Workers
from topicbtg.translation.result import review_record


class Pairs(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    sources: list[str] = Field(max_length=MOST_PAIRS)
    targets: list[str] = Field(max_length=MOST_PAIRS, description="The corrected translation of each source.")
    contexts: list[str] | None = Field(
        default=None, description="What tells equal sources apart, such as a msgctxt."
    )


class Learnt(BaseModel):
    ids: list[int] = Field(description="One for each pair, as `topicbtg learn --list` shows them.")


class Typed(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    line: str = Field(description="The source.")
    prefix: str = Field(description="What has been typed of its translation. It may end inside a word.")
    document: list[str] = Field(default=[], description="The lines around the source, which give the topics.")


class Completion(Review):
    text: str = Field(description="A whole translation, which starts with the prefix.")
    score: float


def require_learning(settings: Settings) -> None:
    if not settings.learns:
        raise HTTPException(403, "This server does not learn. Start it with --learn.")


def routes(translator: topicbtg.Translator, workers: Workers, settings: Settings) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["Post-editing"])
    if settings.api_key is not None:
        router.dependencies.append(require_bearer(settings.api_key))

    @router.post(
        "/learn",
        response_model=Learnt,
        responses=documented(400, 401, 403, 413, 503),
        openapi_extra=bodies.documented_body(Pairs, {"sources": ["..."], "targets": ["..."]}, bodies.JSON),
    )
    async def learn(request: Request) -> Response:
        """Learns corrected pairs: all of them, or none. They are on the disk when the answer comes."""
        require_learning(settings)
        pairs = await bodies.read_json(request, Pairs, settings.max_bytes)
        return await workers.answer(
            request,
            lambda _: Learnt(ids=translator.learn(pairs.sources, pairs.targets, contexts=pairs.contexts)),
        )

    @router.post(
        "/complete",
        response_model=Completion,
        responses=documented(400, 401, 413, 503),
        openapi_extra=bodies.documented_body(Typed, {"line": "...", "prefix": "..."}, bodies.JSON),
    )
    async def complete(request: Request) -> Response:
        """Continues a translation that has been begun."""
        typed = await bodies.read_json(request, Typed, settings.max_bytes)
        bodies.require_few_lines(len(typed.document))
        return await workers.answer(request, lambda _: _completed(translator, typed))

    return router


def _completed(translator: topicbtg.Translator, typed: Typed) -> Completion:
    found = translator.complete(typed.line, typed.prefix, document=typed.document)
    return Completion(text=found.text, score=found.score, **review_record(found))
