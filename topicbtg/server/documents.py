"""Our own routes: a document in, and its translation with as much explanation as is asked for."""

from functools import partial

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field

import topicbtg
from topicbtg.data.markup.review import Origin, WarningKind
from topicbtg.server import bodies
from topicbtg.server.access import require_bearer
from topicbtg.server.failures import documented
from topicbtg.server.long_lines import stoppable_stream
from topicbtg.server.settings import MOST_DETAILED_CHARACTERS, MOST_LINES, MOST_TRANSLATIONS, Settings
from topicbtg.server.workers import Client, Workers
from topicbtg.translation.result import review_record

_ALTERNATIVES = 5


class Document(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    lines: list[str] = Field(description="The sentences or paragraphs of one document.")
    topics: list[float] | None = Field(
        default=None, description="A weight for each topic, in place of the document's own."
    )
    nbest: int = Field(
        default=1, ge=1, le=MOST_TRANSLATIONS, description="Distinct translations of each line to find."
    )
    details: bool = Field(
        default=False, description="Add the topics, and each line's features, links and phrase pairs."
    )


class Alternative(BaseModel):
    text: str
    score: float = Field(description="The change in the line's score if this alone took the phrase's place.")


class Phrase(BaseModel):
    source: str
    target: str
    source_span: tuple[int, int] = Field(description="Start and end in the line, in code points.")
    target_span: tuple[int, int] = Field(description="Start and end in the translation, in code points.")
    alternatives: list[Alternative]


class Details(BaseModel):
    source_tokens: list[str]
    target_tokens: list[str]
    links: list[tuple[int, int]] = Field(description="Positions among the source and the target tokens.")
    unknown: list[str] = Field(description="Source words that the model could not translate.")
    from_memory: bool
    phrases: list[Phrase] = Field(description="In the order of the translation.")


class Doubt(BaseModel):
    kind: WarningKind
    words: list[str]


class Review(BaseModel):
    confidence: float = Field(description="From 0 to 1.")
    warnings: list[Doubt]
    origin: Origin = Field(description="Where the text came from, or the close match that it was made from.")
    match: float | None = Field(default=None, description="How close that match's source was, from 0 to 1.")


class Scored(BaseModel):
    text: str
    score: float
    features: dict[str, float] | None = Field(default=None, description="Their weighted sum is the score.")


class Translation(Scored, Review):
    runners_up: list[Scored] | None = Field(default=None, description="Best first, if `nbest` is over 1.")
    details: Details | None = None


class TranslatedDocument(BaseModel):
    translations: list[Translation] = Field(description="One for each line.")
    topics: list[float] | None = Field(default=None, description="The share of each topic that was used.")


class Limits(BaseModel):
    bytes: int
    file_bytes: int
    lines: int = MOST_LINES
    detailed_characters: int = MOST_DETAILED_CHARACTERS
    queue: int


class Model(BaseModel):
    source_language: str
    target_language: str
    system: str
    weights: dict[str, float]
    topic_words: list[list[str]] = Field(description="Each topic's commonest words.")
    learns: bool = Field(description="Whether the server was started with --learn.")
    limits: Limits


def routes(translator: topicbtg.Translator, workers: Workers, settings: Settings) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["Documents"])
    described = Model(
        source_language=translator.source_language,
        target_language=translator.target_language,
        system=translator.system,
        weights=translator.weights,
        topic_words=translator.topic_words(),
        learns=settings.learns,
        limits=Limits(bytes=settings.max_bytes, file_bytes=settings.max_file_bytes, queue=settings.max_queue),
    )
    if settings.api_key is not None:
        router.dependencies.append(require_bearer(settings.api_key))

    @router.post(
        "/translate",
        response_model=TranslatedDocument,
        responses=documented(400, 401, 413, 503),
        openapi_extra=bodies.documented_body(Document, {"lines": ["...", "..."]}, bodies.JSON),
    )
    async def translate_document(request: Request) -> Response:
        """Translates the lines of one document, under the topics of the whole."""
        document = await bodies.read_json(request, Document, settings.max_bytes)
        _require_limits(document)
        return await workers.answer(request, partial(_translate, translator, document))

    @router.get("/model", responses=documented(401))
    async def describe_model() -> Model:
        """The model's languages, weights and topics, and the server's limits."""
        return described

    return router


def _require_limits(document: Document) -> None:
    bodies.require_few_lines(len(document.lines))
    size, most = sum(map(len, document.lines)), MOST_DETAILED_CHARACTERS // document.nbest
    if document.details and size > most:
        raise HTTPException(
            413, f"The text has {size:,} characters. To see its details, send at most {most:,} at a time."
        )


def _translate(translator: topicbtg.Translator, document: Document, client: Client) -> TranslatedDocument:
    found = stoppable_stream(
        translator,
        [document.lines],
        client,
        nbest=document.nbest,
        features=document.details,
        topics=document.topics,
        alternatives=_ALTERNATIVES if document.details else 0,
    )
    translations, topics = [], None
    for best, *others in found:
        translation = Translation(
            text=best.text, score=best.score, features=dict(best.features) or None, **review_record(best)
        )
        if document.nbest > 1:
            translation.runners_up = [
                Scored(text=each.text, score=each.score, features=dict(each.features) or None)
                for each in others
            ]
        if best.details:
            translation.details = Details.model_validate(best.details, from_attributes=True)
            topics = best.details.topics
        translations.append(translation)
    return TranslatedDocument(translations=translations, topics=topics)
